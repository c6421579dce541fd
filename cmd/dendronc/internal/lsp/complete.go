package lsp

import (
	"iter"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/dendronc/dendron/grammar"
	"github.com/dendronc/dendron/internal/compiler/diag"
	"github.com/dendronc/dendron/internal/compiler/exprs"
)

// Completion puts a name that nothing declares at the cursor, and compiles. The diagnostic for that name carries
// what could have stood there, so completion knows every scope that the compiler does, with no code for each.
const probe = "zq0zq0zq0zq0"

// endings finish what is usually half written at the cursor. Each is tried in turn.
var endings = [...]string{"", " -> done", `"`, `" -> done`, ": 0", ")", ": 0)", ") -> done", " }}", "()", " before done", " after *", " {}", ") {}", ` fails ""`}

// fetchHead matches a line up to where a fetch names its tool. Until a bracket follows, that is read as a value.
var fetchHead = regexp.MustCompile(`\bfetch\s+\S+\s*=(.*->)?\s*$`)

func (a analysis) fetchable(yield func(string) bool) {
	for _, tool := range a.program.Package.Tools {
		if tool.ReadOnly && !tool.Composite() && !tool.Confirm.Needed && !yield(tool.Name) {
			return
		}
	}
}

func (s *server) complete(params *parameters) []completionItem {
	items := []completionItem{}
	at, ok := s.cursor(params)
	if !ok {
		return items
	}
	source := s.documents[at.path].source
	inName := func(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r) }
	before, after := strings.TrimRightFunc(source.Text[:at.start], inName), strings.TrimLeftFunc(source.Text[at.start:], inName)
	typed := rangeOf(grammar.Span{Source: source, Start: len(before), End: at.start})
	at.start, at.end = len(before), len(before)+len(probe)

	a, found := s.compileProbe(at, before, after)
	if found == nil {
		return items
	}

	seen := map[string]bool{probe: true}
	add := func(names iter.Seq[string], kind completionKind) {
		for _, name := range slices.Sorted(names) {
			if seen[name] {
				continue
			}
			seen[name] = true
			item := completionItem{Label: name, Kind: kind, TextEdit: textEdit{Range: typed, NewText: name}}
			if tool := a.program.Scope.FindTool(name); tool != nil && found.Code == diag.UnknownTool {
				item.Detail, item.Documentation = signature(tool), tool.Doc
			}
			items = append(items, item)
		}
	}
	for _, names := range found.Candidates {
		add(names, kindOf(found.Code))
	}
	switch {
	case found.Code == diag.ExprUnknownName:
		add(a.program.Scope.Env().FunctionNames, completionFunction)
		add(exprs.Functions(), completionFunction)
		if fetchHead.MatchString(before[strings.LastIndexByte(before, '\n')+1:]) {
			add(a.fetchable, completionFunction)
		}
	case found.Code == diag.UnknownTool && strings.HasSuffix(strings.TrimRight(before, " \t"), "->"):
		add(slices.Values([]string{"done", "goto", "tree", "as"}), completionKeyword)
	}
	return items
}

// compileProbe compiles with the probe between before and after, and returns the diagnostic that knows
// what could stand there.
func (s *server) compileProbe(at place, before, after string) (analysis, *diag.Diagnostic) {
	for _, ending := range endings {
		a := s.analyze(filepath.Dir(at.path), false, map[string]string{at.path: before + probe + ending + after})
		unfinished := strings.HasSuffix(before, "(") // `f(probe)` is well formed, but f may be a tool that takes `probe: 0`
		for _, d := range a.diags {
			if d.Candidates != nil && placeOf(d.Span).touches(at) && (d.Code != diag.Syntax || placeOf(d.Span) == at) {
				return a, d
			}
			unfinished = unfinished || (d.Code == diag.Syntax || d.Code == diag.ExprSyntax) && placeOf(d.Span).path == at.path
		}
		if !unfinished {
			break
		}
	}
	return analysis{}, nil
}

func kindOf(code diag.Code) completionKind {
	switch code {
	case diag.Syntax:
		return completionKeyword
	case diag.UnknownTool, diag.UnknownTree, diag.UnknownPrompt:
		return completionFunction
	case diag.UnknownType:
		return completionStruct
	case diag.ExprNoField, diag.UnknownArgument, diag.BadScreen, diag.BadKey:
		return completionField
	case diag.ExprNoMember, diag.BadLiteral, diag.UnknownLabel, diag.UnknownTag:
		return completionEnumMember
	}
	return completionVariable
}
