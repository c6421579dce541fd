package schematext

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dendronc/dendron/internal/nearmiss"
	"github.com/dendronc/dendron/internal/rawjson"
	"github.com/dendronc/dendron/internal/texts"
	"github.com/dendronc/dendron/runtime/jsonv"
)

const refPrefix = "#/$defs/"

// definitions are the $defs of a schema.
type definitions struct {
	list   []jsonv.Member
	byName map[string]jsonv.Value
}

func definitionsOf(schema jsonv.Value) *definitions {
	d := &definitions{list: membersOf(schema.Field("$defs")), byName: map[string]jsonv.Value{}}
	for _, m := range d.list {
		d.byName[m.Key] = m.Value
	}
	return d
}

func membersOf(object jsonv.Value) (members []jsonv.Member) {
	if object.Kind() == jsonv.ObjectKind {
		for key, value := range object.Members() {
			members = append(members, jsonv.Member{Key: key, Value: value})
		}
	}
	return members
}

func nameIn(ref jsonv.Value) string { return strings.TrimPrefix(ref.Text(), refPrefix) }

// whole writes a part, and then on a line of its own each definition that it leads to. The root leads to them all.
func (d *definitions) whole(part jsonv.Value, isRoot bool) string {
	used := map[string]bool{}
	if !isRoot {
		d.markUsed(part, used)
	}
	w := writer{Builder: &strings.Builder{}}
	w.schema(part)
	for _, m := range d.list {
		if isRoot || used[m.Key] {
			w.WriteString("\n  type " + m.Key + " = ")
			w.schema(m.Value)
		}
	}
	return w.String()
}

func (d *definitions) markUsed(schema jsonv.Value, used map[string]bool) {
	for _, after := range strings.Split(string(schema), `"$ref":"`+refPrefix)[1:] {
		if name := after[:max(strings.IndexAny(after, `"/`), 0)]; !used[name] {
			used[name] = true
			d.markUsed(d.byName[name], used)
		}
	}
}

// find follows a path of field names, such as a.b. Lists, maps and unions take no step of it, and an index after a name
// is passed over. Where several variants of a union have the field, the result is the union of those fields.
func (d *definitions) find(schema jsonv.Value, path string) (jsonv.Value, error) {
	for rest := path; rest != ""; {
		fields := d.appendFields(nil, schema, map[string]bool{})
		name, after, ok := firstStep(fields, rest)
		if !ok && rest == path && d.byName[path] != "" {
			return d.byName[path], nil // a keyword in brackets can name a definition that no field leads to
		}
		if !ok {
			return "", noSuchField(fields, path, rest)
		}
		var variants []jsonv.Value
		for _, field := range fields {
			if field.Key == name && !slices.Contains(variants, field.Value) {
				variants = append(variants, field.Value)
			}
		}
		schema, rest = variants[0], after
		if len(variants) > 1 {
			schema = rawjson.Object("anyOf", jsonv.List(variants...))
		}
	}
	return schema, nil
}

// firstStep returns the longest name of a field that a path starts with, since a name may have dots of its own.
func firstStep(fields []jsonv.Member, path string) (name, rest string, ok bool) {
	for _, field := range fields {
		after, starts := strings.CutPrefix(path, field.Key)
		for starts && strings.HasPrefix(after, "[") {
			_, after, starts = strings.Cut(after, "]")
		}
		if starts && (after == "" || after[0] == '.') && (!ok || len(field.Key) > len(name)) {
			name, rest, ok = field.Key, strings.TrimPrefix(after, "."), true
		}
	}
	return name, rest, ok
}

// appendFields appends the fields of each object that a schema leads to without passing through a field.
func (d *definitions) appendFields(fields []jsonv.Member, schema jsonv.Value, followed map[string]bool) []jsonv.Member {
	for _, keyword := range membersOf(schema) {
		switch value := keyword.Value; {
		case keyword.Key == "properties":
			fields = append(fields, membersOf(value)...)
		case keyword.Key == "items" || keyword.Key == "additionalProperties":
			fields = d.appendFields(fields, value, followed)
		case keyword.Key == "anyOf" && value.Kind() == jsonv.ListKind:
			for variant := range value.Items() {
				fields = d.appendFields(fields, variant, followed)
			}
		case keyword.Key == "$ref" && value.Kind() == jsonv.StringKind && !followed[nameIn(value)]:
			followed[nameIn(value)] = true
			fields = d.appendFields(fields, d.byName[nameIn(value)], followed)
		}
	}
	return fields
}

func noSuchField(fields []jsonv.Member, path, rest string) error {
	const maxListedBytes = 1 << 10
	place := "among the arguments"
	if found := strings.TrimSuffix(path[:len(path)-len(rest)], "."); found != "" {
		place = "in " + jsonv.Text(found).Brief()
	}
	names := make([]string, len(fields))
	for i, field := range fields {
		names[i] = field.Key
	}
	wrong, _, _ := strings.Cut(rest, ".")
	hint := "the fields there are " + strings.Join(names, ", ")
	if near, ok := nearmiss.Nearest(wrong, slices.Values(names)); ok {
		hint = "did you mean " + near + "?"
	} else if len(names) == 0 {
		hint = "it has no fields"
	}
	return fmt.Errorf("there is no field %s %s; %s", jsonv.Text(wrong).Brief(), place, texts.Truncate(hint, maxListedBytes))
}
