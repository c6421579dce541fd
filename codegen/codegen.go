// Package codegen prints a checked program as a Go package, for build tools that do in Go what dendronc gen does.
//
// Generate makes the files in memory. Compare says how a folder differs from them, and Write makes it match. Those
// functions are what it promises. The names and number of the files, and their unexported contents, may change.
//
// Functions and expressions are built with jennifer and laid out by go/format. Types and tables are nearly all of
// the output and have few shapes, so members.go and literal.go print them already laid out, which is many times
// faster. Tests hold the result equal to what gofmt gives.
package codegen

import (
	"cmp"
	"maps"
	"reflect"
	"slices"

	"github.com/dendronc/dendron/compiler"
	full "github.com/dendronc/dendron/internal/compiler"
	"github.com/dendronc/dendron/internal/compiler/bridge"
	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/internal/goname"
	"github.com/dendronc/dendron/runtime/table"
)

// Files maps the name of each generated file to its content.
type Files map[string][]byte

// The files. Their names never depend on the sources', which Go could take for a build constraint.
const (
	programFile  = "dendron.gen.go"
	typesFile    = "dendron_types.gen.go"
	toolsFile    = "dendron_tools.gen.go"
	promptsFile  = "dendron_prompts.gen.go"
	treesFile    = "dendron_trees.gen.go"
	agentsFile   = "dendron_agents.gen.go"
	flowsFile    = "dendron_flows.gen.go"
	sectionsFile = "dendron.bin"
	sourcesFile  = "dendron_sources.bin"
)

// Check returns the mistakes that matter only in Go: names that collide there.
func Check(program *compiler.Program) compiler.Diagnostics {
	return nameAll(bridge.Full(program)).mistakes
}

// Generate returns the Go package for a program. On mistakes in the source, the error is a [compiler.Diagnostics].
//
// It reads the Go files that are already in the package's folder, to take their package name and keep clear of their
// names, and the go.mod above each imported package whose types it uses.
func Generate(program *compiler.Program) (Files, error) {
	p := bridge.Full(program)
	api := nameAll(p)
	if err := api.mistakes.Err(); err != nil {
		return nil, err
	}
	home, err := readFolder(p.Package)
	if err != nil {
		return nil, err
	}
	sections := make(chan table.Packed, 1)
	go func() { sections <- table.Pack(p.Tables.Sections) }()

	g := newGenerator(p, api, home)
	files, renderErr := render(home.name, g.imports, g.goFiles())
	sources, sourcesErr := packSources(p.Package, p.Vectors)
	packed := <-sections
	if err := cmp.Or(api.mistakes.Err(), g.err, renderErr, sourcesErr); err != nil {
		return nil, err
	}
	files[sectionsFile], files[sourcesFile] = []byte(packed), []byte(sources)
	return files, nil
}

// generator holds what the parts of one generated package share.
type generator struct {
	program     *full.Program
	api         *api
	imports     *imports
	importPaths map[*ir.Package]string
	err         error // the first failure that is not a mistake in the source

	private    goname.Set // unexported names at package level, the user's included
	sections   string
	asHandlers string
	callers    map[*table.Tool]string
	toolConsts []string
	nodeConsts []string // of the tree being printed

	variables map[any]string // by the address of a table
	shared    []sharedTable
	printed   map[*table.Type]bool
	refs      map[*table.Type]string
	fields    map[reflect.Type][]field
}

func newGenerator(p *full.Program, api *api, home *folder) *generator {
	private := goname.Set{}
	private.Reserve(slices.Concat(home.declared, home.imported)...)
	return &generator{
		program:     p,
		api:         api,
		imports:     newImports(home.declared, private),
		importPaths: map[*ir.Package]string{},
		private:     private,
		sections:    private.Claim("sections"),
		asHandlers:  private.Claim("asHandlers"),
		callers:     map[*table.Tool]string{},
		variables:   map[any]string{},
		printed:     map[*table.Type]bool{},
		refs:        map[*table.Type]string{},
		fields:      map[reflect.Type][]field{},
	}
}

// goFiles returns the Go files that have something to say. A table is declared before those that point to it.
func (g *generator) goFiles() map[string]*source {
	files := map[string]*source{}
	files[toolsFile] = g.tools()
	files[promptsFile] = g.prompts()
	files[treesFile] = g.trees()
	files[agentsFile] = g.agents()
	files[flowsFile] = g.flows()
	files[programFile] = g.entryPoints()
	files[typesFile] = g.declaredTypes()
	g.declareGuards(files[programFile])
	maps.DeleteFunc(files, func(_ string, s *source) bool { return s.empty() })
	return files
}

// privateName returns a free unexported name that starts from a Go name of either kind.
func (g *generator) privateName(name string) string { return g.private.Claim(goname.Unexported(name)) }

func (g *generator) fail(err error) {
	if g.err == nil {
		g.err = err
	}
}
