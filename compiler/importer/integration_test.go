//go:build integration

package importer_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/dendronc/dendron/internal/testkit/testenv"
)

const catalogsProgram = `package main

import (
	"encoding/json"
	"fmt"
	"log"
	"slices"

	"github.com/dendronc/dendron/runtime"

%s)

func main() {
%s}

// report prints how many tools a catalog has, and how many of them a search for their own words finds.
func report(p *runtime.Program) {
	tools, found := 0, 0
	for tool := range p.AllTools() {
		tools++
		matches := p.Search(tool.Name()+" "+tool.Description(), 10)
		if slices.ContainsFunc(matches, func(m runtime.Match) bool { return m.Tool.Name() == tool.Name() }) {
			found++
		}
	}
	for _, provider := range runtime.Providers() {
		definitions := p.Definitions(provider)
		if _, err := json.Marshal(definitions); err != nil || len(definitions) != tools {
			log.Fatalf("%%s, %%s: %%d definitions of %%d tools: %%v", p.Name(), provider, len(definitions), tools, err)
		}
	}
	fmt.Println(tools, found)
}
`

func TestEveryCatalogBecomesAGoPackage(t *testing.T) {
	documents := append(everyDocument(t), must(filepath.Abs("testdata/shop.yaml")), must(filepath.Abs("testdata/saved-tree.json")))
	module := testenv.NewModule(t)
	dendronc := filepath.Join(t.TempDir(), "dendronc")
	module.Go("build", "-o", dendronc, "github.com/dendronc/dendron/cmd/dendronc")
	run := func(args ...string) {
		t.Helper()
		if output, err := module.Command(dendronc, args...).CombinedOutput(); err != nil {
			t.Fatalf("dendronc %s: %v\n%s", strings.Join(args, " "), err, output)
		}
	}
	var imports, calls strings.Builder
	for i, document := range documents {
		dir := fmt.Sprintf("catalog%d", i)
		run("import", document, "-o", dir)
		run("gen", dir)
		fmt.Fprintf(&imports, "\t%q\n", "example.com/app/"+dir)
		fmt.Fprintf(&calls, "\treport(%s.Program)\n", dir)
	}
	for _, document := range corpusFiles(t, "mcp/*.json") {
		run("import", document, "-o", "together", "--via", "gateway")
	}
	run("gen", "together")
	module.Write("main.go", fmt.Sprintf(catalogsProgram, &imports, &calls))
	module.Go("vet", "./...")

	reports := strings.NewReader(module.Go("run", "."))
	for _, document := range documents {
		var tools, found int
		if _, err := fmt.Fscanln(reports, &tools, &found); err != nil || tools == 0 || found*100 < tools*95 {
			t.Errorf("%s: search finds %d of %d tools by their own words (%v)", document, found, tools, err)
		}
	}
}
