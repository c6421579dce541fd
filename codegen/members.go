package codegen

import (
	"strings"
	"unicode/utf8"
)

// member is one line of a struct, an interface or a group of constants.
type member struct {
	doc   string
	cells []string // a name, and then its type, and its tag or value
}

// declareMembers adds a declaration that starts with head and has a line for each member between two brackets.
// As gofmt does, it lines up the cells of neighbours that no comment comes between.
func (s *source) declareMembers(head, brackets string, members []member, doc ...string) {
	s.write("\n", docComment(doc...), head)
	if len(members) == 0 {
		s.write(brackets, "\n")
		return
	}
	s.write(" ", brackets[:1], "\n")
	for i := range members {
		members[i].doc = escapeComment(members[i].doc)
	}
	for len(members) > 0 {
		end := 1
		for end < len(members) && members[end].doc == "" {
			end++
		}
		s.writeAligned(members[:end])
		members = members[end:]
	}
	s.write(brackets[1:], "\n")
}

func (s *source) writeAligned(members []member) {
	for line := range strings.Lines(members[0].doc) {
		s.write(strings.TrimSuffix("\t// "+strings.TrimSuffix(line, "\n"), " "), "\n")
	}
	var widths [2]int
	for _, m := range members {
		for i, cell := range m.cells[:len(m.cells)-1] {
			widths[i] = max(widths[i], utf8.RuneCountInString(cell))
		}
	}
	for _, m := range members {
		s.write("\t")
		last := len(m.cells) - 1
		for i, cell := range m.cells[:last] {
			s.write(cell, strings.Repeat(" ", 1+widths[i]-utf8.RuneCountInString(cell)))
		}
		s.write(m.cells[last], "\n")
	}
}
