package dendron_test

import (
	"maps"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/mod/modfile"
)

// layers lists the packages from the top down, as docs/architecture.md draws them. A package is in the first layer
// that names it, and may import only from that layer and those below.
var layers = [][]string{
	{"internal/testkit/...", "cmd/internal/cli/clitest", "runtime/flow/internal/enginetest", "runtime/hub/internal/hubtest", "runtime/via/internal/viatest"},
	{"examples/..."},
	{"cmd/..."},
	{"codegen/...", "runtime/internal/drafting", "internal/compiler/bridge", "runtime/learn", "runtime/flowgen", "runtime/toolgen", "runtime/hub/notes"},
	{"compiler/..."},
	{"internal/compiler/..."},
	{"grammar"},
	{
		"runtime/adapter/...", "runtime/agent/...", "runtime/audit", "runtime/embed", "runtime/flow/...", "runtime/hub/...", "runtime/mcp",
		"runtime/model/...", "runtime/plan", "runtime/sandbox", "runtime/store/...", "runtime/via/...",
		"runtime/internal/dryrun", "runtime/internal/toolcall", "internal/mcpclient", "internal/mcplines", "internal/relay", "internal/sibling", "internal/sessions",
	},
	{"runtime"},
	{"runtime/gojson", "runtime/schemacheck", "runtime/internal/...", "internal/check", "internal/gate", "internal/modelfields", "internal/search/..."},
	{"runtime/table", "internal/toolschema", "runtime/jsonv", "runtime/eval", "runtime/pattern/simple"},
	{"internal/..."},
}

func layerOf(pkg string) int {
	return slices.IndexFunc(layers, func(layer []string) bool { return matches(layer, pkg) })
}

func TestImportsRunOneWay(t *testing.T) {
	imports := readImports(t)
	for pkg, direct := range imports {
		for _, imported := range direct {
			if _, own := imports[imported]; own && (layerOf(pkg) < 0 || layerOf(imported) < layerOf(pkg)) {
				t.Errorf("%s imports %s, which is not below it", pkg, imported)
			}
		}
	}
}

// maxPublic keeps the API small: a new public package has to take the place of another.
const maxPublic = 45

// public is what the manual shows and what generated code names.
var public = strings.Fields(`
	grammar compiler compiler/importer codegen
	runtime runtime/table runtime/jsonv runtime/eval runtime/gojson runtime/pattern/simple runtime/schemacheck
	runtime/via runtime/via/servers runtime/mcp runtime/audit runtime/embed
	runtime/plan runtime/learn runtime/flowgen runtime/toolgen runtime/sandbox
	runtime/agent runtime/agent/agenttest runtime/agent/otelagent
	runtime/flow runtime/flow/durable runtime/flow/dbos runtime/flow/temporal
	runtime/model runtime/model/all runtime/model/anthropic runtime/model/gemini runtime/model/openai runtime/model/openaichat
	runtime/store runtime/store/auto runtime/store/sqlite runtime/store/postgres runtime/store/storetest
	runtime/hub runtime/hub/client runtime/hub/denden runtime/hub/notes
	runtime/adapter/eino runtime/adapter/langchaingo
`)

func TestOnlyThePromisedPackagesArePublic(t *testing.T) {
	var found []string
	for pkg := range readImports(t) {
		if !strings.Contains("/"+pkg+"/", "/internal/") && !matches([]string{"cmd/...", "examples/..."}, pkg) {
			found = append(found, pkg)
		}
	}
	if len(found) > maxPublic {
		t.Errorf("there are %d public packages, and the limit is %d", len(found), maxPublic)
	}
	slices.Sort(found)
	if want := slices.Sorted(slices.Values(public)); !slices.Equal(found, want) {
		t.Errorf("the public packages are\n%v, want\n%v", found, want)
	}
}

// readModules returns the go.mod of each module that users can depend on or install, by its folder.
func readModules(t *testing.T) map[string]*modfile.File {
	modules := map[string]*modfile.File{}
	for _, name := range findFiles(t, ".", "go.mod") {
		if matches([]string{"bench", "runtime/hub/proto"}, path.Dir(name)) {
			continue
		}
		data, err := os.ReadFile(name)
		if err == nil {
			modules[path.Dir(name)], err = modfile.Parse(name, data, nil)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	return modules
}

func TestWorkspaceHasEveryModule(t *testing.T) {
	data, err := os.ReadFile("go.work")
	if err != nil {
		t.Fatal(err)
	}
	work, err := modfile.ParseWork("go.work", data, nil)
	if err != nil {
		t.Fatal(err)
	}
	var used []string
	for _, use := range work.Use {
		used = append(used, path.Clean(use.Path))
	}
	slices.Sort(used)
	if want := slices.Sorted(maps.Keys(readModules(t))); !slices.Equal(used, want) {
		t.Errorf("go.work uses %v, want %v", used, want)
	}
}

func TestEachHeavyLibraryHasItsOwnModule(t *testing.T) {
	for dir, module := range readModules(t) {
		var direct []string
		for _, required := range module.Require {
			isHeavy := matches(anyHeavy, required.Mod.Path)
			if isHeavy && !required.Indirect {
				direct = append(direct, required.Mod.Path)
			}
			if dir == "." && (isHeavy || matches([]string{"google.golang.org/grpc", "go.opentelemetry.io/..."}, required.Mod.Path)) {
				t.Errorf("the root module requires %s", required.Mod.Path)
			}
		}
		// The exceptions need several, or gather them on purpose.
		if len(direct) > 1 && !matches([]string{"runtime/model/all", "runtime/flow/...", "cmd/dendron"}, dir) {
			t.Errorf("%s requires %v, so users of one get them all", dir, direct)
		}
	}
}

// The architecture page has a table whose rows give a folder, and then the packages below it.
func TestTheArchitecturePageMatchesTheFolders(t *testing.T) {
	page, err := os.ReadFile("docs/architecture.md")
	if err != nil {
		t.Fatal(err)
	}
	imports, named := readImports(t), map[string]bool{}
	for _, row := range regexp.MustCompile("(?m)^\\| `(.+?)` \\|(.*)").FindAllStringSubmatch(string(page), -1) {
		for _, name := range regexp.MustCompile("`(.+?)`").FindAllStringSubmatch(row[2], -1) {
			pkg := path.Join(row[1], name[1])
			named[pkg] = true
			if _, exists := imports[pkg]; !exists {
				t.Errorf("the page names %s, which is no package", pkg)
			}
		}
	}
	for pkg := range imports {
		if !named[pkg] && !matches(layers[0], pkg) && !matches([]string{"examples/..."}, pkg) {
			t.Errorf("the page leaves out %s", pkg)
		}
	}
}
