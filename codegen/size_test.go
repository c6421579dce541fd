package codegen_test

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/dendronc/dendron/compiler"
	"github.com/dendronc/dendron/compiler/importer"
	"github.com/dendronc/dendron/internal/testkit/testenv"
	dendron "github.com/dendronc/dendron/runtime"
)

// costOf returns the size of a package, its source included, and how much was allocated to generate it.
func costOf(t *testing.T, source []byte) (size, allocated float64) {
	dir := t.TempDir()
	put(t, filepath.Join(dir, "api.dendron"), source)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	files := generate(t, dir)
	runtime.ReadMemStats(&after)
	total := len(source)
	for _, content := range files {
		total += len(content)
	}
	return float64(total), float64(after.TotalAlloc - before.TotalAlloc)
}

// linkedTools returns a package in which every tool leads to every type.
func linkedTools(count int) []byte {
	var source strings.Builder
	source.WriteString("package api\ntree all { always #api }\n")
	for i := range count {
		fmt.Fprintf(&source, "type T%d {\n/// Describes record %[1]d in an ordinary sentence.\nname: string, next?: T%d, other?: T%d\n}\n", i, (i+1)%count, (7*i+3)%count)
		fmt.Fprintf(&source, "tool put%d(record: T%[1]d) -> T%[1]d { tags \"api\" }\n", i)
	}
	return []byte(source.String())
}

func TestCostDoesNotGrowAsToolsTimesTypes(t *testing.T) {
	smallSize, smallAllocated := costOf(t, linkedTools(100))
	largeSize, largeAllocated := costOf(t, linkedTools(1000))
	if size, allocated := largeSize/smallSize, largeAllocated/smallAllocated; size > 12 || allocated > 15 {
		t.Errorf("ten times the source gives %.1f times the package, and allocates %.1f times as much", size, allocated)
	}
}

func TestALargePackagePrintsWhatTheCompilerDoes(t *testing.T) {
	source := linkedTools(100)
	module := testenv.NewModule(t)
	module.Write("api.dendron", string(source))
	module.Write("main.go", `package main
import ("fmt"; "github.com/dendronc/dendron/runtime")
func main() { for _, provider := range runtime.Providers() { fmt.Println(Program.Definitions(provider)) } }`)
	for name, content := range generate(t, module.Dir) {
		module.Write(name, string(content))
	}
	program, err := compiler.Compile(string(source))
	if err != nil {
		t.Fatal(err)
	}
	var want strings.Builder
	for _, provider := range dendron.Providers() {
		fmt.Fprintln(&want, program.Runtime().Definitions(provider))
	}
	if got := module.Go("run", "."); got != want.String() {
		t.Errorf("got %.200s, want %.200s", got, &want)
	}
}

func TestThePackageOfALargeAPIIsAtMostThreeTimesItsDocument(t *testing.T) {
	for _, name := range []string{"stripe.yaml", "kubernetes-apps.json", "slack-swagger2.json"} {
		document, err := os.ReadFile(testenv.Corpus(t, "openapi-large", name))
		if err != nil {
			t.Fatal(err)
		}
		imported, err := importer.Import(document, importer.Options{Name: "api"})
		if err != nil {
			t.Fatal(err)
		}
		if size, _ := costOf(t, imported.Text); size > 3*float64(len(document)) {
			t.Errorf("%s has %d bytes, and its package %.0f", name, len(document), size)
		}
	}
}
