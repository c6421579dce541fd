package dendron_test

import (
	"go/parser"
	"go/token"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/dendronc/dendron/internal/testkit/testenv"
)

// Patterns name this module's packages by folder and others by import path. "x/..." is x and all below it.
var (
	// core is all that a generated package needs to link.
	core = []string{
		"runtime", "runtime/table", "runtime/jsonv", "runtime/eval", "runtime/gojson", "runtime/pattern/simple",
		"internal/gate", "internal/nearmiss", "runtime/internal/schematext", "internal/check", "runtime/internal/bind", "internal/search",
	}
	// An internal package is let in only if all that it links is let in too.
	coreMayLink = slices.Concat(core, []string{"internal/...", "runtime/internal/...", "github.com/go-faster/jx", "github.com/blevesearch/go-porterstemmer"})

	participle = []string{"github.com/alecthomas/participle/..."}
	expr       = []string{"github.com/expr-lang/expr/..."}
	jennifer   = []string{"github.com/dave/jennifer/..."}
	mcp        = []string{"github.com/modelcontextprotocol/go-sdk/..."}

	// heavy libraries take minutes to build, so only the part that is about one may import it.
	heavy = [][]string{
		{"github.com/openai/openai-go/..."},
		{"github.com/anthropics/anthropic-sdk-go/..."},
		{"google.golang.org/genai/..."},
		{"github.com/tmc/langchaingo/..."},
		{"github.com/cloudwego/eino/..."},
		{"modernc.org/sqlite/..."},
		{"github.com/jackc/pgx/..."},
		{"github.com/dbos-inc/..."},
		{"go.temporal.io/..."},
	}
	anyHeavy = slices.Concat(heavy...)
)

// The rules cover all that a package links, directly or through other packages of this module. The standard library is always allowed.
var importRules = []struct {
	packages []string
	only     []string
	never    []string
}{
	{packages: core, only: coreMayLink},
	{packages: []string{"runtime/store", "runtime/plan"}, only: coreMayLink},
	{packages: []string{"runtime/learn", "runtime/flowgen", "cmd/dendronc"}, never: []string{"go.starlark.net/..."}},
	{packages: []string{"grammar/..."}, only: slices.Concat(participle, []string{"grammar/...", "internal/lists", "internal/textfile", "golang.org/x/text/..."})},
	{packages: []string{"compiler/...", "internal/compiler/..."}, never: slices.Concat(anyHeavy, jennifer, mcp)},
	{packages: []string{"codegen/..."}, never: slices.Concat(anyHeavy, mcp)},
	{packages: []string{"runtime/..."}, never: jennifer},
	{packages: []string{"internal/compiler/exprvm"}, never: slices.Concat(participle, anyHeavy, mcp)},
	{packages: []string{"runtime/schemacheck"}, never: slices.Concat(participle, expr, anyHeavy, mcp)},
	{packages: []string{"runtime/store/..."}, never: slices.Concat(participle, expr, mcp)},
	{packages: []string{"runtime/via"}, only: slices.Concat(coreMayLink, []string{"runtime/via/internal/backend", "golang.org/x/text/..."})},
	{packages: []string{"runtime/hub", "runtime/hub/client"}, never: slices.Concat(participle, expr, anyHeavy, mcp)},
	{packages: []string{"cmd/dendronc"}, never: anyHeavy},
}

func TestImportRules(t *testing.T) {
	imports := readImports(t)
	for _, rule := range importRules {
		applied := false
		for _, pkg := range slices.Sorted(maps.Keys(imports)) {
			if !matches(rule.packages, pkg) {
				continue
			}
			applied = true
			for linked, chain := range imports.linkedBy(pkg) {
				if rule.only != nil && !matches(rule.only, linked) || matches(rule.never, linked) {
					t.Errorf("%s may not link %s: %s", pkg, linked, chain)
				}
			}
		}
		if !applied {
			t.Errorf("no package matches the rule for %q", rule.packages)
		}
	}
}

func matches(patterns []string, pkg string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		parent, below := strings.CutSuffix(pattern, "/...")
		return pkg == parent || below && strings.HasPrefix(pkg, parent+"/")
	})
}

// importGraph maps each package of this module to what it imports on any system, apart from the standard library.
type importGraph map[string][]string

// linkedBy maps all that pkg links to the shortest chain of imports that brings it in.
func (g importGraph) linkedBy(pkg string) map[string]string {
	chains := map[string]string{pkg: pkg}
	for queue := []string{pkg}; len(queue) > 0; queue = queue[1:] {
		for _, imported := range g[queue[0]] {
			if chains[imported] == "" {
				chains[imported] = chains[queue[0]] + " -> " + imported
				queue = append(queue, imported)
			}
		}
	}
	delete(chains, pkg)
	return chains
}

// readImports parses the files itself, so that go test knows when its cached result is out of date.
func readImports(t *testing.T) importGraph {
	graph := importGraph{}
	for _, name := range findFiles(t, ".", ".go") {
		if strings.HasSuffix(name, "_test.go") || strings.HasPrefix(name, "bench/") || strings.Contains("/"+name, "/testdata/") {
			continue
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.ImportsOnly)
		if err != nil {
			t.Fatal(err)
		}
		imports := graph[path.Dir(name)]
		for _, spec := range file.Imports {
			imported, _ := strconv.Unquote(spec.Path.Value)
			if host, _, _ := strings.Cut(imported, "/"); strings.Contains(host, ".") {
				imports = append(imports, strings.TrimPrefix(imported, testenv.ModulePath+"/"))
			}
		}
		graph[path.Dir(name)] = imports
	}
	return graph
}

// findFiles returns the slash-separated paths of the project's own files below dir that end in suffix.
func findFiles(t *testing.T, dir, suffix string) []string {
	t.Helper()
	var names []string
	err := fs.WalkDir(os.DirFS("."), dir, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && name != dir && (strings.HasPrefix(entry.Name(), ".") || entry.Name() == "node_modules"):
			return fs.SkipDir
		case !entry.IsDir() && strings.HasSuffix(name, suffix):
			names = append(names, name)
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return names
}
