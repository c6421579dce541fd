package typer

import (
	"cmp"
	"math"
	"math/big"
	"slices"
	"strconv"

	"github.com/dendronc/dendron/compiler/importer/internal/document"
	"github.com/dendronc/dendron/internal/check"
	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/internal/pattern"
	"github.com/dendronc/dendron/runtime/jsonv"
)

func (d *Document) text(parts []part) *ir.Type {
	t := &ir.Type{Kind: ir.String}
	var rest residue
	for _, p := range parts {
		t.Limits.Format = cmp.Or(t.Limits.Format, p.get("format").Text())
		switch source := d.patternOf(p); {
		case source == "" || source == t.Limits.Pattern || d.refusesExample(p, source):
		case t.Limits.Pattern == "" && pattern.Valid(source) == nil: // @schema takes the rest of ECMA-262
			t.Limits.Pattern = source
		default:
			rest.add("pattern", document.NewText(source))
		}
	}
	// An API's own defaults and listed values show how it spells a format, so they must not be held to it.
	t.Limits.FormatIsHint = d.OpenAPI && check.ChecksFormat(t.Limits.Format)
	if !d.lengths(&t.Limits, parts, "minLength", "maxLength") {
		return never()
	}
	return d.withResidue(t, rest)
}

// lengths narrows limits by a pair of keywords, and reports whether any length is left.
func (d *Document) lengths(limits *ir.Limits, parts []part, least, most string) bool {
	before := *limits
	for _, p := range parts {
		if n := d.numeric(p, least); n != "" {
			limits.MinLen = max(limits.MinLen, int(min(max(math.Ceil(approximate(n)), 0), math.MaxInt32)))
		}
		if n := d.numeric(p, most); n != "" && approximate(n) >= 0 && approximate(n) <= math.MaxInt32 {
			if length := int(approximate(n)); !limits.HasMaxLen || length < limits.MaxLen {
				limits.MaxLen, limits.HasMaxLen = length, true
			}
		}
	}
	if !limits.HasMaxLen || limits.MinLen <= limits.MaxLen {
		return true
	}
	*limits = before
	return !before.HasMaxLen && d.forgivesRange(parts, least, most)
}

// numeric returns a keyword that should hold a number.
func (d *Document) numeric(p part, keyword string) jsonv.Value {
	value := p.get(keyword)
	if value.Is(jsonv.NumberKind) {
		return value.JSON()
	}
	if value != nil {
		d.Note("%s is %s, which is not a number; it is left out", keyword, value.JSON().Brief())
	}
	return ""
}

// approximate gives an infinity for a number that is too large.
func approximate(number jsonv.Value) float64 {
	f, _ := strconv.ParseFloat(string(number), 64)
	return f
}

// bound is one end of a range.
type bound struct {
	value     jsonv.Value
	exclusive bool
}

// tightest finds the lower bound if sign is 1, and the upper one if it is -1.
func (d *Document) tightest(parts []part, inclusive, exclusive string, sign int) (best bound) {
	narrow := func(b bound) {
		if b.value == "" {
			return
		}
		if best.value == "" {
			best = b
		} else if order := sign * jsonv.CompareNumbers(b.value, best.value); order > 0 || order == 0 && b.exclusive {
			best = b
		}
	}
	for _, p := range parts {
		narrow(bound{d.numeric(p, inclusive), p.get(exclusive).IsTrue()}) // draft 4 has a flag
		if !p.get(exclusive).Is(jsonv.BoolKind) {
			narrow(bound{d.numeric(p, exclusive), true})
		}
	}
	return best
}

func (d *Document) number(parts []part, whole bool) *ir.Type {
	low, high := d.tightest(parts, "minimum", "exclusiveMinimum", 1), d.tightest(parts, "maximum", "exclusiveMaximum", -1)
	var rest residue
	for _, p := range parts {
		if format := p.get("format").Text(); format != "" && p.kinds()&texts == 0 {
			d.Ignored("format " + format)
		}
		if step := d.numeric(p, "multipleOf"); step != "" && (!whole || !jsonv.Equal(step, "1")) {
			rest.take(p, "multipleOf")
		}
	}
	t, largest := &ir.Type{Kind: ir.Float}, math.MaxFloat64
	if whole {
		t.Kind, largest = ir.Int, 1<<63
	}
	if math.Abs(approximate(low.value)) > largest || math.Abs(approximate(high.value)) > largest {
		// Only raw JSON holds every digit of such a number.
		for _, p := range parts {
			rest.take(p, "minimum", "exclusiveMinimum", "maximum", "exclusiveMaximum")
		}
		name := "number"
		if whole {
			name = "integer"
		}
		rest.add("type", document.NewText(name))
		return d.withResidue(&ir.Type{Kind: ir.JSON}, rest)
	}
	if whole {
		low, high = low.whole(1), high.whole(-1)
	}
	if low.value != "" && high.value != "" {
		if order := jsonv.CompareNumbers(low.value, high.value); order > 0 || order == 0 && (low.exclusive || high.exclusive) {
			if !d.forgivesRange(parts, "minimum", "maximum") {
				return never()
			}
			low, high = bound{}, bound{}
		}
	}
	low.store(&t.Limits.Min, &t.Limits.Above)
	high.store(&t.Limits.Max, &t.Limits.Below)
	return d.withResidue(t, rest)
}

func (b bound) store(inclusive, exclusive *jsonv.Value) {
	if b.exclusive {
		*exclusive = b.value
	} else {
		*inclusive = b.value
	}
}

// whole returns the same bound on integers as an inclusive int64, or none if every int64 meets it.
func (b bound) whole(sign int64) bound {
	if b.value == "" {
		return b
	}
	exact, _, _ := big.ParseFloat(string(b.value), 10, 512, big.ToNearestEven)
	if exact == nil { // an exponent so low that the number is next to zero
		exact = new(big.Float)
	}
	n, accuracy := exact.Int(nil)
	if int64(accuracy) == -sign || accuracy == big.Exact && b.exclusive {
		n.Add(n, big.NewInt(sign))
	}
	switch {
	case n.IsInt64():
		return bound{value: jsonv.Int(n.Int64())}
	case int64(n.Sign()) == sign:
		return bound{value: jsonv.Int(sign * math.MaxInt64)}
	}
	return bound{}
}

// allowedValues intersects every enum and const.
func allowedValues(parts []part) (values []jsonv.Value, listed bool) {
	narrow := func(nodes []*document.Node) {
		allowed := make(map[jsonv.Value]bool, len(nodes))
		var own []jsonv.Value
		for _, node := range nodes {
			if value := canonical(node); !allowed[value] {
				allowed[value], own = true, append(own, value)
			}
		}
		if !listed {
			values, listed = own, true
		}
		values = slices.DeleteFunc(values, func(v jsonv.Value) bool {
			composite := v.Kind() >= jsonv.ListKind
			return !allowed[v] && (!composite || !slices.ContainsFunc(own, func(o jsonv.Value) bool { return jsonv.Equal(o, v) }))
		})
	}
	for _, p := range parts {
		if value := p.get("const"); value != nil {
			narrow([]*document.Node{value})
		}
		if enum := p.get("enum"); enum.IsList() {
			narrow(enum.Items())
		}
	}
	return values, listed
}

// canonical spells 1.0 as 1, so that equal scalars have equal text.
func canonical(node *document.Node) jsonv.Value {
	value := node.JSON()
	if node.Is(jsonv.NumberKind) && math.Abs(approximate(value)) < 1<<63 {
		if short := jsonv.Float(approximate(value)); jsonv.Equal(short, value) {
			if whole := jsonv.Int(int64(approximate(value))); jsonv.Equal(whole, value) {
				return whole
			}
			return short
		}
	}
	return value
}

// enum keeps the listed values that the other keywords allow.
func (d *Document) enum(parts []part, values []jsonv.Value, hint string) *ir.Type {
	d.spend(len(values) / 16)
	if slices.ContainsFunc(values, func(v jsonv.Value) bool { return v.Kind() != jsonv.StringKind && literal(v) == nil }) {
		var rest residue
		for _, p := range parts {
			rest.take(p, "enum", "const")
		}
		return d.withResidue(d.ofKinds(parts, hint), rest)
	}
	allowed := kindsOf(parts)
	if d.isLone(parts) {
		values = d.retyped(values, allowed)
	}
	text, number := d.text(parts), d.number(parts, allowed&fractions == 0)
	var variants []*ir.Type
	var refused []jsonv.Value
	for _, value := range values {
		switch kind := value.Kind(); {
		case kind == jsonv.StringKind && allowed&texts != 0 && d.accepts(text, value),
			kind == jsonv.NumberKind && allowed&numbers != 0 && d.accepts(number, value),
			kind == jsonv.BoolKind && allowed&booleans != 0,
			kind == jsonv.NullKind && allowed&nulls != 0:
			variants = append(variants, literal(value))
		case kind != jsonv.NullKind && len(parts) == 1:
			refused = append(refused, value)
		}
	}
	if d.isLone(parts) && len(variants) == 0 && len(refused) == len(values) {
		return d.withoutEnum(parts[0], values, hint)
	}
	for _, value := range refused {
		d.Note("the listed value %s does not meet the rest of its schema; it is left out", value.Brief())
	}
	return d.union(variants, hint)
}

// literal returns the type of one value, or nil if the language cannot spell it.
func literal(value jsonv.Value) *ir.Type {
	switch value.Kind() {
	case jsonv.NullKind:
		return &ir.Type{Kind: ir.Null}
	case jsonv.ListKind, jsonv.ObjectKind:
		return nil
	case jsonv.NumberKind:
		if _, err := strconv.ParseInt(string(value), 10, 64); err != nil && math.Abs(approximate(value)) >= 1<<53 {
			return nil
		}
	}
	return &ir.Type{Kind: ir.Literal, Value: value}
}

// accepts asks the checker that the compiler will ask.
func (d *Document) accepts(t *ir.Type, value jsonv.Value) bool {
	_, err := check.Value(d.shapes.Of(t), value)
	return err == nil
}
