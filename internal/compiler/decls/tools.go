package decls

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dendronc/dendron/grammar"
	"github.com/dendronc/dendron/internal/compiler/diag"
	"github.com/dendronc/dendron/internal/compiler/exprs"
	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/internal/distinct"
	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/table"
)

// tool is a tool, with where each thing that can be said only once was said.
type tool struct {
	ir.Tool
	syntax *grammar.Decl
	listed bool // it is the one of its name
	unsure bool // it, or an extend of it, had a syntax error

	readonly, destructive, timeout, confirm, via, title, annotations *grammar.Clause

	keys   []*grammar.ToolKey
	result *grammar.Type
	redoc  *grammar.Decl // the extend that replaced the description

	places, styles map[*ir.Field]attribute // each parameter's @in and @as
}

func (t *tool) noteRequestAttribute(field *ir.Field, attr attribute) {
	if t.places == nil {
		t.places, t.styles = map[*ir.Field]attribute{}, map[*ir.Field]attribute{}
	}
	if attr.Name.Text == "in" {
		t.places[field] = attr
	} else {
		t.styles[field] = attr
	}
}

func (s *Scope) checkTools(extends []*grammar.Decl) {
	s.byOutside = make(map[string]*tool, len(s.tools.all))
	for _, t := range s.tools.all {
		s.checkTool(t)
		if first := s.byOutside[t.Outside]; t.listed && first != nil {
			s.redeclared("the outside name", grammar.Name{Text: t.Outside, Span: t.Span}, first.Span)
		} else if t.listed {
			s.byOutside[t.Outside] = t
		}
	}
	var bySelector []*grammar.Decl
	for _, decl := range extends {
		if decl.Extend.Tools != nil {
			bySelector = append(bySelector, decl)
		} else {
			s.extend(decl, s.extended(decl.Extend, decl.Broken))
		}
	}
	s.extendSelected(bySelector)
	for _, t := range s.tools.all {
		t.Tags, t.Examples, t.Notes = distinct.Values(t.Tags), distinct.Values(t.Examples), distinct.Values(t.Notes)
		s.checkVia(t)
		s.checkAnnotations(t)
	}
}

func (s *Scope) checkTool(t *tool) {
	if t.syntax.Broken {
		t.Params, t.Result, t.unsure, s.brokenTool = invalid, invalid, true, true
		t.Tags = salvageTags(t.syntax.Tool.Clauses)
		return
	}
	syntax := t.syntax.Tool
	t.Params = s.record(syntax.Params, "parameter", t)
	for _, attr := range s.attributes(syntax.Attrs) {
		switch {
		case attr.Name.Text != "name":
			s.applyToTool(t, attr)
		case strings.TrimSpace(attr.value.Text()) == "":
			s.diags.Errorf(diag.BadName, attr.Value.Span, "a tool's outside name cannot be empty")
		default:
			t.Outside = attr.value.Text()
		}
	}
	s.addTo(t, syntax.Result, syntax.Clauses)
}

func (s *Scope) applyToTool(t *tool, attr attribute) {
	switch {
	case attr.Name.Text != "loose":
		s.constrainParams(t, attr)
	case t.Composite():
		s.misplaced(attr, "an agent or a flow")
	default:
		t.Loose = true
	}
}

// salvageTags keeps a tree's #tag from seeming unknown because of a syntax error in the tool.
func salvageTags(clauses []*grammar.Clause) (tags []string) {
	for _, clause := range clauses {
		for _, tag := range clause.Tags {
			tags = append(tags, tag.Text)
		}
	}
	return tags
}

func (s *Scope) constrainParams(t *tool, attr attribute) {
	params, unused := s.constrain(t.Params, []constraint{constraint(attr)})
	t.Params = params
	if len(unused) > 0 {
		s.misplaced(attr, "a tool")
	}
}

// extendSelected resolves all the selectors before it applies any, so that their order does not matter.
func (s *Scope) extendSelected(extends []*grammar.Decl) {
	if len(extends) == 0 {
		return
	}
	for _, t := range s.tools.all {
		if t.via != nil {
			if backend := s.server(t.via.Via.Server); backend != nil {
				t.Via = &table.Via{Backend: &backend.Backend} // all that @via asks; checkVia does the rest
			}
		}
	}
	selected := make([][]*ir.Tool, len(extends))
	for i, decl := range extends {
		selected[i], _ = s.Tools(decl.Extend.Tools)
	}
	for i, decl := range extends {
		if len(selected[i]) == 0 {
			s.extend(decl, nil)
		}
		for _, picked := range selected[i] {
			s.extend(decl, s.ownTool(picked, decl.Extend.Tools.Span))
		}
	}
	s.tagged = nil
}

// ownTool returns nil for an imported tool, and reports that it cannot be extended.
func (s *Scope) ownTool(named *ir.Tool, span grammar.Span) *tool {
	if named.Package == s.Package {
		return s.tools.byName[named.Name].value
	}
	s.diags.Errorf(diag.ForeignExtend, span, "cannot extend %s.%s from outside its package", named.Package.Name, named.Name).
		Helpf("put the extend in a file of your own in %s", named.Package.Dir)
	return nil
}

// extend applies an extend to one tool, which is nil if there is none.
func (s *Scope) extend(decl *grammar.Decl, t *tool) {
	syntax := decl.Extend
	if t == nil {
		t = &tool{Tool: ir.Tool{Params: invalid}} // so that the mistakes inside are still found
	}
	if decl.Broken {
		t.unsure = true
		t.Tags = append(t.Tags, salvageTags(syntax.Clauses)...)
		if t.Result == nil {
			t.Result = invalid
		}
		return
	}
	if decl.Doc != "" {
		if t.redoc != nil {
			s.conflict(t, "a new description", decl.Span, t.redoc.Span)
		}
		t.Doc, t.redoc = decl.Doc, decl
	}
	for _, attr := range s.attributes(syntax.Attrs) {
		if attr.Name.Text == "name" {
			s.misplaced(attr, "an extend")
		} else {
			s.applyToTool(t, attr)
		}
	}
	s.addTo(t, syntax.Result, syntax.Clauses)
}

func (s *Scope) extended(syntax *grammar.Extend, broken bool) *tool {
	switch {
	case syntax.Outside != nil:
		name := syntax.Outside.Text
		t := s.byOutside[name]
		if t == nil && !broken && !s.partial && !s.brokenTool {
			d := s.diags.Errorf(diag.UnknownTool, syntax.Outside.Span, "no tool has the outside name %q", name).Suggest(name, maps.Keys(s.byOutside))
			if same := s.FindTool(name); same != nil {
				d.Replace(name, same.Outside)
			}
		}
		return t
	case syntax.Name == nil || len(syntax.Name.Parts) == 0:
		return nil
	case broken:
		return s.tools.byName[syntax.Name.String()].value
	}
	if named := s.Tool(*syntax.Name); named != nil {
		return s.ownTool(named, syntax.Name.Span)
	}
	return nil
}

// addTo applies the result and the clauses of a declaration or an extend.
func (s *Scope) addTo(t *tool, result *grammar.Type, clauses []*grammar.Clause) {
	if result != nil {
		// Plain json says nothing of the result, so a type may take its place.
		if t.result != nil && (t.Result.Kind != ir.JSON || t.Result.Limits.Schema != "") {
			s.conflict(t, "a result type", result.Span, t.result.Span)
		}
		t.Result, t.result = s.typeOf(result), result
	}
	for _, clause := range clauses {
		s.addClause(t, clause)
	}
}

func (s *Scope) addClause(t *tool, clause *grammar.Clause) {
	once := func(first **grammar.Clause, what string) {
		if *first != nil {
			s.conflict(t, what, clause.Span, (*first).Span)
		}
		*first = clause
	}
	switch {
	case clause.Tags != nil:
		t.Tags = s.appendTexts(t.Tags, "a tag", clause.Tags...)
	case clause.Examples != nil:
		t.Examples = s.appendTexts(t.Examples, "an example", clause.Examples...)
	case clause.Note != nil:
		t.Notes = s.appendTexts(t.Notes, "a note", clause.Note)
	case clause.Idempotent:
		t.Idempotent = true
	case clause.Readonly:
		t.ReadOnly, t.readonly = true, clause
		s.checkEffects(t, clause, t.destructive)
	case clause.Destructive:
		t.Destructive, t.destructive = true, clause
		s.checkEffects(t, clause, t.readonly)
	case clause.Timeout != nil:
		once(&t.timeout, "a timeout")
		t.Timeout = s.Duration(*clause.Timeout)
	case clause.Confirm != nil:
		once(&t.confirm, "a confirm line")
	case clause.Via != nil:
		once(&t.via, "a via line")
	case clause.Key != nil:
		t.keys = append(t.keys, clause.Key)
	case clause.Title != nil:
		once(&t.title, "a title")
		t.Title = clause.Title.Text
	case clause.Annotations != nil:
		once(&t.annotations, "annotations")
	}
}

func (s *Scope) checkAnnotations(t *tool) {
	if t.annotations == nil {
		return
	}
	syntax := t.annotations.Annotations
	value, ok := s.Literal(syntax, nil)
	switch {
	case !ok:
	case value.Kind() != jsonv.ObjectKind:
		s.diags.Errorf(diag.BadClause, syntax.Span, "annotations are an object").Helpf("write them like: annotations {openWorldHint: false}")
	case value.Field("readOnlyHint") == "true" && !t.ReadOnly:
		s.diags.Errorf(diag.BadClause, syntax.Span, "clients would be told that %s is read-only, and the gate would not", t.Name).
			Helpf(`write "readonly" in place of the hint`)
	default:
		t.Annotations = value
	}
}

func (s *Scope) conflict(t *tool, what string, again, first grammar.Span) {
	s.diags.Errorf(diag.ClauseConflict, again, "%s already has %s", cmp.Or(t.Name, "the tool"), what).Notef(first, "given here")
}

func (s *Scope) checkEffects(t *tool, clause, opposite *grammar.Clause) {
	if opposite != nil {
		s.diags.Errorf(diag.ClauseConflict, clause.Span, "a tool cannot be both readonly and destructive").
			Notef(opposite.Span, "the other is given here").
			Helpf(`to have calls of %s approved, "confirm" is enough`, t.Name)
	}
}

func (s *Scope) appendTexts(texts []string, what string, more ...*grammar.String) []string {
	texts = slices.Grow(texts, len(more))
	for _, text := range more {
		if strings.TrimSpace(text.Text) == "" {
			s.diags.Errorf(diag.BadClause, text.Span, "%s cannot be empty", what)
		} else {
			texts = append(texts, text.Text)
		}
	}
	return texts
}

// Duration reads a time limit such as 30s. After a mistake, which it reports, it returns 0.
func (s *Scope) Duration(number grammar.Number) time.Duration {
	duration, err := time.ParseDuration(number.Text)
	if err != nil || duration <= 0 {
		s.diags.Errorf(diag.BadClause, number.Span, "%s is not a duration above zero", number.Text).
			Helpf("write it with a unit of ms, s, m or h, as in 30s or 1m30s")
		return 0
	}
	return duration
}

// Limit reads a number of attempts. After a mistake, which it reports, it returns 1.
func (s *Scope) Limit(number grammar.Number) int {
	limit, err := strconv.ParseInt(number.Text, 10, 32)
	if err != nil || limit < 1 {
		s.diags.Errorf(diag.BadLimit, number.Span, "a limit is a whole number of attempts, from 1 to 2147483647")
		return 1
	}
	return int(limit)
}

func (s *Scope) checkConfirm(t *tool) {
	if t.confirm == nil {
		t.Confirm.Needed = t.Destructive
		return
	}
	syntax := t.confirm.Confirm
	t.Confirm.Needed = !syntax.Never
	if syntax.Question != nil || syntax.After != nil {
		s.diags.Errorf(diag.MisplacedItem, syntax.Span, "a question or an after can stand only in a rule").
			Helpf("move this line into `rule %s { ... }`", t.Name)
	}
	if syntax.When != nil {
		t.Confirm.When = exprs.Condition(*syntax.When, s.argsEnv(&t.Tool), s.diags)
	}
}
