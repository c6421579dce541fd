package via

import (
	"net/url"
	"strings"

	"github.com/dendronc/dendron/runtime/jsonv"
)

// This file writes values in OpenAPI's default styles. What is nested deeper than they go is written as JSON.

// simpleStyle is the style of paths and headers: items, or keys and values, with commas between.
func simpleStyle(value jsonv.Value, escape func(string) string) string {
	parts := simpleParts(value)
	for i, part := range parts {
		parts[i] = escape(part)
	}
	return strings.Join(parts, ",")
}

func simpleParts(value jsonv.Value) (parts []string) {
	switch value.Kind() {
	case jsonv.NullKind:
	case jsonv.ListKind:
		for item := range value.Items() {
			parts = append(parts, item.Plain())
		}
	case jsonv.ObjectKind:
		for key, member := range value.Members() {
			parts = append(parts, key, member.Plain())
		}
	default:
		parts = append(parts, value.Plain())
	}
	return parts
}

// pairsOf writes name=value, once for each item of a list and not at all for null.
func pairsOf(name string, value jsonv.Value) (pairs []string) {
	switch value.Kind() {
	case jsonv.NullKind:
	case jsonv.ListKind:
		for item := range value.Items() {
			pairs = append(pairs, escape(name)+"="+escape(item.Plain()))
		}
	default:
		pairs = append(pairs, escape(name)+"="+escape(value.Plain()))
	}
	return pairs
}

// formBody sends a field that is an object as JSON, which is its default content type in a form.
func formBody(object jsonv.Value) string {
	var pairs []string
	for name, value := range object.Members() {
		pairs = append(pairs, pairsOf(name, value)...)
	}
	return strings.Join(pairs, "&")
}

// escape leaves only the characters that have no meaning in any part of a request.
func escape(text string) string { return strings.ReplaceAll(url.QueryEscape(text), "+", "%20") }

func unescaped(text string) string { return text }
