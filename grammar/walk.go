package grammar

import (
	"reflect"
	"sync"
)

// Inspect calls visit with a pointer to each construct and leaf under root, itself included, parents first.
// It skips the children of a node for which visit returns false.
func Inspect(root any, visit func(node any) bool) {
	if file, ok := root.(*File); ok {
		for _, decl := range file.Decls {
			Inspect(decl, visit)
		}
		return
	}
	walk(reflect.ValueOf(root), visit, func(any) {})
}

func walk(v reflect.Value, enter func(node any) bool, leave func(node any)) {
	switch v.Kind() {
	case reflect.Pointer:
		if !v.IsNil() {
			walk(v.Elem(), enter, leave)
		}
	case reflect.Slice:
		for i := range v.Len() {
			walk(v.Index(i), enter, leave)
		}
	case reflect.Struct:
		node := v.Addr().Interface()
		if enter(node) {
			for _, i := range childFields(v.Type()) {
				walk(v.Field(i), enter, leave)
			}
			leave(node)
		}
	}
}

var childFieldsByType sync.Map

// childFields returns the indexes of the fields that can hold constructs or leaves.
func childFields(t reflect.Type) []int {
	if known, ok := childFieldsByType.Load(t); ok {
		return known.([]int)
	}
	var indexes []int
	for field := range t.Fields() {
		held := field.Type
		for held.Kind() == reflect.Pointer || held.Kind() == reflect.Slice {
			held = held.Elem()
		}
		if held.Kind() == reflect.Struct && held != reflect.TypeFor[Node]() && held != reflect.TypeFor[Span]() {
			indexes = append(indexes, field.Index[0])
		}
	}
	childFieldsByType.Store(t, indexes)
	return indexes
}

type construct interface{ node() *Node }

func (n *Node) node() *Node { return n }
