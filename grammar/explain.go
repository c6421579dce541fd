package grammar

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/alecthomas/participle/v2"
)

// explain words a syntax error. The cause is nil if the declaration was complete before the token at stop.
func (s *scanner) explain(tokens []token, stop int, cause error) Error {
	end := tokens[len(tokens)-1].end
	found := token{start: end, end: end, kind: kindSep}
	if stop < len(tokens) {
		found = tokens[stop]
	}
	text, previous, keyword := found.text(s.source.Text), "", ""
	if stop > 0 {
		previous = tokens[stop-1].text(s.source.Text)
	}
	if i := s.keyword(tokens); i >= 0 && i < stop {
		keyword = tokens[i].text(s.source.Text)
	}
	e := Error{Span: s.span(found)}
	if text == "\n" {
		e.Span.Start, e.Span.End = int(tokens[stop-1].end), int(tokens[stop-1].end)
	}
	if found.kind == kindInvalid {
		e.Message = invalidMessage(text)
		e.Span.End = min(e.Span.End, lineEnd(s.source.Text, e.Span.Start))
		return e
	}
	wanted := []string{"End"}
	var unexpected *participle.UnexpectedTokenError
	switch {
	case errors.As(cause, &unexpected):
		wanted = expectedSymbols(*unexpected)
		if wanted == nil {
			wanted = []string{symbolAfter(keyword, previous)}
		}
	case cause != nil:
		e.Message, e.Limit = fmt.Sprintf("a list may have at most %d items", participle.MaxIterations-1), true
		return e
	}
	if slices.Equal(wanted, []string{"Item"}) || slices.Equal(wanted, []string{`"}"`, "Item"}) {
		wanted = []string{s.itemSymbol(tokens, stop)}
	} else if slices.Equal(wanted, []string{"Target"}) && s.itemSymbol(tokens, stop) == "RuleItem" {
		wanted = []string{"Work"} // in a rule, only a fetch has an arrow
	}
	var words string
	words, e.Help = describeSymbols(previous, wanted)
	e.Message = fmt.Sprintf("expected %s, found %s", words, describeToken(found.kind, text))
	if found.kind == kindIdent {
		e.Keywords = keywordsOf(wanted)
	}
	if help := cmp.Or(likelyRemedy(previous, text, wanted), likelyWords(keyword, previous, text, wanted), s.likelyInRule(keyword, tokens, stop), misplacedClause(text, wanted)); help != "" {
		e.Help, e.Keywords = help, nil
	}
	return e
}

// itemSymbol tells the items of a rule, which the grammar shares with trees, from the others.
func (s *scanner) itemSymbol(tokens []token, stop int) string {
	opener := s.itemEdge(tokens, stop-1, -1)
	for opener > 0 && tokens[opener].kind == kindSep {
		opener = s.itemEdge(tokens, opener-1, -1)
	}
	head := s.itemEdge(tokens, opener-1, -1) + 1
	if head >= 0 && head < opener && tokens[head].text(s.source.Text) == "rule" && tokens[head+1].text(s.source.Text) != ":" {
		return "RuleItem"
	}
	return "Item"
}

func invalidMessage(text string) string {
	switch {
	case closes(text):
		return fmt.Sprintf("this `%s` closes nothing", text)
	case text[0] == '/':
		return "this comment is never closed"
	case text[0] == '`' || strings.HasPrefix(text, blockQuote):
		return "this string is never closed"
	}
	return "this string is not closed on its line"
}

// expectedSymbols returns what could have come next. participle tells that only as EBNF inside its message.
func expectedSymbols(err participle.UnexpectedTokenError) []string {
	if err.Expect != "" {
		return strings.Fields(err.Expect)
	}
	err.Unexpected.Value = ""
	_, rule, found := strings.Cut(err.Message(), "(expected ")
	if !found {
		return nil
	}
	return firstSymbols(withoutLookahead(strings.TrimSuffix(rule, ")")))
}

// symbolAfter names what was expected where a lookahead failed, for which participle gives nothing.
func symbolAfter(keyword, previous string) string {
	startsItem := previous == "{" || isSeparator(previous)
	switch {
	case keyword == "":
		return "Decl"
	case keyword == "flow" || previous == "=":
		return "Expr"
	case startsItem:
		return "Item"
	}
	return "Target"
}

func describeSymbols(previous string, symbols []string) (words, help string) {
	switch {
	case slices.Contains(symbols, `"map["`):
		symbols = []string{"Type"}
	case slices.Equal(symbols, []string{`"}"`}):
		return "`}` or a new line", ""
	case previous != "[" && (slices.Equal(symbols, []string{`")"`}) || slices.Equal(symbols, []string{`"]"`})):
		symbols = append(symbols, `","`)
	case len(symbols) > 1 && closes(strings.Trim(symbols[0], `"`)):
		symbols = symbols[1:]
	}
	var phrases []string
	for _, symbol := range symbols {
		phrase, choices := describeSymbol(symbol)
		if choices != "" {
			help = "write " + choices
		}
		if phrase != "" && !slices.Contains(phrases, phrase) {
			phrases = append(phrases, phrase)
		}
	}
	last := len(phrases) - 1
	if last < 1 {
		return strings.Join(phrases, ""), help
	}
	return strings.Join(phrases[:last], ", ") + " or " + phrases[last], help
}

// describeSymbol puts a symbol of the grammar in the language's own words, with the ways to begin it.
func describeSymbol(symbol string) (phrase, choices string) {
	switch symbol {
	case "Decl":
		return "a declaration", "one of " + strings.Join(declKeywords[:], ", ")
	case "Clause":
		return "a tool clause", "one of tags, examples, readonly, idempotent, destructive, timeout, confirm, via, note, key, title, annotations"
	case "ServerItem":
		return "a server setting", "one of command, url, header, field, env, dir, instructions"
	case "Item":
		return "a branch or clause", "one of ->, when, else, on error, always, discover, needs, require, confirm, limit, system, user, assert, rule"
	case "RuleItem":
		return "a rule's clause", "one of needs, until, limit, require, confirm, let, fetch, ensure, hide, rule"
	case "Target":
		return "a target", "a tool, a { block }, goto, tree or done"
	case "TestItem":
		return "a test step", "one of start, call, refuse, expect, learn, search, at, given"
	case "AgentItem":
		return "an agent clause", "one of model, system, user, use, tools, ask, max_steps, max_tokens, token_budget, " +
			"max_depth, max_delegations, retries, temperature, timeout, mode, options, command, env, tags, examples, confirm"
	case "Field":
		return "a field", "it as name: type"
	case "Arg", "Member":
		return "`name: value`", ""
	case "Name", "Ref", "EnumMember", "Call", "Invocation", "<ident>":
		return "a name", ""
	case "Selector", "Pick", "Step", "Need":
		return "a tool", "a tool's name, a #tag, *, @readonly, @destructive or @via(server)"
	case "String", "Pair":
		return "a string", ""
	case "Setting", "SettingPart":
		return `a string or env("NAME")`, ""
	case "PromptUse":
		return "a string or a prompt's name", ""
	case "Expr", "Work", "FlowItem":
		return "an expression", ""
	case "Type", "Term":
		return "a type", ""
	case "Value":
		return "a value", ""
	case "Number":
		return "a number", ""
	case "Attr":
		return "an attribute", ""
	case "Arm":
		return "`when` or `else`", ""
	case "Outcome":
		return "`->`", ""
	case "FlowBlock":
		return "`{`", ""
	case "Offered":
		return "`offered`", ""
	case "Result":
		return "`result`", ""
	case "Closer":
		return "a closing bracket", ""
	case "End":
		return "the end of the line", ""
	case "<sep>":
		return "", ""
	}
	return "`" + strings.ToLower(strings.Trim(symbol, `"`)) + "`", ""
}

func keywordsOf(symbols []string) []string {
	var keywords []string
	for _, symbol := range symbols {
		_, choices := describeSymbol(symbol)
		if list, ok := strings.CutPrefix(choices, "one of "); ok {
			keywords = append(keywords, strings.Split(list, ", ")...)
		} else if word := strings.Trim(symbol, `"`); word != symbol && IsIdentifier(word) {
			keywords = append(keywords, word)
		}
	}
	return keywords
}

func describeToken(k kind, text string) string {
	first, _ := utf8.DecodeRuneInString(text)
	switch {
	case text == "" || text == "\n":
		return "the end of the line"
	case k == kindString:
		return "a string"
	case k == kindForeign && first == '/':
		return "a /* comment"
	case k == kindForeign:
		return "a string in single quotes"
	case !unicode.IsGraphic(first):
		return fmt.Sprintf("the character %U", first)
	}
	return fmt.Sprintf("`%.40s`", text)
}

// likelyRemedy knows the habits that people bring from other languages.
func likelyRemedy(previous, found string, wanted []string) string {
	switch {
	case strings.HasPrefix(found, "'") || found == "“" || found == "”":
		return `write strings in straight double quotes: "text"`
	case strings.HasPrefix(found, "/*") || strings.HasPrefix(found, "#") && (previous == "" || isSeparator(previous) || opens(previous)):
		return "a comment starts with //"
	case found == "?":
		return "mark an optional field on its name: name?: type"
	case found == "[" && slices.Contains([]string{"dict", "Dict", "Map"}, previous):
		return "write a map as map[string]type"
	case found == "[" && slices.Contains([]string{"list", "List", "array", "Array"}, previous):
		return "write a list as []type"
	case found == "[" && IsIdentifier(previous):
		return "write a list as []" + previous
	case previous == "[" && slices.Contains(wanted, `"]"`):
		return "write a list as []type"
	case previous == "map[":
		return "a map's keys are strings: map[string]type"
	case found == "-" || strings.HasPrefix(found, `"`) && (slices.Contains(wanted, "Field") || slices.Contains(wanted, "EnumMember")):
		return `a name has only letters, digits and _; give it any outside name with @name("...")`
	case found == "multipart" && strings.Contains(previous, " /"):
		return `write as "multipart/form-data"`
	case previous == "timeout":
		return "write a duration without quotes: timeout 30s"
	case found == "=" && slices.Contains(wanted, `":"`):
		return "write name: value"
	}
	return ""
}

// likelyWords knows what people write for Dendron's own constructs before they have learned them.
func likelyWords(keyword, previous, found string, wanted []string) string {
	item, inTree := slices.Contains(wanted, "Item"), keyword == "tree"
	inRule := slices.Contains(wanted, "RuleItem")
	switch {
	case item && (found == "if" || found == "case" || found == "elif"):
		return "write `when condition -> tool`"
	case item && (found == "default" || found == "otherwise"):
		return "write `else -> tool`"
	case item && (found == "goto" || found == "done" || found == "tree"):
		return fmt.Sprintf("a target comes after an arrow: `-> %s`", found)
	case inRule && (found == "if" || found == "unless"):
		return "write `require condition`, or `until tool`"
	case (item || inRule || keyword == "") && (found == "&" || found == "|" || found == "and" || found == "or"):
		return "to go on with a condition, end the line before with the operator"
	case inTree && found == "->" && slices.Equal(wanted, []string{`"}"`}):
		return "put what follows a step in its braces: `-> a { -> b }`"
	case inTree && found == "and":
		return "separate needs with commas: `needs a, b`"
	case keyword == "" && (found == "func" || found == "function" || found == "def"), keyword == "fn" && slices.Contains([]string{`"("`, `"->"`, `"="`}, wanted[0]):
		return "write a function as `fn name(a: type) -> type = expression`"
	case keyword == "rule" && found == "," && wanted[0] == `"{"`:
		return "join tools with a bar: `rule a | b`"
	case previous == "before":
		return "only done comes after before; for two tools write `assert b after a`"
	case found == "description" && (slices.Contains(wanted, "Clause") || slices.Contains(wanted, "AgentItem")):
		return "describe it in a /// comment above its first line"
	case keyword == "tool" && previous == ")" && found == ":":
		return "write the result after an arrow: `-> type`"
	case keyword == "enum" && found == "=":
		return `give a member another outside name with @name("...")`
	case keyword == "type" && (previous == "struct" || previous == "interface"):
		return "write `type Name { ... }`"
	}
	return ""
}

// likelyInRule knows the slips in the per and the else that end a clause.
func (s *scanner) likelyInRule(keyword string, tokens []token, stop int) string {
	back := func(n int) string {
		if i := stop - n; i >= 0 && i < len(tokens) {
			return tokens[i].text(s.source.Text)
		}
		return ""
	}
	switch {
	case keyword != "rule" && keyword != "tree":
	case back(0) == "per" && back(2) == "else":
		return "put `per` before `else`"
	case back(2) == "per" && back(0) == ".", back(3) == "per" && back(1) == ",":
		return "per takes the name of one parameter or key; declare any other in the tool: `key name = [args.a, args.b]`"
	case back(1) == "," && (back(3) == "until" || back(3) == "succeeded" || back(3) == "after"):
		return "join tools with a bar: `a | b`"
	case back(1) == "else" && strings.HasPrefix(back(0), `"`):
		return "a reason follows the clause that gives it: `require condition else \"reason\"`"
	}
	return ""
}

// misplacedClause knows where a clause belongs that stands in another kind of block, or in none.
func misplacedClause(found string, wanted []string) string {
	ownBlock := slices.Contains(wanted, "Clause") || slices.Contains(wanted, "AgentItem")
	switch found {
	case "needs", "until", "limit", "require", "let", "fetch", "ensure", "hide":
		if ownBlock || slices.Contains(wanted, "Decl") {
			return fmt.Sprintf("this guards calls, so it goes in a rule: `rule TOOL { %s ... }`", found)
		}
	case "rule":
		if ownBlock {
			return "a rule stands at the top of a file, or in a tree's own body"
		}
	case "key":
		if !slices.Contains(wanted, "Clause") && len(keywordsOf(wanted)) > 1 {
			return "a key belongs to a tool: `extend TOOL { key NAME }`"
		}
	}
	return ""
}
