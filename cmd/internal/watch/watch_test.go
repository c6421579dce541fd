package watch_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/dendronc/dendron/cmd/internal/watch"
	"github.com/dendronc/dendron/internal/compiler/diag"
	"github.com/dendronc/dendron/internal/compiler/load"
)

func TestSources(t *testing.T) {
	root := t.TempDir()
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	save := func(name, text string) { // as editors do
		path := filepath.Join(root, name)
		must(os.MkdirAll(filepath.Dir(path), 0o755))
		must(os.WriteFile(path+".tmp", []byte(text), 0o644))
		must(os.Rename(path+".tmp", path))
	}
	seen, ended := make(chan string, 100), make(chan error)
	await := func(part string) {
		t.Helper()
		for timeout := time.After(30 * time.Second); ; {
			select {
			case text := <-seen:
				if strings.Contains(text, part) {
					return
				}
			case <-timeout:
				t.Fatalf("no call saw %q", part)
			}
		}
	}
	save("app/a.dendron", "package app\ntool one()")
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		ended <- watch.Sources(ctx, filepath.Join(root, "app"), func(options load.Options) {
			var diags diag.List
			packages, err := load.Packages(filepath.Join(root, "app"), options, &diags)
			text := fmt.Sprint(err, diags.Text())
			for _, pkg := range packages {
				text += pkg.Files[0].Source.Text
			}
			seen <- text
		})
	}()
	await("one")
	save("app/a.dendron", "package app\ntool (")
	await("error D")
	save("app/a.dendron", "package app\nimport \"../far/away\"")
	await("cannot import")
	save("far/away/b.dendron", "package away\ntool two()")
	await("two")
	save("far/away/b.dendron", "package away\ntool three()")
	await("three")
	must(os.RemoveAll(filepath.Join(root, "app")))
	await("there is no folder")
	save("app/a.dendron", "package app\ntool four()")
	await("four")
	save("v5/a.dendron", "package app\ntool five()")
	save("v6/a.dendron", "package app\ntool six()")
	must(os.RemoveAll(filepath.Join(root, "app")))
	for _, release := range [][2]string{{"v5", "five"}, {"v6", "six"}} {
		must(os.Symlink(release[0], filepath.Join(root, "next")))
		must(os.Rename(filepath.Join(root, "next"), filepath.Join(root, "app")))
		await(release[1])
	}

	time.Sleep(300 * time.Millisecond)
	for len(seen) > 0 {
		<-seen
	}
	save("app/dendron.gen.go", "package app")
	time.Sleep(300 * time.Millisecond)
	cancel()
	must(<-ended)
	if len(seen) > 0 {
		t.Error("a generated file counted as a change")
	}
}
