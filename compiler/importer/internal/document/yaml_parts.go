package document

import (
	"errors"
	"runtime"
	"strings"

	"golang.org/x/sync/errgroup"
)

// Parsing YAML is the slowest step of importing a large document, so its block mappings are cut between their entries,
// and the parts are parsed on all cores.
//
// The cuts go by indentation alone. A line that is indented as its mapping's keys are ends every block and plain scalar
// before it, so a cut can be wrong only inside quotes or brackets. The part before it then fails to parse. After any
// failure, the document is read again in one piece.

// minPartBytes is about the least text that pays for a goroutine.
const minPartBytes = 64 << 10

var errNeedsWhole = errors.New("this cannot be read in parts")

// part is some entries of a mapping.
type part struct {
	value  []*part // if it is only a key: the parts of the mapping that is its value
	object *Node
}

type partReader struct {
	minBytes int
	parsing  errgroup.Group
}

// parseYAMLInParts returns nil if the text has to be read whole.
func parseYAMLInParts(text string, minBytes int) *Node {
	text = strings.TrimPrefix(text, "---\n")
	if len(text) < 2*minBytes {
		return nil
	}
	// These start a document or a line in ways that the cuts know nothing of.
	for _, mark := range []string{"\n---", "\n...", "\n%", "\u0085", "\u2028", "\u2029"} {
		if strings.Contains(text, mark) || strings.HasPrefix(text, strings.TrimPrefix(mark, "\n")) {
			return nil
		}
	}
	r := &partReader{minBytes: minBytes}
	r.parsing.SetLimit(runtime.GOMAXPROCS(0))
	parts := r.cut(text, 0)
	if r.parsing.Wait() != nil || parts == nil {
		return nil
	}
	return join(parts)
}

// cut starts to parse a block mapping. It returns nil if the text does not look like one.
func (r *partReader) cut(text string, depth int) (parts []*part) {
	const maxCutDepth = 4
	starts := entryStarts(text)
	from := 0
	for i, start := range starts {
		end := len(text)
		if i+1 < len(starts) {
			end = starts[i+1]
		}
		key, rest, _ := strings.Cut(text[start:end], "\n")
		var value []*part
		if len(rest) > r.minBytes && depth < maxCutDepth && isBareKey(key) && indentOf(rest) > indentOf(key) {
			value = r.cut(rest, depth+1)
		}
		switch {
		case value != nil && i > 0 && from < start:
			parts = append(parts, r.parse(text[from:start], nil, depth), r.parse(key, value, depth))
		case value != nil:
			parts = append(parts, r.parse(key, value, depth))
		case end-from > r.minBytes || end == len(text):
			parts = append(parts, r.parse(text[from:end], nil, depth))
		default:
			continue
		}
		from = end
	}
	return parts
}

func (r *partReader) parse(text string, value []*part, depth int) *part {
	p := &part{value: value}
	r.parsing.Go(func() (err error) {
		p.object, err = (&yamlReader{inPart: true}).parse(text, depth)
		if err == nil && (!p.object.IsObject() || value != nil && p.object.Len() != 1) {
			return errNeedsWhole
		}
		return err
	})
	return p
}

func join(parts []*part) *Node {
	object := NewObject()
	for _, p := range parts {
		for key, value := range p.object.Members() {
			if p.value != nil {
				value = join(p.value)
			}
			object.Set(key, value)
		}
	}
	return object
}

// entryStarts returns the offsets of the lines that can start an entry of a block mapping. It gives nil unless the first
// line that is no comment is one, and no line is indented less.
func entryStarts(text string) (starts []int) {
	at, keyIndent := 0, -1
	for line := range strings.Lines(text) {
		indent := indentOf(line)
		isContent := indent < len(line) && line[indent] != '\n' && line[indent] != '#'
		switch {
		case !isContent || keyIndent >= 0 && indent > keyIndent:
		case indent < keyIndent:
			return nil
		case strings.IndexByte("-?:{[&!|>\t", line[indent]) < 0:
			starts, keyIndent = append(starts, at), indent
		case keyIndent < 0:
			return nil
		}
		at += len(line)
	}
	return starts
}

func indentOf(line string) int {
	indent := 0
	for indent < len(line) && line[indent] == ' ' {
		indent++
	}
	return indent
}

// isBareKey reports whether a line has a key and nothing after it.
func isBareKey(line string) bool {
	return strings.IndexAny(line, ":#") == len(line)-1 && strings.HasSuffix(line, ":")
}
