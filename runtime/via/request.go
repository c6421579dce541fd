package via

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/dendronc/dendron/internal/texts"
	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/table"
	"github.com/dendronc/dendron/runtime/via/internal/backend"
)

const formMedia = "application/x-www-form-urlencoded"

// argument is one argument of a call, with the place that carries it.
type argument struct {
	name     string
	value    jsonv.Value
	place    table.Place
	declared bool // false for an extra argument of an open tool
}

// draft is a request that is being written.
type draft struct {
	api    *api
	route  *table.Via
	args   jsonv.Value
	placed [table.AsBody + 1][]argument
	form   bool // the body is form-encoded
	names  *names
}

// request builds the HTTP request for a call. It fails if an argument could change a part of it other than its own.
func (a *api) request(ctx context.Context, call backend.Call) (*http.Request, error) {
	d := a.newDraft(call)
	template, _, _ := strings.Cut(d.route.Path, "#")
	pathTemplate, queryTemplate, _ := strings.Cut(template, "?")
	path, err := fillPath(pathTemplate, call.Args)
	if err != nil {
		return nil, err
	}
	origin := url.URL{Scheme: a.URL.Scheme, User: a.URL.User, Host: a.URL.Host}
	address := texts.Join("?", origin.String()+strings.TrimSuffix(a.URL.EscapedPath(), "/")+path, d.query(queryTemplate))
	body, hasBody := d.body()
	header, err := d.header(hasBody)
	if err != nil {
		return nil, err
	}
	if err := d.names.check(); err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, d.route.Method, address, strings.NewReader(body))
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
	form := route.Form || strings.HasPrefix(strings.ToLower(a.Headers.Get("Content-Type")), formMedia)
	d := &draft{api: a, route: route, args: call.Args, form: form, names: declaredNames(call, form)}
	extrasPlace := table.InBody
	if m := route.Method; m == http.MethodGet || m == http.MethodHead || m == http.MethodDelete || slices.Contains(route.Places, table.AsBody) {
		extrasPlace = table.InQuery
	}
	for name, value := range call.Args.Members() {
		arg := argument{name: name, value: value, place: extrasPlace}
		if i := slices.IndexFunc(fields, func(f table.Field) bool { return f.Name == name }); i >= 0 {
			arg.place, arg.declared = route.Places[i], true
		}
		d.placed[arg.place] = append(d.placed[arg.place], arg)
	}
	return d
}

// query joins the query of the api's URL, that of the route, and the arguments.
func (d *draft) query(template string) string {
	parts := []string{d.api.URL.RawQuery}
	for _, name := range namesInForm(d.api.URL.RawQuery) {
		d.names.reserve(name, table.InQuery)
	}
	for part := range strings.SplitSeq(template, "&") {
		filled := fill(part, d.args, func(text string) string { return strings.ReplaceAll(text, " ", "%20") })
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
	return texts.Join("&", append(parts, d.explode(table.InQuery)...)...)
}

// explode is the style of queries and cookies: a list repeats its name, and an object gives way to its members.
func (d *draft) explode(place table.Place) (pairs []string) {
	for _, arg := range d.placed[place] {
		if arg.value.Kind() != jsonv.ObjectKind {
			if own := pairsOf(arg.name, arg.value); own != nil {
				d.names.send(arg)
				pairs = append(pairs, own...)
			}
			continue
		}
		for key, member := range arg.value.Members() {
			if own := pairsOf(key, member); own != nil {
				d.names.sendKey(arg, key, member)
				pairs = append(pairs, own...)
			}
		}
	}
	return pairs
}

// body returns the text of the body, and whether the request has one.
func (d *draft) body() (string, bool) {
	if payload := d.placed[table.AsBody]; payload != nil {
		return d.payload(payload[0]), true
	}
	if d.placed[table.InBody] == nil && !slices.Contains(d.route.Places, table.InBody) {
		return "", false
	}
	var fields []jsonv.Member
	for _, arg := range d.placed[table.InBody] {
		d.names.send(arg)
		fields = append(fields, jsonv.Member{Key: arg.name, Value: arg.value})
	}
	return d.encode(jsonv.Object(fields...)), true
}

func (d *draft) payload(arg argument) string {
	text := d.encode(arg.value)
	if arg.value.Kind() == jsonv.ObjectKind {
		for key, member := range arg.value.Members() {
			d.names.sendKey(arg, key, member)
		}
	} else if d.form {
		for _, name := range namesInForm(text) {
			d.names.sendKey(arg, name, "")
		}
	}
	return text
}

func (d *draft) encode(body jsonv.Value) string {
	media := d.api.Headers.Get("Content-Type")
	switch {
	case d.form && body.Kind() == jsonv.ObjectKind:
		return formBody(body)
	case d.route.Form:
		return simpleStyle(body, escape)
	case media != "" && !strings.Contains(media, "json"):
		return body.Plain()
	}
	return string(body)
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
