package lsp

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dendronc/dendron/cmd/dendronc/internal/folders"
	"github.com/dendronc/dendron/grammar"
	"github.com/dendronc/dendron/internal/compiler/diag"
	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/internal/lists"
)

func (s *server) definition(params *parameters) []location {
	locations := []location{}
	if found, ok := s.symbolAt(params); ok && found.Decl.Source != nil {
		locations = append(locations, s.locationOf(found.Decl))
	}
	return locations
}

func (s *server) references(params *parameters) []location {
	locations := []location{}
	found, ok := s.symbolAt(params)
	if !ok || found.Decl.Source == nil {
		return locations
	}
	spans, _ := s.mentions(found.Decl)
	for _, span := range spans {
		if params.Context.IncludeDeclaration || placeOf(span) != placeOf(found.Decl) {
			locations = append(locations, s.locationOf(span))
		}
	}
	return locations
}

// mentions returns a declaration's name and its uses, in order, and the analysis of each folder that can use it:
// its own, and those that import that.
//
// One use can stand for several declarations, as `per id` or a rule's `args.id` does for a parameter of each tool.
// Those are then one name, with all of their uses.
func (s *server) mentions(decl grammar.Span) ([]grammar.Span, map[string]analysis) {
	linked, analyses := map[place][]grammar.Span{}, map[string]analysis{}
	for _, dir := range s.packageDirs(filepath.Dir(decl.Source.Name)) {
		analyses[dir] = s.analyze(dir, true, nil)
		uses := analyses[dir].tagUses()
		for _, pkg := range analyses[dir].packages() {
			uses = append(uses, pkg.Uses.List...)
		}
		for _, use := range uses {
			if use.Span.Text() == decl.Text() && use.Decl.Text() == decl.Text() {
				linked[placeOf(use.Decl)] = append(linked[placeOf(use.Decl)], use.Span)
				linked[placeOf(use.Span)] = append(linked[placeOf(use.Span)], use.Decl)
			}
		}
	}
	spans, dirs := map[place]grammar.Span{}, map[string]bool{}
	for queue := []grammar.Span{decl}; len(queue) > 0; queue = queue[1:] {
		if at := placeOf(queue[0]); spans[at].Source == nil {
			spans[at], dirs[filepath.Dir(at.path)] = queue[0], true
			queue = append(queue, linked[at]...)
		}
	}
	maps.DeleteFunc(analyses, func(_ string, a analysis) bool {
		return !slices.ContainsFunc(a.packages(), func(pkg *ir.Package) bool { return dirs[pkg.Dir] })
	})
	return slices.SortedFunc(maps.Values(spans), func(a, b grammar.Span) int {
		return cmp.Or(strings.Compare(a.Source.Name, b.Source.Name), cmp.Compare(a.Start, b.Start))
	}), analyses
}

// packageDirs returns the folders in which to look for uses: home, the open documents', and those of the workspace.
func (s *server) packageDirs(home string) []string {
	files := slices.Collect(maps.Keys(s.documents))
	for _, root := range s.roots {
		found, _ := folders.SourcesBelow(root, isIgnored) // what cannot be read has no uses to find
		files = append(files, found...)
	}
	dirs := lists.Set(append(lists.Map(files, filepath.Dir), home))
	return slices.Sorted(maps.Keys(dirs))
}

func isIgnored(dir string) bool {
	name := filepath.Base(dir)
	return strings.HasPrefix(name, ".") || name == "node_modules"
}

func (s *server) prepareRename(params *parameters) (*textRange, error) {
	found, ok := s.symbolAt(params)
	if !ok || found.Decl.Source == nil {
		return nil, errNoName
	}
	return new(rangeOf(found.Span)), nil
}

var errNoName = errors.New("there is no declared name here to rename")

// rename compiles its own edit first, and refuses one that would break something.
func (s *server) rename(params *parameters) (*workspaceEdit, error) {
	found, ok := s.symbolAt(params)
	switch {
	case !ok || found.Decl.Source == nil:
		return nil, errNoName
	case found.isTag && !grammar.IsIdentifier(strings.ReplaceAll(params.NewName, "-", "_")):
		return nil, fmt.Errorf("%q cannot follow a #; a tag has letters, digits, _ and -", params.NewName)
	case !found.isTag && !grammar.IsIdentifier(params.NewName):
		return nil, fmt.Errorf("%q is not a name; give an outside name with @name", params.NewName)
	}
	if found.isTag && params.NewName != found.Decl.Text() && found.tagged(params.NewName) != nil {
		return nil, fmt.Errorf("some tools already have the tag %q, so selectors would pick more than they do", params.NewName)
	}
	spans, importers := s.mentions(found.Decl)
	trial := map[string]string{}
	for _, span := range slices.Backward(spans) {
		text := cmp.Or(trial[span.Source.Name], span.Source.Text)
		trial[span.Source.Name] = text[:span.Start] + params.NewName + text[span.End:]
	}
	for dir, before := range importers {
		after := s.analyze(dir, false, trial)
		if d := newMistake(before.diags, after.diags); d != nil {
			return nil, fmt.Errorf("the new name would cause a mistake at %s: %s", d.Span, d.Message)
		}
		if !slices.Equal(before.remoteCalls(), after.remoteCalls()) {
			return nil, fmt.Errorf("a back end knows this as %[1]s; add @name(%[1]q) to it first", found.Decl.Text())
		}
	}
	return s.replace(spans, params.NewName), nil
}

func newMistake(before, after diag.List) *diag.Diagnostic {
	counts := map[diag.Code]int{}
	for _, d := range before {
		counts[d.Code]++
	}
	for _, d := range after {
		counts[d.Code]--
		if counts[d.Code] < 0 && !d.Warning {
			return d
		}
	}
	return nil
}

// remoteCalls lists the names that each via tool's back end is sent and sends back.
func (a analysis) remoteCalls() (names []string) {
	seen := map[*ir.Type]bool{}
	var add func(t *ir.Type)
	add = func(t *ir.Type) {
		if t == nil || seen[t.Underlying()] {
			return
		}
		t = t.Underlying()
		seen[t] = true
		for _, field := range t.Fields {
			names = append(names, field.Outside)
		}
		for _, member := range t.Members {
			names = append(names, member.Outside)
		}
		for _, part := range t.Parts() {
			add(part)
		}
	}
	for _, tool := range a.program.Package.Tools {
		if tool.Via == nil {
			continue
		}
		if !tool.Via.Backend.API {
			names = append(names, cmp.Or(tool.Via.Remote, tool.Outside))
		}
		add(tool.Params)
		add(tool.Result)
	}
	return names
}
