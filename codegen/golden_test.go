package codegen_test

import (
	"bytes"
	"go/format"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/dendronc/dendron/codegen"
	"github.com/dendronc/dendron/compiler"
	"github.com/dendronc/dendron/internal/testkit/golden"
)

// The tests in codegen/internal/compiled build and run these packages.
var committed = []string{
	"../bench/calls/desk",
	"../examples/support",
	"../testdata/golden/go/awkward",
	"../testdata/golden/go/billing",
	"../testdata/golden/go/bins",
	"../testdata/golden/go/counter",
	"../testdata/golden/go/ledger",
	"../testdata/golden/go/shop",
}

func generate(t testing.TB, dir string) codegen.Files {
	t.Helper()
	program, err := compiler.Load(dir, compiler.Options{})
	if err != nil {
		t.Fatal(err)
	}
	files, err := codegen.Generate(program)
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func checkFormatted(t *testing.T, files codegen.Files) {
	t.Helper()
	for name, text := range files {
		if filepath.Ext(name) != ".go" {
			continue
		}
		formatted, err := format.Source(text)
		if err != nil {
			t.Errorf("%s: %v", name, err)
		} else if !bytes.Equal(formatted, text) {
			t.Errorf("gofmt changes %s (-ours +gofmt):\n%s", name, cmp.Diff(strings.Split(string(text), "\n"), strings.Split(string(formatted), "\n")))
		}
	}
}

func TestCommittedPackagesAreCurrent(t *testing.T) {
	for _, dir := range committed {
		t.Run(filepath.Base(dir), func(t *testing.T) {
			files := generate(t, dir)
			checkFormatted(t, files)
			if golden.Updating() {
				if err := files.Write(dir); err != nil {
					t.Fatal(err)
				}
			}
			differences, err := files.Compare(dir)
			if err != nil {
				t.Fatal(err)
			}
			for _, d := range differences {
				t.Errorf("%s is %s; run the test with DENDRON_UPDATE=1 to accept the new output", d.Path, d.State)
				if d.State == codegen.Stale && filepath.Ext(d.Path) == ".go" {
					golden.Check(t, d.Path, files[filepath.Base(d.Path)])
				}
			}
		})
	}
}

func TestOutputDoesNotDependOnHowTheFolderIsNamed(t *testing.T) {
	const dir = "../testdata/golden/go/shop"
	want := generate(t, dir)
	absolute, err := filepath.Abs(dir)
	if err != nil {
		t.Fatal(err)
	}
	t.Chdir(dir)
	for _, spelling := range []string{absolute, ".", "../shop/"} {
		for name, text := range generate(t, spelling) {
			if !bytes.Equal(text, want[name]) {
				t.Errorf("%s differs when the folder is given as %s", name, spelling)
			}
		}
	}
}
