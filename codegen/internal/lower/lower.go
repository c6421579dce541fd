// Package lower prints checked expressions as plain Go, so that a generated package does not link expr.
//
// It prints the same plan that the VM runs, as calls of the same functions. A seeded test holds the two equal.
package lower

import (
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/dendronc/dendron/internal/compiler/ir"
)

const (
	runtimePath = "github.com/dendronc/dendron/runtime"
	tablePath   = runtimePath + "/table"
	jsonvPath   = runtimePath + "/jsonv"
	evalPath    = runtimePath + "/eval"
)

// Func returns the func literal for table.Expr.Holds, or for Value if e is not a condition.
// The expression must have passed the checker.
func Func(e *ir.Expr) jen.Code {
	p := printer{names: map[string]string{}, taken: map[string]bool{}}
	body := p.statements(e.Plan)
	if p.metered {
		body = append([]jen.Code{jen.Var().Id("w").Qual(evalPath, "Work")}, body...)
	}
	return function([]jen.Code{jen.Id("s").Op("*").Qual(tablePath, "Scope")}, e.Plan.Rep, body)
}

// Table returns the whole &table.Expr{...} for an expression that passed the checker.
func Table(e *ir.Expr) jen.Code {
	field := "Value"
	if e.Condition {
		field = "Holds"
	}
	fields := []jen.Code{jen.Id("Source").Op(":").Add(text(e.Source))}
	if len(e.Latest) > 0 {
		steps := make([]jen.Code, len(e.Latest))
		for i, step := range e.Latest {
			steps[i] = text(step)
		}
		fields = append(fields, jen.Id("Latest").Op(":").Index().String().Values(steps...))
	}
	if e.ReadsHidden {
		fields = append(fields, jen.Id("ReadsHidden").Op(":").True())
	}
	fields = append(fields, jen.Id(field).Op(":").Add(Func(e)))
	return jen.Op("&").Qual(tablePath, "Expr").Custom(jen.Options{Open: "{", Close: "}", Separator: ",", Multi: true}, fields...)
}

type printer struct {
	names   map[string]string // Go names of the variables in scope
	taken   map[string]bool
	metered bool // the code calls a method of eval.Work, so it must declare one
}

// function prints a func literal, on one line if it is one short statement.
func function(params []jen.Code, result ir.Rep, body []jen.Code) *jen.Statement {
	head := jen.Func().Params(params...).Add(goType(result))
	if len(body) == 1 {
		return head.Values(body...) // gofmt breaks the line if it is long
	}
	return head.Block(body...)
}

// statements prints code that returns the value of t.
func (p *printer) statements(t *ir.Term) []jen.Code {
	switch {
	case t.Op == ir.OpLet || t.Op == ir.OpLazy:
		value := p.initial(t)
		if !t.Args[1].Uses(t.Name) {
			return append([]jen.Code{jen.Id("_").Op("=").Add(value)}, p.statements(t.Args[1])...) // it may still fail
		}
		name, release := p.declare(t.Name)
		defer release()
		return append([]jen.Code{jen.Id(name).Op(":=").Add(value)}, p.statements(t.Args[1])...)
	case t.Op == ir.OpIf:
		return append([]jen.Code{jen.If(p.expr(t.Args[0])).Block(p.statements(t.Args[1])...)}, p.statements(t.Args[2])...)
	case t.Op == ir.OpCoalesce && t.Args[1].Op != ir.OpConst:
		value := p.typed(t.Args[0])
		test := jen.If(jen.Id("v").Op(":=").Add(value), jen.Op("!").Id("v").Dot("IsNull").Call())
		return append([]jen.Code{test.Block(jen.Return(jen.Id("v")))}, p.statements(t.Args[1])...)
	}
	return []jen.Code{jen.Return(p.expr(t))}
}

func (p *printer) initial(declaration *ir.Term) *jen.Statement {
	value := declaration.Args[0]
	if declaration.Op == ir.OpLazy {
		return jen.Qual("sync", "OnceValue").Call(function(nil, value.Rep, p.statements(value)))
	}
	return p.typed(value)
}

// typed prints a term where nothing would give a constant its type.
func (p *printer) typed(t *ir.Term) *jen.Statement {
	switch {
	case t.Op != ir.OpConst:
		return p.expr(t)
	case t.Rep == ir.AsDuration:
		return jen.Parens(constant(t))
	}
	return goType(t.Rep).Call(constant(t))
}

// Go's precedences, for the operators that are printed.
const (
	orLevel = iota + 1
	andLevel
	compareLevel
	unaryLevel
	primaryLevel
)

func level(t *ir.Term) int {
	switch {
	case t.Op == ir.OpOr:
		return orLevel
	case t.Op == ir.OpAnd:
		return andLevel
	case t.Op == ir.OpCompare || t.Op == ir.OpNot && t.Args[0].Op == ir.OpCompare:
		return compareLevel
	case t.Op == ir.OpNot:
		return unaryLevel
	}
	return primaryLevel
}

func (p *printer) operand(t *ir.Term, least int) *jen.Statement {
	if level(t) < least {
		return jen.Parens(p.expr(t))
	}
	return p.expr(t)
}

func (p *printer) comparison(t *ir.Term, op string) *jen.Statement {
	return p.operand(t.Args[0], unaryLevel).Op(op).Add(p.operand(t.Args[1], unaryLevel))
}

func (p *printer) expr(t *ir.Term) *jen.Statement {
	switch t.Op {
	case ir.OpConst:
		return constant(t)
	case ir.OpRead:
		if t.Place.Kind == ir.InVar {
			return jen.Id("s").Dot("Var").Call(jen.Lit(t.Place.Var))
		}
		return jen.Id("s").Dot([...]string{ir.InOut: "Out", ir.InArgs: "Args", ir.InErr: "Err"}[t.Place.Kind])
	case ir.OpLocal:
		return jen.Id(p.names[t.Name])
	case ir.OpForce:
		return jen.Id(p.names[t.Name]).Call()
	case ir.OpNot:
		if inner := t.Args[0]; inner.Op == ir.OpCompare { // no value is NaN, so the opposite operator is exact
			return p.comparison(inner, map[string]string{"==": "!=", "<": ">=", "<=": ">", ">": "<=", ">=": "<"}[inner.Name])
		}
		return jen.Op("!").Add(p.operand(t.Args[0], unaryLevel))
	case ir.OpAnd:
		return p.operand(t.Args[0], andLevel).Op("&&").Add(p.operand(t.Args[1], andLevel))
	case ir.OpOr:
		return p.expr(t.Args[0]).Op("||").Add(p.expr(t.Args[1]))
	case ir.OpCompare:
		return p.comparison(t, t.Name)
	case ir.OpIn:
		return jen.Qual("slices", "Contains").Call(jen.Index().Add(goType(t.Args[0].Rep)).Values(p.all(t.Args[1:])...), p.expr(t.Args[0]))
	case ir.OpCall:
		return p.call(t)
	case ir.OpLambda:
		return p.lambda(t)
	case ir.OpCoalesce:
		if t.Args[1].Op == ir.OpConst {
			return jen.Qual(evalPath, "Or").Call(p.all(t.Args)...)
		}
	}
	return function(nil, t.Rep, p.statements(t)).Call()
}

func (p *printer) all(terms []*ir.Term) []jen.Code {
	codes := make([]jen.Code, len(terms))
	for i, t := range terms {
		codes[i] = p.expr(t)
	}
	return codes
}

func (p *printer) call(t *ir.Term) *jen.Statement {
	owner, name, _ := strings.Cut(t.Name, ".")
	switch owner {
	case "Scope":
		return jen.Id("s").Dot(name).Call(p.all(t.Args)...)
	case "Work":
		p.metered = true
		return jen.Id("w").Dot(name).Call(p.arguments(t.Args)...)
	case "Value", "Time", "Duration":
		return p.typed(t.Args[0]).Dot(name).Call(p.all(t.Args[1:])...)
	case "eval", "jsonv":
		owner = runtimePath + "/" + owner
	case "simple":
		owner = runtimePath + "/pattern/simple"
	}
	return jen.Qual(owner, name).Call(p.all(t.Args)...)
}

// arguments puts a long list, such as the parts of a template, one to a line.
func (p *printer) arguments(terms []*ir.Term) []jen.Code {
	codes := p.all(terms)
	if len(codes) <= 4 {
		return codes
	}
	for i, code := range codes {
		codes[i] = jen.Line().Add(code)
	}
	return append(codes, jen.Line())
}

func (p *printer) lambda(t *ir.Term) *jen.Statement {
	var params []jen.Code
	for _, param := range t.Args[1:] {
		name, release := p.declare(param.Name)
		defer release()
		params = append(params, jen.Id(name).Add(goType(param.Rep)))
	}
	return function(params, t.Rep, p.statements(t.Args[0]))
}
