package decls

import (
	"slices"
	"strings"
	"unicode"

	"github.com/dendronc/dendron/grammar"
	"github.com/dendronc/dendron/internal/compiler/diag"
	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/internal/headername"
	"github.com/dendronc/dendron/runtime/table"
)

var (
	methods = [...]string{
		"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS", "TRACE", "QUERY",
		// Those of WebDAV, and others that APIs use.
		"ACL", "BIND", "CHECKIN", "CHECKOUT", "COPY", "LABEL", "LINK", "LIST", "LOCK", "MERGE", "MKCALENDAR", "MKCOL", "MOVE",
		"PROPFIND", "PROPPATCH", "PURGE", "REBIND", "REPORT", "SEARCH", "UNBIND", "UNLINK", "UNLOCK", "UPDATE",
	}
	placeNames = [...]string{
		table.InBody: "body", table.InPath: "path", table.InQuery: "query",
		table.InHeader: "header", table.InCookie: "cookie", table.AsBody: "payload", table.AsQuery: "querystring",
	}
)

// PlaceName returns what @in calls a place.
func PlaceName(place table.Place) string { return placeNames[place] }

func (s *Scope) checkVia(t *tool) {
	if t.via == nil {
		s.refusePlaces(t)
		return
	}
	syntax := t.via.Via
	backend := s.server(syntax.Server)
	if backend == nil {
		return
	}
	t.Via = &table.Via{Backend: &backend.Backend, Form: syntax.Form}
	switch {
	case syntax.Feature != "":
		s.checkFeature(t, syntax)
	case !backend.API && syntax.Route != nil && (syntax.Form || syntax.Media != nil || syntax.Route.Text == "" || strings.Contains(syntax.Route.Text, " /")):
		s.diags.Errorf(diag.BadRoute, syntax.Route.Span, "%s is an MCP server, which takes a tool's name and no route", syntax.Server).
			Helpf(`an HTTP API is declared with "api"`)
	case !backend.API:
		if syntax.Route != nil && syntax.Route.Text != t.Outside {
			t.Via.Remote = syntax.Route.Text
		}
		s.refusePlaces(t)
	case syntax.Route == nil:
		s.diags.Errorf(diag.BadRoute, syntax.Span, "%s is an api, so the tool needs a route", syntax.Server).
			Helpf(`write it like: via %s "GET /items/{id}"`, syntax.Server)
	case t.Params.Kind == ir.Record:
		if inPath, ok := s.checkRoute(t, syntax.Route); ok {
			before := len(*s.diags)
			s.placeArguments(t, inPath)
			if len(*s.diags) == before {
				s.checkStyles(t)
			}
		}
	}
}

// checkFeature checks a tool that stands for a server's resources or prompts. The protocol fixes its parameters.
func (s *Scope) checkFeature(t *tool, syntax *grammar.Via) {
	t.Via.Method = table.ReadResource
	if syntax.Feature == "prompts" {
		t.Via.Method = table.GetPrompt
	}
	s.refusePlaces(t)
	wanted := ir.FeatureParams(t.Via.Method)
	sameField := func(a, b *ir.Field) bool {
		return a.Outside == b.Outside && a.Optional == b.Optional && a.Type.Underlying().Kind == b.Type.Kind
	}
	switch {
	case t.Via.Backend.API:
		s.diags.Errorf(diag.BadRoute, syntax.Span, "%s is an api, and only an MCP server has %s", syntax.Server, syntax.Feature)
	case t.unsure || t.Params.Kind != ir.Record:
	case t.Params.Open || !slices.EqualFunc(t.Params.Fields, wanted.Fields, sameField):
		s.diags.Errorf(diag.BadRoute, syntax.Span, "a tool for %s takes exactly these parameters: %s", syntax.Feature, wanted)
	case !t.ReadOnly:
		s.diags.Errorf(diag.BadRoute, syntax.Span, "a tool for %s must be readonly", syntax.Feature)
	}
}

func (s *Scope) refusePlaces(t *tool) {
	for _, field := range t.Params.Fields {
		for _, attr := range [...]attribute{t.places[field], t.styles[field]} {
			if attr.Attr != nil && !t.unsure {
				s.misplaced(attr, "this tool")
			}
		}
	}
}

// checkRoute sets the method and the path, in which each {parameter} gets its outside name. It returns those parameters.
func (s *Scope) checkRoute(t *tool, route *grammar.String) (inPath map[*ir.Field]bool, ok bool) {
	method, rest, _ := strings.Cut(route.Text, " ")
	rest = strings.TrimLeft(rest, " ")
	if !strings.HasPrefix(rest, "/") || strings.ContainsFunc(rest, unicode.IsControl) {
		s.diags.Errorf(diag.BadRoute, route.Span, `a route is a method, a space and a path that begins with "/"`).
			Helpf(`write it like "GET /items/{id}"; the host goes in the api's url`)
		return nil, false
	}
	before := len(*s.diags)
	if !slices.Contains(methods[:], method) {
		s.diags.Errorf(diag.BadRoute, route.SpanOf(0, len(method)), "unknown HTTP method %q", method).Suggest(method, slices.Values(methods[:]))
	}
	inPath = map[*ir.Field]bool{}
	var path strings.Builder
	for {
		text, after, opened := strings.Cut(rest, "{")
		name, next, closed := strings.Cut(after, "}")
		if strings.Contains(text, "}") || opened && (!closed || strings.Contains(name, "{")) {
			s.diags.Errorf(diag.BadRoute, route.Span, "the braces in the route do not match")
			return nil, false
		}
		path.WriteString(text)
		if !opened {
			break
		}
		if field := s.pathParameter(t, route, len(route.Text)-len(after), name); field != nil {
			inPath[field] = true
			path.WriteString("{" + field.Outside + "}")
		}
		rest = next
	}
	t.Via.Method, t.Via.Path = method, path.String()
	return inPath, len(*s.diags) == before
}

func (s *Scope) pathParameter(t *tool, route *grammar.String, offset int, name string) *ir.Field {
	outside := outsideKey([]*ir.Type{t.Params}, name)
	var names []string
	for _, field := range t.Params.Fields {
		if field.Outside == outside {
			s.noteField(route.SpanOf(offset, offset+len(name)), []*ir.Type{t.Params})
			return field
		}
		names = append(names, field.Outside)
	}
	s.diags.Errorf(diag.BadRoute, route.SpanOf(offset, offset+len(name)), "%s has no parameter %q", t.Name, name).Suggest(name, slices.Values(names))
	return nil
}

// placeArguments settles which part of the request carries each argument.
func (s *Scope) placeArguments(t *tool, inPath map[*ir.Field]bool) {
	usual := table.InBody
	if method := t.Via.Method; method == "GET" || method == "HEAD" || method == "DELETE" {
		usual = table.InQuery
	}
	var body, payload *ir.Field
	var headers []*ir.Field
	t.Via.Places = make([]table.Place, len(t.Params.Fields))
	for i, field := range t.Params.Fields {
		place := s.placeOf(t, field, inPath[field], usual)
		t.Via.Places[i] = place
		switch {
		case place == table.InPath && field.Optional && !hasDefault(t, field):
			s.diags.Errorf(diag.BadRoute, field.Span, "%s is part of the path, so it cannot be left out", field.Name).
				Helpf(`remove the "?", or give it a default`)
		case (place == table.InHeader || place == table.InCookie) && !IsToken(field.Outside):
			s.diags.Errorf(diag.BadRoute, field.Span, "%q cannot be the name of a %s", field.Outside, placeNames[place])
		case place == table.InHeader:
			s.checkHeaderIsFree(field, headers)
			headers = append(headers, field)
		case place == table.AsBody && payload == nil:
			payload = field
		case (place == table.AsBody || place == table.InBody) && body == nil:
			body = field
		}
	}
	if payload != nil && body != nil {
		s.diags.Errorf(diag.BadRoute, body.Span, "%s cannot go in the body, because %s is the whole of it", body.Name, payload.Name).
			Helpf(`give it another place, such as @in("query")`)
	}
}

func (s *Scope) checkHeaderIsFree(field *ir.Field, earlier []*ir.Field) {
	i := slices.IndexFunc(earlier, func(other *ir.Field) bool { return headername.Same(other.Outside, field.Outside) })
	// Two fields of exactly one name have an error of their own.
	if i >= 0 && earlier[i].Outside != field.Outside {
		s.diags.Errorf(diag.BadRoute, field.Span, "%s and %s would both set the header %s", earlier[i].Name, field.Name, earlier[i].Outside).
			Notef(earlier[i].Span, "%s is declared here", earlier[i].Name).Helpf("remove one of them")
	}
}

// hasDefault asks the syntax, because defaults are checked later.
func hasDefault(t *tool, field *ir.Field) bool {
	return slices.ContainsFunc(t.syntax.Tool.Params, func(f *grammar.Field) bool { return f.Name.Text == field.Name && f.Default != nil })
}

func (s *Scope) placeOf(t *tool, field *ir.Field, inPath bool, usual table.Place) table.Place {
	if inPath {
		usual = table.InPath
	}
	in, ok := t.places[field]
	if !ok {
		return usual
	}
	name := in.value.Text()
	place := slices.Index(placeNames[:], name)
	switch {
	case place < 0:
		s.diags.Errorf(diag.BadAttribute, in.Value.Span, "unknown place %q", name).
			Helpf("the places are %s", strings.Join(placeNames[:], ", ")).Suggest(name, slices.Values(placeNames[:]))
	case inPath && table.Place(place) != table.InPath:
		s.diags.Errorf(diag.BadRoute, in.Span, "%s cannot go in the %s, because the route has it in the path", field.Name, name)
	case !inPath && table.Place(place) == table.InPath:
		s.diags.Errorf(diag.BadRoute, in.Span, "the route has no {%s}", field.Outside).Notef(t.via.Via.Route.Span, "the route is here")
	default:
		return table.Place(place)
	}
	return table.InQuery // a place that leads to no further error
}
