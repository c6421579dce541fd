package grammar

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// scanner turns a file into tokens and cuts them into declarations, which are then parsed one by one.
//
// It keeps only the separators that stand between two items, and it balances every declaration's brackets, supplying
// those that are missing. The grammar and the recovery from errors rely on both.
type scanner struct {
	source   *Source
	tokens   []token
	comments []comment
	pieces   []piece
	tooDeep  *Error

	levels     []level // levels[0] is outside all brackets
	current    piece
	named      bool // the current declaration has more than the attributes that may lead it
	indent     int  // of the current declaration
	unplaced   int  // the first comment that does not yet know the token after it
	lineStart  int
	lineIndent int
	suspect    *level // the first bracket whose partner is indented less than it is
	lineUsed   bool
}

// piece is one declaration's range of tokens.
type piece struct {
	from, to int
	unclosed *Error
	// stray means that it looks like the remains of the declaration before it: it is indented, or starts with a bracket.
	stray bool
}

type comment struct {
	start, end int
	next       int // where the following token starts
	doc        bool
	trailing   bool // follows an item on its line
	taken      bool // has become part of a node
}

// level is an open bracket. Runs of `[]` and of `each` nest without leaving one open, so they are counted too.
type level struct {
	opener             token
	indent             int // of the opener's line
	closer             byte
	base, lists, loops int
}

func (l *level) depth() int { return l.base + l.lists + l.loops }

func scan(source *Source) *scanner {
	text := source.Text
	s := &scanner{source: source, tokens: make([]token, 0, len(text)/6), levels: make([]level, 1, 16)}
	for i := 0; i < len(text) && s.tooDeep == nil; {
		if n := spaceAt(text, i); n > 0 {
			i += n
			continue
		}
		if strings.HasPrefix(text[i:], "//") {
			i = s.comment(i)
			continue
		}
		k, end := tokenAt(text, i)
		if t := (token{start: int32(i), end: int32(end), kind: k}); k == kindSep {
			s.separator(t)
		} else {
			s.add(t)
		}
		i = end
	}
	s.endDecl()
	return s
}

// spaceAt returns the size of the space at i, if there is one. A line end is no space.
func spaceAt(text string, i int) int {
	switch c := text[i]; {
	case c == ' ' || c == '\t' || c == '\r':
		return 1
	case c >= utf8.RuneSelf:
		if r, size := utf8.DecodeRuneInString(text[i:]); isSpace(r) {
			return size
		}
	}
	return 0
}

func isSpace(r rune) bool { return unicode.IsSpace(r) || r == '\ufeff' }

func (s *scanner) comment(start int) int {
	end := lineEnd(s.source.Text, start)
	last := s.last(1)
	s.comments = append(s.comments, comment{
		start: start, end: end, next: -1,
		doc:      isDocComment(s.source.Text[start:end]),
		trailing: s.lineUsed && !opens(last),
	})
	return end
}

func isDocComment(text string) bool {
	return strings.HasPrefix(text, "///") && !strings.HasPrefix(text, "////")
}

// last returns the text of the current declaration's nth token from the end.
func (s *scanner) last(n int) string {
	if len(s.tokens)-n < s.current.from {
		return ""
	}
	return s.tokens[len(s.tokens)-n].text(s.source.Text)
}

func (s *scanner) separator(t token) {
	c := s.source.Text[t.start]
	if c == '\n' {
		s.lineStart, s.lineUsed = int(t.end), false
	}
	switch last := s.last(1); {
	case c == ',':
		if last == "\n" {
			s.tokens = s.tokens[:len(s.tokens)-1]
		}
	case last == "" || opens(last) || isSeparator(last):
		return
	case c == '\n' && (last == "->" || last == ":" || last == "=" || last == "|" || last == "+"):
		return
	}
	s.tokens = append(s.tokens, t)
}

func (s *scanner) add(t token) {
	text := t.text(s.source.Text)
	for ; s.unplaced < len(s.comments); s.unplaced++ {
		s.comments[s.unplaced].next = int(t.start)
	}
	s.endItem(t, text)
	if len(s.tokens) == s.current.from {
		s.indent = int(t.start) - s.lineStart
		s.current.stray = s.indent > 0 && !slices.Contains(declKeywords[:], text) || closes(text)
	}
	if !s.lineUsed {
		s.lineUsed, s.lineIndent = true, int(t.start)-s.lineStart
	}
	if len(s.levels) == 1 && text != "@" && s.last(1) != "@" && (text != "(" || s.last(2) != "@") {
		s.named = true
	}
	if t.kind == kindPunct || text == "each" {
		t.kind = s.nest(t, text)
	}
	s.tokens = append(s.tokens, t)
}

// endItem settles, now that the next token is known, whether an item or a declaration has ended.
func (s *scanner) endItem(next token, text string) {
	top, last := &s.levels[len(s.levels)-1], s.last(1)
	outside := len(s.levels) == 1
	if last == "\n" && (text == "|" || text == "{" && (outside || top.closer == '}') || text == "->" && outside || s.startsReason(next, text)) {
		s.tokens = s.tokens[:len(s.tokens)-1]
		return
	}
	if last == "\n" && outside && s.bodyGoesOn() && !startsDecl(text, s.source.Text[next.end:]) {
		return
	}
	if isSeparator(last) {
		top.lists, top.loops = 0, 0
		if outside && last != "," {
			if s.named {
				s.endDecl()
			}
			return
		}
	}
	if !s.lineUsed && next.kind == kindIdent && int(next.start)-s.lineStart <= s.indent && (last != "->" || text != "tree" || outside) &&
		startsDecl(text, s.source.Text[next.end:]) {
		s.endDecl()
	}
}

// startsReason reports whether a token begins the `else "..."` of the clause before it, and not an else branch.
func (s *scanner) startsReason(t token, text string) bool {
	if text != "else" {
		return false
	}
	rest := strings.TrimLeft(s.source.Text[t.end:], " \t")
	return strings.HasPrefix(rest, `"`) || strings.HasPrefix(rest, "`")
}

// bodyGoesOn reports whether the line that has just ended leaves a function's expression unfinished.
func (s *scanner) bodyGoesOn() bool {
	return s.tokens[s.current.from].text(s.source.Text) == "fn" && needsOperand(s.last(3), s.last(2))
}

// startsDecl reports whether a line can only be the start of a declaration, whatever brackets are open.
// A rule can also stand in a tree or in another rule.
func startsDecl(keyword, rest string) bool {
	if keyword == "rule" || !slices.Contains(declKeywords[:], keyword) {
		return false
	}
	rest = strings.TrimLeft(rest, " \t")
	if rest == "" {
		return false
	}
	k, end := tokenAt(rest, 0)
	switch word := rest[:end]; word {
	case "as", "since", "after", "before", "on":
		return false
	default:
		return k == kindString || k == kindIdent && !isOperatorWord(word)
	}
}

var declKeywords = [...]string{"tool", "type", "enum", "tree", "prompt", "test", "extend", "server", "api", "agent", "flow", "rule", "fn", "import", "package"}

// nest tracks brackets, and returns the kind that the token has in its place.
func (s *scanner) nest(t token, text string) kind {
	top := &s.levels[len(s.levels)-1]
	switch {
	case opens(text):
		closer := ")]}"[strings.IndexByte("([{", text[len(text)-1])]
		s.levels = append(s.levels, level{opener: t, closer: closer, indent: s.lineIndent, base: top.depth() + 1})
		if text == "(" && opensRecord(s.last(1)) && s.last(2) == "@" {
			t.kind = kindParams
		}
	case closes(text):
		match := len(s.levels) - 1
		for match > 0 && s.levels[match].closer != text[0] {
			match--
		}
		if match == 0 {
			return kindInvalid
		}
		s.closeTo(match + 1)
		if s.suspect == nil && int(t.start)-s.lineStart == s.lineIndent && s.lineIndent < s.levels[match].indent {
			s.suspect = new(s.levels[match])
		}
		if s.last(1) == "[" || s.last(2) == "map[" {
			s.levels[match-1].lists++
		}
		s.levels = s.levels[:match]
	case text == "each":
		top.loops++
	case text == "|":
		top.lists = 0
	}
	if s.levels[len(s.levels)-1].depth() > MaxNesting {
		s.tooDeep = &Error{Span: s.span(t), Message: fmt.Sprintf("this is nested more than %d levels deep", MaxNesting), Limit: true}
	}
	return t.kind
}

// closeTo drops a trailing separator, and supplies closing brackets until n levels are left.
func (s *scanner) closeTo(n int) {
	if isSeparator(s.last(1)) && len(s.tokens) > s.current.from+1 {
		s.tokens = s.tokens[:len(s.tokens)-1]
	}
	for ; len(s.levels) > n; s.levels = s.levels[:len(s.levels)-1] {
		top, end := s.levels[len(s.levels)-1], s.tokens[len(s.tokens)-1].end
		if s.current.unclosed == nil {
			if s.suspect != nil && s.suspect.closer == top.closer {
				top = *s.suspect
			}
			s.current.unclosed = &Error{
				Span:    s.span(top.opener),
				Message: fmt.Sprintf("this `%s` is never closed", top.opener.text(s.source.Text)),
				Help:    fmt.Sprintf("add the missing `%c`", top.closer),
			}
		}
		s.tokens = append(s.tokens, token{start: end, end: end, kind: kindPunct, supplied: top.closer})
	}
}

func (s *scanner) endDecl() {
	s.closeTo(1)
	s.current.to = len(s.tokens)
	if s.current.to > s.current.from {
		s.pieces = append(s.pieces, s.current)
	}
	s.current, s.levels[0], s.named, s.suspect = piece{from: len(s.tokens)}, level{}, false, nil
}

func (s *scanner) span(t token) Span {
	return Span{Source: s.source, Start: int(t.start), End: int(t.end)}
}

func opens(text string) bool       { return text == "(" || text == "[" || text == "{" || text == "map[" }
func closes(text string) bool      { return text == ")" || text == "]" || text == "}" }
func isSeparator(text string) bool { return text == "\n" || text == "," || text == ";" }
