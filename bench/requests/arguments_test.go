package requests

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/dendronc/dendron/internal/compiler/exprs"
	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/internal/lists"
	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/table"
)

// What each text holds, beside a number. A place gets all that it can carry.
const (
	awkward  = `a b/c?d&e=f;g#h%i+é,"[j]|.`
	unjoined = "a/b?c&d#e%f+é" // no separator of any style
	plain    = "a"
)

const maxFilledDepth = 16

// meaning is what a server should read from a request.
type meaning struct {
	parameters map[table.Place]map[string]any
	body       any
	complete   bool // everything optional was given
}

// maker makes arguments that fit a tool's types.
type maker struct {
	*rand.Rand
	fill   float64
	counts map[string]int
	text   string
	inJSON bool // null and the types of scalars survive
}

func (m maker) call(params *ir.Type, route *table.Via) (map[string]any, meaning) {
	args, fields := map[string]any{}, map[string]any{}
	meant := meaning{parameters: map[table.Place]map[string]any{}, complete: m.fill == 1}
	for i, field := range params.Fields {
		place, style := route.Places[i], route.StyleOf(field.Outside, "")
		if place == table.InBody {
			meant.body = fields
		}
		if field.Optional && m.Float64() >= m.fill {
			continue
		}
		m.prepare(route, place, style, field.Type)
		value := m.value(field.Type, 0)
		if place == table.AsBody {
			m.dropQueryNames(value, params, route)
		}
		args[field.Outside] = value
		switch value := withContents(value); place {
		case table.InBody:
			fields[field.Outside] = value
		case table.AsBody:
			meant.body = value
		default:
			if meant.parameters[place] == nil {
				meant.parameters[place] = map[string]any{}
			}
			meant.parameters[place][field.Outside] = value
		}
	}
	return args, meant
}

func (m *maker) prepare(route *table.Via, place table.Place, style table.Style, t *ir.Type) {
	inBody := place == table.InBody || place == table.AsBody
	m.inJSON = inBody && !route.Form && route.Media != "multipart/form-data"
	joinsFields := slices.ContainsFunc(route.Styles, func(s table.Style) bool { return s.Key != "" && s.Layout == table.Commas })
	switch kind := t.Underlying().Kind; {
	case style.Raw:
		m.text = "a/b%20c+"
	case place == table.InCookie || place == table.InHeader: // kin-openapi unescapes neither
		m.text = plain
	case kind == ir.String || style.Layout == table.AsJSON || style.Layout == table.Brackets:
		m.text = awkward
	case place == table.InPath || style.Layout != table.Usual || joinsFields:
		m.text = unjoined
	default:
		m.text = awkward
	}
}

// dropQueryNames leaves out the keys of a payload that would be refused, since a server could take them for the query's.
func (m maker) dropQueryNames(payload any, params *ir.Type, route *table.Via) {
	object, _ := payload.(map[string]any)
	for i, field := range params.Fields {
		if _, both := object[field.Outside]; both && route.Places[i] == table.InQuery {
			delete(object, field.Outside)
			m.counts["keys of a body that were given in the query instead, which has a parameter of that name"]++
		}
	}
}

func (m maker) value(t *ir.Type, depth int) any {
	t = t.Underlying()
	switch t.Kind {
	case ir.Union:
		variants := lists.Filter(t.Variants, func(v *ir.Type) bool { return v.Kind != ir.Null || m.inJSON && depth > 0 })
		return m.value(variants[m.IntN(len(variants))], depth)
	case ir.Record:
		return m.record(t, depth)
	case ir.List:
		items := make([]any, m.length(t.Limits, depth))
		for i := range items {
			items[i] = m.value(t.Elem, depth+1)
		}
		return items
	case ir.Map:
		object := map[string]any{}
		for i := range m.length(t.Limits, depth) {
			object[fmt.Sprint("key", i)] = m.value(t.Elem, depth+1)
		}
		return object
	case ir.JSON:
		if depth == 0 {
			return map[string]any{"key": m.string(t.Limits)}
		}
		return m.string(t.Limits)
	case ir.String:
		return m.string(t.Limits)
	case ir.Int, ir.Float:
		number := jsonv.Int(m.Int64N(2000) - 100)
		if t.Kind == ir.Float {
			number += ".5"
		}
		if !t.Limits.Bound(number) {
			number = exprs.Sample(t)
		}
		return json.Number(number)
	}
	values := t.Values()
	var value any
	if err := json.Unmarshal([]byte(values[m.IntN(len(values))]), &value); err != nil {
		panic(err)
	}
	return value
}

func (m maker) length(limits ir.Limits, depth int) int {
	length := 2
	if depth >= maxFilledDepth {
		length = 0
	}
	if limits.HasMaxLen {
		length = min(length, limits.MaxLen)
	}
	return max(length, limits.MinLen)
}

func (m maker) string(limits ir.Limits) string {
	sample := exprs.Sample(&ir.Type{Kind: ir.String, Limits: limits}).Text()
	text := fmt.Sprint(m.text, m.IntN(1000))
	switch length := len([]rune(text)); {
	case limits.Format == "byte":
		return base64.StdEncoding.EncodeToString([]byte(text))
	case limits.Pattern != "" || limits.Format != "" && sample != "x" || length < limits.MinLen || limits.HasMaxLen && length > limits.MaxLen:
		return sample
	}
	return text
}

// record gives at least one field, since only JSON can tell an empty object from none.
func (m maker) record(t *ir.Type, depth int) any {
	if t.FieldNamed(table.FileContent) != nil && t.FieldNamed(table.FileBase64) != nil {
		return m.file(t)
	}
	object := map[string]any{}
	writable := lists.Filter(t.Fields, func(f *ir.Field) bool { return !strings.Contains(f.Doc, "Set by the server.") })
	for i, field := range writable {
		lastChance := len(object) == 0 && i == len(writable)-1
		if !field.Optional || depth < maxFilledDepth && (lastChance || m.Float64() < m.fill) {
			object[field.Outside] = m.value(field.Type, depth+1)
		}
	}
	return object
}

// file is an argument that a server should read as its bytes.
type file struct {
	bytes  string
	record map[string]any
}

func (f file) MarshalJSON() ([]byte, error) { return json.Marshal(f.record) }

func (m maker) file(t *ir.Type) file {
	f := file{bytes: m.string(ir.Limits{}) + "\r\n--\r\n"}
	f.record = map[string]any{table.FileContent: f.bytes}
	if m.IntN(2) == 0 {
		f.bytes += "\x00\xff"
		f.record = map[string]any{table.FileContent: []byte(f.bytes), table.FileBase64: true}
	}
	if t.FieldNamed(table.FileName) != nil {
		f.record[table.FileName] = "résumé 1.bin"
	}
	if field := t.FieldNamed(table.FileType); field != nil {
		f.record[table.FileType] = "image/png"
		if field.Type.Values() != nil {
			f.record[table.FileType] = m.value(field.Type, 0)
		}
	}
	return f
}

// withContents returns a copy of a value with the bytes of each file in its place.
func withContents(value any) any {
	switch value := value.(type) {
	case file:
		return value.bytes
	case []any:
		return append([]any{}, lists.Map(value, withContents)...)
	case map[string]any:
		object := map[string]any{}
		for key, member := range value {
			object[key] = withContents(member)
		}
		return object
	}
	return value
}
