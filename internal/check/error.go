package check

import (
	"slices"
	"strconv"
	"strings"

	"github.com/dendronc/dendron/internal/nearmiss"
	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/table"
)

const maxProblems = 8

// Error is a refused value. Its text has no subject, so that the caller can say whose value it was.
type Error struct {
	Problems []Problem // at least one
	More     bool      // there are others, which were left out
}

// Problem is one thing wrong with a value.
type Problem struct {
	// Path is where it is, such as items[2].name, with keys as they were sent. It is empty for the whole value.
	Path string
	// Rule is what was broken: syntax, size, depth, duplicate, type, enum, union, ambiguous, required, unknown,
	// pin, or the attribute min, max, above, below, min_len, max_len, pattern, format or schema.
	Rule       string
	Message    string // what the value must be
	Sent       string // the JSON that stood there, clipped; it may be empty
	Suggestion string // the field or enum member that was probably meant; it may be empty
}

func (e *Error) Error() string {
	texts := make([]string, len(e.Problems), len(e.Problems)+1)
	for i, p := range e.Problems {
		texts[i] = p.String()
	}
	if e.More {
		texts = append(texts, "and more")
	}
	return strings.Join(texts, "; ")
}

func (p Problem) String() string {
	text := p.Message
	if p.Path != "" {
		text = p.Path + ": " + text
	}
	if p.Sent != "" {
		text += ", got " + p.Sent
	}
	if p.Suggestion != "" {
		text += " (did you mean " + string(jsonv.Text(p.Suggestion)) + "?)"
	}
	return text
}

// reporting reports whether a problem that has just been found is worth putting into words.
func (c *checker) reporting() bool {
	if c.trying == 0 && len(c.problems) == maxProblems {
		c.more = true
	}
	return !c.done()
}

// done reports, after a failure, whether to stop looking for others.
func (c *checker) done() bool { return c.trying > 0 || c.more || c.exhausted() }

// add notes a problem. Like all that report one, it returns false.
func (c *checker) add(p Problem) bool {
	if c.reporting() {
		// Paths and messages may point into buffers that the next call reuses.
		p.Path, p.Message, p.Sent = strings.Clone(p.Path), strings.Clone(p.Message), strings.Clone(p.Sent)
		c.problems = append(c.problems, p)
	}
	return false
}

func (c *checker) fail(n int32, rule string, message func() string) bool {
	return c.reporting() && c.add(Problem{Path: c.path(n), Rule: rule, Message: message(), Sent: c.json(n).Brief()})
}

// mismatch refuses a value that is not of type t at all.
func (c *checker) mismatch(t *table.Type, n int32) bool {
	if !c.reporting() {
		return false
	}
	sent := c.json(n)
	problem := Problem{Path: c.path(n), Rule: "type", Message: "must be " + describe(t), Sent: sent.Brief()}
	if t.Kind == table.Enum || t.Kind == table.Union && Takes(t, sent.Kind()) && appendMembers(nil, t) != nil {
		problem.Rule = "enum"
	}
	if sent.Kind() == jsonv.StringKind {
		problem.Suggestion = nearest(sent.Text(), appendMembers(nil, t))
	}
	return c.add(problem)
}

func appendMembers(members []string, t *table.Type) []string {
	t = t.Resolved()
	for _, v := range t.Values {
		if v.Kind() == jsonv.StringKind {
			members = append(members, v.Text())
		}
	}
	for _, variant := range t.Variants {
		members = appendMembers(members, variant)
	}
	return members
}

func nearest(wrong string, candidates []string) string {
	right, _ := nearmiss.Nearest(wrong, slices.Values(candidates))
	return right
}

func (c *checker) path(n int32) string {
	var chain []int32
	for ; c.nodes[n].parent != none; n = c.nodes[n].parent {
		chain = append(chain, n)
	}
	const ends = 12 // of a long path, only so many steps at each end are shown
	path := ""
	for i, n := range slices.Backward(chain) {
		switch parent := c.nodes[n].parent; {
		case i >= ends && i < len(chain)-ends:
			path = strings.TrimSuffix(path, "…") + "…"
		case c.nodes[parent].kind == jsonv.ObjectKind:
			path = join(path, c.key(n))
		case c.nodes[parent].kind == jsonv.ListKind:
			index := 0
			for item := parent + 1; item < n; item = c.nodes[item].next {
				index++
			}
			path += "[" + strconv.Itoa(index) + "]"
		}
	}
	return path
}

func join(path, key string) string {
	switch plain := len(key) <= 64 && madeOf(key, "_-$"); {
	case plain && path == "":
		return key
	case plain:
		return path + "." + key
	case path == "":
		return jsonv.Text(key).Brief()
	default:
		return path + "[" + jsonv.Text(key).Brief() + "]"
	}
}
