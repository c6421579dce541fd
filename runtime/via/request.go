package via

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/dendronc/dendron/internal/mediatype"
	"github.com/dendronc/dendron/internal/texts"
	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/table"
	"github.com/dendronc/dendron/runtime/via/internal/backend"
)

// argument is one argument of a call, with the place that carries it. It may also be one field of a whole form.
type argument struct {
	name     string
	value    jsonv.Value
	place    table.Place
	style    table.Style
	declared bool        // false for an extra argument of an open tool
	typ      *table.Type // of a declared one
	whole    *argument   // the form that this is a field of
}

// parameter returns the name of the parameter that the value belongs to, if it has one.
func (a argument) parameter() string {
	switch {
	case a.whole != nil:
		return a.whole.name
	case a.declared:
		return a.name
	}
	return ""
}

// draft is a request that is being written.
type draft struct {
	api       *api
	route     *table.Via
	placed    [table.AsQuery + 1][]argument
	kind      mediatype.Kind // of the body
	names     *names
	pathTexts map[string]string
}

// request builds the HTTP request for a call. It fails if an argument could change a part of it other than its own.
func (a *api) request(ctx context.Context, call backend.Call) (*http.Request, error) {
	d := a.newDraft(call)
	address, err := d.address()
	if err != nil {
		return nil, err
	}
	body, err := d.body()
	if err != nil {
		return nil, err
	}
	header, err := d.header(body)
	if err != nil {
		return nil, err
	}
	if err := d.names.check(); err != nil {
		return nil, err
	}
	var text string
	if body != nil {
		text = body.text
	}
	request, err := http.NewRequestWithContext(ctx, d.route.Method, address, strings.NewReader(text))
	if err != nil {
		return nil, err
	}
	request.Header = header
	request.Host = cmp.Or(a.Headers.Get("Host"), request.Host)
	return request, nil
}

// newDraft sorts the arguments by place. Those that an open tool does not declare go in the body,
// or in the query if the body is absent or taken.
func (a *api) newDraft(call backend.Call) *draft {
	route, fields := call.Tool.Via, call.Tool.Fields()
	kind := a.bodyKind(route)
	d := &draft{api: a, route: route, kind: kind, names: declaredNames(call, kind)}
	extrasPlace := table.InBody
	if m := route.Method; m == http.MethodGet || m == http.MethodHead || m == http.MethodDelete || slices.Contains(route.Places, table.AsBody) {
		extrasPlace = table.InQuery
	}
	for name, value := range call.Args.Members() {
		arg := argument{name: name, value: value, place: extrasPlace}
		if i := slices.IndexFunc(fields, func(f table.Field) bool { return f.Name == name }); i >= 0 {
			arg.place, arg.style = route.Places[i], route.StyleOf(name, "")
			arg.declared, arg.typ = true, fields[i].Type
		}
		d.placed[arg.place] = append(d.placed[arg.place], arg)
	}
	return d
}

func (d *draft) address() (string, error) {
	if err := d.writePathArguments(); err != nil {
		return "", err
	}
	template, _, _ := strings.Cut(d.route.Path, "#")
	pathTemplate, queryTemplate, _ := strings.Cut(template, "?")
	path, err := d.fillPath(pathTemplate)
	if err != nil {
		return "", err
	}
	fixed := d.fixedQuery(queryTemplate)
	query, err := d.query()
	base := d.api.URL
	origin := url.URL{Scheme: base.Scheme, User: base.User, Host: base.Host}
	return texts.Join("?", origin.String()+strings.TrimSuffix(base.EscapedPath(), "/")+path, texts.Join("&", fixed, query)), err
}

// fixedQuery joins the query of the api's URL and that of the route.
func (d *draft) fixedQuery(template string) string {
	parts := []string{d.api.URL.RawQuery}
	for _, name := range namesInForm(d.api.URL.RawQuery) {
		d.names.reserve(name, table.InQuery)
	}
	for part := range strings.SplitSeq(template, "&") {
		filled := d.fill(part, func(text string) string { return strings.ReplaceAll(text, " ", "%20") })
		parts = append(parts, filled)
		nameTemplate, _, _ := strings.Cut(part, "=")
		_, parameters := splitTemplate(nameTemplate)
		for _, name := range namesInForm(filled) {
			if parameters == nil {
				d.names.reserve(name, table.InQuery)
			} else { // as in "?{field}=1", where an argument chooses the name
				d.names.sendKey(argument{name: parameters[0], place: table.InQuery, declared: true}, name, "")
			}
		}
	}
	return texts.Join("&", parts...)
}

// query writes the arguments that go in the query.
func (d *draft) query() (string, error) {
	args, whole := d.placed[table.InQuery], ""
	for _, arg := range d.placed[table.AsQuery] {
		if arg.value.Kind() == jsonv.ObjectKind && arg.style.Layout != table.AsJSON {
			args = append(args, d.fieldsOf(arg)...)
			continue
		}
		// A server that expects names takes all of this for one.
		d.names.sendKey(arg, arg.joined(unescaped), "")
		whole = texts.Join("&", whole, arg.joined(escape))
	}
	pairs, err := d.pairsOf(args)
	return texts.Join("&", joinPairs(pairs, "&"), whole), err
}

// fieldsOf takes apart an object that is a whole form.
func (d *draft) fieldsOf(whole argument) (fields []argument) {
	for key, member := range whole.value.Members() {
		style := cmp.Or(d.route.StyleOf(whole.name, key), whole.style)
		fields = append(fields, argument{name: key, value: member, place: whole.place, style: style, whole: &whole})
	}
	return fields
}

// namesInForm returns the names in a query or a form. Unlike url.ParseQuery, it also reads the pairs that only a
// lenient server would.
func namesInForm(text string) (names []string) {
	for pair := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '&' || r == ';' }) {
		name, _, _ := strings.Cut(pair, "=")
		if plain, err := url.QueryUnescape(name); err == nil {
			name = plain
		}
		names = append(names, name)
	}
	return names
}
