package schemafile

import (
	"slices"
	"strings"

	"github.com/dendronc/dendron/internal/lists"
	"github.com/dendronc/dendron/runtime/jsonv"
)

// Each definition holds every type that its tool uses. So that a large golden does not grow as tools times types, and
// shows a change to a type only once, it points back to what it has said already.
const (
	maxPlainBytes  = 256 << 10 // of a list that is written as it is, not counting white space
	minRepeatBytes = 512
	sameKey        = "$sameAs"
)

// withoutRepeats returns a list of definitions as its golden file has it.
func withoutRepeats(list jsonv.Value) jsonv.Value {
	if len(list) <= maxPlainBytes {
		return list
	}
	r := repeats{places: map[jsonv.Value]string{}, defs: map[string]jsonv.Value{}}
	return jsonv.List(lists.Map(slices.Collect(list.Items()), func(definition jsonv.Value) jsonv.Value {
		return r.shorten(definition, nameOf(definition))
	})...)
}

// pointsBack reports whether a golden leaves out its repeats. Earlier releases wrote even a large one in full.
func pointsBack(golden jsonv.Value) bool { return strings.Contains(string(golden), `"`+sameKey+`":`) }

type repeats struct {
	places map[jsonv.Value]string // where each large value first stands
	defs   map[string]jsonv.Value // the latest entry of each name in a $defs
}

func (r repeats) shorten(v jsonv.Value, place string) jsonv.Value {
	kind := v.Kind()
	if kind != jsonv.ObjectKind && kind != jsonv.ListKind {
		return v
	}
	if len(v) >= minRepeatBytes {
		if first, repeated := r.places[v]; repeated {
			return jsonv.Object(jsonv.Member{Key: sameKey, Value: jsonv.Text(first)})
		}
		r.places[v] = place
	}
	if kind == jsonv.ListKind {
		var items []jsonv.Value
		for item := range v.Items() {
			items = append(items, r.shorten(item, place+"/"+string(jsonv.Int(int64(len(items))))))
		}
		return jsonv.List(items...)
	}
	var members []jsonv.Member
	for key, value := range v.Members() {
		if key == "$defs" && value.Kind() == jsonv.ObjectKind {
			value = r.newDefs(value)
		}
		members = append(members, jsonv.Member{Key: key, Value: r.shorten(value, place+"/"+key)})
	}
	return jsonv.Object(members...)
}

// newDefs leaves out the entries that are as they last were. The references still tell which the tool has.
func (r repeats) newDefs(defs jsonv.Value) jsonv.Value {
	var changed []jsonv.Member
	leftOut := false
	for name, def := range defs.Members() {
		if r.defs[name] == def {
			leftOut = true
			continue
		}
		r.defs[name] = def
		changed = append(changed, jsonv.Member{Key: name, Value: def})
	}
	if leftOut {
		changed = append(changed, jsonv.Member{Key: sameKey, Value: `"above, for the other types"`})
	}
	return jsonv.Object(changed...)
}
