// Editor times the language server's diagnostics after an edit against a cold check of the same package.
package main

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/dendronc/dendron/bench/internal/measure"
	"github.com/dendronc/dendron/internal/testkit/lsptest"
)

func main() {
	measure.Main(func(r *measure.Report) {
		compare(r, "1,000", 1000, 5)
		compare(r, "10,000", 10_000, 0)
	})
}

// compare puts all the tools in the file that is edited, which is the worst case for the server.
func compare(r *measure.Report, name string, tools int, target float64) {
	dir, text := measure.TempDir(), measure.NewCatalog(tools).Source("catalog")
	path := filepath.Join(dir, "tools.dendron")
	measure.WriteFile(path, text)

	server := measure.Command(dir, measure.Dendronc(), "lsp")
	in := measure.Must(server.StdinPipe())
	editor := lsptest.New(measure.Must(server.StdoutPipe()), in)
	measure.Check(server.Start())
	measure.Check(editor.Call("initialize", lsptest.Object{"capabilities": lsptest.Object{}}, new(any)))
	uri, version := "file://"+filepath.ToSlash(path), 1
	measure.Check(editor.Open(uri, text))
	clean := len(measure.Must(editor.Diagnostics(uri, version)))

	// Edits take turns to misspell a type in the middle of the file and to mend it.
	before := text[:len(text)/2+strings.Index(text[len(text)/2:], ": string")+len(": ")]
	start := lsptest.Position{Line: strings.Count(before, "\n"), Character: len(before) - strings.LastIndex(before, "\n") - 1}
	edit := func() {
		version++
		at, insert, want := lsptest.Range{Start: start, End: start}, "x", 1
		if version%2 == 1 {
			at.End.Character++
			insert, want = "", clean
		}
		measure.Check(editor.Edit(uri, version, at, insert))
		if found := measure.Must(editor.Diagnostics(uri, version)); len(found) != want {
			measure.Check(fmt.Errorf("got the diagnostics %v, want %d", found, want))
		}
	}
	warm := measure.Funcs(edit)[0]
	cold := measure.Commands(9, func() *exec.Cmd { return measure.Command(dir, measure.Dendronc(), "check", ".") })[0]
	r.Compare("diagnostics after an edit, "+name+" tools in one file", warm.Time, "cold dendronc check", cold.Time, target)

	measure.Check(editor.Call("shutdown", nil, new(any)))
	measure.Check(editor.Notify("exit", nil))
	measure.Check(server.Wait())
}
