package compiled

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/dendronc/dendron/examples/support"
	"github.com/dendronc/dendron/internal/compiler"
	"github.com/dendronc/dendron/internal/textfile"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/table"
	"github.com/dendronc/dendron/testdata/golden/go/awkward"
	"github.com/dendronc/dendron/testdata/golden/go/billing"
	"github.com/dendronc/dendron/testdata/golden/go/counter"
	"github.com/dendronc/dendron/testdata/golden/go/ledger"
	"github.com/dendronc/dendron/testdata/golden/go/shop"
)

const goldens = "../../../testdata/golden/go/"

func TestGeneratedTablesEqualThoseInMemory(t *testing.T) {
	sameTable := cmp.Options{
		cmpopts.EquateEmpty(),
		cmpopts.IgnoreFields(table.Program{}, "Backends", "Printer"),
		cmpopts.IgnoreFields(table.Tool{}, "Handler"),
		cmp.FilterPath(func(p cmp.Path) bool {
			field, ok := p.Last().(cmp.StructField)
			return ok && !p.Index(-2).Type().Field(field.Index()).IsExported()
		}, cmp.Ignore()),
		cmp.Transformer("digest", func(s table.Sections) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(table.Pack(s)))) }),
		cmp.Transformer("target", func(r table.Referent) string {
			if r == nil {
				return ""
			}
			return r.DendronType().Name
		}),
		cmp.Transformer("describe", func(e *table.Expr) string {
			if e == nil {
				return ""
			}
			return fmt.Sprint(e.Source, e.Holds != nil, e.Value != nil)
		}),
	}
	for dir, generated := range map[string]*runtime.Program{
		"../../../examples/support": support.Program,
		goldens + "awkward":         awkward.Program,
		goldens + "billing":         billing.Program,
		goldens + "counter":         counter.Program,
		goldens + "ledger":          ledger.Program,
		goldens + "shop":            shop.Program,
	} {
		loaded, err := compiler.Load(dir, compiler.Options{})
		if err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(loaded.Tables, (*table.Program)(generated), sameTable); diff != "" {
			t.Errorf("%s (-in memory +generated):\n%s", dir, diff)
		}
		for _, tool := range generated.Tools {
			if (tool.Handler == nil) != (tool.Via != nil) {
				t.Errorf("%s: %s must have either a handler or a back end", dir, tool.Name)
			}
		}
	}
}

func TestHandlersLeaveOutViaToolsAndUnusedImports(t *testing.T) {
	var got []string
	for method := range reflect.TypeFor[shop.Handlers]().Methods() {
		got = append(got, method.Name)
	}
	if want := []string{"Balance", "Charge", "Echo", "FindOrder", "Newest", "Pack"}; !slices.Equal(got, want) {
		t.Errorf("methods = %v, want %v", got, want)
	}
}

func TestSourcesHoldImportedPackages(t *testing.T) {
	files := shop.Sources.Files()
	if want := must(textfile.Read(filepath.Join(goldens, "shop", "shop.dendron"))); files["shop.dendron"] != want {
		t.Errorf("the package's own file is not embedded as it is:\n%s", files["shop.dendron"])
	}
	if len(files) != 2 || !strings.Contains(files["../billing/billing.dendron"], "tool audit(") {
		t.Errorf("the imported file is not there in full: %q", files)
	}
}
