package compiled

import (
	"bytes"
	"debug/buildinfo"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/dendronc/dendron/internal/testkit/testenv"
	"github.com/dendronc/dendron/runtime/table"
)

func build(t *testing.T, pkg string) (path string, content []byte) {
	t.Helper()
	path = filepath.Join(t.TempDir(), "program.exe")
	if out, err := exec.CommandContext(t.Context(), "go", "build", "-o", path, pkg).CombinedOutput(); err != nil {
		t.Fatalf("go build %s: %v\n%s", pkg, err, out)
	}
	return path, must(os.ReadFile(path))
}

func TestAProgramLinksLittle(t *testing.T) {
	_, plain := build(t, "./testdata/plain")
	path, walker := build(t, "./testdata/walker")

	// This only stops further growth. The goal is 1 MB, and bench/gen reports the figure against that.
	const ceiling = 1_500_000
	growth := len(walker) - len(plain)
	t.Logf("the program is %d bytes larger than one that uses encoding/json", growth)
	if growth > ceiling {
		t.Errorf("that is over the ceiling of %d", ceiling)
	}
	allowed := []string{
		"github.com/go-faster/jx", "github.com/go-faster/errors", "github.com/segmentio/asm", "golang.org/x/sys", // the JSON tokenizer
		"github.com/blevesearch/go-porterstemmer", // search
	}
	for _, module := range must(buildinfo.ReadFile(path)).Deps {
		if !slices.Contains(allowed, module.Path) {
			t.Errorf("the program links %s", module.Path)
		}
	}
	if !bytes.Contains(walker, []byte("simple.(*Rule).Check")) || bytes.Contains(walker, []byte("regexp.compile")) {
		t.Error("the program should check its simple patterns without the regexp engine")
	}
	if bytes.Contains(walker, []byte("runtime.(*ruling).guard")) {
		t.Error("the program has no rules, and should not link the code that judges by them")
	}
	if bytes.Contains(walker, []byte("toolschema.(*Printer).Define")) {
		t.Error("the program has few tools, and should not link the code that prints definitions")
	}
	if !bytes.Contains(walker, []byte("Pays money back at once.")) || bytes.Contains(walker, []byte("only a damaged item is refunded")) {
		t.Error("the program should hold its descriptions, but not Sources, which it does not use")
	}
}

// This variable makes the test's own package do work at start-up, which shows that the trace can see such work.
var initWork = regexp.MustCompile(`(?m)^init (` + regexp.QuoteMeta(testenv.ModulePath) + `/\S+)`)

func TestGeneratedPackagesDoNothingAtStartUp(t *testing.T) {
	if testing.CoverMode() != "" {
		t.Skip("coverage gives packages start-up work of its own")
	}
	cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^$")
	cmd.Env = append(os.Environ(), "GODEBUG=inittrace=1")
	var working []string
	for _, match := range initWork.FindAllStringSubmatch(string(must(cmd.CombinedOutput())), -1) {
		working = append(working, strings.TrimPrefix(match[1], testenv.ModulePath+"/"))
	}
	if !slices.Contains(working, "codegen/internal/compiled") {
		t.Fatalf("the trace missed this package's own work: %v", working)
	}
	for _, pkg := range working {
		if strings.HasPrefix(pkg, "testdata/") || strings.HasPrefix(pkg, "examples/") {
			t.Errorf("%s does work at start-up", pkg)
		}
	}
}

func TestGeneratedPackagesPassVet(t *testing.T) {
	cmd := exec.CommandContext(t.Context(), "go", "vet", goldens+"awkward", goldens+"billing", goldens+"shop")
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Errorf("go vet: %v\n%s", err, out)
	}
}

func TestCodeThatDoesNotFitDoesNotCompile(t *testing.T) {
	path := must(filepath.Abs(goldens + "billing/dendron_tables.gen.go"))
	current := string(must(os.ReadFile(path)))
	writtenFor := func(contract int) string {
		return strings.NewReplacer(
			fmt.Sprintf("= %d - table.OldestContract", table.Contract), fmt.Sprintf("= %d - table.OldestContract", contract),
			fmt.Sprintf("table.Contract - %d", table.Contract), fmt.Sprintf("table.Contract - %d", contract),
		).Replace(current)
	}
	for name, billing := range map[string]string{
		"an older contract":           writtenFor(table.OldestContract - 1),
		"a newer contract":            writtenFor(table.Contract + 1),
		"an import whose types moved": strings.Replace(current, "const TypesDigest = ", "const TypesDigest = 1 + ", 1),
	} {
		dir := t.TempDir()
		other, overlay := filepath.Join(dir, "other.go"), filepath.Join(dir, "overlay.json")
		err := errors.Join(
			os.WriteFile(other, []byte(billing), 0o644),
			os.WriteFile(overlay, fmt.Appendf(nil, `{"Replace": {%q: %q}}`, path, other), 0o644),
		)
		if err != nil {
			t.Fatal(err)
		}
		out, err := exec.CommandContext(t.Context(), "go", "build", "-overlay", overlay, goldens+"shop").CombinedOutput()
		if err == nil || !bytes.Contains(out, []byte("overflows")) {
			t.Errorf("%s: go build gave %v\n%s", name, err, out)
		}
	}
}
