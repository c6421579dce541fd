// Sweep times each command and the main calls at three sizes, beside what the machine alone takes for such work.
// It has no peers: it is for finding what grows faster than its input.
package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/dendronc/dendron/bench/internal/measure"
	"github.com/dendronc/dendron/compiler"
	"github.com/dendronc/dendron/runtime"
)

func main() {
	measure.Main(func(r *measure.Report) {
		floors(r)
		for _, tools := range []int{10, 1000, 10_000} {
			catalog := measure.NewCatalog(tools)
			source := catalog.Source("catalog") + procedure(catalog)
			commands(r, catalog, source)
			calls(r, catalog, source)
		}
		coldGenerate(r)
	})
}

// procedure has two steps in a loop, over a catalog that the model must search.
func procedure(catalog measure.Catalog) string {
	return fmt.Sprintf(`
tool relay(text: string) -> { text: string }
tree work {
  discover *
  -> relay as loop {
    when out.text == "" -> %[1]s
    else -> goto loop
  }
}
test "it starts" { start work; expect offered relay }
`, catalog[0].Name)
}

func floors(r *measure.Report) {
	module := measure.Module()
	measure.WriteFile(filepath.Join(module, "main.go"), "package main\n\nfunc main() {}\n")
	measure.Output(measure.Command(module, "go", "build", "-o", "empty", "."))
	r.Note("floor: run an empty Go program", measure.Commands(9, func() *exec.Cmd { return measure.Command(module, "./empty") })[0].Time)

	from, to := make([]byte, 1<<20), make([]byte, 1<<20)
	file := measure.Must(os.Create(filepath.Join(module, "synced")))
	s := measure.Funcs(func() { copy(to, from) }, func() {
		measure.Must(file.WriteAt(from[:4096], 0))
		measure.Check(file.Sync())
	})
	measure.Check(file.Close())
	r.Note("floor: copy 1 MB", s[0].Time)
	r.Note("floor: write and sync 4 KB", s[1].Time)
}

func commands(r *measure.Report, catalog measure.Catalog, source string) {
	module := measure.Module()
	dir := filepath.Join(module, "catalog")
	measure.WriteFile(filepath.Join(dir, "catalog.dendron"), source)
	measure.WriteFile(filepath.Join(module, "old", "catalog.dendron"), source)
	measure.Output(measure.Command(dir, measure.Dendronc(), "fmt"))
	listed := measure.Output(measure.Command(dir, measure.Dendronc(), "schema", ".", "--provider", "mcp"))
	measure.WriteFile(filepath.Join(module, "tools.json"), string(listed))

	for _, args := range [][]string{
		{"check", "."}, {"gen", "."}, {"test", "."}, {"fmt", "--check"}, {"schema", ".", "--provider", "openai"},
		{"args", ".", "relay"}, {"search", ".", catalog[1].Description}, {"diff", "../old", "."}, {"stats", "."}, {"graph", "."},
		{"import", "../tools.json", "-o", "../imported"},
	} {
		s := measure.Commands(3, func() *exec.Cmd {
			cmd := measure.Command(dir, measure.Dendronc(), args...)
			cmd.Stdin = strings.NewReader(`{"text":"x"}`)
			return cmd
		})
		r.Note(fmt.Sprintf("dendronc %s, %d tools", args[0], len(catalog)), s[0].Time)
	}
}

// calls uses a program compiled in memory. The area calls times a generated one.
func calls(r *measure.Report, catalog measure.Catalog, source string) {
	ctx, program := context.Background(), measure.Must(compiler.Compile(source)).Runtime()
	echo := runtime.RunnerFunc(func(_ context.Context, _ runtime.Tool, args json.RawMessage) (any, error) { return args, nil })
	walk := measure.Must(program.Start("work", nil, echo))
	relay := func(size int) func() {
		args := []byte(`{"text":"` + strings.Repeat("word ", size/5) + `"}`)
		return func() { measure.Must(walk.Call(ctx, "relay", args)) }
	}
	saved := measure.Must(walk.MarshalJSON())
	for _, c := range []struct {
		name string
		call func()
	}{
		{"Start", func() { measure.Must(program.Start("work", nil, echo)) }},
		{"Call, 100 bytes each way", relay(100)},
		{"Call, 1 MB each way", relay(1 << 20)},
		{"Tools", func() { walk.Tools(runtime.OpenAI) }},
		{"Search", func() { program.Search(catalog[1].Description, 10) }},
		{"MarshalJSON", func() { measure.Must(walk.MarshalJSON()) }},
		{"Resume", func() { measure.Must(program.Resume(saved, echo)) }},
	} {
		r.Note(fmt.Sprintf("%s, %d tools", c.name, len(catalog)), measure.Funcs(c.call)[0].Time)
	}
}

// coldGenerate is a newcomer's first go generate, with the modules downloaded and nothing built.
func coldGenerate(r *measure.Report) {
	dir := filepath.Join(measure.TempDir(), "shop")
	measure.Output(measure.Command(measure.Root(), measure.Dendronc(), "init", dir))
	cache := "GOCACHE=" + measure.TempDir()
	generate := func() *exec.Cmd {
		cmd := measure.Command(dir, "go", "generate")
		cmd.Env = append(cmd.Environ(), cache)
		return cmd
	}
	r.Note("go generate, with an empty build cache", measure.Commands(1, generate)[0].Time)
	r.Note("go generate, again", measure.Commands(3, generate)[0].Time)
}
