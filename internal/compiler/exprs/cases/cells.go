package cases

import (
	"math"
	"math/big"
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/dendronc/dendron/internal/check"
	"github.com/dendronc/dendron/internal/compiler/exprs"
	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/runtime/jsonv"
)

const maxCells = 1 << 18

type variable struct {
	key       string
	index     int
	text      func() string
	types     []*ir.Type // of a variable with no parent
	parent    *variable
	children  []*variable
	field     string // what it is of its parent,
	isLength  bool   // unless it is the length
	opaque    bool
	doubtful  bool // a witness that rests on it has to be tried out
	finite    bool
	constants []jsonv.Value

	cells    []cell
	byValue  map[jsonv.Value][]int
	from, to int // its words in domains
}

// cell stands for values that no test tells apart.
type cell struct {
	value  jsonv.Value // one of them; empty for an absent field
	number float64
	of     *ir.Type
	other  bool // it stands for all values of its type that are not constants
	parent int
}

func (s *Solver) layOut() {
	total := 0
	for _, v := range s.variables {
		slices.Sort(v.constants)
		v.constants, v.finite = slices.Compact(v.constants), true
		if v.parent == nil {
			s.addCells(v, v.types, 0)
		}
		for i := 0; v.parent != nil && i < len(v.parent.cells) && total+len(v.cells) <= maxCells; i++ {
			s.addCells(v, partTypes(v, v.parent.cells[i]), i)
		}
		total += len(v.cells)
		if total > maxCells {
			s.tooLarge = true
			return
		}
		v.byValue = make(map[jsonv.Value][]int, len(v.cells))
		v.from, v.to = len(s.full), len(s.full)+(len(v.cells)+63)/64
		s.full = append(s.full, make(domains, v.to-v.from)...)
		for i, c := range v.cells {
			s.full.of(v).set(i)
			key := jsonv.Value(c.value.String())
			v.byValue[key] = append(v.byValue[key], i)
		}
	}
	for _, atom := range s.atoms {
		atom.cells = cellsWhere(atom.variable, atom.test)
	}
}

var absentType = &ir.Type{Kind: ir.Null}

// partTypes returns what a field or a length may be, within one cell of its parent.
func partTypes(v *variable, parent cell) []*ir.Type {
	t := parent.of.Underlying()
	switch {
	case v.isLength && !parent.other && parent.value.Kind() == jsonv.StringKind:
		return []*ir.Type{{Kind: ir.Literal, Value: jsonv.Int(int64(utf8.RuneCountInString(parent.value.Text())))}}
	case v.isLength && (t.Kind == ir.String || t.Kind == ir.List || t.Kind == ir.Map):
		limits := ir.Limits{Min: jsonv.Int(int64(t.Limits.MinLen))}
		if t.Kind == ir.String && slices.Contains(v.parent.constants, `""`) {
			limits.Above = "0" // the empty string has its own cell
		}
		if t.Limits.HasMaxLen {
			limits.Max = jsonv.Int(int64(t.Limits.MaxLen))
		}
		return []*ir.Type{{Kind: ir.Int, Limits: limits}}
	case !v.isLength && t.Kind == ir.Map:
		return append(t.Elem.Alternatives(), absentType)
	}
	for _, f := range t.Fields {
		if f.Outside == v.field && f.Optional && f.Default == "" {
			return append(f.Type.Alternatives(), absentType)
		} else if f.Outside == v.field {
			return f.Type.Alternatives()
		}
	}
	return []*ir.Type{absentType}
}

func (s *Solver) addCells(v *variable, types []*ir.Type, parent int) {
	before := len(v.cells)
	for _, t := range types {
		if slices.Contains(s.ruledOut, ir.NotOf(v.key, t)) {
			continue
		}
		add := func(value jsonv.Value, other bool) {
			if value.Kind() == jsonv.StringKind {
				value = jsonv.Text(value.Text())
			}
			v.cells = append(v.cells, cell{value: value, number: approximate(value), of: t, other: other, parent: parent})
		}
		if t == absentType {
			add("", false)
			continue
		}
		values := t.Values()
		if values == nil {
			v.finite, values = false, s.representatives(v, t.Underlying())
			if other := s.other(v, t.Underlying()); other != "" {
				add(other, true)
			}
		}
		for _, value := range values {
			add(value, false)
		}
	}
	if len(v.cells) == before && (v.parent == nil || len(v.parent.cells) == 1) {
		// No value fits. The type is at fault and not the conditions, so they are not called impossible.
		v.cells, v.doubtful = append(v.cells, cell{of: absentType}), true
	}
}

// representatives returns the constants that a type admits, and a number from each gap between them.
func (s *Solver) representatives(v *variable, t *ir.Type) (values []jsonv.Value) {
	if t.Kind == ir.Int || t.Kind == ir.Float {
		return s.numbers(t, v.constants)
	}
	if t.Kind <= ir.JSON {
		values = append(s.numbers(&ir.Type{Kind: ir.Float}, v.constants), jsonv.Null, "true", "false")
	}
	for _, c := range v.constants {
		if c.Kind() == jsonv.StringKind && t.Kind <= ir.String && (t.Limits == ir.Limits{} || s.fits(c, t)) {
			values = append(values, c)
		}
	}
	return values
}

func (s *Solver) fits(v jsonv.Value, t *ir.Type) bool {
	_, err := check.Value(s.shapes.Of(t), v)
	return err == nil
}

// other returns a value of the type that is none of the constants, if it is a type with no order.
func (s *Solver) other(v *variable, t *ir.Type) jsonv.Value {
	if t.Kind == ir.Int || t.Kind == ir.Float {
		return ""
	}
	value := s.sample(t)
	for i, base := 2, value; ; i++ {
		if _, taken := slices.BinarySearch(v.constants, value); !taken || t.Kind != ir.String {
			return value
		}
		value = jsonv.Text(base.Text() + strconv.Itoa(i))
	}
}

func (s *Solver) sample(t *ir.Type) jsonv.Value {
	if s.samples[t] == "" {
		s.samples[t] = exprs.Sample(t)
	}
	return s.samples[t]
}

func (s *Solver) numbers(t *ir.Type, constants []jsonv.Value) []jsonv.Value {
	points := slices.DeleteFunc(slices.Concat(constants, []jsonv.Value{"0", t.Limits.Min, t.Limits.Max, t.Limits.Above, t.Limits.Below}),
		func(v jsonv.Value) bool { return v.Kind() != jsonv.NumberKind || math.IsInf(approximate(v), 0) })
	slices.SortFunc(points, jsonv.CompareNumbers)
	values := []jsonv.Value{"0"}
	for i, point := range points {
		f := approximate(point)
		if t.Kind == ir.Int {
			values = append(values, integersAround(point, f)...)
			continue
		}
		around := []float64{f, min(f-1, math.Nextafter(f, -math.MaxFloat64)), max(f+1, math.Nextafter(f, math.MaxFloat64))}
		if i > 0 {
			around = append(around, approximate(points[i-1])/2+f/2)
		}
		for _, f := range around {
			values = append(values, jsonv.Float(f))
		}
	}
	seen := map[jsonv.Value]bool{}
	return slices.DeleteFunc(values, func(v jsonv.Value) bool {
		repeated := seen[v]
		seen[v] = true
		return repeated || !t.Limits.Bound(v)
	})
}

func integersAround(point jsonv.Value, f float64) (values []jsonv.Value) {
	whole, ok := new(big.Int).SetString(string(point), 10)
	if !ok {
		whole, _ = big.NewFloat(math.Floor(f)).Int(nil)
	}
	for _, step := range []int64{0, 1, -1} {
		if n := new(big.Int).Add(whole, big.NewInt(step)); n.IsInt64() {
			values = append(values, jsonv.Int(n.Int64()))
		}
	}
	return values
}

func cellsWhere(v *variable, test *ir.Test) bits {
	cells := make(bits, v.to-v.from)
	for _, constant := range test.Values {
		if constant.Kind() != jsonv.NumberKind {
			for _, i := range v.byValue[constant] {
				cells.set(i)
			}
			continue
		}
		number, single := approximate(constant), ir.Test{Op: test.Op, Values: []jsonv.Value{constant}}
		for i, c := range v.cells {
			holds := c.number < number && test.Op[0] == '<' || c.number > number && test.Op[0] == '>'
			if c.value.Kind() == jsonv.NumberKind && (holds || c.number == number && single.Holds(c.value)) {
				cells.set(i)
			}
		}
	}
	return cells
}
