package table

import (
	"errors"
	"strings"

	"github.com/dendronc/dendron/internal/gitmarks"
)

// PackedAttributes is the line of a .gitattributes file that keeps git from converting or merging packed files.
const PackedAttributes = "dendron*.bin binary"

// body returns the list of sections, and whether it ends where it says that it does. Converting line ends or cutting
// the file changes its length, so this finds both without reading the sections.
func (p *Packed) body() (_ Strings, intact bool) {
	rest, hasHeader := strings.CutPrefix(string(*p), PackedHeader)
	numbers := Uint32s(rest)
	if !hasHeader || numbers.Len() == 0 || numbers.At(0) > (numbers.Len()-1)/2 {
		return "", false
	}
	// The last section ends the file, unless it shares the text of an earlier one.
	for i := numbers.At(0) - 1; i >= 0; i-- {
		end := numbers.At(1+2*i) + numbers.At(2+2*i)
		if end >= len(rest) {
			return Strings(rest), end == len(rest)
		}
	}
	return "", false
}

// damage says what has become of a file that is not intact, and how to mend it.
func (p *Packed) damage() error {
	const (
		generate = "run `go generate` or `dendronc gen` and commit the result"
		protect  = "add the line `" + PackedAttributes + "` to .gitattributes, then " + generate
	)
	var problem string
	switch text := string(*p); {
	case gitmarks.HasConflict(text):
		problem = "holds a merge conflict; " + generate
	case gitmarks.IsLFSPointer(text):
		problem = "is a Git LFS pointer; run `git lfs pull`, or take the file out of LFS, which `go get` does not fetch from"
	case strings.Contains(text, "\r\n") && strings.Count(text, "\r\n") == strings.Count(text, "\n"):
		problem = "has had its line ends converted; " + protect
	default:
		problem = "has been cut short or altered; " + generate + ". If git converts line ends, first add the line `" + PackedAttributes + "` to .gitattributes"
	}
	return errors.New("dendron: the embedded table dendron.bin " + problem)
}
