// Package codegen prints a checked program as a Go package, for build tools that do in Go what dendronc gen does.
//
// Generate makes the files in memory. Compare says how a folder differs from them, and Write makes it match. Those
// functions are what it promises. The names and number of the files, and their unexported contents, may change.
//
// The package has three Go files. People read two: the handlers and functions, and the types. The third holds the
// tables, which literal.go prints from those that the compiler has built.
//
// Functions and expressions are built with jennifer and laid out by go/format. Types and tables are nearly all of
// the output and have few shapes, so members.go and literal.go print them already laid out, which is many times
// faster. Tests hold the result equal to what gofmt gives.
package codegen

import (
	"cmp"
	"reflect"
	"slices"
	"sync"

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
	apiFile      = "dendron.gen.go"
	typesFile    = "dendron_types.gen.go"
	tablesFile   = "dendron_tables.gen.go"
	sectionsFile = "dendron.bin"
)

// Check returns the mistakes that matter only in Go: names that collide there.
func Check(program *compiler.Program) compiler.Diagnostics {
	return nameAll(bridge.Full(program)).mistakes
}

// Generate returns the Go package for a program. On mistakes in the source, the error is a [compiler.Diagnostics].
//
// It reads the Go files that are already in the package's folder, to take their package name and keep clear of their
// names, and the go.mod above each imported package whose types it uses. The result embeds the folder's sources, so it
// belongs in that folder.
func Generate(program *compiler.Program) (Files, error) {
	p := bridge.Full(program)
	// These need nothing of the Go files, so they are made at the same time.
	sections := sync.OnceValue(func() table.Packed { return table.Pack(p.Tables.Sections) })
	digestsOf := sync.OnceValue(func() digests { return digestAll(p) })
	go sections()
	go digestsOf()

	api := nameAll(p)
	if err := api.mistakes.Err(); err != nil {
		return nil, err
	}
	home, err := readFolder(p.Package)
	if err != nil {
		return nil, err
	}
	g := newGenerator(p, api, home)
	files, renderErr := render(home.name, g.imports, g.goFiles(digestsOf))
	packed := sections()
	if err := cmp.Or(api.mistakes.Err(), g.err, renderErr); err != nil {
		return nil, err
	}
	files[sectionsFile] = []byte(packed)
	return files, nil
}

// generator holds what the parts of one generated package share.
type generator struct {
	program     *full.Program
	api         *api
	imports     *imports
	importPaths map[*ir.Package]string
	err         error // the first failure that is not a mistake in the source

	// The Go files, as far as they have been printed.
	funcs, types, tables source
	shared               source // the tables that many others point to, which end the file of tables

	// The unexported names at package level.
	private    goname.Set // all that are taken, the user's included
	programVar string
	sections   string
	asHandlers string
	callers    map[*table.Tool]string // the function that calls each tool's handler
	toolConsts []string
	nodeConsts []string               // of the tree being printed
	variables  map[any]string         // by the address of a table
	referents  map[*table.Type]string // the table.Referent of each recursive type

	jsonMethods string               // their format, once a type has needed them
	printedOnce map[*table.Type]bool // the records and unions with no name that have been printed in place
	fields      map[reflect.Type][]field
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
		programVar:  private.Claim("program"),
		sections:    private.Claim("sections"),
		asHandlers:  private.Claim("asHandlers"),
		callers:     map[*table.Tool]string{},
		variables:   map[any]string{},
		printedOnce: map[*table.Type]bool{},
		referents:   map[*table.Type]string{},
		fields:      map[reflect.Type][]field{},
	}
}

// goFiles prints the package. A table is declared before those that point to it.
func (g *generator) goFiles(digestsOf func() digests) map[string]*source {
	g.declareEntryPoints()
	g.declareTypes()
	g.declareTools()
	g.declarePrompts()
	g.declareTrees()
	g.declareAgentsAndFlows()
	g.declareProgram()
	g.tables.append(&g.shared)
	g.declareSources(&g.tables, digestsOf())
	g.declareGuards(&g.tables, digestsOf().types)

	files := map[string]*source{apiFile: &g.funcs, tablesFile: &g.tables}
	if len(g.types.text) > 0 {
		files[typesFile] = &g.types
	}
	return files
}

// privateName returns a free unexported name that starts from a Go name of either kind.
func (g *generator) privateName(name string) string { return g.private.Claim(goname.Unexported(name)) }

func (g *generator) fail(err error) {
	if g.err == nil {
		g.err = err
	}
}
