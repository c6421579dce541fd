// Package exprvm runs expressions on expr's virtual machine, for programs that compile source as they run.
//
// The compiler hands it a patched tree. Logic, comparisons, variables and loops are expr's own; arithmetic and
// the reading of JSON are calls of package eval, so they are checked and only what is read is converted.
package exprvm

import (
	"errors"
	"math"
	"sync"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/compiler"
	"github.com/expr-lang/expr/conf"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser"
	"github.com/expr-lang/expr/vm"

	"github.com/dendronc/dendron/runtime/eval"
	"github.com/dendronc/dendron/runtime/table"
)

// Program is a compiled expression. Any number of goroutines may run it at once.
type Program struct{ code *vm.Program }

// state is the $env of one run.
type state struct {
	scope *table.Scope
	work  eval.Work
}

type machine struct {
	vm vm.VM
	state
}

var machines sync.Pool

// Compile compiles a patched tree. It panics if the tree is malformed, which is a fault of the compiler.
func Compile(tree ast.Node) *Program {
	code, err := compiler.Compile(&parser.Tree{Node: tree}, &conf.Config{ShortCircuit: true, Functions: functions()})
	if err != nil {
		panic(err)
	}
	return &Program{code}
}

// Run returns the expression's value. Like lowered code, it panics with an error if there is none.
func (p *Program) Run(scope *table.Scope) any {
	m, ok := machines.Get().(*machine)
	if !ok {
		m = new(machine)
		m.vm.MemoryBudget = math.MaxInt // eval.Work sets the limit, alike for both back ends
	}
	m.state = state{scope: scope}
	result, err := m.vm.Run(p.code, &m.state)
	m.scope = nil
	machines.Put(m)
	if located, ok := errors.AsType[*file.Error](err); ok && located.Prev != nil {
		err = located.Prev
	}
	if err != nil {
		panic(err)
	}
	return result
}
