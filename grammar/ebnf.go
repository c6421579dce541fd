package grammar

import "strings"

// EBNF returns the grammar of a declaration, as printed from the structs, less the lookaheads.
func EBNF() string {
	var rules []string
	for line := range strings.SplitSeq(declParser().String(), "\n") {
		rules = append(rules, withoutLookahead(line))
	}
	return strings.Join(rules, "\n") + "\n" + typeRules
}

func withoutLookahead(rule string) string {
	for {
		start := strings.Index(rule, "(?")
		if start < 0 {
			return rule
		}
		end := start + termEnd(rule[start:])
		rule = rule[:start] + strings.TrimPrefix(rule[end:], " ")
	}
}

// termEnd returns the length of the first term of an EBNF expression.
func termEnd(rule string) int {
	depth, quoted := 0, false
	for i, c := range rule {
		switch {
		case c == '"':
			quoted = !quoted
		case quoted:
		case c == '(':
			depth++
		case c == ')':
			depth--
		case c == ' ' && depth == 0:
			return i
		}
	}
	return len(rule)
}

// firstSymbols returns the symbols with which an EBNF expression can begin.
func firstSymbols(rule string) []string {
	var symbols []string
	for open := true; rule != ""; {
		term := rule[:termEnd(rule)]
		rule = strings.TrimPrefix(rule[len(term):], " ")
		if term == "|" {
			open = true
			continue
		}
		if !open {
			continue
		}
		open = strings.HasSuffix(term, "?") || strings.HasSuffix(term, "*")
		term = strings.TrimRight(term, "?*+")
		if strings.HasPrefix(term, "(") {
			symbols = append(symbols, firstSymbols(term[1:len(term)-1])...)
		} else {
			symbols = append(symbols, term)
		}
	}
	return symbols
}
