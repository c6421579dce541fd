package examplegen_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/dendronc/dendron/cmd/dendron/internal/examplegen"
	"github.com/dendronc/dendron/internal/compiler"
	"github.com/dendronc/dendron/runtime/agent/agenttest"
)

func TestWrite(t *testing.T) {
	dir := t.TempDir()
	put := func(name, text string) {
		t.Helper()
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	write := func(want string, moves ...agenttest.Move) {
		t.Helper()
		report, err := examplegen.Write(t.Context(), examplegen.Job{Dir: dir, Model: agenttest.Script(moves...), Count: 2, Parallel: 1})
		if got := fmt.Sprint(report, err); !strings.Contains(got, want) {
			t.Fatalf("got %s, want %s", got, want)
		}
	}
	const shop = "package shop\ntool track()\ntool help() { examples \"mine\" }\n"
	put("shop.dendron", shop+"tool refund()\ntool odd()\n")

	odd := `say "} tool x() {{ y }} \`
	write("{1 0 0 []} agent write: model scripted: outage",
		agenttest.Finish(fmt.Sprintf(`{"requests": ["where is\n my parcel", "where is my parcel", %q, "one too many"]}`, odd)), agenttest.Fail(errors.New("outage")))
	nothing := agenttest.Say("No.")
	write("{1 1 0 [odd]} <nil>", agenttest.Finish(`{"requests": ["money back"]}`), nothing, nothing, nothing)
	put("shop.dendron", shop)
	write("{0 1 1 []} <nil>")

	p, err := compiler.Load(dir, compiler.Options{})
	if err != nil {
		t.Fatal(err)
	}
	if got := p.Tools[0].Examples; !slices.Equal(got, []string{"where is my parcel", odd}) {
		t.Errorf("track has the examples %q", got)
	}
	if found := p.Runtime().Search("parcel", 5); len(found) != 1 || found[0].Tool.Name() != "track" {
		t.Errorf("found %v", found)
	}

	text, _ := os.ReadFile(filepath.Join(dir, examplegen.FileName))
	for _, edited := range []string{string(text) + "tool mine()\n", string(text) + "// my note\n", "package shop\n"} {
		put(examplegen.FileName, edited)
		write("move the rest")
	}
}
