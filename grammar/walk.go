package grammar

import "reflect"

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
		switch node := v.Addr().Interface(); node.(type) {
		case *Node, *Span:
		default:
			if enter(node) {
				for i := range v.NumField() {
					walk(v.Field(i), enter, leave)
				}
				leave(node)
			}
		}
	}
}

type construct interface{ node() *Node }

func (n *Node) node() *Node { return n }
