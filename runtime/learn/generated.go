package learn

import (
	"errors"
	"fmt"

	"github.com/dendronc/dendron/internal/compiler"
	"github.com/dendronc/dendron/internal/compiler/load"
	"github.com/dendronc/dendron/internal/compiler/strip"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/table"
)

// compileGenerated compiles a generated package again. The sources are embedded when the Go program is built, which
// can be after an edit that was never generated, so it makes sure that they give the program that it was handed.
func compileGenerated(program *runtime.Program, sources table.AnySources) (*compiler.Program, error) {
	if sources == nil {
		return nil, errors.New("learning needs the Sources of the generated package")
	}
	stale := fmt.Errorf("these are not the sources that package %s was generated from; run go generate", program.Package)
	options := load.InMemory(sources.Files())
	options.Cache = &load.Cache{}
	compiled, err := compiler.Load(".", options)
	if err != nil {
		return nil, errors.Join(stale, err)
	}
	digest, err := strip.Digest(compiled.Syntax, compiled.Vectors)
	if err != nil {
		return nil, err
	}
	if !sources.Fits(digest) || compiled.Tables.Package != program.Package || compiled.Tables.Fingerprint != program.Fingerprint {
		return nil, stale
	}
	return compiled, nil
}
