package via

import (
	"net/url"
	"strings"

	"github.com/dendronc/dendron/runtime/jsonv"
)

// This file writes values in OpenAPI's default styles. What is nested deeper than they go is written as JSON.

// simple is the style of paths and headers: items, or keys and values, with commas between.
func simple(value jsonv.Value, escape func(string) string) string {
	var parts []string
	switch value.Kind() {
	case jsonv.NullKind:
	case jsonv.ListKind:
		for item := range value.Items() {
			parts = append(parts, escape(item.Plain()))
		}
	case jsonv.ObjectKind:
		for key, member := range value.Members() {
			parts = append(parts, escape(key), escape(member.Plain()))
		}
	default:
		return escape(value.Plain())
	}
	return strings.Join(parts, ",")
}

type pair struct{ name, value string }

func (p pair) String() string { return escape(p.name) + "=" + escape(p.value) }

// explode is the style of queries and cookies: a list repeats its name, and an object gives way to its members.
func explode(arguments []jsonv.Member) (pairs []pair) {
	for _, argument := range arguments {
		if argument.Value.Kind() != jsonv.ObjectKind {
			pairs = appendPairs(pairs, argument.Key, argument.Value)
			continue
		}
		for key, member := range argument.Value.Members() {
			pairs = appendPairs(pairs, key, member)
		}
	}
	return pairs
}

func appendPairs(pairs []pair, name string, value jsonv.Value) []pair {
	switch value.Kind() {
	case jsonv.NullKind:
	case jsonv.ListKind:
		for item := range value.Items() {
			pairs = append(pairs, pair{name, item.Plain()})
		}
	default:
		pairs = append(pairs, pair{name, value.Plain()})
	}
	return pairs
}

// formBody sends a field that is an object as JSON, which is its default content type in a form.
func formBody(body jsonv.Value) string {
	if body.Kind() != jsonv.ObjectKind {
		return simple(body, escape)
	}
	var fields []string
	for name, value := range body.Members() {
		for _, pair := range appendPairs(nil, name, value) {
			fields = append(fields, pair.String())
		}
	}
	return strings.Join(fields, "&")
}

// escape leaves only the characters that have no meaning in any part of a request.
func escape(text string) string { return strings.ReplaceAll(url.QueryEscape(text), "+", "%20") }
