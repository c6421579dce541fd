package via

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/dendronc/dendron/internal/setting"
	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/table"
	"github.com/dendronc/dendron/runtime/via/internal/backend"
)

// request puts each argument in its place.
func (a *api) request(ctx context.Context, call backend.Call) (*http.Request, error) {
	route := call.Tool.Via
	placed, hasBody := placeArguments(call)
	address, err := a.address(route.Path, call.Args, placed[table.InQuery])
	if err != nil {
		return nil, err
	}
	body, media := jsonv.Value(""), "application/json"
	if payload := placed[table.AsBody]; payload != nil {
		body = payload[0].Value
	} else if hasBody || placed[table.InBody] != nil {
		body = jsonv.Object(placed[table.InBody]...)
	}
	text := string(body)
	if route.Form {
		text, media = formBody(body), "application/x-www-form-urlencoded"
	} else if other := a.Headers.Get("Content-Type"); other != "" && !strings.Contains(other, "json") && body != "" {
		text = body.Plain()
	}
	request, err := http.NewRequestWithContext(ctx, route.Method, address, strings.NewReader(text))
	if err != nil {
		return nil, err
	}
	request.Header = a.Headers.Clone()
	request.Host = cmp.Or(a.Headers.Get("Host"), request.Host)
	if err := a.addHeaders(request.Header, placed[table.InHeader], placed[table.InCookie]); err != nil {
		return nil, err
	}
	if body != "" && request.Header["Content-Type"] == nil {
		request.Header.Set("Content-Type", media)
	}
	if request.Header["Accept"] == nil {
		request.Header.Set("Accept", "application/json, */*;q=0.8")
	}
	return request, nil
}

// placeArguments sorts the arguments by place. Those that an open tool does not declare go to the usual one.
func placeArguments(call backend.Call) (placed [table.AsBody + 1][]jsonv.Member, hasBody bool) {
	route, fields := call.Tool.Via, backend.Resolve(call.Tool.Params).Fields
	usual := table.InBody
	if m := route.Method; m == http.MethodGet || m == http.MethodHead || m == http.MethodDelete || slices.Contains(route.Places, table.AsBody) {
		usual = table.InQuery
	}
	for name, value := range call.Args.Members() {
		place := usual
		if i := slices.IndexFunc(fields, func(f table.Field) bool { return f.Name == name }); i >= 0 {
			place = route.Places[i]
		}
		placed[place] = append(placed[place], jsonv.Member{Key: name, Value: value})
	}
	return placed, slices.Contains(route.Places, table.InBody)
}

func (a *api) address(route string, args jsonv.Value, inQuery []jsonv.Member) (string, error) {
	route, _, _ = strings.Cut(route, "#")
	route, routeQuery, _ := strings.Cut(route, "?")
	path := strings.TrimSuffix(a.URL.EscapedPath(), "/")
	for segment := range strings.SplitSeq(route[1:], "/") {
		filled := fill(segment, args, func(text string) string { return (&url.URL{Path: text}).EscapedPath() })
		// Servers and proxies resolve dots even when they are escaped, and some do so after decoding slashes.
		plain, _ := url.PathUnescape(filled)
		parts := strings.FieldsFunc(plain, func(r rune) bool { return r == '/' || r == '\\' })
		if strings.Contains(segment, "{") && (len(parts) == 0 || slices.Contains(parts, ".") || slices.Contains(parts, "..")) {
			return "", fmt.Errorf("%s cannot be %q, which would make the path lead somewhere else", segment, plain)
		}
		path += "/" + filled
	}
	query := joinFilled("&", a.URL.RawQuery, fill(routeQuery, args, func(text string) string { return strings.ReplaceAll(text, " ", "%20") }))
	fixed, _ := url.ParseQuery(query)
	pairs := []string{query}
	for _, pair := range explode(inQuery) {
		if fixed.Has(pair.name) {
			return "", fmt.Errorf("an argument cannot set the query parameter %q, which the source sets", pair.name)
		}
		pairs = append(pairs, pair.String())
	}
	origin := url.URL{Scheme: a.URL.Scheme, User: a.URL.User, Host: a.URL.Host}
	return joinFilled("?", origin.String()+path, joinFilled("&", pairs...)), nil
}

// fill replaces each {name}. The template's own text may be escaped already, or not.
func fill(template string, args jsonv.Value, escapeFixed func(string) string) string {
	var filled strings.Builder
	for template != "" {
		fixed, rest, opened := strings.Cut(template, "{")
		if !strings.Contains(fixed, "%") {
			fixed = escapeFixed(fixed)
		}
		filled.WriteString(fixed)
		var name string
		if name, template, _ = strings.Cut(rest, "}"); opened {
			filled.WriteString(simple(args.Field(name), escape))
		}
	}
	return filled.String()
}

func (a *api) addHeaders(header http.Header, headers, cookies []jsonv.Member) error {
	for _, argument := range headers {
		name, value := http.CanonicalHeaderKey(argument.Key), simple(argument.Value, func(text string) string { return text })
		switch {
		case argument.Value.IsNull():
		case a.Headers[name] != nil || name == "Authorization" && a.URL.User != nil:
			return fmt.Errorf("an argument cannot set the header %s, which the source sets", name)
		case slices.Contains([]string{"Host", "Content-Length", "Transfer-Encoding", "Connection", "Upgrade"}, name):
			return fmt.Errorf("an argument cannot set the header %s, which HTTP itself uses", name)
		case !setting.FitsHeader(value):
			return fmt.Errorf("%s goes in a header, so it cannot hold a line end or a control character", argument.Key)
		default:
			header.Set(name, value)
		}
	}
	for _, pair := range explode(cookies) {
		if _, err := (&http.Request{Header: a.Headers}).Cookie(pair.name); err == nil {
			return fmt.Errorf("an argument cannot set the cookie %q, which the source sets", pair.name)
		}
		header.Set("Cookie", joinFilled("; ", header.Get("Cookie"), pair.String()))
	}
	return nil
}

func joinFilled(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), separator)
}
