package index

import (
	"cmp"
	"slices"
	"strings"

	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/internal/search"
)

// Types are shared and may recurse, so a tool's parameters are read only so far.
const (
	maxParamDepth = 3
	maxParamParts = 200
)

// catalog is the text of all tools, as words.
type catalog struct {
	splitter search.Splitter
	words    []*word
	byText   map[string]*word
	terms    []*term
	byStem   map[string]*term
	tools    [][]use
	usesIn   map[string][]use // by each text of a parameter, which many tools may share

	uses  []use // of the tool being read
	field search.Field
	parts int // of its parameters, so far
}

// word is one spelling, and term is the stem that it shares with other words. A search matches terms.
type word struct {
	text  string
	term  *term // nil once the index is full
	id    int32
	class search.Class
	uses  int
	prose bool // some description has it, so it is a word and not several run together
}

type term struct {
	stem   string
	shown  string // the first word that has this stem; empty for a term that only embeddings know
	id     int32
	filler bool
}

// use is a word in one field of a tool: the word's id<<3 | the field.
type use int32

func newUse(w *word, field search.Field) use { return use(w.id<<3 | int32(field)) }

func (u use) word() int32         { return int32(u >> 3) }
func (u use) field() search.Field { return search.Field(u & 7) }

func readCatalog(tools []*ir.Tool) *catalog {
	c := newCatalog()
	c.tools = make([][]use, len(tools))
	for i, tool := range tools {
		c.readTool(tool)
		c.tools[i] = slices.Clone(c.uses)
	}
	for i := range c.tools {
		c.splitCompounds(i)
	}
	return c
}

func newCatalog() *catalog {
	c := &catalog{splitter: NewSplitter(), byText: map[string]*word{}, byStem: map[string]*term{}, usesIn: map[string][]use{}}
	for class, list := range [...]string{search.Weak: weakWords, search.Filler: fillerWords, search.Link: linkWords} {
		for text := range strings.FieldsSeq(list) {
			c.addWord(text, search.Class(class))
		}
	}
	return c
}

func (c *catalog) readTool(tool *ir.Tool) {
	c.uses, c.parts = c.uses[:0], 0
	c.read(search.InName, tool.Outside)
	if key := strings.Clone(c.splitter.Key(tool.Outside)); c.splitter.Key(tool.Name) != key {
		c.read(search.InTags, tool.Name)
	}
	c.read(search.InTags, tool.Tags...)
	c.read(search.InDescription, tool.Doc)
	c.readType(tool.Params, 0)
	c.read(search.InExamples, tool.Examples...)
	c.read(search.InNotes, tool.Notes...)
}

func (c *catalog) readType(t *ir.Type, depth int) {
	more := func() bool {
		c.parts++
		return c.parts <= maxParamParts
	}
	if t == nil || !more() {
		return
	}
	t = t.Underlying()
	switch t.Kind {
	case ir.Record:
		for _, field := range t.Fields {
			if depth < maxParamDepth && more() {
				c.readParameter(field.Outside, field.Doc)
				c.readType(field.Type, depth+1)
			}
		}
	case ir.Enum:
		for _, member := range t.Members {
			if more() {
				c.readParameter(member.Outside, member.Doc)
			}
		}
	case ir.List, ir.Map:
		c.readType(t.Elem, depth)
	case ir.Union:
		for _, variant := range t.Variants {
			c.readType(variant, depth)
		}
	case ir.Literal:
		c.readParameter(string(t.Value))
	}
}

func (c *catalog) read(field search.Field, texts ...string) {
	c.field = field
	for _, text := range texts {
		c.splitter.Split(text, c.addUse)
	}
}

func (c *catalog) readParameter(texts ...string) {
	for _, text := range texts {
		uses, known := c.usesIn[text]
		if !known {
			before := len(c.uses)
			c.read(search.InParameters, text)
			c.usesIn[text] = slices.Clone(c.uses[before:])
		}
		for _, u := range uses {
			c.words[u.word()].uses++
		}
		c.uses = append(c.uses, uses...)
	}
}

func (c *catalog) addUse(found search.Word) {
	// The "getuser" of getUser is no word, while the "github" of GitHub is.
	identifier := c.field == search.InName || c.field == search.InParameters && found.Source[0] >= 'a'
	if found.Shape == search.Joined && identifier || found.Shape == search.Character && c.field == search.InName {
		return
	}
	w := c.byText[found.Text]
	if w == nil {
		w = c.addWord(strings.Clone(found.Text), search.Content)
	}
	if w.term != nil && (w.class < search.Filler || c.field == search.InName) {
		w.uses++
		w.prose = w.prose || c.field == search.InDescription && found.Shape == search.Plain
		c.uses = append(c.uses, newUse(w, c.field))
	}
}

func (c *catalog) addWord(text string, class search.Class) *word {
	w := &word{text: text, id: int32(len(c.words)), class: class}
	stem := " " + text // "on" is not the stem of "one"
	if class < search.Filler {
		stem = c.splitter.Stem(text)
	}
	w.term = c.term(stem)
	if w.term != nil {
		w.term.shown, w.term.filler = cmp.Or(w.term.shown, text), class >= search.Filler
	}
	c.words, c.byText[text] = append(c.words, w), w
	return w
}

func (c *catalog) term(stem string) *term {
	t := c.byStem[stem]
	if t == nil && len(c.terms) < search.MaxTerms {
		t = &term{stem: strings.Clone(stem)}
		c.terms, c.byStem[t.stem] = append(c.terms, t), t
	}
	return t
}

// splitCompounds adds "air" and "quality" to a tool that is named airquality.
func (c *catalog) splitCompounds(tool int) {
	var added []use
	names := 0
	for _, u := range c.tools[tool] {
		if u.field() != search.InName {
			break
		}
		names++
		if !c.words[u.word()].prose {
			for _, part := range c.compoundParts(c.words[u.word()].text) {
				added = append(added, newUse(part, search.InName))
			}
		}
	}
	c.tools[tool] = slices.Insert(c.tools[tool], names, added...)
}

// compoundParts takes the longest known words off the front of text, and then one off its end. Short words turn up
// inside others by chance, so they count only if nothing is left over.
func (c *catalog) compoundParts(text string) []*word {
	const minPart = 3
	known := func(part string) *word {
		if w := c.byText[part]; w != nil && w.prose && part != text {
			return w
		}
		return nil
	}
	var parts []*word
	rest := text
	for end := len(rest); end >= minPart; end-- {
		if w := known(rest[:end]); w != nil {
			parts, rest = append(parts, w), rest[end:]
			end = len(rest) + 1
		}
	}
	for start := 1; start+minPart <= len(rest); start++ {
		if w := known(rest[start:]); w != nil {
			parts = append(parts, w)
			break
		}
	}
	if rest == "" {
		return parts
	}
	return slices.DeleteFunc(parts, func(w *word) bool { return len(w.text) == minPart })
}

// sortTerms numbers the terms: the catalog's own in the order of their stems, and then those of the embeddings.
func (c *catalog) sortTerms() []*term {
	own := slices.IndexFunc(c.terms, func(t *term) bool { return t.shown == "" })
	if own < 0 {
		own = len(c.terms)
	}
	slices.SortFunc(c.terms[:own], func(a, b *term) int { return strings.Compare(a.stem, b.stem) })
	for id, t := range c.terms {
		t.id = int32(id)
	}
	return c.terms
}
