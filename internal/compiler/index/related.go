package index

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/internal/search"
	"github.com/dendronc/dendron/runtime/table"
)

// A word is related to at most MaxRelated tools, each at least MinNearness tenths of a deviation nearer to it than
// chance. The first limit bounds the time of a search, and both bound the size of the tables.
const (
	MaxRelated  = 16
	MinNearness = 15
)

// Terms returns the stem of each word that has one stem and some content, by the word.
func Terms(words []string) map[string]string {
	c := newCatalog()
	stems := make(map[string]string, len(words))
	for _, text := range words {
		if stem := c.contentStem(text); stem != "" {
			stems[text] = stem
		}
	}
	return stems
}

// Vocabulary returns the words that the tools use.
func Vocabulary(tools []*ir.Tool) []string {
	c := newCatalog()
	for _, tool := range tools {
		withoutNotes := *tool
		withoutNotes.Notes = nil
		c.readTool(&withoutNotes)
	}
	var words []string
	for _, w := range c.words {
		if w.uses > 0 && len(w.text) > 2 && w.text[0] > '9' {
			words = append(words, w.text)
		}
	}
	slices.Sort(words)
	return words
}

func (c *catalog) contentStem(text string) string {
	var stems []string
	c.splitter.Split(text, func(found search.Word) {
		if w := c.byText[found.Text]; found.Shape == search.Plain && (w == nil || w.class < search.Filler) {
			stems = append(stems, strings.Clone(c.splitter.Stem(found.Text)))
		}
	})
	if len(stems) != 1 {
		return ""
	}
	return stems[0]
}

// relatedTools adds the embeddings' words to the catalog as terms, and returns the entries of the tools near each.
// A stale entry is still used: an edit seldom changes what a tool is about.
func (v *Vectors) relatedTools(tools []*ir.Tool, c *catalog) map[*term][]int32 {
	if v == nil {
		return nil
	}
	type near struct{ tool, nearness int }
	lists, terms := map[*term][]near{}, map[string]*term{}
	for tool, entry := range v.ByTool(tools) {
		if entry == nil {
			continue
		}
		for text, nearness := range entry.RelatedWords() {
			t, seen := terms[text]
			if !seen {
				if stem := c.contentStem(text); stem != "" {
					t = c.term(stem)
				}
				terms[text] = t
			}
			if t != nil {
				lists[t] = append(lists[t], near{tool, nearness})
			}
		}
	}
	related := make(map[*term][]int32, len(lists))
	for t, list := range lists {
		floor := chanceNearness
		if len(list) >= MaxRelated { // a word that is near to many tools says less about each
			least := slices.MinFunc(list, func(a, b near) int { return cmp.Compare(a.nearness, b.nearness) })
			floor = (floor + least.nearness) / 2
		}
		for _, n := range list {
			related[t] = append(related[t], search.Entry(int32(n.tool), search.RelatedUnit*relatedScore*(n.nearness-floor)/(100*10)))
		}
	}
	return related
}

func (v *Vectors) pack(parts []string, tools []*ir.Tool) {
	if v == nil {
		return
	}
	center := make([]int32, len(v.Center))
	for i, x := range v.Center {
		center[i] = int32(math.Float32bits(x))
	}
	vectors := make([]string, len(tools))
	for i, entry := range v.ByTool(tools) {
		if entry != nil {
			vectors[i] = string(entry.Vector)
		}
	}
	parts[search.PartModel] = v.Model
	parts[search.PartCenter] = string(table.PackUint32s(center))
	parts[search.PartVectors] = string(table.PackStrings(vectors))
}
