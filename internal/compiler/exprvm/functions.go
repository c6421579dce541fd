package exprvm

import (
	"math"
	"strings"
	"sync"
	"time"

	"github.com/expr-lang/expr/builtin"
	"github.com/expr-lang/expr/conf"

	"github.com/dendronc/dendron/runtime/eval"
	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/pattern/simple"
)

type function = func(args ...any) (any, error)

// functions holds what a patched tree may call, under the names that generated code uses.
var functions = sync.OnceValue(func() conf.FunctionsTable {
	all := conf.FunctionsTable{}
	for _, group := range []map[string]function{plumbing(), operations(), library()} {
		for name, f := range group {
			all[name] = &builtin.Function{Name: name, Func: f}
		}
	}
	return all
})

// cell holds a lazy variable.
type cell struct{ value any }

// plumbing reads the scope, and carries values between JSON and expr's own loops.
func plumbing() map[string]function {
	return map[string]function{
		"out":       of1(func(s *state) jsonv.Value { return s.scope.Out }),
		"args":      of1(func(s *state) jsonv.Value { return s.scope.Args }),
		"err":       of1(func(s *state) jsonv.Value { return s.scope.Err }),
		"var":       of2(func(s *state, name string) jsonv.Value { return s.scope.Var(name) }),
		"Scope.Now": of1(func(s *state) time.Time { return s.scope.Now() }),
		"work":      of1(func(s *state) *eval.Work { return &s.work }),
		"items": of1(func(list jsonv.Value) []any {
			items := []any{}
			for item := range list.Items() {
				items = append(items, item)
			}
			return items
		}),
		"Scope.Arg":        of2(func(s *state, name string) jsonv.Value { return s.scope.Arg(name) }),
		"Scope.CountCalls": of2(func(s *state, name string) int64 { return s.scope.CountCalls(name) }),
		"Scope.Described":  of3(func(s *state, v jsonv.Value, read string) jsonv.Value { return s.scope.Described(v, read) }),
		"Scope.FirstCalls": of3(func(s *state, name string, n int64) jsonv.Value { return s.scope.FirstCalls(name, n) }),
		"Scope.LastCalls":  of3(func(s *state, name string, n int64) jsonv.Value { return s.scope.LastCalls(name, n) }),

		"list":  of1(func(items []any) jsonv.Value { return jsonv.List(each[jsonv.Value](items)...) }),
		"int64": of1(func(n int) int64 { return int64(n) }),
		"orNil": of1(func(v jsonv.Value) any {
			if v.IsNull() {
				return nil
			}
			return v
		}),
		"found": of1(found),
		"cell":  func(...any) (any, error) { return new(cell), nil },
		"load":  of1(func(c *cell) any { return c.value }),
		"store": of2(func(c *cell, value any) any { c.value = value; return value }),
	}
}

// found converts what expr's find or findIndex gives.
func found(result any) jsonv.Value {
	if index, ok := result.(int); ok {
		return jsonv.Int(int64(index))
	}
	return result.(jsonv.Value)
}

func operations() map[string]function {
	return map[string]function{
		"Work.Append":      variadic((*eval.Work).Append),
		"Work.Arith":       of4((*eval.Work).Arith),
		"Work.Concat":      variadic((*eval.Work).Concat),
		"Work.Inner":       of2((*eval.Work).Inner),
		"Work.Join":        of3((*eval.Work).Join),
		"Work.Keep":        of2((*eval.Work).Keep),
		"Work.List":        variadic((*eval.Work).List),
		"Work.Record":      variadic((*eval.Work).Record),
		"Work.Repeat":      of3((*eval.Work).Repeat),
		"Work.Replace":     of4((*eval.Work).Replace),
		"Work.Reread":      of2((*eval.Work).Reread),
		"Work.RereadText":  of2((*eval.Work).RereadText),
		"Work.Split":       of4((*eval.Work).Split),
		"Work.ToJSON":      of2((*eval.Work).ToJSON),
		"Work.Zip":         of3((*eval.Work).Zip),
		"eval.Abs":         of1(eval.Abs),
		"eval.Add":         of2(eval.Add),
		"eval.AddDuration": of2(eval.AddDuration),
		"eval.AddFloat":    of2(eval.AddFloat),
		"eval.After":       of2(eval.After),
		"eval.Before":      of2(eval.Before),
		"eval.Chars":       of1(eval.Chars),
		"eval.CleanPath":   of1(eval.CleanPath),
		"eval.Compare":     of2(eval.Compare),
		"eval.Date":        of1(eval.Date),
		"eval.DateIn":      of2(eval.DateIn),
		"eval.Day":         of1(eval.Day),
		"eval.Div":         of2(eval.Div),
		"eval.Duration":    of1(eval.Duration),
		"eval.Elapsed":     of2(eval.Elapsed),
		"eval.Equal":       of2(eval.Equal),
		"eval.Exact":       of1(eval.Exact),
		"eval.First":       of1(eval.First),
		"eval.Flatten":     of1(eval.Flatten),
		"eval.FormatTime":  of1(eval.FormatTime),
		"eval.FromJSON":    of1(eval.FromJSON),
		"eval.Get":         of2(eval.Get),
		"eval.Group":       of2(eval.Group),
		"eval.Hour":        of1(eval.Hour),
		"eval.In":          of2(eval.In),
		"eval.InSet":       of2(eval.InSet),
		"eval.Index":       of2(eval.Index),
		"eval.IndexOf":     of2(eval.IndexOf),
		"eval.Item":        of2(eval.Item),
		"eval.Keys":        of1(eval.Keys),
		"eval.Last":        of1(eval.Last),
		"eval.LastIndexOf": of2(eval.LastIndexOf),
		"eval.Len":         of1(eval.Len),
		"eval.List":        of1(eval.List),
		"eval.Max":         of2(eval.Max),
		"eval.Mean":        of1(eval.Mean),
		"eval.Member":      of2(eval.Member),
		"eval.Min":         of2(eval.Min),
		"eval.Minute":      of1(eval.Minute),
		"eval.Mod":         of2(eval.Mod),
		"eval.Month":       of1(eval.Month),
		"eval.Mul":         of2(eval.Mul),
		"eval.MulDuration": of2(eval.MulDuration),
		"eval.MulFloat":    of2(eval.MulFloat),
		"eval.NewSet":      of1(eval.NewSet),
		"eval.Number":      of1(eval.Number),
		"eval.Object":      of1(eval.Object),
		"eval.Only":        of2(eval.Only),
		"eval.Or":          of2(eval.Or),
		"eval.Pow":         of2(eval.Pow),
		"eval.Reverse":     of1(eval.Reverse),
		"eval.Slice":       of3(eval.Slice),
		"eval.Sort":        of4(eval.Sort),
		"eval.Sub":         of2(eval.Sub),
		"eval.SubDuration": of2(eval.SubDuration),
		"eval.SubFloat":    of2(eval.SubFloat),
		"eval.Sum":         of1(eval.Sum),
		"eval.SumAny":      of1(eval.SumAny),
		"eval.SumFloat":    of1(eval.SumFloat),
		"eval.ToFloat":     of1(eval.ToFloat),
		"eval.ToInt":       of1(eval.ToInt),
		"eval.TypeOf":      of1(eval.TypeOf),
		"eval.Uniq":        of1(eval.Uniq),
		"eval.Values":      of1(eval.Values),
		"eval.Weekday":     of1(eval.Weekday),
		"eval.Year":        of1(eval.Year),
	}
}

func library() map[string]function {
	return map[string]function{
		"Value.Bool":         of1(jsonv.Value.Bool),
		"Value.Float":        of1(jsonv.Value.Float),
		"Value.Int":          of1(jsonv.Value.Int),
		"Value.IsNull":       of1(jsonv.Value.IsNull),
		"Value.Plain":        of1(jsonv.Value.Plain),
		"Value.Text":         of1(jsonv.Value.Text),
		"Value.Field":        of2(jsonv.Value.Field),
		"jsonv.Bool":         of1(jsonv.Bool),
		"jsonv.Float":        of1(jsonv.Float),
		"jsonv.Int":          of1(jsonv.Int),
		"jsonv.Text":         of1(jsonv.Text),
		"strings.Contains":   of2(strings.Contains),
		"strings.HasPrefix":  of2(strings.HasPrefix),
		"strings.HasSuffix":  of2(strings.HasSuffix),
		"strings.Trim":       of2(strings.Trim),
		"strings.TrimPrefix": of2(strings.TrimPrefix),
		"strings.TrimSuffix": of2(strings.TrimSuffix),
		"strings.ToLower":    of1(strings.ToLower),
		"strings.ToUpper":    of1(strings.ToUpper),
		"strings.TrimSpace":  of1(strings.TrimSpace),
		"math.Abs":           of1(math.Abs),
		"math.Ceil":          of1(math.Ceil),
		"math.Floor":         of1(math.Floor),
		"math.Round":         of1(math.Round),
		"Time.After":         of2(time.Time.After),
		"Time.Before":        of2(time.Time.Before),
		"Time.Equal":         of2(time.Time.Equal),
		"Time.Format":        of2(time.Time.Format),
		"Time.UTC":           of1(time.Time.UTC),
		"Time.Unix":          of1(time.Time.Unix),
		"Duration.Hours":     of1(time.Duration.Hours),
		"Duration.Minutes":   of1(time.Duration.Minutes),
		"Duration.Seconds":   of1(time.Duration.Seconds),
		"Duration.String":    of1(time.Duration.String),
		"simple.Matches":     of2(simple.Matches),
	}
}

func of1[A, R any](f func(A) R) function {
	return func(args ...any) (any, error) { return f(args[0].(A)), nil }
}

func of2[A, B, R any](f func(A, B) R) function {
	return func(args ...any) (any, error) { return f(args[0].(A), args[1].(B)), nil }
}

func of3[A, B, C, R any](f func(A, B, C) R) function {
	return func(args ...any) (any, error) { return f(args[0].(A), args[1].(B), args[2].(C)), nil }
}

func of4[A, B, C, D, R any](f func(A, B, C, D) R) function {
	return func(args ...any) (any, error) { return f(args[0].(A), args[1].(B), args[2].(C), args[3].(D)), nil }
}

func variadic[A, R any](f func(*eval.Work, ...A) R) function {
	return func(args ...any) (any, error) { return f(args[0].(*eval.Work), each[A](args[1:])...), nil }
}

func each[T any](values []any) []T {
	typed := make([]T, len(values))
	for i, v := range values {
		typed[i] = v.(T)
	}
	return typed
}
