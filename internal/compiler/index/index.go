// Package index builds the tables that internal/search reads, and reads the file that `dendron embed` writes.
//
// [Build] cuts the text of each tool into words (catalog.go), gives each stem a BM25 weight in each tool that has it
// (weigh.go), adds the words that embeddings relate to a tool (related.go), and packs it all into one string.
//
// Building takes time in proportion to the text of the tools, and gives the same bytes on every platform: weights
// are worked out in whole numbers, and logarithms are rounded far above their error.
package index

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/internal/search"
	"github.com/dendronc/dendron/runtime/table"
)

// Build returns the table.Search section for tools. Vectors may be nil.
func Build(tools []*ir.Tool, vectors *Vectors) string {
	catalog := readCatalog(tools)
	related := vectors.relatedTools(tools, catalog)
	terms := catalog.sortTerms()
	postings := weigh(catalog)

	parts := make([]string, search.PartCount)
	parts[search.PartHeader] = string(table.PackUint32s([]int32{search.Version, maxNameLength(tools)}))
	parts[search.PartFolds] = string(catalog.splitter.Folds)
	parts[search.PartNames] = packNames(tools, &catalog.splitter)
	parts[search.PartTools] = string(table.PackStrings(postings.tools))
	packWords(parts, catalog)
	packTerms(parts, terms, postings, related)
	vectors.pack(parts, tools)
	return string(table.PackStrings(parts))
}

func maxNameLength(tools []*ir.Tool) int32 {
	longest := 0
	for _, tool := range tools {
		longest = max(longest, len(tool.Name), len(tool.Outside), len(tool.Alias))
	}
	return int32(longest)
}

func packLists(lists map[string][]int32) string {
	packed := make(map[string]table.Uint32s, len(lists))
	for key, list := range lists {
		packed[key] = table.PackUint32s(list)
	}
	return string(table.PackIndex(packed))
}

// packNames stores an exact spelling only where its key does not settle the tool.
func packNames(tools []*ir.Tool, splitter *search.Splitter) string {
	names := make(map[string][]int32, len(tools))
	each := func(key func(name string) string) {
		for id, tool := range tools {
			for _, name := range slices.Compact([]string{tool.Name, tool.Outside, tool.Alias}) {
				if name == "" {
					continue
				}
				k := key(name)
				if list := names[k]; k != "" && (list == nil || list[len(list)-1] != int32(id)) {
					names[strings.Clone(k)] = append(list, int32(id))
				}
			}
		}
	}
	each(splitter.Key)
	each(func(name string) string {
		if len(names[splitter.Key(name)]) == 1 {
			return ""
		}
		return "\x00" + name
	})
	return packLists(names)
}

func packWords(parts []string, c *catalog) {
	words, numbers := make([]string, 0, len(c.words)), make([]int32, 0, len(c.words))
	var spelled []*word
	for _, w := range c.words {
		if w.term != nil {
			words, numbers = append(words, w.text), append(numbers, w.term.id<<search.ClassBits|int32(w.class))
			if w.uses > 0 && w.class == search.Content && search.CanBeMisspelled(w.text) {
				spelled = append(spelled, w)
			}
		}
	}
	parts[search.PartWords] = string(search.PackLexicon(words, numbers))

	slices.SortStableFunc(spelled, func(a, b *word) int { return b.uses - a.uses })
	groups, texts := map[string][]int32{}, make([]string, len(spelled))
	for i, w := range spelled {
		key := search.SpellingKey(w.text[0], len(w.text))
		groups[string(key[:])] = append(groups[string(key[:])], int32(search.Letters(w.text)), int32(i))
		texts[i] = w.text
	}
	parts[search.PartSpelling] = packLists(groups)
	parts[search.PartSpelled] = string(table.PackStrings(texts))
}

func packTerms(parts []string, terms []*term, p *postings, related map[*term][]int32) {
	all, ids := make([]string, len(terms)), make([]int32, len(terms))
	var stems, shown []string // of the catalog's own terms, which come first
	for _, t := range terms {
		all[t.id], ids[t.id] = t.stem, t.id
		if t.shown != "" {
			stems, shown = append(stems, t.stem), append(shown, t.shown)
		}
	}
	sorted := table.PackStrings(stems)
	parts[search.PartStems] = string(search.PackLexicon(all, ids))
	parts[search.PartSorted] = string(sorted)
	parts[search.PartShown] = string(table.PackStrings(shown))

	rows := make([]string, len(terms))
	var row []int32
	for i, t := range terms {
		row = append(row[:0], p.rarities[i], 0, int32(len(related[t])))
		at, _ := slices.BinarySearch(stems, t.stem)
		search.Kin(sorted, t.stem, at, func(kin int32, share int) {
			if !terms[kin].filler && len(p.terms[kin]) > 0 {
				row = append(row, search.Entry(kin, share))
				row[1]++
			}
		})
		row = append(append(row, related[t]...), p.terms[i]...)
		rows[i] = string(table.PackUint32s(row))
	}
	parts[search.PartTerms] = string(table.PackStrings(rows))
}

// NewSplitter returns a splitter that cuts text as an index does.
func NewSplitter() search.Splitter {
	// Unicode does not take these apart.
	struck, plain := []rune("øłđðħıς"), []rune("olddhiσ")
	var folds []byte
	for _, block := range search.FoldRanges() {
		for r := block[0]; r <= block[1]; r++ {
			base := unicode.ToLower([]rune(norm.NFD.String(string(r)))[0])
			if i := slices.Index(struck, base); i >= 0 {
				base = plain[i]
			}
			folds = append(folds, byte(base), byte(base>>8))
		}
	}
	return search.Splitter{Folds: search.Folds(folds)}
}
