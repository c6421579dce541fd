package grammar

import (
	"slices"
	"strings"
)

// withoutItem returns the tokens less the innermost item around the one at stop, or nil if that is in no list.
func (s *scanner) withoutItem(tokens []token, stop int) []token {
	if stop >= len(tokens) {
		return nil
	}
	for from, to := stop, stop; ; from, to = from-1, to+1 {
		from, to = s.itemEdge(tokens, from-1, -1)+1, s.itemEdge(tokens, to, 1)
		if from == 0 || to == len(tokens) {
			return nil
		}
		switch before := tokens[from-1]; {
		case before.kind == kindSep:
			return slices.Concat(tokens[:from-1], tokens[to:])
		case tokens[to].kind == kindSep:
			return slices.Concat(tokens[:from], tokens[to+1:])
		case from < to && s.mayBeEmpty(tokens[:from]):
			return slices.Concat(tokens[:from], tokens[to:])
		}
	}
}

// mayBeEmpty reports whether the bracket that ends the tokens opens a block, or parameters or arguments.
func (s *scanner) mayBeEmpty(tokens []token) bool {
	n, text := len(tokens), s.source.Text
	if opener := tokens[n-1].text(text); opener != "(" || n < 3 {
		return opener == "{"
	}
	return tokens[n-2].kind == kindIdent && tokens[n-2].text(text) != "env" && tokens[n-3].text(text) != "@"
}

// itemEdge walks from i in a direction, to the separator or bracket that bounds an item, or off the end.
func (s *scanner) itemEdge(tokens []token, i, direction int) int {
	for depth := 0; i >= 0 && i < len(tokens); i += direction {
		switch text := tokens[i].text(s.source.Text); {
		case tokens[i].kind == kindInvalid:
		case opens(text):
			depth += direction
		case closes(text):
			depth -= direction
		case depth == 0 && tokens[i].kind == kindSep && (text != "," || s.commaEndsItem(tokens, i)):
			return i
		}
		if depth < 0 {
			return i
		}
	}
	return i
}

// commaEndsItem guesses whether a comma ends an item, and does not merely go on with one, as in `tags "a", "b"`.
func (s *scanner) commaEndsItem(tokens []token, i int) bool {
	return i+2 < len(tokens) && tokens[i+2].text(s.source.Text) == ":" &&
		strings.Contains(s.source.Text[tokens[i].end:tokens[i+1].start], "\n")
}

// keyword returns the index of a declaration's keyword, after any attributes, or -1.
func (s *scanner) keyword(tokens []token) int {
	depth, previous := 0, ""
	for i, t := range tokens {
		text := t.text(s.source.Text)
		switch {
		case opens(text):
			depth++
		case closes(text):
			depth--
		case depth == 0 && t.kind == kindIdent && previous != "@":
			return i
		}
		previous = text
	}
	return -1
}

// head keeps the kind and name of a declaration that cannot be parsed, so that its uses are not reported as well.
func (s *scanner) head(tokens []token) *Decl {
	i := s.keyword(tokens)
	if i < 0 || i+1 == len(tokens) || tokens[i+1].kind != kindIdent {
		return nil
	}
	name := Name{Text: tokens[i+1].text(s.source.Text), Span: s.span(tokens[i+1])}
	node := Node{Span: Span{Start: int(tokens[0].start), End: int(tokens[len(tokens)-1].end)}}
	decl := &Decl{Node: node}
	switch keyword := tokens[i].text(s.source.Text); keyword {
	case "package":
		decl.Package = &Package{Node: node, Name: name}
	case "tool":
		decl.Tool = &Tool{Node: node, Name: name}
	case "type":
		decl.Type = &TypeDecl{Node: node, Name: name}
	case "enum":
		decl.Enum = &Enum{Node: node, Name: name}
	case "server", "api":
		decl.Server = &Server{Node: node, Name: name, API: keyword == "api"}
	case "prompt":
		decl.Prompt = &Prompt{Node: node, Name: name}
	case "tree":
		decl.Tree = &Tree{Node: node, Name: name}
	case "agent":
		decl.Agent = &Agent{Node: node, Name: name}
	case "flow":
		decl.Flow = &Flow{Node: node, Name: name}
	case "fn":
		decl.Fn = &Fn{Node: node, Name: name}
	default:
		return nil
	}
	return decl
}
