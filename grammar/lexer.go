package grammar

import (
	"io"
	"strings"
	"unicode/utf8"

	"github.com/alecthomas/participle/v2/lexer"
)

type kind uint8

const (
	kindIdent kind = iota
	kindString
	kindNumber
	kindTag
	kindPunct
	// kindSep is a comma, a semicolon, or a line end that ends something.
	kindSep
	// kindParams is the parenthesis in `tool name @open (...)`, which does not belong to the attribute.
	kindParams
	// kindForeign is valid only in an expression: a string in single quotes, or a /* */ comment.
	kindForeign
	// kindInvalid is a string with no end, or a closing bracket with no partner.
	kindInvalid
)

// token is a fraction of the size of participle's, which is made for one declaration at a time.
type token struct {
	start, end int32
	kind       kind
	// supplied is the closing bracket that this token stands in for, if the source lacks it.
	supplied byte
}

func (t token) text(source string) string {
	if t.supplied != 0 {
		return string(rune(t.supplied))
	}
	return source[t.start:t.end]
}

func (t token) export(source string) lexer.Token {
	return lexer.Token{Type: lexer.TokenType(t.kind), Value: t.text(source), Pos: lexer.Position{Offset: int(t.start)}}
}

func is(t *lexer.Token, k kind) bool { return t.Type == lexer.TokenType(k) }

func extent(first, last *lexer.Token) Span {
	return Span{Start: first.Pos.Offset, End: last.Pos.Offset + len(last.Value)}
}

// definition presents the scanner to participle.
type definition struct{}

func (definition) Symbols() map[string]lexer.TokenType {
	return map[string]lexer.TokenType{
		"EOF":    lexer.EOF,
		"Ident":  lexer.TokenType(kindIdent),
		"String": lexer.TokenType(kindString),
		"Number": lexer.TokenType(kindNumber),
		"Tag":    lexer.TokenType(kindTag),
		"Punct":  lexer.TokenType(kindPunct),
		"Sep":    lexer.TokenType(kindSep),
	}
}

func (definition) Lex(name string, r io.Reader) (lexer.Lexer, error) {
	data, err := io.ReadAll(r)
	if err != nil {
		return nil, err
	}
	source := &Source{Name: name, Text: string(data)}
	return &stream{source: source.Text, tokens: scan(source).tokens}, nil
}

type stream struct {
	source string
	tokens []token
}

func (s *stream) Next() (lexer.Token, error) {
	if len(s.tokens) == 0 {
		return lexer.EOFToken(lexer.Position{Offset: len(s.source)}), nil
	}
	next := s.tokens[0]
	s.tokens = s.tokens[1:]
	return next.export(s.source), nil
}

// tokenAt reads the token that starts at i, which is neither a space nor a // comment.
func tokenAt(text string, i int) (k kind, end int) {
	c, rest := text[i], text[i+1:]
	switch c {
	case '\n', ',', ';':
		return kindSep, i + 1
	case '"':
		if strings.HasPrefix(rest, `""`) {
			return blockStringAt(text, i)
		}
		return quotedAt(text, i, kindString)
	case '\'':
		return quotedAt(text, i, kindForeign)
	case '`':
		if n := strings.IndexByte(rest, '`'); n >= 0 {
			return kindString, i + n + 2
		}
		return kindInvalid, lineEnd(text, i)
	case '/':
		if strings.HasPrefix(rest, "*") {
			if n := strings.Index(rest[1:], "*/"); n >= 0 {
				return kindForeign, i + n + 4
			}
			return kindInvalid, len(text)
		}
	case '#':
		if strings.HasPrefix(rest, `"`) {
			return quotedAt(text, i+1, kindTag)
		}
		end = tagEnd(text, i+1)
		if end > i+1 {
			return kindTag, end
		}
	case '-':
		if strings.HasPrefix(rest, ">") {
			return kindPunct, i + 2
		}
		if rest != "" && isDigit(rest[0]) {
			return kindNumber, numberEnd(text, i+1)
		}
	}
	if isDigit(c) {
		return kindNumber, numberEnd(text, i)
	}
	r, size := utf8.DecodeRuneInString(text[i:])
	if !startsName(r) {
		return kindPunct, i + size
	}
	if strings.HasPrefix(text[i:], "map[") {
		return kindPunct, i + len("map[")
	}
	return kindIdent, nameEnd(text, i)
}

func quotedAt(text string, open int, k kind) (kind, int) {
	i := open + 1
	for ; i < len(text) && text[i] != '\n'; i++ {
		if text[i] == text[open] {
			return k, i + 1
		}
		if text[i] == '\\' && i+1 < len(text) && text[i+1] != '\n' {
			i++
		}
	}
	return kindInvalid, i
}

func blockStringAt(text string, open int) (kind, int) {
	n := strings.Index(text[open+3:], blockQuote)
	if n < 0 {
		return kindInvalid, lineEnd(text, open)
	}
	// The text itself may end in a quote.
	end := open + n + 6
	for end < len(text) && text[end] == '"' {
		end++
	}
	return kindString, end
}

// tagEnd accepts hyphens only inside a tag, so that `#a->` ends before its arrow.
func tagEnd(text string, i int) int {
	end := nameEnd(text, i)
	for end > i && end < len(text) && text[end] == '-' && nameEnd(text, end+1) > end+1 {
		end = nameEnd(text, end+1)
	}
	return end
}

// numberEnd takes letters too, so that a duration or a malformed number is one token.
func numberEnd(text string, i int) int {
	for {
		i = nameEnd(text, i)
		if i+1 >= len(text) || !isDigit(text[i+1]) {
			return i
		}
		signedExponent := (text[i] == '+' || text[i] == '-') && text[i-1]|0x20 == 'e'
		if text[i] != '.' && !signedExponent {
			return i
		}
		i++
	}
}

func lineEnd(text string, i int) int {
	if n := strings.IndexByte(text[i:], '\n'); n >= 0 {
		return i + n
	}
	return len(text)
}
