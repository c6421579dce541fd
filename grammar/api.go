package grammar

// Format prints a file in the standard layout.
func Format(file *File) []byte { panic("grammar: being written") }
