package importer_test

import (
	"strings"
	"testing"

	"github.com/dendronc/dendron/compiler/importer"
)

func TestSlipsAreForgiven(t *testing.T) {
	const closed, text = "additionalProperties: false", "{type: string}"
	for _, c := range []struct{ schema, meant, refused, note string }{
		{"{required: [mainScreen], properties: {main: " + text + "}, " + closed + "}", `{"main":"a"}`, `{"other":1}`, "mainScreen is required, but is not declared"},
		{"{required: [id, n], properties: {id: {type: string, readOnly: true}, n: " + text + "}}", `{"n":"a"}`, `{}`, ""},
		{"{type: object, " + closed + ", oneOf: [{required: [k], properties: {k: {enum: [a]}}}, {required: [k], properties: {k: {enum: [b]}}}]}", `{"k":"a"}`, `{"k":"a","x":1}`, "k is declared, but"},
		{"{allOf: [{properties: {a: " + text + "}, " + closed + "}, {properties: {b: " + text + "}}]}", `{"a":"1","b":"2"}`, `{"c":"3"}`, "b is declared, but"},
		{"{properties: {a: " + text + ", b: " + text + "}, anyOf: [{properties: {a: {}}, " + closed + "}, {properties: {b: {}}, " + closed + "}]}", `{"a":"1"}`, `{"a":"1","b":"2"}`, ""},
		{"{type: string, enum: [1, true, a]}", `"1"`, `"2"`, "the listed value 1 is not of its type"},
		{"{type: integer, enum: ['1', '2']}", `2`, `3`, `"2" is not of its type`},
		{"{type: boolean, enum: ['true']}", `true`, `false`, "is not of its type"},
		{"{type: integer, enum: [low, high]}", `5`, `"low"`, "the list is left out"},
		{"{type: string, enum: []}", `"a"`, `1`, "the list is left out"},
		{"{type: array, items: " + text + ", enum: [a, b]}", `["a"]`, `["c"]`, "those of its items"},
		{"{type: string, maxLength: 2, enum: [long, longer]}", `"long"`, `"ab"`, "meets its other limits"},
		{"{type: string, format: date-time, enum: [now, '2027-01-02T10:00:00Z']}", `"now"`, `"later"`, ""},
		{"{properties: {d: {type: string, format: date, default: 31/01/2027}}}", `{}`, `1`, ""},
		{"{type: integer, minimum: 10, maximum: 1}", `5`, `"a"`, "between a minimum and its maximum"},
		{"{type: string, minLength: 10, maxLength: 1}", `"abc"`, `1`, "between a minLength and its maxLength"},
		{"{type: array, minItems: 3, maxItems: 2}", `[1]`, `1`, "between a minItems and its maxItems"},
		{"{type: string, maxLength: 9, pattern: '^[a-z]((?!--|..)[a-z.-])+$', example: web-one}", `"web-two"`, `"far-too-long"`, "refuses its own example"},
		{"{type: string, pattern: '^[a-z]+$', examples: [a-b]}", `"c-d"`, `1`, "refuses its own example"},
		{"{type: string, pattern: '^[a-z]+$', example: ab}", `"cd"`, `"c-d"`, ""},
		{"{type: string, pattern: '/^[a-z]+$/'}", `"abc"`, `"ABC"`, "without its slashes"},
		{"{type: string, pattern: '/^[a-z]+$/i'}", `"ABC"`, `1`, "is not checked"},
		{"{type: string, pattern: '/a/'}", `"x/a/"`, `"a"`, ""},
		{"{oneOf: [{properties: {a: " + text + "}}, {required: [b], properties: {b: " + text + "}}]}", `{"b":"1"}`, `1`, "overlap"},
		{"{oneOf: [{type: string, format: uuid}, {type: string, format: email}]}", `"a@b.io"`, `1`, "overlap"},
		{"{oneOf: [{type: integer}, {type: number}]}", `5`, `"a"`, "overlap"},
		{"{oneOf: [{type: integer, maximum: 5}, {type: integer, minimum: 5}]}", `4`, `5`, ""},
		{"{type: string, format: date-time}", `"2027-01-02T10:00:00.123+0000"`, `1`, ""},
		{"{type: array, items: {type: string, format: uri}}", `["", "/a b"]`, `[1]`, ""},
	} {
		result, program := compile(t, "openapi: 3.0.3\n"+secured+
			"paths: {/a: {post: {requestBody: {content: {application/json: {schema: {required: [v], properties: {v: "+c.schema+"}}}}}}}}", importer.Options{})
		if _, err := program.Runtime().CheckArgs("post_a", []byte(`{"v":`+c.meant+`}`)); err != nil {
			t.Errorf("%s refuses %s: %v", c.schema, c.meant, err)
		}
		if _, err := program.Runtime().CheckArgs("post_a", []byte(`{"v":`+c.refused+`}`)); err == nil {
			t.Errorf("%s accepts %s", c.schema, c.refused)
		}
		if notes := strings.Join(result.Notes, "\n"); !strings.Contains(notes, c.note) || c.note == "" && strings.Contains(notes, "post_a") {
			t.Errorf("%s has the notes %q, want %q", c.schema, notes, c.note)
		}
	}
}

func TestSlipsAreNamed(t *testing.T) {
	const never = "{allOf: [{type: string}, {type: object}]}"
	paths := func(rest string) string {
		return "openapi: 3.0.3\n" + secured + "paths: {/good: {get: {}}, " + rest + "}"
	}
	body := func(schema string) string {
		return paths("/a: {post: {requestBody: {required: true, content: {application/json: {schema: " + schema + "}}}}}")
	}
	for _, e := range []example{
		{"required", body("{required: [v], properties: {v: " + never + "}}"), all("!post_a"), all("post_a: not imported: no value meets the schema of its body")},
		{"optional", body("{properties: {v: " + never + "}}"), all("post_a"), all("post_a: v cannot be given")},
		{"an item", body("{properties: {v: {type: array, items: " + never + "}}}"), all("post_a"), all("an item of v cannot be given")},
		{"a parameter", paths("/a: {get: {parameters: [{name: v, in: query, required: true, schema: " + never + "}]}}"), all("!get_a"), all("schema of its v")},
		{"a default", body("{properties: {v: {type: integer, default: many}}}"), all("v?: int)"), all("does not fit")},
		{"not declared", paths("'/a/{id}': {get: {}}"), all("(id: string)"), nil},
		{"not in the path", paths("/a: {get: {parameters: [{name: id, in: path}]}}"), all("get_a()"), all("path has no place for it")},
		{"with a colon", paths("'/a/:id/b': {get: {parameters: [{name: id, in: path, schema: {type: integer}}]}}"), all("(id: int)", "/a/{id}/b"), all("is read as {id}")},
	} {
		e.check(t, importer.Options{})
	}
}

func TestPlaceholderHosts(t *testing.T) {
	for host, placeholder := range map[string]bool{
		"api.example.com": true, "shop.example": true, "your-domain.atlassian.net": true, "yourcompany.zendesk.com": true, "my-server:8443": true,
		"api.stripe.com": false, "localhost:8080": false, "127.0.0.1": false, "yourkit.com": false, "examples.io": false, "api.myob.com": false,
	} {
		e := example{host, "openapi: 3.0.3\nsecurity: []\npaths: {/a: {get: {}}}\nservers: [{url: 'https://" + host + "/v1'}]", all(`url "https://` + host + `/v1"`), nil}
		if placeholder {
			e.source, e.notes = all(`url env("SHOP_URL") + "/v1"`), all(host+" is a placeholder", "set SHOP_URL")
		}
		e.check(t, importer.Options{Name: "shop"})
	}
}

func TestCredentialsAreNotArguments(t *testing.T) {
	const head = "openapi: 3.0.3\nservers: [{url: 'https://api.shop.io'}]\n"
	const bearer = "\nsecurity: [{b: []}]\ncomponents: {securitySchemes: {b: {type: http, scheme: bearer}}}"
	const key = "\ncomponents: {securitySchemes: {k: {type: apiKey, in: header, name: X-Shop}}}"
	with := func(parameter string) string { return head + "paths: {/a: {get: {parameters: [{" + parameter + "}]}}}" }
	form := func(fields string) string {
		return head + "paths: {/a: {post: {requestBody: {content: {application/x-www-form-urlencoded: {schema: {required: [token], properties: {" + fields + "}}}}}}}}"
	}
	for _, e := range []example{
		{"no security", with("name: n, in: query"), all(`header "Authorization"?: env("SHOP_AUTHORIZATION")`), all("to send them, set SHOP_AUTHORIZATION")},
		{"a scheme that nothing asks for", with("name: n, in: query") + key, all(`header "X-Shop"?: env("SHOP_K")`), all("set SHOP_K")},
		{"public on purpose", with("name: n, in: query") + "\nsecurity: []", all("!header"), nil},
		{"Authorization", with("name: Authorization, in: header, required: true"), all(`header "Authorization": env("SHOP_AUTHORIZATION")`, "get_a()"), all("is a credential")},
		{"Authorization beside security", with("name: authorization, in: header, required: true") + bearer, all(`"Bearer "`, "!SHOP_AUTHORIZATION"), all("set SHOP_B")},
		{"a scheme's own header", with("name: x-shop, in: header, required: true") + key, all(`header "x-shop": env("SHOP_K")`, "get_a()", "!?:"), all("is a credential")},
		{"a vendor's key", with("name: xi-api-key, in: header"), all(`header "xi-api-key"?: env("SHOP_XI_API_KEY")`, "get_a()"), all("is a credential")},
		{
			"optional security", with("name: n, in: query") + strings.Replace(bearer, "[{b: []}]", "[{}, {b: []}]", 1),
			all(`header "Authorization"?: "Bearer " + env("SHOP_B")`), all("SHOP_B"),
		},
		{
			"an optional key in the query", with("name: n, in: query") + strings.Replace(key, "header", "query", 1) + "\nsecurity: [{k: []}, {}]",
			all("!SHOP_K"), all("its calls carry no credentials"),
		},
		{"a key in the query", with("name: api_key, in: query, required: true"), all(`"?api_key=" + env("SHOP_API_KEY")`, "get_a()"), all("set SHOP_API_KEY")},
		{"an optional token", with("name: token, in: header") + bearer, all("get_a()", "!SHOP_TOKEN"), all("has other credentials")},
		{"a token for a page", with("name: token, in: query, required: true, description: The next page.") + bearer, all("token: string"), all("set SHOP_B")},
		{"a form", form("token: {description: Authentication token.}, n: {type: integer}"), all(`field "token": env("SHOP_TOKEN")`, "post_a(n?: int)"), all("set SHOP_TOKEN")},
		{"a form of nothing else", form("token: {description: Authentication token.}"), all("post_a()", `"POST /a" form`), all("set SHOP_TOKEN")},
		{"a token for a card", form("token: {type: string}") + bearer, all("post_a(token: string)"), all("set SHOP_B")},
	} {
		e.check(t, importer.Options{Name: "shop"})
	}
}
