package importer_test

import (
	"net/url"
	"strings"
	"testing"

	"github.com/dendronc/dendron/compiler/importer"
	"github.com/dendronc/dendron/internal/compiler"
	"github.com/dendronc/dendron/internal/compiler/treetest"
	"github.com/dendronc/dendron/internal/testkit/golden"
)

func TestGoldenSource(t *testing.T) {
	for _, file := range []string{"shop.yaml", "saved-tree.json"} {
		name, _, _ := strings.Cut(file, ".")
		result, _ := compile(t, readFile(t, "testdata/"+file), importer.Options{Name: name})
		golden.Check(t, "testdata/"+name+".golden", append(result.Text, "\n-- notes --\n"+strings.Join(result.Notes, "\n")+"\n"...))
	}
}

func TestSavedTreeRoutesAsItDid(t *testing.T) {
	result, _ := compile(t, readFile(t, "testdata/saved-tree.json"), importer.Options{})
	program, err := compiler.Compile(string(result.Text) + `
test "a key is compared without regard to case" {
  start order_desk(customer: "Ada", text_value: "all")
  expect system contains "You work for ShopEase. Greet Ada. Reply as {ShopEase} or {\"a\": {n:>3}}."
  expect system contains "Start with {{the}} order."
  call lookup_order(order_id: "1") returns {status: " DELIVERED", lost: true}
  expect offered refund, escalate
  expect suggested refund
  expect user contains "Refund all."
  call refund()
  expect offered lookup_order
}
test "text is searched, and a transition leads across" {
  start order_desk(customer: "Ada", text_value: "all")
  call lookup_order(order_id: "1") returns {status: "in_transit"}
  expect offered track, escalate
  call track() returns "LOST at sea"
  expect offered refund, apologise
  expect done
}
test "a boolean is compared as text" {
  start order_desk(customer: "Ada", text_value: "all")
  call lookup_order(order_id: "1") returns {lost: true}
  expect offered refund, escalate
}`)
	if err != nil {
		t.Fatal(err)
	}
	if failures := treetest.Run(program, nil).Failures(); len(failures) > 0 {
		t.Error(failures)
	}
}

func TestOneArgumentForEachHeader(t *testing.T) {
	_, program := compile(t, `{"openapi": "3.0.3", "servers": [{"url": "https://example.com"}], "paths": {"/x": {"get": {"parameters": [
		{"name": "X-Owner", "in": "header"}, {"name": "x-owner", "in": "header"}]}}}}`, importer.Options{})
	if fields := program.Tables.Tools[0].Params.Fields; len(fields) != 1 || fields[0].Name != "X-Owner" {
		t.Errorf("the arguments are %v", fields)
	}
}

func TestOpenAPIAddresses(t *testing.T) {
	document := func(rest string) string {
		return "openapi: 3.1.0\npaths: {/a: {get: {}}}\n" + rest
	}
	fetched := importer.Options{Name: "shop", BaseURL: must(url.Parse("https://u:pw@example.com/spec/api.yaml?key=1"))}
	example{"relative to the document", document("security: []\nservers: [{url: /v2}]"), all(`url "https://example.com/v2"`), nil}.check(t, fetched)
	for _, e := range []example{
		{"none", document(""), all(`url env("SHOP_URL")`, "tool get_a()"), all("set SHOP_URL")},
		{"relative", document("servers: [{url: /v2}]"), all(`url env("SHOP_URL") + "/v2"`), all("set SHOP_URL")},
		{"with a password", document(`servers: [{url: "https://u:pw@example.com"}]`), all("!pw@"), all("set SHOP_URL")},
		{
			"key in the query",
			document("servers: [{url: 'https://shop.io'}]\nsecurity: [{k: []}]\ncomponents: {securitySchemes: {k: {type: apiKey, in: query, name: key}}}"),
			all(`"?key=" + env("SHOP_K")`), all("set SHOP_K"),
		},
		{
			"client certificate",
			document("security: [{m: []}]\ncomponents: {securitySchemes: {m: {type: mutualTLS}}}"),
			all("!header"), all("carry no credentials"),
		},
	} {
		e.check(t, importer.Options{Name: "shop"})
	}
}
