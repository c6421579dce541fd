// Package bridge converts between the program that users hold, which hides its contents, and the full one.
package bridge

import (
	public "github.com/dendronc/dendron/compiler"
	"github.com/dendronc/dendron/internal/compiler"
)

// Public returns a program in the form that public packages such as codegen take.
func Public(p *compiler.Program) *public.Program { return (*public.Program)(p.Opaque()) }

// Full returns all that a user's program holds.
func Full(p *public.Program) *compiler.Program { return (*compiler.Opaque)(p).Program() }
