package exprs

import (
	"math"
	"math/big"
	"regexp/syntax"
	"strconv"
	"strings"

	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/internal/lists"
	"github.com/dendronc/dendron/runtime/jsonv"
)

// Sample returns a small value of a type. It keeps to the type's limits, though it may miss those of @schema and
// a pattern combined with a length.
func Sample(t *ir.Type) jsonv.Value {
	s := sampler{open: map[*ir.Type]bool{}, budget: 100_000}
	if v := s.sample(t); v != "" {
		return v
	}
	return jsonv.Null
}

type sampler struct {
	open   map[*ir.Type]bool // the types being sampled further up
	budget int
}

// sample returns "" where a value would have to hold itself.
func (s *sampler) sample(t *ir.Type) jsonv.Value {
	t = t.Underlying()
	s.budget--
	if s.open[t] || s.budget < 0 {
		return ""
	}
	s.open[t] = true
	defer delete(s.open, t)
	switch t.Kind {
	case ir.Enum, ir.Literal, ir.Bool, ir.Null:
		if values := t.Values(); len(values) > 0 {
			return values[0]
		}
	case ir.String:
		return jsonv.Text(sampleText(t.Limits))
	case ir.Int, ir.Float:
		return sampleNumber(t)
	case ir.List, ir.Map, ir.Record:
		return s.container(t)
	case ir.Union:
		for _, variant := range t.Variants {
			if v := s.sample(variant); v != "" {
				return v
			}
		}
		return ""
	}
	return "{}"
}

func (s *sampler) container(t *ir.Type) jsonv.Value {
	var members []jsonv.Member
	var items []jsonv.Value
	for _, f := range t.Fields {
		value := f.Default
		if value == "" && !f.Optional {
			value = s.sample(f.Type)
			if value == "" {
				return ""
			}
		}
		members = append(members, jsonv.Member{Key: f.Outside, Value: value})
	}
	for i := 0; t.Elem != nil && i < t.Limits.MinLen; i++ {
		item := s.sample(t.Elem)
		if item == "" {
			return ""
		}
		members, items = append(members, jsonv.Member{Key: "key" + strconv.Itoa(i+1), Value: item}), append(items, item)
	}
	if t.Kind == ir.List {
		return jsonv.List(items...)
	}
	return jsonv.Object(members...)
}

func sampleNumber(t *ir.Type) jsonv.Value {
	candidates := []jsonv.Value{"0"}
	var bounds []float64
	for _, bound := range []jsonv.Value{t.Limits.Min, t.Limits.Above, t.Limits.Max, t.Limits.Below} {
		if f, err := strconv.ParseFloat(string(bound), 64); err == nil {
			whole, ok := new(big.Int).SetString(string(bound), 10)
			if !ok {
				whole, _ = big.NewFloat(math.Floor(f)).Int(nil)
			}
			for _, step := range []int64{0, 1, -1} {
				candidates = append(candidates, jsonv.Value(new(big.Int).Add(whole, big.NewInt(step)).String()))
			}
			bounds = append(bounds, f)
		}
	}
	if t.Kind == ir.Float && len(bounds) > 1 {
		candidates = append(candidates, jsonv.Float(bounds[0]/2+bounds[len(bounds)-1]/2))
	}
	for _, v := range candidates {
		if t.Limits.Bound(v) {
			return v
		}
	}
	return "0"
}

func sampleText(limits ir.Limits) string {
	if pattern, err := syntax.Parse(limits.Pattern, syntax.Perl); err == nil && limits.Pattern != "" {
		return matching(pattern)
	}
	text, ok := map[string]string{
		"date": "2027-01-02", "date-time": "2027-01-02T10:00:00Z", "time": "10:00:00Z", "duration": "P1D",
		"email": "name@example.com", "hostname": "example.com", "uri": "https://example.com/",
		"ipv4": "192.0.2.1", "ipv6": "2001:db8::1", "uuid": "00000000-0000-4000-8000-000000000000",
	}[limits.Format]
	if ok || limits.HasMaxLen && limits.MaxLen == 0 {
		return text
	}
	return strings.Repeat("x", min(max(limits.MinLen, 1), 1<<20))
}

// matching returns a short string that a pattern matches.
func matching(re *syntax.Regexp) string {
	switch re.Op {
	case syntax.OpLiteral:
		return string(re.Rune)
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		return "x"
	case syntax.OpCharClass:
		if len(re.Rune) > 0 {
			return string(max(re.Rune[0], min('0', re.Rune[1])))
		}
	case syntax.OpCapture, syntax.OpPlus, syntax.OpAlternate:
		return matching(re.Sub[0])
	case syntax.OpRepeat:
		return strings.Repeat(matching(re.Sub[0]), re.Min)
	case syntax.OpConcat:
		return strings.Join(lists.Map(re.Sub, matching), "")
	}
	return ""
}
