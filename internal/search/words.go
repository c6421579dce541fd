package search

import (
	"unicode"
	"unicode/utf8"
	"unsafe"

	porter "github.com/blevesearch/go-porterstemmer"
)

// Folds gives the plain lower-case letter for each character of FoldRanges in turn, in two bytes, low byte first.
// The compiler works it out, so that the runtime needs no normalization tables.
type Folds string

// FoldRanges returns the first and the last character of each block of letters with accents: Latin, Greek and
// Cyrillic.
func FoldRanges() [3][2]rune { return [...][2]rune{{0xC0, 0x24F}, {0x386, 0x45F}, {0x1E00, 0x1EFF}} }

// Shape says how a word was cut from its text.
type Shape uint8

// The shapes of word.
const (
	Plain     Shape = iota
	Joined          // "github", after "git" and "hub"
	Character       // one character of a script with no spaces, besides the pairs that it is in
)

// Word is a word in lower case and without accents.
type Word struct {
	Text   string // valid only until the next word
	Source string // the run of letters that it is part of, as written
	At     int    // where Source starts in the text, for a script with spaces
	Shape  Shape
	Clause int
}

// Splitter cuts text into words. It keeps its buffers from one text to the next.
type Splitter struct {
	Folds Folds

	run   []byte
	cuts  []int
	runes []rune
	stem  []byte
}

// maxWord is the length in bytes at which a word is cut off. It bounds the work of stemming and of correcting typos.
const maxWord = 48

type kind uint8

const (
	gap kind = iota
	lower
	upper
	digit
	accent
	unspaced
)

// Split yields the words of text. Identifiers are cut into their words, and Chinese and its like into pairs of
// characters, which needs no dictionary.
func (s *Splitter) Split(text string, yield func(Word)) {
	clause := 0
	for at := 0; at < len(text); {
		if text[at] == ' ' {
			at++
			continue
		}
		r, size, k := s.read(text[at:])
		switch k {
		case gap, accent:
			if endsClause(r, size, text[at+size:]) {
				clause++
			}
		case unspaced:
			size = s.splitUnspaced(text[at:], clause, yield)
		default:
			size = s.splitRun(text[at:], Word{At: at, Clause: clause}, yield)
		}
		at += size
	}
}

func endsClause(r rune, size int, rest string) bool {
	switch r {
	case '.', '?', '!', ';': // but not inside a file name or a URL
		return size > 1 || rest == "" || rest[0] <= ' '
	case '\n', '。':
		return true
	}
	return false
}

// read returns the first character of text, folded.
func (s *Splitter) read(text string) (r rune, size int, k kind) {
	r, size = rune(text[0]), 1
	if r >= utf8.RuneSelf {
		r, size = utf8.DecodeRuneInString(text)
		if r < '！' || r > '～' {
			r, k = s.fold(r)
			return r, size, k
		}
		r -= '！' - '!' // the full-width forms of ASCII
	}
	switch {
	case 'a' <= r && r <= 'z':
		return r, size, lower
	case 'A' <= r && r <= 'Z':
		return r + 'a' - 'A', size, upper
	case '0' <= r && r <= '9':
		return r, size, digit
	}
	return r, size, gap
}

func (s *Splitter) fold(r rune) (rune, kind) {
	k := lower
	switch {
	case 0x300 <= r && r <= 0x36F, r == '\u00AD', 0xFE00 <= r && r <= 0xFE0F:
		return r, accent
	case !unicode.IsLetter(r) && !unicode.IsMark(r) && !unicode.IsDigit(r):
		return r, gap
	case r >= 0xE00 && (r == 'ー' || unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul,
		unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar)):
		return r, unspaced
	case unicode.IsUpper(r):
		k = upper
	}
	at := rune(0)
	for _, block := range FoldRanges() {
		if block[0] <= r && r <= block[1] {
			at = 2 * (at + r - block[0])
			return rune(s.Folds[at]) | rune(s.Folds[at+1])<<8, k
		}
		at += block[1] - block[0] + 1
	}
	return unicode.ToLower(r), k
}

func appendFolded(b []byte, r rune) []byte {
	switch r {
	case 'ß':
		return append(b, "ss"...)
	case 'æ':
		return append(b, "ae"...)
	case 'œ':
		return append(b, "oe"...)
	}
	return utf8.AppendRune(b, r)
}

// splitRun yields the words of the run of letters and digits that starts text, and returns its length.
func (s *Splitter) splitRun(text string, word Word, yield func(Word)) int {
	end := 0
	for end < len(text) && text[end]-'a' <= 'z'-'a' {
		end++
	}
	if end == len(text) || text[end] < '0' { // the usual word needs no copy
		word.Text, word.Source = clip(text[:end]), text[:end]
		yield(word)
		return end
	}

	end, digits := s.readRun(text)
	run := view(s.run)
	word.Source = text[:end]
	switch {
	case digits && len(run) <= len("ipv4"):
		s.cuts = s.cuts[:0]
	case len(s.cuts) >= 6 && len(run) < 3*len(s.cuts): // a hash, a key or base64
		return end
	}
	start := 0
	for _, cut := range s.cuts {
		word.Text, start = clip(run[start:cut]), cut
		yield(word)
	}
	word.Text = clip(run[start:])
	yield(word)
	if len(s.cuts) == 1 {
		word.Text, word.Shape = clip(run), Joined
		yield(word)
	}
	return end
}

// readRun folds a run into s.run, and notes in s.cuts where its case or its digits start a new word.
func (s *Splitter) readRun(text string) (end int, digits bool) {
	s.run, s.cuts = s.run[:0], s.cuts[:0]
	last, beforeLast, lastAt := gap, gap, 0
	for end < len(text) {
		r, size, k := s.read(text[end:])
		if k == gap || k == unspaced {
			break
		}
		end += size
		if k == accent {
			continue
		}
		switch {
		case last == gap || k == last:
		case k == upper || k == digit || last == digit:
			s.cuts = append(s.cuts, len(s.run))
		case beforeLast == upper && (r != 's' || end < len(text) && text[end]-'a' <= 'z'-'a'): // HTTPServer, but not URLs
			s.cuts = append(s.cuts, lastAt)
		}
		digits = digits || k == digit
		last, beforeLast, lastAt = k, last, len(s.run)
		s.run = appendFolded(s.run, r)
	}
	return end, digits
}

func (s *Splitter) splitUnspaced(text string, clause int, yield func(Word)) int {
	_, firstSize := utf8.DecodeRuneInString(text)
	last, end := 0, firstSize
	for end < len(text) {
		_, size, k := s.read(text[end:])
		if k != unspaced {
			break
		}
		pair := text[last : end+size]
		yield(Word{Text: pair, Source: pair, Clause: clause})
		last, end = end, end+size
	}
	for at, r := range text[:end] {
		one := text[at : at+utf8.RuneLen(r)]
		if end == firstSize {
			yield(Word{Text: one, Source: one, Clause: clause})
		} else if unicode.Is(unicode.Han, r) { // a character of the other scripts is only a sound
			yield(Word{Text: one, Source: one, Shape: Character, Clause: clause})
		}
	}
	return end
}

// Key returns what is left of a name without case, accents and punctuation. It is valid until the next call.
func (s *Splitter) Key(name string) string {
	s.run = s.run[:0]
	for name != "" {
		r, size, k := s.read(name)
		name = name[size:]
		if k != gap && k != accent {
			s.run = appendFolded(s.run, r)
		}
	}
	return view(s.run)
}

// Stem returns the stem of a Word's Text. It is valid until the next call.
func (s *Splitter) Stem(word string) string {
	if len(word) <= 3 || word == "news" || word[len(word)-1]-'a' > 'z'-'a' {
		return word
	}
	s.runes, s.stem = s.runes[:0], s.stem[:0]
	for _, r := range word {
		s.runes = append(s.runes, r)
	}
	for _, r := range porter.StemWithoutLowerCasing(s.runes) {
		s.stem = utf8.AppendRune(s.stem, r)
	}
	if len(s.stem) < 3 { // "using" is not "us"
		return word
	}
	return view(s.stem)
}

func clip(word string) string { return word[:min(len(word), maxWord)] }

// view reads a buffer as a string, with no copy.
func view(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }
