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

// shouldReport says whether a problem that has just been found is worth putting into words, which allocates.
// If the problem is one too many, it notes that there are more.
func (c *checker) shouldReport() bool {
	if c.openAttempts == 0 && len(c.problems) == maxProblems {
		c.moreProblems = true
	}
	return !c.shouldStop()
}

// shouldStop reports, after a failure, whether to stop looking for others.
func (c *checker) shouldStop() bool { return c.openAttempts > 0 || c.moreProblems || c.overBudget() }

// report notes a problem. Like each refuse method it returns false, which its caller returns as the outcome.
func (c *checker) report(p Problem) bool {
	if c.shouldReport() {
		// Paths and messages may point into buffers that the next call reuses.
		p.Path, p.Message, p.Sent = strings.Clone(p.Path), strings.Clone(p.Message), strings.Clone(p.Sent)
		c.problems = append(c.problems, p)
	}
	return false
}

// refuse reports a problem with node n. The message is built only if it will be shown.
func (c *checker) refuse(n int32, rule string, message func() string) bool {
	return c.shouldReport() && c.report(Problem{Path: c.path(n), Rule: rule, Message: message(), Sent: c.json(n).Brief()})
}

// refuseType refuses a value that is not of type t at all.
func (c *checker) refuseType(t *table.Type, n int32) bool {
	if !c.shouldReport() {
		return false
	}
	sent := c.json(n)
	problem := Problem{Path: c.path(n), Rule: "type", Message: "must be " + describe(t), Sent: sent.Brief()}
	if t.Kind == table.Enum || t.Kind == table.Union && Takes(t, sent.Kind()) && appendEnumStrings(nil, t) != nil {
		problem.Rule = "enum"
	}
	if sent.Kind() == jsonv.StringKind {
		problem.Suggestion = nearest(sent.Text(), appendEnumStrings(nil, t))
	}
	return c.report(problem)
}

// appendEnumStrings collects the strings that t takes as an enum, or as a union of enums.
func appendEnumStrings(members []string, t *table.Type) []string {
	t = t.Resolved()
	for _, v := range t.Values {
		if v.Kind() == jsonv.StringKind {
			members = append(members, v.Text())
		}
	}
	for _, variant := range t.Variants {
		members = appendEnumStrings(members, variant)
	}
	return members
}

func nearest(wrong string, candidates []string) string {
	right, _ := nearmiss.Nearest(wrong, slices.Values(candidates))
	return right
}

// path says where n is, as Problem.Path does.
func (c *checker) path(n int32) string {
	var chain []int32
	for ; c.nodes[n].parent != none; n = c.nodes[n].parent {
		chain = append(chain, n)
	}
	const maxSteps = 12 // of a long path, only so many steps at each end are shown
	path := ""
	for i, n := range slices.Backward(chain) {
		switch parent := c.nodes[n].parent; {
		case i >= maxSteps && i < len(chain)-maxSteps:
			path = strings.TrimSuffix(path, "…") + "…"
		case c.nodes[parent].kind == jsonv.ObjectKind:
			path = joinPath(path, c.key(n))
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

// joinPath adds a key to a path, in quotes unless it is a plain word.
func joinPath(path, key string) string {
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
