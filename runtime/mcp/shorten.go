package mcp

import (
	"cmp"
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/dendronc/dendron/runtime/jsonv"
)

// minValueBytes is enough room for any mark of an omission.
const minValueBytes = 40

// shortenText cuts text to at most limit bytes. JSON stays JSON, with marks where parts are left out.
func shortenText(text string, limit int) string {
	if value, err := jsonv.Parse([]byte(text)); err == nil {
		return string(shortenValue(value, limit))
	}
	return prefix(text, limit)
}

// shortenValue returns a value of at most limit bytes, which must be at least minValueBytes.
func shortenValue(v jsonv.Value, limit int) jsonv.Value {
	switch {
	case len(v) <= limit:
		return v
	case v.Kind() == jsonv.StringKind:
		return shortenString(v.Text(), limit)
	case v.Kind() == jsonv.ListKind:
		return shortenList(v, limit)
	case v.Kind() == jsonv.ObjectKind:
		return shortenObject(v, limit)
	}
	return `"…"` // part of a number would be another number
}

func shortenString(text string, limit int) jsonv.Value {
	for size := limit; ; {
		short := jsonv.Text(prefix(text, size) + "…")
		if len(short) <= limit {
			return short
		}
		size = min(size*limit/len(short), size-1) // escapes take more room
	}
}

// shortenList keeps whole items from the start, or else a shortened first one.
func shortenList(list jsonv.Value, limit int) jsonv.Value {
	var items []jsonv.Value
	room := limit - minValueBytes
	for item := range list.Items() {
		if len(item) >= room {
			if len(items) == 0 && room > minValueBytes {
				items = append(items, shortenValue(item, room-1))
			}
			break
		}
		items, room = append(items, item), room-len(item)-1
	}
	if more := list.Len() - len(items); more > 0 {
		items = append(items, omitted(more))
	}
	return jsonv.List(items...)
}

// shortenObject keeps as many keys as it can. Small values stay whole, and the large ones share the rest.
func shortenObject(object jsonv.Value, limit int) jsonv.Value {
	var members []jsonv.Member
	room := limit - minValueBytes
	for key, value := range object.Members() {
		needed := len(jsonv.Text(key)) + len(":,") + min(len(value), minValueBytes)
		if needed > room {
			break
		}
		members, room = append(members, jsonv.Member{Key: key, Value: value}), room-needed
	}
	var large []*jsonv.Value
	for i := range members {
		if len(members[i].Value) > minValueBytes {
			large = append(large, &members[i].Value)
		}
	}
	slices.SortStableFunc(large, func(a, b *jsonv.Value) int { return cmp.Compare(len(*a), len(*b)) })
	for i, value := range large {
		*value = shortenValue(*value, minValueBytes+room/(len(large)-i))
		room -= len(*value) - minValueBytes
	}
	if more := object.Len() - len(members); more > 0 {
		members = append(members, jsonv.Member{Key: "…", Value: omitted(more)})
	}
	return jsonv.Object(members...)
}

func omitted(n int) jsonv.Value { return jsonv.Text("… " + strconv.Itoa(n) + " more") }

// prefix returns at most size bytes from the start of text, and no part of a character.
func prefix(text string, size int) string {
	if size >= len(text) {
		return text
	}
	for size > 0 && !utf8.RuneStart(text[size]) {
		size--
	}
	return text[:size]
}
