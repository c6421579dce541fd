package search

import (
	"math"
	"sort"
	"strings"

	"github.com/dendronc/dendron/runtime/table"
)

const (
	maxText    = 4096 // bytes of a request that are read: its start and its end
	maxTerms   = 255
	maxClauses = 8 // later clauses share the places of earlier ones
	maxName    = 256
)

// asked is a term that the request asks for.
type asked struct {
	id                int32
	weight            float32 // its rarity, times what its word counts for
	factor            float32
	related, postings table.Uint32s
	source            string
	how               How
	clauses           uint8 // one bit for each clause that it is in
	next              uint8 // the slot of the term that follows it
	content           bool
}

// request is the text of a query, as terms.
type request struct {
	parts
	splitter Splitter
	asked    []asked // from slot 1
	slots    []uint8 // for each term of the index, its place in asked or 0
	named    []named
	key      []byte
	clauses  int
	content  bool // some word is a content word, whether or not the catalog has it

	last              uint8 // the slot of the latest word
	clause, textPlace int
}

// named is a tool that the request calls by its name.
type named struct {
	tool   int32
	rank   int // higher for a closer match
	source string
}

func (r *request) read(x Index, text string) {
	r.parts = x.open()
	r.splitter.Folds = Folds(r.all.At(PartFolds))
	r.slots = grow(r.slots, r.terms.Len())
	r.asked, r.named = append(r.asked[:0], asked{}), r.named[:0]
	r.clause, r.clauses, r.textPlace, r.last, r.content = 0, 0, 0, 0, false
	if len(text) > maxText {
		r.readPart(text[:maxText/2])
		text = text[len(text)-maxText/2:]
	} else {
		r.addNamed(strings.TrimSpace(text), 2)
	}
	r.readPart(text)
}

func (r *request) readPart(text string) {
	r.splitter.Split(text, r.addWord)
	for token := range strings.FieldsSeq(text) {
		if isIdentifier(token) {
			r.addNamed(strings.Trim(token, "`'\"()[],.:;?!"), 0)
		}
	}
}

// release leaves the slots zero for the next request, and lets go of its text.
func (r *request) release() {
	for _, a := range r.asked {
		r.slots[a.id] = 0
	}
	clear(r.asked)
	clear(r.named)
}

// isIdentifier tells get_user and getUser from words that a tool's name can equal by chance.
func isIdentifier(token string) bool {
	for i := 1; i < len(token)-1; i++ {
		if c := token[i]; c == '_' || c == '.' || c-'A' <= 'Z'-'A' && token[i-1]-'a' <= 'z'-'a' ||
			c == '-' && strings.Contains(token[i+1:], "-") {
			return true
		}
	}
	return false
}

func (r *request) addNamed(name string, rank int) {
	if len(name) > maxName || len(r.named) > maxTerms {
		return
	}
	names := table.Index(r.all.At(PartNames))
	add := func(key string, rank int) int {
		tools := table.Uint32s(names.Lookup(key))
		for i := range tools.Len() {
			r.named = append(r.named, named{int32(tools.At(i)), rank, name})
		}
		return tools.Len()
	}
	if add(r.splitter.Key(name), rank+1) != 1 {
		r.key = append(append(r.key[:0], 0), name...)
		add(view(r.key), rank+2)
	}
}

func (r *request) addWord(w Word) {
	if w.Clause != r.textPlace {
		r.textPlace = w.Clause
		r.endClause()
	}
	id, class, known := r.word(w.Text)
	if w.Shape == Character || len(w.Text) <= 2 && w.Text[0] <= '9' && w.Text[len(w.Text)-1] <= '9' { // or a small number
		class = max(class, Weak)
	}
	if class == Link {
		r.endClause()
	}
	r.content = r.content || class == Content
	if !known {
		id, known = r.lookUpStem(w)
	}
	if !known {
		r.last = 0
		return
	}
	a := asked{id: id, factor: 1, source: w.Source, how: SameWord, content: class == Content}
	if class == Weak {
		a.factor = weakFactor
	}
	slot := r.add(a, class == Content)
	if w.Shape == Plain && class < Filler {
		r.asked[r.last].next, r.last = slot, slot
	}
}

func (r *request) endClause() {
	if r.last = 0; r.clauses > r.clause {
		r.clause++
	}
}

func (r *request) word(text string) (id int32, class Class, ok bool) {
	value := table.Uint32s(r.words.Lookup(text))
	if value == "" {
		return 0, Content, false
	}
	return int32(first(value) >> ClassBits), Class(first(value) & (1<<ClassBits - 1)), true
}

// lookUpStem finds the term of a word that the catalog lacks. If there is none, it adds the likely ones itself.
func (r *request) lookUpStem(w Word) (int32, bool) {
	stem := r.splitter.Stem(w.Text)
	if value := table.Uint32s(r.stems.Lookup(stem)); value != "" {
		return int32(first(value)), true
	}
	if w.Shape != Plain || len(w.Text) < MinSpelled || w.Text[0] <= '9' || w.Text[0] >= 0xE0 {
		return 0, false
	}
	guess := asked{source: w.Source, how: Misspelled, factor: typoFactor, content: true}
	if mended := r.mend(w.Text); mended != "" {
		guess.id, _, _ = r.word(mended)
		r.add(guess, false)
		return 0, false
	}
	guess.how, guess.factor = Similar, splitFactor
	for cut := len(w.Text) - 3; cut >= 3; cut-- { // "youtube", where the catalog has "YouTube"
		if tail, class, ok := r.word(w.Text[cut:]); ok && class == Content {
			if head, _, ok := r.word(w.Text[:cut]); ok {
				guess.id = tail
				r.add(guess, false)
				guess.id, guess.content = head, false
				r.add(guess, false)
				return 0, false
			}
		}
	}
	sorted := r.list(PartSorted)
	at := sort.Search(sorted.Len(), func(i int) bool { return sorted.At(i) >= stem })
	Kin(sorted, stem, at, func(term int32, share int) { r.addKin(term, share, w.Source, math.MaxFloat32) })
	return 0, false
}

// add asks for a term, once however often the request says it, and returns its slot.
func (r *request) add(a asked, withKin bool) uint8 {
	term := Term(r.terms.At(int(a.id)))
	var kin table.Uint32s
	kin, a.related, a.postings = term.lists()
	if a.weight == 0 {
		a.weight = a.factor * term.rarity()
	}
	if a.how == Similar {
		a.related = ""
	}
	slot := r.slots[a.id]
	if slot == 0 {
		if len(r.asked) > maxTerms {
			return 0
		}
		slot = uint8(len(r.asked))
		r.slots[a.id], r.asked = slot, append(r.asked, a)
	} else if old := &r.asked[slot]; a.weight > old.weight {
		a.clauses, a.next = old.clauses, old.next
		*old = a
	}
	r.asked[slot].clauses |= 1 << (r.clause % maxClauses)
	if a.content {
		r.clauses = r.clause + 1
	}
	for ; withKin && len(kin) >= 4; kin = kin[4:] {
		r.addKin(int32(first(kin)>>8), int(first(kin)&255), a.source, term.rarity())
	}
	return slot
}

// addKin asks for a term that looks like a word of the request. A rare look-alike of a common word is worth no
// more than the word.
func (r *request) addKin(id int32, share int, source string, maxRarity float32) {
	factor := kinFactor * float32(share) / 255
	rarity := min(Term(r.terms.At(int(id))).rarity(), maxRarity)
	r.add(asked{id: id, factor: factor, weight: factor * rarity, source: source, how: Similar, content: share > 255/2}, false)
}

// grow returns a buffer of at least n elements, all of which its user keeps zero between uses.
func grow[T any](buffer []T, n int) []T {
	if len(buffer) < n {
		return make([]T, n)
	}
	return buffer
}
