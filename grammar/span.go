package grammar

// Source is the text of one file, with no byte-order mark and with "\n" for every line end.
type Source struct {
	Name string
	Text string
}

// Span is a range of bytes in a source.
type Span struct {
	Source     *Source
	Start, End int
}
