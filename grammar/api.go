package grammar

// Parse reads a file. It goes on after an error, so the file is never nil.
func Parse(source *Source) (*File, []Error) { panic("grammar: being written") }

// Format prints a file in the standard layout.
func Format(file *File) []byte { panic("grammar: being written") }

// SpanOf returns where the bytes Text[start:end] were written.
func (s *String) SpanOf(start, end int) Span { panic("grammar: being written") }
