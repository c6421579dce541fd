package importer_test

import (
	"fmt"
	"io/fs"
	"net/url"
	"strings"
	"testing"

	"github.com/dendronc/dendron/compiler/importer"
)

// secured gives a document a real address and credentials, so that neither adds a note.
const secured = "servers: [{url: 'https://api.shop.io'}]\nsecurity: []\n"

func TestSwagger(t *testing.T) {
	const head = "swagger: '2.0'\nhost: api.shop.io\nsecurity: []\n"
	post := func(rest string) string { return head + "paths: {/a: {post: {operationId: a, " + rest + "}}}\n" }
	for _, e := range []example{
		{"HTTPS is preferred", post("") + "schemes: [http, https]\nbasePath: /v1", all(`url "https://api.shop.io/v1"`), nil},
		{"an operation's own scheme", post("schemes: [http]") + "schemes: [https]", all(`url "http://api.shop.io"`), nil},
		{"no host", "swagger: 2.0\nsecurity: []\nbasePath: /v1\npaths: {/a: {get: {}}}", all(`url env("SHOP_URL") + "/v1"`), all("set SHOP_URL")},
		{
			"types, order and digits",
			post("parameters: [{name: z, in: query, type: integer, maximum: 9007199254740993, required: true}, {name: b, in: header, type: string, enum: [x, y]}]"),
			all(`z: int @max(9007199254740993) @in("query") b?: B @in("header")`), nil,
		},
		{
			"a body",
			post("parameters: [{name: pet, in: body, required: true, schema: {$ref: '#/definitions/Pet'}}], responses: {201: {schema: {$ref: '#/definitions/Pet'}}}") +
				"definitions: {Pet: {required: [name], properties: {name: {type: string}, age: {type: integer, x-nullable: true}}}}",
			all("tool a(name: string, age?: int | null) @loose -> Pet"), nil,
		},
		{
			"shared parameters and responses",
			head + "paths: {'/a/{id}': {parameters: [{$ref: '#/parameters/id'}], get: {responses: {200: {$ref: '#/responses/n'}}}}}\n" +
				"parameters: {id: {name: id, in: path, type: integer}}\nresponses: {n: {schema: {type: number}}}",
			all("(id: int) @loose -> float"), nil,
		},
		{
			"a form",
			post("parameters: [{name: n, in: formData, type: integer, required: true, description: How many.}]"),
			all("/// How many. n: int", `via shop "POST /a" form`), nil,
		},
		{"what it produces", post("produces: [text/csv], responses: {200: {schema: {type: string}}}"), all("!->"), nil},
		{"a file in reply", post("responses: {200: {schema: {type: file}}}"), all("!->"), nil},
		{
			"a list that no style can write",
			post("parameters: [{name: v, in: query, type: array, collectionFormat: tsv, items: {type: array, items: {type: integer}}}]"),
			all("separated by tabs, each of them values separated by commas. v?: string"), nil,
		},
		{
			"credentials",
			post("security: [{b: [], k: []}]") + "securityDefinitions: {b: {type: basic}, k: {type: apiKey, in: header, name: X-Key}}",
			all(`"Basic " + env("SHOP_B_BASE64")`, `"X-Key": env("SHOP_K")`), all("set SHOP_K"),
		},
	} {
		e.check(t, importer.Options{Name: "shop"})
	}
}

// A Swagger document and the OpenAPI 3 document that says the same must give the same source.
func TestSwaggerIsReadAsOpenAPI3(t *testing.T) {
	const list, schema = "type: array, items: {type: integer}", "schema: {type: array, items: {type: integer}}"
	form := func(media, entry string) string {
		return "requestBody: {content: {" + media + ": {" + entry + "}}}"
	}
	for old, current := range map[string]string{
		"parameters: [{name: v, in: query, " + list + "}]":                          "parameters: [{name: v, in: query, explode: false, " + schema + "}]",
		"parameters: [{name: v, in: query, collectionFormat: multi, " + list + "}]": "parameters: [{name: v, in: query, " + schema + "}]",
		"parameters: [{name: v, in: query, collectionFormat: ssv, " + list + "}]":   "parameters: [{name: v, in: query, style: spaceDelimited, " + schema + "}]",
		"parameters: [{name: v, in: query, collectionFormat: pipes, " + list + "}]": "parameters: [{name: v, in: query, style: pipeDelimited, " + schema + "}]",
		"parameters: [{name: v, in: header, " + list + "}]":                         "parameters: [{name: v, in: header, " + schema + "}]",
		"parameters: [{name: v, in: formData, " + list + "}]": form("application/x-www-form-urlencoded",
			"schema: {properties: {v: {"+list+"}}}, encoding: {v: {style: form, explode: false}}"),
		"parameters: [{name: f, in: formData, type: file}, {name: n, in: formData, type: integer}]": form("multipart/form-data",
			"schema: {properties: {f: {type: string, format: binary}, n: {type: integer}}}"),
		"consumes: [multipart/form-data], parameters: [{name: n, in: formData, type: integer}]": form("multipart/form-data",
			"schema: {properties: {n: {type: integer}}}"),
		"consumes: [application/merge-patch+json], parameters: [{name: b, in: body, " + schema + "}]": form("application/merge-patch+json", schema),
	} {
		got, _ := compile(t, "swagger: '2.0'\nhost: api.shop.io\nsecurity: []\npaths: {/a: {post: {"+old+"}}}", importer.Options{})
		want, _ := compile(t, "openapi: 3.0.3\n"+secured+"paths: {/a: {post: {"+current+"}}}", importer.Options{})
		if string(got.Text) != string(want.Text) || fmt.Sprint(got.Notes) != fmt.Sprint(want.Notes) {
			t.Errorf("%s gives\n%s%q, want\n%s%q", old, got.Text, got.Notes, want.Text, want.Notes)
		}
	}
}

func TestOpenAPI32(t *testing.T) {
	const head = "openapi: 3.2.0\n$self: https://docs.shop.io/api\n" + secured
	const whole = "paths: {/b: {get: {}}, /a: {get: {parameters: [{name: q, in: querystring, content: {%s: {schema: {required: [n], properties: {n: {type: integer}}}}}}]}}}"
	for _, e := range []example{
		{
			"QUERY, and a shared media type",
			head + "paths: {/a: {query: {requestBody: {content: {application/json: {$ref: 'https://docs.shop.io/api#/components/mediaTypes/m'}}}}}}\n" +
				"components: {mediaTypes: {m: {schema: {properties: {n: {type: integer}}}}}}",
			all("tool query_a(n?: int)", `"QUERY /a"`, "readonly"), nil,
		},
		{"other methods", head + "paths: {/a: {additionalOperations: {COPY: {}, FROB: {}}}}", all(`"COPY /a"`, "!FROB"), all(`frob_a: not imported: unknown HTTP method "FROB"`)},
		{"the whole query as a form", head + fmt.Sprintf(whole, "application/x-www-form-urlencoded"), all("tool get_a(n: int)"), nil},
		{"the whole query as JSON", head + fmt.Sprintf(whole, "application/json"), all(`get_a(q?: Q @in("querystring") @as("json"))`), nil},
		{"a stream", head + "paths: {/a: {get: {responses: {200: {content: {application/jsonl: {itemSchema: {type: object}}}}}}}}", all("!->"), nil},
	} {
		e.check(t, importer.Options{Name: "shop"})
	}
}

// beside returns options that find these files, by their paths, around a document at /spec/api.yaml.
func beside(t *testing.T, files map[string]string) importer.Options {
	read := map[string]bool{}
	return importer.Options{Name: "shop", BaseURL: must(url.Parse("file:///spec/api.yaml")), Fetch: func(address *url.URL) ([]byte, error) {
		if read[address.Path] || address.Scheme != "file" || address.Host != "" {
			t.Errorf("%s was asked for twice, or is elsewhere", address)
		}
		read[address.Path] = true
		if text, ok := files[address.Path]; ok {
			return []byte(text), nil
		}
		return nil, fs.ErrNotExist
	}}
}

func TestReferencesToOtherFiles(t *testing.T) {
	files := map[string]string{
		"/spec/paths.yaml": "/a: {$ref: ops/a.yaml, parameters: [{name: own, in: query, schema: {type: boolean}}]}",
		"/spec/ops/a.yaml": "post: {$ref: 'my%20post.yaml'}",
		"/spec/ops/my post.yaml": `
operationId: add
parameters: [{$ref: '../shared.yaml#/id'}, {$ref: '../api.yaml#/components/parameters/a~1b~0'}]
requestBody: {$ref: '../shared.yaml#/default'}
responses: {default: {$ref: '../shared.yaml#/default'}}`,
		"/spec/shared.yaml": `
id: {name: id, in: query, schema: {$ref: '#/type'}}
type: {type: integer}
default: {content: {application/json: {schema: {$ref: models/pet.yaml}}}}`,
		"/spec/models/pet.yaml":    "$id: 'https://shop.io/pet'\nproperties: {owner: {$ref: owner.json}}",
		"/spec/models/owner.json":  `{"properties": {"$ref": "fields.yaml"}}`,
		"/spec/models/fields.yaml": "pet: {$ref: pet.yaml}\ntag: {$ref: '../api.yaml#/components/schemas/Tag'}",
		"/spec/models/all.yaml":    "Tag: {enum: [x, y]}",
		"/spec/schemes.yaml":       "key: {type: apiKey, in: header, name: X-Key}",
	}
	example{"from every place", `
openapi: 3.1.0
servers: [{url: 'https://api.shop.io'}]
security: [{key: []}]
paths: {$ref: paths.yaml}
components:
  parameters: {a/b~: {name: back, in: query, schema: {type: number}}}
  schemas: {$ref: models/all.yaml}
  securitySchemes: {$ref: schemes.yaml}`,
		all(`own?: bool @in("query") id?: int @in("query") back?: float @in("query") owner?: Owner ) @loose -> Pet`, "type Owner { pet?: Pet, tag?: Tag }", `"X-Key"`),
		all("set SHOP_KEY"),
	}.check(t, beside(t, files))
}

func TestDiscriminatorAcrossFiles(t *testing.T) {
	example{"another spelling of the reference", "openapi: 3.0.3\n" + secured + `
paths: {/a: {post: {requestBody: {content: {application/json: {schema: {
  oneOf: [{$ref: 'm.yaml#/card'}, {$ref: 'm.yaml#/cash'}], discriminator: {propertyName: by, mapping: {visa: './m.yaml#/card'}}}}}}}}}`,
		all(`type Card { by: "visa" }`, `type Cash { by: "cash" }`), nil,
	}.check(t, beside(t, map[string]string{"/spec/m.yaml": "card: {properties: {by: {type: string}}}\ncash: {properties: {by: {type: string}}}"}))
}

func TestALostReferenceLeavesItsToolOut(t *testing.T) {
	files := map[string]string{"/spec/ring.yaml": "$ref: ring2.yaml", "/spec/ring2.yaml": "$ref: ring.yaml", "/spec/bad.yaml": "a: ["}
	for ref, cause := range map[string]string{
		"gone.yaml":                        "does not exist",
		"bad.yaml":                         "invalid YAML",
		"ring.yaml":                        "leads back to itself",
		"#/components/gone":                "leads nowhere",
		"https://u:hunter2@shop.io/a.yaml": "not beside the document",
		"//host/a.yaml":                    "not beside the document",
	} {
		for _, item := range []string{
			"REF", "{delete: REF}", "{delete: {parameters: REF}}", "{parameters: [REF], delete: {}}",
			"{delete: {parameters: [{name: v, in: query, schema: REF}]}}",
			"{post: {requestBody: REF}}", "{post: {requestBody: {content: {application/json: REF}}}}",
			"{post: {requestBody: {content: {application/json: {schema: {properties: {v: {items: REF}}}}}}}}",
			"{post: {requestBody: {content: {application/json: {schema: {properties: REF}}}}}}",
			"{get: {parameters: [{name: v, in: query, schema: REF}]}}",
			"{get: {responses: {200: REF}}}", "{get: {responses: {200: {content: {application/json: {schema: REF}}}}}}",
		} {
			document := "openapi: 3.0.3\n" + secured + "paths: {/good: {get: {}}, /a: " + strings.ReplaceAll(item, "REF", "{$ref: '"+ref+"'}") + "}"
			result, _ := compile(t, document, beside(t, files))
			notes := strings.Join(result.Notes, "\n")
			if result.Tools != 1 || result.Skipped != 1 || !strings.Contains(notes, cause) || strings.Contains(notes, "hunter2") {
				t.Errorf("%s in %s: %s, with the notes %q", ref, item, result.Summary(), notes)
			}
		}
	}
}

func TestReferencesEndAtALimit(t *testing.T) {
	options, asked := beside(t, nil), 0
	options.Fetch = func(*url.URL) ([]byte, error) {
		asked++
		return []byte("{}"), nil
	}
	parameters := repeat(10_001, func(i int) string { return fmt.Sprintf("{$ref: p%d.yaml}", i) })
	_, err := importer.Import([]byte("openapi: 3.0.3\npaths: {/a: {get: {parameters: ["+parameters+"]}}}"), options)
	if err == nil || !strings.Contains(err.Error(), "limit of 10000 files") || asked != 10_000 {
		t.Errorf("after %d files: %v", asked, err)
	}
}
