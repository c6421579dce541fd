package requests

// This file has kin-openapi judge a request and read its values.
//
// It cannot read all that OpenAPI allows. Where it fails on a value that has one of the shapes in gapOf, the value is
// handed to it again in a form that it can read, and counted under the name of that gap. Any other failure stands.

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"mime"
	"mime/multipart"
	"net/http"
	"net/url"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/getkin/kin-openapi/openapi2"
	"github.com/getkin/kin-openapi/openapi2conv"
	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"

	"github.com/dendronc/dendron/runtime/table"
)

func init() {
	// Its own decoder for CSV writes the text anew.
	for _, media := range []string{"text/csv", "text/html", "application/xml"} {
		openapi3filter.RegisterBodyDecoder(media, openapi3filter.PlainBodyDecoder)
	}
}

func load(data []byte) *openapi3.T {
	// It cannot parse the schemas of Slack's replies, so of Swagger it gets only what describes a request.
	var requests struct {
		Swagger  string   `json:"swagger"`
		Consumes []string `json:"consumes"`
		Paths    map[string]map[string]struct {
			Consumes   []string          `json:"consumes"`
			Parameters []json.RawMessage `json:"parameters"`
		} `json:"paths"`
	}
	if json.Unmarshal(data, &requests) != nil || requests.Swagger == "" {
		return must(openapi3.NewLoader().LoadFromData(data))
	}
	var old openapi2.T
	return must(openapi2conv.ToV3(must(&old, json.Unmarshal(must(json.Marshal(requests)), &old))))
}

type reading struct {
	route  *routers.Route
	got    arrival
	counts map[string]int
}

var places = map[string]table.Place{
	"path": table.InPath, "query": table.InQuery, "header": table.InHeader, "cookie": table.InCookie, "querystring": table.AsQuery,
}

func (r *reading) check(meant meaning) error {
	input, err := r.input()
	if err != nil {
		return err
	}
	r.counts["requests"]++
	gaps := 0
	count := func(gap string) {
		r.counts["values read in another form: "+gap]++
		gaps++
	}
	for _, p := range parametersOf(r.route) {
		if err := r.checkParameter(input, p, meant, count); err != nil {
			return fmt.Errorf("%s in the %s: %w", p.Name, p.In, err)
		}
	}
	if err := r.checkBody(input, meant, count); err != nil {
		return fmt.Errorf("the body: %w", err)
	}
	if gaps > 0 {
		return nil
	}
	r.counts["requests accepted and read just as they arrived"]++
	return openapi3filter.ValidateRequest(context.Background(), input)
}

func (r *reading) input() (*openapi3filter.RequestValidationInput, error) {
	pattern := pathParameter.ReplaceAllString(strings.ReplaceAll(r.route.Path, ".", `\.`), "([^/]+)")
	values := regexp.MustCompile("^" + pattern + "$").FindStringSubmatch(r.got.URL.EscapedPath())
	if values == nil || r.got.Method != r.route.Method {
		return nil, fmt.Errorf("this is not %s %s", r.route.Method, r.route.Path)
	}
	request := r.got.Clone(context.Background())
	request.Body = io.NopCloser(bytes.NewReader(r.got.body))
	input := newInput(request)
	input.Route = r.route
	for i, name := range pathParameter.FindAllString(r.route.Path, -1) {
		input.PathParams[strings.Trim(name, "{}")] = must(url.PathUnescape(values[i+1]))
	}
	return input, nil
}

func newInput(request *http.Request) *openapi3filter.RequestValidationInput {
	return &openapi3filter.RequestValidationInput{Request: request, PathParams: map[string]string{}, Options: &openapi3filter.Options{
		AuthenticationFunc: openapi3filter.NoopAuthenticationFunc, SkipSettingDefaults: true, KeepValidatedValue: true,
		RejectWhenRequestBodyNotSpecified: true,
	}}
}

func inQuery(values url.Values) *openapi3filter.RequestValidationInput {
	return newInput(&http.Request{URL: &url.URL{RawQuery: values.Encode()}})
}

func (r *reading) checkParameter(input *openapi3filter.RequestValidationInput, p *openapi3.Parameter, meant meaning, count func(string)) error {
	want, given := meant.parameters[places[p.In]][p.Name]
	if renamed, ok := meant.parameters[table.InPath][p.Name+"_path"]; ok && p.In == "path" {
		want, given = renamed, true
	}
	switch {
	case p.In == "querystring":
		count("the whole query")
		return r.checkWholeQuery(p, meant)
	case !given && strings.HasSuffix(r.got.Header.Get(p.Name)+r.got.URL.Query().Get(p.Name), "credential"):
		return nil
	case !given && !p.Required && r.isSpareCredential(p.Name):
		return nil
	case !given && meant.complete:
		return errors.New("the tool has no argument for it")
	case given:
		r.counts["parameters"]++
	}
	err := compareParameter(input, p, want)
	if gap := gapOf(p); err != nil && gap != "" {
		count(gap)
		values := r.got.URL.Query()
		if p.In == "cookie" {
			values = url.Values{}
			for _, cookie := range r.got.Cookies() {
				values.Add(cookie.Name, cookie.Value)
			}
		}
		return compareInQuery(values, *p, want)
	}
	return err
}

// gapOf names the reason why kin-openapi may be unable to read a parameter.
func gapOf(p *openapi3.Parameter) string {
	switch {
	case p.Style == "deepObject":
		return "deepObject with a list or a choice"
	case p.In == "cookie" && p.Style == "cookie":
		return "the cookie style"
	case p.In == "cookie" && p.Schema != nil && (p.Explode == nil || *p.Explode):
		return "an exploded cookie"
	}
	return ""
}

// compareInQuery reads a parameter from pairs that may have come from elsewhere.
func compareInQuery(values url.Values, p openapi3.Parameter, want any) error {
	p.In = "query"
	if p.Style == "cookie" {
		p.Style = "form"
	}
	if p.Style != "deepObject" {
		return compareParameter(inQuery(values), &p, want)
	}
	// It reads lists and choices in brackets only below the top, so all of this is put under one more key.
	nested := url.Values{}
	for name, texts := range values {
		if rest, ok := strings.CutPrefix(name, p.Name); ok && (rest == "" || rest[0] == '[') {
			nested["top["+p.Name+"]"+rest] = texts
		}
	}
	spellOut(p.Schema, map[*openapi3.Schema]bool{})
	top := openapi3.NewObjectSchema().WithPropertyRef(p.Name, p.Schema).NewRef()
	if want != nil {
		want = map[string]any{p.Name: want}
	}
	return compareParameter(inQuery(nested), &openapi3.Parameter{Name: "top", In: "query", Style: "deepObject", Schema: top}, want)
}

// spellOut rewrites a schema to one that means the same. The decoder takes the first arm of a choice that parses, so
// objects and strings, which take any text, go last; and it drops the keys of an object that has no properties, unless told that any are allowed.
func spellOut(ref *openapi3.SchemaRef, seen map[*openapi3.Schema]bool) {
	if ref == nil || seen[ref.Value] {
		return
	}
	schema := ref.Value
	seen[schema] = true
	rank := func(arm *openapi3.SchemaRef) int {
		return slices.IndexFunc([]string{"object", "string"}, arm.Value.Type.Is)
	}
	slices.SortStableFunc(schema.AnyOf, func(a, b *openapi3.SchemaRef) int { return rank(a) - rank(b) })
	if extra := &schema.AdditionalProperties; schema.Type.Is("object") && len(schema.Properties) == 0 && extra.Has == nil && extra.Schema == nil {
		extra.Has = new(true)
	}
	for _, inner := range slices.Concat(schema.AnyOf, slices.Collect(maps.Values(schema.Properties)), openapi3.SchemaRefs{schema.Items, schema.AdditionalProperties.Schema}) {
		spellOut(inner, seen)
	}
}

// compareParameter has a parameter validated, and then refused, since only an error tells what was read.
// It must be absent if want is nil.
func compareParameter(input *openapi3filter.RequestValidationInput, p *openapi3.Parameter, want any) error {
	if err := openapi3filter.ValidateParameter(context.Background(), input, p); err != nil {
		return err
	}
	refusing := func(schema openapi3.Schema) *openapi3.SchemaRef {
		schema.Enum = []any{"no value is this one"}
		return schema.NewRef()
	}
	probe, bare := *p, *input
	bare.Route = nil
	if p.Content != nil {
		probe.Content = openapi3.NewContentWithJSONSchemaRef(refusing(*p.Content.Get("application/json").Schema.Value))
	} else {
		probe.Schema = refusing(*p.Schema.Value)
	}
	err := openapi3filter.ValidateParameter(context.Background(), &bare, &probe)
	refusal, ok := errors.AsType[*openapi3.SchemaError](err)
	switch {
	case err == nil:
		return compare(nil, want)
	case !ok || refusal.SchemaField != "enum":
		return err
	case want == nil && reflect.DeepEqual(refusal.Value, map[string]any{}): // an exploded object, of which no key came
		return nil
	}
	return compare(refusal.Value, want)
}

// compare tells values apart as JSON would, but for the bytes of a string.
func compare(got, want any) error {
	if got, want := plainValue(got), plainValue(want); !reflect.DeepEqual(got, want) {
		return fmt.Errorf("it is read as %.400s, but was given as %.400s", must(json.Marshal(got)), must(json.Marshal(want)))
	}
	return nil
}

func plainValue(value any) any {
	switch value := value.(type) {
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = plainValue(item)
		}
		return items
	case map[string]any:
		object := map[string]any{}
		for key, member := range value {
			object[key] = plainValue(member)
		}
		return object
	case json.Number, int, int32, int64:
		return must(json.Number(fmt.Sprint(value)).Float64())
	}
	return value
}

// isSpareCredential reports whether a name is one that the corpora give to a credential, and the request has another.
func (r *reading) isSpareCredential(name string) bool {
	return (name == "token" || name == "api_key") && r.got.Header.Get("Authorization") == "Bearer credential"
}

func (r *reading) checkWholeQuery(p *openapi3.Parameter, meant meaning) error {
	want, whole := meant.parameters[table.AsQuery][p.Name]
	if form := p.Content.Get("application/x-www-form-urlencoded"); form != nil {
		if !whole {
			want = meant.parameters[table.InQuery]
		}
		return compareFields(r.got.URL.Query(), form, want.(map[string]any))
	}
	return compareInQuery(url.Values{p.Name: {must(url.PathUnescape(r.got.URL.RawQuery))}}, *p, want)
}

func (r *reading) checkBody(input *openapi3filter.RequestValidationInput, meant meaning, count func(string)) error {
	body := r.route.Operation.RequestBody
	if meant.body == nil {
		if len(r.got.body) > 0 || body != nil && meant.complete && !isEmptyForm(body.Value) {
			return errors.New("the tool has no argument for it")
		}
		return nil
	}
	r.counts["bodies"]++
	sentAs := r.got.Header.Get("Content-Type")
	content := body.Value.Content.Get(sentAs)
	if content == nil {
		return fmt.Errorf("the document does not take %s", sentAs)
	}
	fields, _ := meant.body.(map[string]any)
	if meant.complete && content.Schema != nil {
		for name, property := range content.Schema.Value.Properties {
			_, inQuery := meant.parameters[table.InQuery][name]
			if _, given := fields[name]; !given && !inQuery && !property.Value.ReadOnly && !r.isSpareCredential(name) {
				return fmt.Errorf("the tool has no argument for %s", name)
			}
		}
	}
	err := compareBody(input, body.Value, meant.body)
	switch media, parameters, _ := mime.ParseMediaType(sentAs); {
	case err == nil:
		return nil
	case media == "application/x-www-form-urlencoded" && slices.ContainsFunc(slices.Collect(maps.Keys(fields)), hasGap(content)):
		count("a form with deepObject, an object or an untyped field")
		return compareFields(must(url.ParseQuery(string(r.got.body))), content, fields)
	case media == "application/x-www-form-urlencoded" && hasUnreadProperty(content):
		count("a form whose schema it refuses, over a field that was not given")
		return compareFields(must(url.ParseQuery(string(r.got.body))), content, fields)
	case media == "multipart/form-data" && slices.ContainsFunc(slices.Collect(maps.Values(content.Encoding)), hasStyle):
		count("a multipart body with styles")
		return compareFields(readParts(r.got.body, parameters["boundary"]), content, fields)
	}
	return err
}

func isEmptyForm(body *openapi3.RequestBody) bool {
	form := body.Content.Get("application/x-www-form-urlencoded")
	return form != nil && len(form.Schema.Value.Properties) == 0 && !body.Required
}

func hasStyle(encoding *openapi3.Encoding) bool {
	return encoding != nil && (encoding.Style != "" || encoding.Explode != nil || encoding.AllowReserved)
}

// isInJSON reports whether a field of a form, or each of its items, is written as JSON.
func isInJSON(form *openapi3.MediaType, name string) bool {
	schema, encoding := form.Schema.Value.Properties[name].Value, form.Encoding[name]
	if schema.Items != nil {
		schema = schema.Items.Value
	}
	return !hasStyle(encoding) && (schema.Type.Is("object") || schema.Type == nil || encoding != nil && encoding.ContentType == "application/json")
}

func hasGap(form *openapi3.MediaType) func(name string) bool {
	return func(name string) bool {
		schema, encoding := form.Schema.Value.Properties[name].Value, form.Encoding[name]
		return isInJSON(form, name) || schema.Type.Is("object") || encoding != nil && encoding.Style == "deepObject"
	}
}

// hasUnreadProperty reports whether kin-openapi refuses a form's schema, whatever is sent.
func hasUnreadProperty(form *openapi3.MediaType) bool {
	_, err := openapi3filter.UrlencodedBodyDecoder(strings.NewReader(""), nil, form.Schema, func(name string) *openapi3.Encoding { return form.Encoding[name] })
	return err != nil
}

func compareBody(input *openapi3filter.RequestValidationInput, body *openapi3.RequestBody, want any) error {
	if err := openapi3filter.ValidateRequestBody(context.Background(), input, body); err != nil {
		return err
	}
	var got any = map[string]any{} // an empty form
	if read, ok := input.Request.Body.(interface{ ValidatedValue() any }); ok {
		got = read.ValidatedValue()
	}
	return compare(got, want)
}

func readParts(body []byte, boundary string) url.Values {
	values, parts := url.Values{}, multipart.NewReader(bytes.NewReader(body), boundary)
	for part, err := parts.NextPart(); err == nil; part, err = parts.NextPart() {
		values.Add(part.FormName(), string(must(io.ReadAll(part))))
	}
	return values
}

// compareFields reads each field of a form as a query parameter of the same style, and allows no other names.
func compareFields(values url.Values, form *openapi3.MediaType, want map[string]any) error {
	names := map[string]bool{}
	for name, value := range want {
		names[name] = true
		p := openapi3.Parameter{Name: name, Schema: form.Schema.Value.Properties[name]}
		if encoding := form.Encoding[name]; hasStyle(encoding) {
			p.Style, p.Explode = encoding.Style, encoding.Explode
			for key := range p.Schema.Value.Properties {
				names[key] = names[key] || p.Style == "form"
			}
		} else if isInJSON(form, name) {
			p.Schema, p.Content = nil, openapi3.NewContentWithJSONSchemaRef(p.Schema)
		}
		if err := compareInQuery(values, p, value); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	for name := range values {
		if root, _, _ := strings.Cut(name, "["); !names[root] {
			return fmt.Errorf("%s was not given", name)
		}
	}
	return form.Schema.Value.VisitJSON(plainValue(want), openapi3.VisitAsRequest())
}
