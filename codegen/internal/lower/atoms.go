package lower

import (
	"go/doc"
	"go/token"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/dave/jennifer/jen"

	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/runtime/jsonv"
)

func goType(rep ir.Rep) *jen.Statement {
	switch rep {
	case ir.AsString:
		return jen.String()
	case ir.AsInt:
		return jen.Int64()
	case ir.AsFloat:
		return jen.Float64()
	case ir.AsBool:
		return jen.Bool()
	case ir.AsTime:
		return jen.Qual("time", "Time")
	case ir.AsDuration:
		return jen.Qual("time", "Duration")
	case ir.AsSet:
		return jen.Qual(evalPath, "Set")
	}
	return jen.Qual(jsonvPath, "Value")
}

// constant prints an untyped constant, which takes its type from where it stands.
func constant(t *ir.Term) *jen.Statement {
	switch v := t.Value.(type) {
	case string:
		return text(v)
	case jsonv.Value:
		return text(string(v))
	case int64:
		if v == math.MaxInt64 {
			return jen.Qual("math", "MaxInt64")
		}
		return jen.Id(strconv.FormatInt(v, 10))
	case time.Duration:
		count, unit := DurationUnit(v)
		return jen.Id(count).Op("*").Qual("time", unit)
	}
	return jen.Lit(t.Value)
}

func text(s string) *jen.Statement { return jen.Id(string(AppendString(nil, s))) }

// AppendString appends s as a Go literal. It uses backquotes where they spare escapes and hide nothing.
func AppendString(text []byte, s string) []byte {
	switch {
	case !strings.ContainsFunc(s, func(r rune) bool { return r < ' ' || r > '~' || r == '"' || r == '\\' }):
		return append(append(append(text, '"'), s...), '"')
	case strings.ContainsAny(s, `"\`) && strconv.CanBackquote(s) && !strings.ContainsFunc(s, func(r rune) bool { return !strconv.IsPrint(r) }):
		return append(append(append(text, '`'), s...), '`')
	default:
		return strconv.AppendQuote(text, s)
	}
}

// DurationUnit returns d as a count of the largest unit that divides it, and the name of that unit in package time.
func DurationUnit(d time.Duration) (count, unit string) {
	size, unit := time.Nanosecond, "Nanosecond"
	for i, larger := range []time.Duration{time.Millisecond, time.Second, time.Minute, time.Hour} {
		if d%larger == 0 {
			size, unit = larger, [...]string{"Millisecond", "Second", "Minute", "Hour"}[i]
		}
	}
	return strconv.FormatInt(int64(d/size), 10), unit
}

// declare gives a variable a Go name that hides nothing in use.
func (p *printer) declare(variable string) (name string, release func()) {
	hint := variable[:strings.LastIndexByte(variable, '#')]
	words := strings.FieldsFunc(hint, func(r rune) bool { return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	for i := 1; i < len(words); i++ {
		words[i] = strings.ToUpper(words[i][:1]) + words[i][1:]
	}
	base := strings.Join(words, "")
	if base == "" || unicode.IsDigit(rune(base[0])) {
		base = "value"
	}
	if reserved(base) {
		base += "Value"
	}
	name = base
	for n := 2; p.taken[name] || reserved(name); n++ {
		name = base + strconv.Itoa(n)
	}
	outer := p.names[variable]
	p.names[variable], p.taken[name] = name, true
	return name, func() { p.names[variable], p.taken[name] = outer, false }
}

func reserved(name string) bool {
	printed := []string{"s", "v", "w", "eval", "jsonv", "math", "simple", "slices", "strings", "sync", "table", "time"}
	return token.IsKeyword(name) || doc.IsPredeclared(name) || slices.Contains(printed, name)
}
