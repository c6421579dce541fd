package wire

import (
	"slices"

	"github.com/dendronc/dendron/internal/rawjson"
	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/model"
)

// Quote returns text as a JSON string.
func Quote(text string) string { return string(jsonv.Text(text)) }

// List is the items of a JSON array, without its brackets.
type List rawjson.Writer

// Add adds an item that is JSON already.
func (l *List) Add(item string) { (*rawjson.Writer)(l).Raw(item) }

// AddObject adds an object, from keys and JSON values in turn. An empty value leaves its member out.
func (l *List) AddObject(pairs ...string) { rawjson.WriteObject((*rawjson.Writer)(l), pairs...) }

// Extend adds a member to the last item, which is an object. An empty value adds nothing.
func (l *List) Extend(key, value string) {
	w := (*rawjson.Writer)(l)
	w.Reopen()
	w.Member(key, value)
	w.Close('}')
}

func (l List) String() string { return "[" + string(l) + "]" }

// Object is a JSON object in the making.
type Object []jsonv.Member

// ObjectOf takes an object apart. Any other value gives an empty one.
func ObjectOf(value jsonv.Value) (o Object) {
	if value.Kind() == jsonv.ObjectKind {
		for key, member := range value.Members() {
			o = append(o, jsonv.Member{Key: key, Value: member})
		}
	}
	return o
}

// Get returns a member, or "".
func (o Object) Get(key string) jsonv.Value {
	if i := o.index(key); i >= 0 {
		return o[i].Value
	}
	return ""
}

// Text returns the content of a member that is a string, or "".
func (o Object) Text(key string) string {
	if value := o.Get(key); value.Kind() == jsonv.StringKind {
		return value.Text()
	}
	return ""
}

// Set adds or replaces a member. The value is JSON; "" leaves the member out.
func (o *Object) Set(key, value string) {
	if i := o.index(key); i >= 0 {
		(*o)[i].Value = jsonv.Value(value)
	} else {
		*o = append(*o, jsonv.Member{Key: key, Value: jsonv.Value(value)})
	}
}

// SetSampling sets what the request says of temperature and length, under a provider's keys.
func (o *Object) SetSampling(request *Request, temperature, maxTokens string) {
	if request.Temperature != nil {
		o.Set(temperature, string(jsonv.Float(*request.Temperature)))
	}
	if request.MaxTokens > 0 {
		o.Set(maxTokens, string(jsonv.Int(int64(request.MaxTokens))))
	}
}

func (o Object) index(key string) int {
	return slices.IndexFunc(o, func(m jsonv.Member) bool { return m.Key == key })
}

func (o *Object) merge(fields Object) {
	for _, field := range fields {
		value := string(field.Value)
		if inner := ObjectOf(o.Get(field.Key)); len(inner) > 0 && field.Value.Kind() == jsonv.ObjectKind {
			inner.merge(ObjectOf(field.Value))
			value = inner.String()
		} else if field.Value.IsNull() {
			value = ""
		}
		o.Set(field.Key, value)
	}
}

func (o Object) String() string { return string(jsonv.Object(o...)) }

func (l List) writeMember(w *rawjson.Writer, key string) {
	w.Key(key)
	w.Open('[')
	*w = append(*w, l...)
	w.Close(']')
}

// ToolList returns a list with room for the request's tools.
func ToolList(tools []model.Tool) List {
	size := 0
	for _, tool := range tools {
		size += len(tool.Definition) + 32
	}
	return make(List, 0, size)
}
