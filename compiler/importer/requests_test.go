package importer_test

import (
	"testing"

	"github.com/dendronc/dendron/compiler/importer"
)

func TestRequests(t *testing.T) {
	const (
		list   = "schema: {type: array, items: {type: integer}}"
		object = "schema: {properties: {n: {type: integer}}}"
		binary = "{type: string, format: binary}"
		parts  = `as "multipart/form-data"`
	)
	operation := func(method, text string) string {
		return "openapi: 3.1.0\n" + secured + "paths: {/b: {get: {}}, /a: {" + method + ": {operationId: a, " + text + "}}}"
	}
	parameters := func(text string) string { return operation("get", "parameters: ["+text+"]") }
	body := func(content string) string { return operation("post", "requestBody: {content: {"+content+"}}") }
	leftOut := func(name, document, reason string) example {
		return example{name, document, all("!tool a"), all("a: not imported: ", reason)}
	}
	for _, e := range []example{
		{"a style that changes nothing", parameters("{name: v, in: query, style: deepObject, schema: {type: string}}"), all("!@as"), nil},
		{"exploded pipes", parameters("{name: v, in: query, style: pipeDelimited, explode: true, " + list + "}"), all("v?: []int)"), nil},
		{"the cookie style", parameters("{name: v, in: cookie, style: cookie, explode: false, " + list + "}"), all(`@as("commas raw")`), nil},
		{"reserved characters", parameters("{name: v, in: query, allowReserved: true}"), all(`v?: string @as("reserved")`), nil},
		{
			"Swagger's tabs", "swagger: '2.0'\nhost: api.shop.io\nsecurity: []\n" +
				"paths: {/a: {get: {parameters: [{name: v, in: header, type: array, items: {type: integer}, collectionFormat: tsv}]}}}",
			all(`v?: []int @in("header") @as("tabs")`), nil,
		},
		{
			"a whole query with an object",
			parameters("{name: q, in: querystring, content: {application/x-www-form-urlencoded: {schema: {properties: {o: {type: object}, l: {type: array}}}, encoding: {l: {explode: false}}}}}"),
			all(`@in("querystring") @as({l: "commas"})`), nil,
		},
		leftOut("an unknown style", parameters("{name: v, in: query, style: label, "+list+"}"), `its parameter v has the style "label"`),
		leftOut("a parameter in XML", parameters("{name: v, in: query, content: {text/xml: {"+object+"}}}"), "its parameter v is in text/xml"),
		leftOut("two of one name", parameters("{name: v, in: query}, {name: v, in: cookie}"), "two of its parameters are called v"),
		leftOut("an optional filter on a DELETE", operation("delete", "parameters: [{name: v, in: query, style: label, "+list+"}]"), "its parameter v"),
		{
			"required fields that only a request has",
			operation("post", "responses: {200: {content: {application/json: {schema: &user {required: [pin], properties: {pin: {type: string, writeOnly: true}}}}}}}, "+
				"requestBody: {content: {application/json: {schema: {allOf: [*user], properties: {card: {required: [cvc], properties: {cvc: {type: string, writeOnly: true}}}}}}}}"),
			all("pin: string", "{ cvc: string }", "{ pin?: string }"), nil,
		},
		{"a format spelled another way", parameters("{name: v, in: query, schema: {type: string, format: dateTime}}"), all(`@format_hint("dateTime")`), nil},
		{
			"a discriminator with a default",
			body("application/json: {schema: {discriminator: {propertyName: kind}, oneOf: [{$ref: '#/components/schemas/Cat'}, {$ref: '#/components/schemas/Dog'}]}}") +
				"\ncomponents: {schemas: {Cat: {properties: {kind: {const: cat, default: cat}}}, Dog: {required: [kind], properties: {kind: {const: dog}}}}}",
			all(`kind: "cat" }`, "!kind?", `type Dog { kind: "dog" }`), nil,
		},
		{"a body on GET", operation("get", "requestBody: {content: {application/json: {"+object+"}}}"), all(`body?: ABody @in("payload")`), nil},
		{"an empty form", body("application/x-www-form-urlencoded: {schema: {type: object, additionalProperties: false}}"), all(`tool a() { via shop "POST /a" }`), nil},
		{
			"patches that share a schema",
			body("application/json-patch+json: {schema: {type: object}}, application/merge-patch+json: {schema: {type: object}}"),
			all(`as "application/merge-patch+json"`), nil,
		},
		{"any type, with a schema", body("'*/*': {" + object + "}"), all("a(n?: int)", "! as "), nil},
		{"any type, with none", body("'*/*': {}"), all(`@in("payload") @as("file")`, `as "*/*"`, "type?: string"), nil},
		{"text", body("text/markdown: {}"), all(`body?: string @in("payload")`, `as "text/markdown"`), nil},
		{"one type of file", body("application/pdf: {}"), all(`as "application/pdf"`, "content: string", "!type?:", "!name?:"), nil},
		{"two types of file", body("image/png: {}, image/gif: {schema: " + binary + "}"), all(`as "image/png, image/gif"`, `@name("image/gif")`), nil},
		{
			"files in the words of 3.1",
			body("multipart/form-data: {schema: {properties: {f: {}, g: {type: array, items: {contentMediaType: image/png}}, h: {type: string, contentMediaType: image/png, contentEncoding: base64}}}}"),
			all(`f?: AFile @as("file")`, `@as("file image/png")`, "h?: string )", parts), all("contentMediaType"),
		},
		{
			"files that only their media type marks",
			body("multipart/form-data: {schema: {allOf: [{properties: {f: {type: string}}}, {properties: {g: {anyOf: [{type: string, contentMediaType: application/octet-stream}, {type: 'null'}]}}}]}," +
				" encoding: {f: {contentType: image/png}}}"),
			all(`f?: AFile @as("file image/png")`, `| null @as("file")`), all("contentMediaType"),
		},
		{
			"files that only their name marks",
			body("multipart/form-data: {schema: {properties: {file: {type: string}, Files: {type: array, items: {type: string}}, file_id: {type: string}}}}"),
			all(`file?: File @as("file")`, `[]File @as("file")`, "file_id?: string )"), all("the part file is declared as text"),
		},
		{"the id of a file", body("multipart/form-data: {schema: {properties: {file: {type: string, format: uuid}}}}"), all("file?: string"), nil},
		{
			"a string that JSON can carry",
			body("application/json: &same {schema: {properties: {file: {type: string}}}}, multipart/form-data: *same"),
			all("file?: string", "!multipart"), nil,
		},
		{
			"one schema for every type",
			body("application/json: &same {schema: {properties: {f: " + binary + "}}}, multipart/form-data: *same"),
			all(`f?: File @as("file")`, parts), nil,
		},
		{
			"a choice of parts",
			body("multipart/form-data: {schema: {oneOf: [{required: [f], properties: {f: " + binary + "}, additionalProperties: false}, {required: [url], properties: {url: {type: string}}}]}}"),
			all("f: File", `@in("payload") @as({f: "file"})`), nil,
		},
		{
			"a choice of parts that overlap",
			body("multipart/form-data: {schema: {oneOf: [{required: [f], properties: {f: " + binary + "}}, {required: [url], properties: {url: {type: string}}}]}}"),
			all("f: File", "!@schema"), nil,
		},
		leftOut("only a range of JSON types", body("application/*+json: {"+object+"}"), "its body is application/*+json"),
		leftOut("XML", body("application/xml: {"+object+"}"), "its body is application/xml"),
		leftOut("a part in XML", body("multipart/form-data: {schema: {properties: {p: {type: object}}}, encoding: {p: {contentType: text/xml}}}"), "the field p of its form is in text/xml"),
		leftOut("a part's header", body("multipart/form-data: {"+object+", encoding: {n: {headers: {X-Sum: {required: true}}}}}"), "needs the header X-Sum"),
		leftOut("parts with no names", body("multipart/mixed: {"+list+"}"), "its body is multipart/mixed"),
		leftOut("another character set", body("'text/plain; charset=latin1': {}"), "text is sent in UTF-8"),
	} {
		e.check(t, importer.Options{Name: "shop"})
	}
}
