package search

import (
	"math"
	"sort"
	"strings"
	"unicode/utf8"

	"github.com/dendronc/dendron/runtime/table"
)

const (
	maxText    = 4096 // bytes of a request that are read: its start and its end
	maxTerms   = 255
	maxClauses = 8 // later clauses share the places of earlier ones
)

// queryTerm is a term that the request asks for.
type queryTerm struct {
	id                int32
	weight            float32 // its rarity times its factor
	factor            float32 // what its word counts for: less than 1 for a weak word or a guess
	related, postings table.Uint32s
	source            string // the word as the request has it
	how               How
	clauses           uint8 // one bit for each clause that it is in
	next              uint8 // the slot of the term that follows it
	class             Class // Content for a guess at a content word
}

// request is the text of a query, as terms.
type request struct {
	parts
	splitter  Splitter
	asked     []queryTerm // from slot 1
	slots     []uint8     // for each term of the index, its place in asked or 0
	named     []named
	text, key []byte
	clauses   int
	needed    Class // a tool fits only on a word of this class or a stronger one
	progress
}

// progress says how far the reading of a request has come.
type progress struct {
	last       uint8 // the slot of the latest word
	clause     int   // counts only the clauses that have a content word
	textClause int   // the Word.Clause of the latest word
	mentionEnd int   // in text, of the latest identifier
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
	r.asked, r.named = append(r.asked[:0], queryTerm{}), r.named[:0]
	r.clauses, r.needed = 0, Weak
	r.progress = progress{}

	// Keeping the caller's own string would move its whole query to the heap, functions and all.
	head := min(len(text), maxText/2)
	r.text = append(append(r.text[:0], text[:head]...), text[max(head, len(text)-maxText/2):]...)
	own := view(r.text)
	r.splitter.Split(own, r.addWord)
	r.addNamed(strings.TrimSpace(own), 2)
}

// release leaves the slots zero for the next request.
func (r *request) release() {
	for i := range r.asked {
		r.slots[r.asked[i].id] = 0
	}
}

// addMention looks up the likes of get_user, getUser and get-user-id, if w starts one. A plain word can equal a name
// by chance.
func (r *request) addMention(w *Word) {
	text, end := view(r.text), w.At+len(w.Source)
	glued := end+1 < len(text) && inIdentifier(text[end]) && inIdentifier(text[end+1])
	if w.At < r.mentionEnd || !glued && len(w.Text) == len(w.Source) {
		return
	}
	for end < len(text) && inIdentifier(text[end]) {
		end++
	}
	r.mentionEnd = end
	if token := strings.TrimRight(text[w.At:end], ".-"); strings.Count(token, "-") != 1 || strings.Contains(token, "_") {
		r.addNamed(token, 0)
	}
}

func inIdentifier(c byte) bool {
	return (c|0x20)-'a' <= 'z'-'a' || c-'0' <= 9 || c == '_' || c == '.' || c == '-'
}

// addNamed notes the tools that have this name, if case and punctuation are ignored. Among several, the one that is
// spelled exactly so ranks higher.
func (r *request) addNamed(name string, rank int) {
	longest := table.Uint32s(r.all.At(PartHeader)).At(1)
	if len(name) > longest+longest/2+8 || len(r.named) > maxTerms { // spaces and punctuation can lengthen a name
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
	if w.Clause != r.textClause {
		r.textClause = w.Clause
		r.endClause()
	}
	if w.Text[0] < utf8.RuneSelf {
		r.addMention(&w)
	}
	id, class, known := r.word(w.Text)
	if w.Shape == Character || len(w.Text) <= 2 && w.Text[0] <= '9' && w.Text[len(w.Text)-1] <= '9' { // or a small number
		class = max(class, Weak)
	}
	if class == Link {
		r.endClause()
	}
	r.needed = min(r.needed, class)
	if !known {
		id, known = r.lookUpStem(w)
	}
	if !known {
		r.last = 0
		return
	}
	a := queryTerm{id: id, factor: 1, source: w.Source, how: SameWord, class: class}
	if class == Weak {
		a.factor = weakFactor
	}
	slot := r.add(a, class == Content)
	if w.Shape == Plain && class < Filler {
		r.asked[r.last].next, r.last = slot, slot
	}
}

func (r *request) endClause() {
	r.last = 0
	if r.clauses > r.clause {
		r.clause++
	}
}

func (r *request) word(text string) (id int32, class Class, ok bool) {
	number, ok := r.words.lookup(text)
	return number >> ClassBits, Class(number & (1<<ClassBits - 1)), ok
}

// lookUpStem finds the term of a word that the catalog lacks. If there is none, it adds the likely ones itself.
func (r *request) lookUpStem(w Word) (int32, bool) {
	stem := r.splitter.Stem(w.Text)
	if id, ok := r.stems.lookup(stem); ok {
		return id, true
	}
	if w.Shape != Plain || !CanBeMisspelled(w.Text) {
		return 0, false
	}
	guess := queryTerm{source: w.Source, how: Misspelled, factor: typoFactor}
	if corrected := r.correct(w.Text); corrected != "" {
		guess.id, _, _ = r.word(corrected)
		r.add(guess, false)
		return 0, false
	}
	guess.how, guess.factor = Similar, splitFactor
	for cut := len(w.Text) - 3; cut >= 3; cut-- { // "youtube", where the catalog has "YouTube"
		if tail, class, ok := r.word(w.Text[cut:]); ok && class == Content {
			if head, _, ok := r.word(w.Text[:cut]); ok {
				guess.id = tail
				r.add(guess, false)
				guess.id, guess.class = head, Filler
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
func (r *request) add(a queryTerm, withKin bool) uint8 {
	term := Term(r.terms.At(int(a.id)))
	var kin table.Uint32s
	kin, a.related, a.postings = term.lists()
	if a.class >= Filler && a.postings == "" {
		return 0
	}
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
		a.class = min(a.class, old.class)
		*old = a
	}
	r.asked[slot].clauses |= 1 << (r.clause % maxClauses)
	if a.class == Content {
		r.clauses = r.clause + 1
	}
	for ; withKin && len(kin) >= 4; kin = kin[4:] {
		e := firstEntry(kin)
		r.addKin(e.id(), int(e.weight()), a.source, term.rarity())
	}
	return slot
}

// addKin asks for a term that looks like a word of the request. A rare look-alike of a common word is worth no
// more than the word.
func (r *request) addKin(id int32, share int, source string, maxRarity float32) {
	factor := kinFactor * float32(share) / 255
	rarity := min(Term(r.terms.At(int(id))).rarity(), maxRarity)
	a := queryTerm{id: id, factor: factor, weight: factor * rarity, source: source, how: Similar}
	if share <= 255/3 {
		a.class = Filler
	}
	r.add(a, false)
}

// grow returns a buffer of at least n elements, all of which its user keeps zero between uses.
func grow[T any](buffer []T, n int) []T {
	if len(buffer) < n {
		return make([]T, n)
	}
	return buffer
}
