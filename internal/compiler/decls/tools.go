package decls

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/dendronc/dendron/grammar"
	"github.com/dendronc/dendron/internal/compiler/diag"
	"github.com/dendronc/dendron/internal/compiler/exprs"
	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/internal/distinct"
)

// tool is a tool, with where each thing that can be said only once was said.
type tool struct {
	ir.Tool
	syntax *grammar.Decl
	listed bool // it is the one of its name
	unsure bool // it, or an extend of it, had a syntax error

	readonly, destructive, timeout, confirm, via *grammar.Clause

	result *grammar.Type
	redoc  *grammar.Decl // the extend that replaced the description
	places map[*ir.Field]attribute
}

func (t *tool) place(field *ir.Field, in attribute) {
	if t.places == nil {
		t.places = map[*ir.Field]attribute{}
	}
	t.places[field] = in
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
	for _, decl := range extends {
		s.extend(decl)
	}
	for _, t := range s.tools.all {
		t.Tags, t.Examples, t.Notes = distinct.Values(t.Tags), distinct.Values(t.Examples), distinct.Values(t.Notes)
		s.checkVia(t)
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
			s.constrainParams(t, attr)
		case strings.TrimSpace(attr.value.Text()) == "":
			s.diags.Errorf(diag.BadName, attr.Value.Span, "a tool's outside name cannot be empty")
		default:
			t.Outside = attr.value.Text()
		}
	}
	s.addTo(t, syntax.Result, syntax.Clauses)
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

func (s *Scope) extend(decl *grammar.Decl) {
	syntax := decl.Extend
	t := s.extended(syntax, decl.Broken)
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
			s.constrainParams(t, attr)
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
	t := s.tool(*syntax.Name)
	if t != nil && t.Package != s.Package {
		s.diags.Errorf(diag.ForeignExtend, syntax.Name.Span, "cannot extend %s from outside its package", syntax.Name).
			Helpf("put the extend in a file of your own in %s", t.Package.Dir)
		return nil
	}
	return t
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
	}
}

func (s *Scope) conflict(t *tool, what string, again, first grammar.Span) {
	name := t.Name
	if name == "" {
		name = "the tool"
	}
	s.diags.Errorf(diag.ClauseConflict, again, "%s already has %s", name, what).Notef(first, "given here")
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

func (s *Scope) checkConfirm(t *tool) {
	if t.confirm == nil {
		t.Confirm.Needed = t.Destructive
		return
	}
	syntax := t.confirm.Confirm
	t.Confirm.Needed = !syntax.Never
	if syntax.When == nil {
		return
	}
	args := exprs.Name{Type: t.Params, Place: ir.Place{Kind: ir.InArgs}, Span: t.Span}
	t.Confirm.When = exprs.Condition(*syntax.When, &exprs.Env{
		Lookup: func(name string) (exprs.Name, bool) { return args, name == "args" },
		Names:  slices.Values([]string{"args"}),
		Uses:   s.Package.Uses,
	}, s.diags)
}
