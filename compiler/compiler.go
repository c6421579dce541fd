// Package compiler compiles .dendron sources while a Go program runs.
//
// Most programs do not need it, because dendronc compiles their sources into a Go package beforehand. Use it when the
// sources are known only at run time, or to check them in a test. [Load] and [Compile] make the same checks and proofs
// as dendronc, and [Program.Runtime] gives what a generated package has in its Program variable.
package compiler

import (
	"io/fs"

	"github.com/dendronc/dendron/internal/compiler"
	"github.com/dendronc/dendron/internal/compiler/diag"
	"github.com/dendronc/dendron/runtime"
)

// Options say where sources come from, and how far they are trusted. The zero value reads the disk.
type Options struct {
	// FS is read in place of the disk.
	FS fs.FS
	// Overlay adds or replaces files, by path. A folder may exist only here.
	Overlay map[string]string
	// Untrusted keeps the compiler from running the constant expressions of flows, each of which can take seconds.
	Untrusted bool
}

// Program is a package that has passed every check. It comes from [Load] or [Compile].
type Program compiler.Opaque

// Load compiles the package in dir, with those that it imports.
// If the sources have mistakes, the error is a [Diagnostics] that holds them all.
func Load(dir string, options Options) (*Program, error) {
	return wrap(compiler.Load(dir, compiler.Options{FS: options.FS, Overlay: options.Overlay, Untrusted: options.Untrusted}))
}

// Compile is [Load] for a package of one source, which diagnostics call source.dendron. It reads no file.
func Compile(source string) (*Program, error) { return wrap(compiler.Compile(source)) }

// Runtime returns the program ready to walk, search and run.
func (p *Program) Runtime() *runtime.Program { return p.full().Runtime() }

// Warnings returns what the compiler found doubtful but allowed.
func (p *Program) Warnings() Diagnostics { return p.full().Warnings }

func (p *Program) full() *compiler.Program { return (*compiler.Opaque)(p).Program() }

func wrap(p *compiler.Program, err error) (*Program, error) {
	if err != nil {
		return nil, err
	}
	return (*Program)(p.Opaque()), nil
}

// Diagnostics is a slice of *[Diagnostic], in the order of files and positions. As an error it reads as dendronc prints
// it, with each source line and its notes, and as JSON it is what dendronc check --json prints. Its Err method returns
// nil if it holds no more than warnings.
type Diagnostics = diag.List

// Diagnostic is one error or warning. These are its fields:
//
//	Code    Code
//	Warning bool         // it does not stop the build
//	Span    grammar.Span // where it is; prints as file:line:column
//	Message string
//	Notes   []Note
//	Help    string       // the remedy, or ""
//	Fix     *Fix         // nil if no one edit would mend it
type Diagnostic = diag.Diagnostic

// Code is the number of a kind of mistake. It prints as the manual lists it, such as D0201, and is never reused.
type Code = diag.Code

// Note is a fact that bears on a diagnostic. It has a Message, and a Span that is zero if it concerns no one place.
type Note = diag.Note

// Fix is an edit that would mend a mistake: its Text in the place of its Span.
type Fix = diag.Fix
