package via

// This file writes a nested value with each key and index in brackets, as in lines[0][sku]=a.

import (
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/table"
)

func (w *pairWriter) brackets(arg argument, name string, value jsonv.Value, may shapes) error {
	switch value.Kind() {
	case jsonv.NullKind:
		return nil
	case jsonv.ListKind:
		return w.bracketItems(arg, name, value, may)
	case jsonv.ObjectKind:
		for key, member := range value.Members() {
			if err := checkKeyInBrackets(name, key, may); err != nil {
				return err
			}
			if err := w.brackets(arg, name+"["+key+"]", member, may.ofKey(key)); err != nil {
				return err
			}
		}
		return nil
	}
	if name != arg.name {
		w.names.sendInBrackets(arg, name)
	}
	return w.one(arg, name, value)
}

func (w *pairWriter) bracketItems(arg argument, name string, list jsonv.Value, may shapes) error {
	// An empty list has no pairs. An API that must tell it from an absent one takes an empty string for it.
	if list.Len() == 0 && may.admitEmptyText() {
		return w.brackets(arg, name, `""`, nil)
	}
	ofItems, index := may.ofItems(), 0
	for item := range list.Items() {
		before := len(w.pairs)
		if err := w.brackets(arg, name+"["+strconv.Itoa(index)+"]", item, ofItems); err != nil {
			return err
		}
		if len(w.pairs) > before { // servers disagree on what a gap means
			index++
		}
	}
	return nil
}

// checkKeyInBrackets refuses a key that would be read as another, and so get round that one's type.
func checkKeyInBrackets(name, key string, may shapes) error {
	var readAs string
	folded, parents := fold(key)
	for field := range may.fields() {
		if field.Name == key && !strings.ContainsAny(key, "[]") {
			return nil
		}
		if other, _ := fold(field.Name); other == folded || slices.Contains(parents, other) {
			readAs = field.Name
		}
	}
	switch {
	case strings.TrimSpace(key) == "" || strings.ContainsAny(key, "[]\x00"):
		return fmt.Errorf("the keys of %s are sent in brackets, so %s cannot be one: it is blank, or holds a bracket or a zero byte", name, jsonv.Text(key).Brief())
	case readAs != "":
		return fmt.Errorf("the key %s of %s could be read as its key %q; leave that key out", jsonv.Text(key).Brief(), name, readAs)
	}
	return nil
}

// shapes are the types that a value may have. None of them is a union.
type shapes []*table.Type

func shapesOf(t *table.Type) shapes { return shapes(nil).with(t) }

func (a argument) shapes() shapes {
	if a.whole != nil {
		return a.whole.shapes().ofKey(a.name)
	}
	return shapesOf(a.typ)
}

func (s shapes) with(t *table.Type) shapes {
	t = t.Resolved()
	for _, variant := range t.Variants {
		s = s.with(variant)
	}
	if t.Kind == table.Union || slices.Contains(s, t) {
		return s
	}
	return append(s, t)
}

func (s shapes) fields() iter.Seq[table.Field] {
	return func(yield func(table.Field) bool) {
		for _, t := range s {
			for _, field := range t.Fields {
				if !yield(field) {
					return
				}
			}
		}
	}
}

// ofItems returns the shapes of a list's items, or of a map's values.
func (s shapes) ofItems() (inner shapes) {
	for _, t := range s {
		if t.Elem != nil {
			inner = inner.with(t.Elem)
		}
	}
	return inner
}

func (s shapes) ofKey(key string) shapes {
	inner := s.ofItems()
	for field := range s.fields() {
		if field.Name == key {
			inner = inner.with(field.Type)
		}
	}
	return inner
}

func (s shapes) admitEmptyText() bool {
	return slices.ContainsFunc(s, func(t *table.Type) bool { return slices.Contains(t.Values, `""`) })
}
