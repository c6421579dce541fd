package via_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"mime"
	"mime/multipart"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/via"
	"github.com/dendronc/dendron/runtime/via/internal/viatest"
)

func TestNoArgumentSetsAnothersPlace(t *testing.T) {
	server := record(t, nil)
	rig := viatest.New(t, `
		api a { url env("URL") + "?key=1"; header "X-Team": "blue"; header "Cookie": "sid=a b" }
		api raw { url env("URL"); header "Content-Type": "application/x-www-form-urlencoded" }
		tool list(owner_id?: string, size?: int @name("page[size]"), by?: { limit?: int @max(10) } @open, more?: json) { via a "GET /x?mode=safe" }
		tool twins(q?: int, upper?: int @name("Q"), key?: int @name("KEY")) { via a "GET /x" }
		tool sort(field: string, owner?: string) { via a "GET /x?{field}=asc" }
		tool jar(role?: string @in("cookie"), more?: json @in("cookie"), whole?: string @in("header") @name("Cookie")) { via raw "GET /x" }
		tool sweets(more: json @in("cookie")) { via a "GET /x" }
		tool head(h?: json @in("header"), team?: string @in("header") @name("X_Team"), media?: string @in("header") @name("Content-Type"), n?: int) { via a "POST /x" }
		tool loose(id: int, force?: bool @in("query")) @open { via a "POST /x/{id}" }
		tool put(id: int, force?: bool @in("query"), body: json @in("payload")) { via a "PUT /x/{id}" }
		tool rename(id: int, force?: bool @in("query"), body: { id?: int, force?: bool } @in("payload")) { via a "PUT /x/{id}" }
		tool fill(force?: bool @in("query"), body: json @in("payload")) { via raw "POST /x" }
		tool pair(owner: string, name: string) { via a "GET /{owner}:{name}" }`, &via.Runner{}, map[string]string{"URL": server.URL})
	for _, c := range [][3]string{ // with no text, the call is sent
		{"list", `{"more":{"owner_id":"b"}}`, `the key "owner_id" of more could be read as the parameter owner_id; leave that key out`},
		{"list", `{"owner_id":"a","by":{"ownerId":"b"}}`, "the parameter owner_id"},
		{"list", `{"more":{"owner.id":"b"}}`, "the parameter owner_id"},
		{"list", `{"more":{"[owner_id]":"b"}}`, "the parameter owner_id"},
		{"list", `{"more":{"OWNER_ID[x]":"b"}}`, "the parameter owner_id"},
		{"list", `{"more":{"page":1}}`, "the parameter page[size]"},
		{"list", `{"more":{"limit":99}}`, `the key "limit" of by`},
		{"list", `{"by":{"limit[]":99}}`, `the key "limit" of by`},
		{"list", `{"by":{"tag":1},"more":{"Tag":2}}`, `the key "Tag" of more`},
		{"list", `{"more":{"Mode":"x"}}`, `the query parameter "mode", which the source sets`},
		{"list", `{"more":{"key[]":"x"}}`, `the query parameter "key"`},
		{"list", `{"more":{"_method":"DELETE"}}`, "the method of the request"},
		{"list", `{"by":{"limit":3},"more":{"page[number]":2,"owner":1,"more[a]":1,"t":1,"T":2,"owner_id":null}}`, ""},
		{"twins", `{"q":1,"Q":2}`, ""},
		{"twins", `{"KEY":2}`, `KEY would set the query parameter "key"`},
		{"sort", `{"field":"owner"}`, "the parameter owner"},
		{"sort", `{"field":"age"}`, ""},
		{"jar", `{"more":{"role":"admin"}}`, "the parameter role"},
		{"jar", `{"Cookie":"role=admin"}`, "carries other parameters; leave Cookie out"},
		{"sweets", `{"more":{"SID":"x"}}`, `the cookie "sid"`},
		{"head", `{"h":{"note":"x,role,admin"}}`, "no part can hold a comma"},
		{"head", `{"h":" admin"}`, "begin or end with a space"},
		{"head", `{"X_Team":"red"}`, "the header X_team, which the source sets"},
		{"head", `{"Content-Type":"application/x-www-form-urlencoded"}`, "cannot call it a form"},
		{"head", `{"h":"Mon, 1 Jan","Content-Type":"application/merge-patch+json"}`, ""},
		{"loose", `{"id":1,"force[]":true}`, `the extra field "force[]" could be read as the parameter force; leave it out`},
		{"loose", `{"id":1,"id.x":2}`, "the parameter id"},
		{"loose", `{"id":1,"key":2}`, `the query parameter "key"`},
		{"loose", `{"id":1,"note":{"id":2}}`, ""},
		{"put", `{"id":1,"body":{"id":2}}`, "the parameter id"},
		{"put", `{"id":1,"body":{"force":true}}`, "the parameter force"},
		{"put", `{"id":1,"body":{"id":1,"key":"k",".":1}}`, ""},
		{"rename", `{"id":1,"body":{"id":2}}`, ""},
		{"rename", `{"id":1,"body":{"force":true}}`, "the parameter force; leave that key out, or give that parameter the same value"},
		{"rename", `{"id":1,"force":true,"body":{"force":true}}`, ""},
		{"fill", `{"body":"a=1&%66orce=true"}`, "the parameter force"},
		{"fill", `{"body":"a=1&b=force"}`, ""},
		{"pair", `{"owner":"a","name":"b:c"}`, `name cannot hold ":"`},
		{"pair", `{"owner":"..;","name":"b"}`, "lead somewhere else"},
		{"pair", `{"owner":"a.b","name":"c"}`, ""},
	} {
		want, requests := runtime.Failed, 0
		if c[2] == "" {
			want, requests = runtime.Succeeded, 1
		}
		rig.Want(c[0], c[1], want, c[2])
		if seen := server.take(); len(seen) != requests {
			t.Errorf("%s(%s) made %d requests", c[0], c[1], len(seen))
		}
	}
}

func TestManyKeysAreCheckedInLinearTime(t *testing.T) {
	server := record(t, nil)
	rig := viatest.New(t, `api a { url env("URL") }; tool put(body: json @in("payload")) { via a "PUT /x" form }`,
		&via.Runner{}, map[string]string{"URL": server.URL})
	body := map[string]int{strings.Repeat("a.", 500_000): 0}
	for i := range 100_000 {
		body[fmt.Sprintf("a[%d]", i)] = i
	}
	rig.Want("put", string(must(json.Marshal(map[string]any{"body": body}))), runtime.Succeeded, "")
}

// Each round declares a tool with its parameters in random places, and calls it with keys and values that aim at them.
func TestEachParameterIsReadAsItsOwnValueOrNothing(t *testing.T) {
	server := record(t, nil)
	sent, refused := 0, 0
	for seed := range uint64(120) {
		g := &generator{rand.New(rand.NewPCG(seed, 1))}
		source, places := g.tool()
		rig := viatest.New(t, source, &via.Runner{}, map[string]string{"URL": server.URL})
		for range 50 {
			args := g.arguments(places)
			text := string(must(json.Marshal(args)))
			_, err := rig.Call(t.Context(), "t", text)
			seen := server.take()
			if err != nil {
				refused++
				if len(seen) > 0 || strings.Contains(err.Error(), runtime.Unknown.Verb()) {
					t.Fatalf("seed %d: %s\n%s made %d requests, and gave %v", seed, source, text, len(seen), err)
				}
				continue
			}
			sent++
			read := readLeniently(seen[0])
			args["mode"] = "safe"
			for _, name := range []string{"owner", "force", "limit", "mode"} {
				if slices.ContainsFunc(read[name], func(value string) bool { return value != args[name] }) || args[name] != nil && read[name] == nil {
					t.Fatalf("seed %d: %s\n%s is read with %s = %q", seed, source, text, name, read[name])
				}
			}
		}
	}
	if sent < 500 || refused < 500 {
		t.Errorf("%d calls were sent and %d refused, which is too few of one kind", sent, refused)
	}
}

type generator struct{ *rand.Rand }

func (g *generator) pick(choices ...string) string { return choices[g.IntN(len(choices))] }

func (g *generator) tool() (source string, places map[string]string) {
	body := g.pick("body", "payload")
	places = map[string]string{"first": g.pick("query", "cookie", body), "second": g.pick("query", "cookie", "header")}
	path, params := "/x", ""
	for _, name := range []string{"owner", "force", "limit"} {
		places[name] = g.pick("path", "query", "header", "cookie", strings.Replace(body, "payload", "query", 1))
		optional := "?"
		if places[name] == "path" {
			path, optional = path+"/"+name+"/{"+name+"}", ""
		}
		params += fmt.Sprintf("%s%s: string @in(%q), ", name, optional, places[name])
	}
	media := g.pick("", "form", `as "multipart/form-data"`)
	if places["first"] != body && media != "form" {
		media = ""
	}
	for _, name := range []string{"first", "second"} {
		params += fmt.Sprintf("%s?: json @in(%q) %s, ", name, places[name], g.style(places[name], media != ""))
	}
	return fmt.Sprintf(`api a { url env("URL") }
		tool t(%s) @open { via a "%s %s?mode=safe" %s }`, params, g.pick("POST", "DELETE"), path, media), places
}

func (g *generator) style(place string, inForm bool) string {
	styles := map[string][]string{
		"query":   {"commas", "pipes reserved", "reserved", "brackets", "json"},
		"cookie":  {"commas", "raw", "commas raw", "reserved", "json"},
		"header":  {"exploded", "spaces", "json"},
		"body":    {"exploded", "commas", "brackets", "json"},
		"payload": {"brackets"},
	}[place]
	if g.IntN(3) == 0 || !inForm && (place == "body" || place == "payload") {
		return ""
	}
	return fmt.Sprintf("@as(%q)", g.pick(styles...))
}

func (g *generator) arguments(places map[string]string) map[string]any {
	args := map[string]any{}
	for _, name := range []string{"owner", "force", "limit"} {
		if places[name] == "path" || g.IntN(2) == 0 {
			args[name] = g.text()
		}
	}
	for _, name := range []string{"first", "second", g.key(false)} {
		if _, declared := places[name]; g.IntN(2) == 0 && args[name] == nil && (!declared || name == "first" || name == "second") {
			args[name] = g.value(places[name] == "payload")
		}
	}
	return args
}

func (g *generator) value(inPayload bool) any {
	switch g.IntN(4) {
	case 0:
		return g.text()
	case 1:
		return []string{g.text(), g.text()}
	}
	return map[string]any{g.key(inPayload): g.text(), g.key(inPayload): []string{g.text()}}
}

// key leaves out the route's own name for a payload, which may have it as a field.
func (g *generator) key(inPayload bool) string {
	name := g.pick("owner", "force", "limit", "mode", "colour", "size", "shape", "owners", "age", "tag")
	if inPayload && name == "mode" {
		name = "mood"
	}
	name = g.pick(name, name, strings.ToUpper(name))
	return fmt.Sprintf(g.pick("%s", "%s", "%s[]", "%s[x]", "%s.x", "[%s]", " %s", "%s\x00x", "x&%s", "x; %s", "x[%s]"), name)
}

func (g *generator) text() string {
	if g.IntN(3) > 0 {
		return fmt.Sprint("v", g.IntN(1000))
	}
	return g.pick("x&owner=bob", "x; force=true", "x,limit,9", `x","owner":"bob`, "x\r\nOwner: bob", "x/owner/bob", "..", "x?force=1", "x#", "%26limit=9", " x", "a+b")
}

var rootOfName = regexp.MustCompile(`^[ \[]*([^\[\].\x00]*)`)

// readLeniently reads a request as the most forgiving server would: all places in one map, by the root of each name in small letters.
func readLeniently(r recorded) map[string][]string {
	read := map[string][]string{}
	add := func(name string, values ...string) {
		root := strings.ToLower(rootOfName.FindStringSubmatch(name)[1])
		read[root] = append(read[root], values...)
	}
	steps := strings.Split(r.URL.EscapedPath(), "/")
	for i := 2; i+1 < len(steps); i += 2 {
		add(steps[i], must(url.PathUnescape(steps[i+1])))
	}
	for name, values := range r.Header {
		add(name, values...)
	}
	forms := []string{r.URL.RawQuery}
	for cookie := range strings.FieldsFuncSeq(r.Header.Get("Cookie"), func(r rune) bool { return r == ';' || r == ',' }) {
		name, value, named := strings.Cut(cookie, "=")
		if named {
			add(must(url.PathUnescape(name)), must(url.PathUnescape(value)))
		}
	}
	if _, parameters, _ := mime.ParseMediaType(r.Header.Get("Content-Type")); parameters["boundary"] != "" {
		for name, values := range must(multipart.NewReader(strings.NewReader(r.body), parameters["boundary"]).ReadForm(1 << 20)).Value {
			add(name, values...)
		}
	} else if strings.Contains(r.Header.Get("Content-Type"), "form") {
		forms = append(forms, r.body)
	} else {
		var fields map[string]any
		_ = json.Unmarshal([]byte(r.body), &fields) // any other body has no fields
		for name, value := range fields {
			add(name, fmt.Sprint(value))
		}
	}
	for _, form := range forms {
		for name, values := range must(url.ParseQuery(form)) {
			add(name, values...)
		}
	}
	return read
}
