package eval

import (
	"cmp"
	"slices"

	"github.com/dendronc/dendron/runtime/jsonv"
)

// Only drops the fields that a result carries beyond its type, so that it can be passed as an argument.
//
// shapes is a list whose first item is for v. Each is an object that names others by their index: "items" for a
// list's items, "fields" for each field to keep, "values" for any other member, and "cases" for each string that
// the field named by "tag" may hold. The index -1, or a shape with no word on a value, keeps that value whole.
func Only(v, shapes jsonv.Value) jsonv.Value {
	return only(v, slices.Collect(shapes.Items()), "0")
}

func only(v jsonv.Value, shapes []jsonv.Value, index jsonv.Value) jsonv.Value {
	if v.Kind() < jsonv.ListKind || index == "" || index == "-1" {
		return v
	}
	shape := shapes[index.Int()]
	if v.Kind() == jsonv.ListKind {
		items, itemShape := slices.Collect(v.Items()), shape.Field("items")
		for i, item := range items {
			items[i] = only(item, shapes, itemShape)
		}
		return jsonv.List(items...)
	}
	if tag := shape.Field("tag"); tag != "" {
		return only(v, shapes, shape.Field("cases").Field(v.Field(tag.Text()).Text()))
	}
	fields, values := shape.Field("fields"), shape.Field("values")
	if fields == "" {
		return v
	}
	var kept []jsonv.Member
	for key, value := range v.Members() {
		if fieldShape := cmp.Or(fields.Field(key), values); fieldShape != "" {
			kept = append(kept, jsonv.Member{Key: key, Value: only(value, shapes, fieldShape)})
		}
	}
	return jsonv.Object(kept...)
}
