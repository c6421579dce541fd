package load_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"github.com/dendronc/dendron/internal/compiler/diag"
	"github.com/dendronc/dendron/internal/compiler/load"
)

func folder(files map[string]string) fstest.MapFS {
	fsys := fstest.MapFS{}
	for name, text := range files {
		fsys[name] = &fstest.MapFile{Data: []byte(text)}
	}
	return fsys
}

// outline returns a line for each package and each diagnostic.
func outline(t *testing.T, dir string, options load.Options) (lines []string) {
	t.Helper()
	var diags diag.List
	packages, err := load.Packages(dir, options, &diags)
	if err != nil {
		return []string{filepath.ToSlash(err.Error())}
	}
	for _, pkg := range packages {
		line := pkg.Name + ":"
		for _, file := range pkg.Files {
			line += " " + filepath.Base(file.Source.Name)
		}
		lines = append(lines, line)
	}
	for _, d := range diags {
		lines = append(lines, filepath.ToSlash(fmt.Sprintf("%s %s %s; %s", d.Span, d.Code, d.Message, d.Help)))
	}
	return lines
}

func TestPackages(t *testing.T) {
	for name, test := range map[string]struct {
		files map[string]string
		want  []string
	}{
		"imports come first, once": {
			map[string]string{
				"a/1.dendron": "package a\nimport \"../b\"\nimport \"../c/\"",
				"b/1.dendron": "package b\nimport \"../c\"",
				"c/1.dendron": "package c",
			},
			[]string{"c: 1.dendron", "b: 1.dendron", "a: 1.dendron"},
		},
		"droppings": {
			map[string]string{
				"a/2.dendron": "", "a/1.dendron": "package a", "a/.#1.dendron": "?", "a/._1.dendron": "?", "a/_old.dendron": "?",
				"a/1.dendron~": "?", "a/~$1.dendron": "?", "a/sub.dendron/x.dendron": "?",
			},
			[]string{"a: 1.dendron 2.dendron"},
		},
		"missing folder": {map[string]string{"b/1.dendron": ""}, []string{"there is no folder a"}},
		"empty folder":   {map[string]string{"a/x.go": ""}, []string{"there are no .dendron files in the folder a"}},
		"no name": {
			map[string]string{"a/1.dendron": "tool x()"},
			[]string{"a: 1.dendron", "a/1.dendron:1:1 D0104 the package has no name; begin the file with: package a"},
		},
		"two names": {
			map[string]string{"a/1.dendron": "package a", "a/2.dendron": "package b"},
			[]string{"a: 1.dendron 2.dendron", "a/2.dendron:1:9 D0105 package b is in the same folder as package a; " +
				"use one name, or give each package a folder of its own"},
		},
		"misspelled import": {
			map[string]string{"a/1.dendron": "package a\nimport \"../biling\"", "billing/1.dendron": "package billing"},
			[]string{"a: 1.dendron", `a/1.dendron:2:8 D0106 cannot import "../biling": there is no folder biling; did you mean "billing"?`},
		},
		"cycle": {
			map[string]string{"a/1.dendron": "package a\nimport \"../b\"", "b/1.dendron": "package b\nimport \"../a\""},
			[]string{"b: 1.dendron", "a: 1.dendron", "b/1.dendron:2:8 D0107 import cycle: a -> b -> a; " +
				"move what the packages share into one that imports none of them"},
		},
		"not text": {
			map[string]string{"a/1.dendron": "package \xff"},
			[]string{"a:", "a/1.dendron:1:1 D0103 cannot read the file: the text is not valid UTF-8 on line 1; save it as UTF-8; "},
		},
		"as Windows saves it": {
			map[string]string{"a/1.dendron": "\xff\xfe" + strings.Join(strings.Split("package a\r\n", ""), "\x00") + "\x00"},
			[]string{"a: 1.dendron"},
		},
	} {
		if diff := cmp.Diff(test.want, outline(t, "a", load.Options{FS: folder(test.files)})); diff != "" {
			t.Errorf("%s:\n%s", name, diff)
		}
	}
}

func TestOverlayOnDisk(t *testing.T) {
	dir := t.TempDir()
	if err := os.CopyFS(dir, folder(map[string]string{"a/1.dendron": "not Dendron", "a/3.dendron": ""})); err != nil {
		t.Fatal(err)
	}
	t.Chdir(dir)
	got := outline(t, "a", load.Options{Overlay: map[string]string{
		filepath.Join(dir, "a", "1.dendron"): "\ufeffpackage a\r\nimport \"../new\"\r\n",
		"./a/2.dendron":                      "",
		"new/1.dendron":                      "package fresh",
	}})
	if diff := cmp.Diff([]string{"fresh: 1.dendron", "a: 1.dendron 2.dendron 3.dendron"}, got); diff != "" {
		t.Error(diff)
	}
	want := []string{"a/1.dendron is a file; name its folder, a"}
	if diff := cmp.Diff(want, outline(t, "a/1.dendron", load.Options{})); diff != "" {
		t.Error(diff)
	}
}

func TestImportThroughLink(t *testing.T) {
	dir := t.TempDir()
	files := folder(map[string]string{"real/a/1.dendron": "package a\nimport \"../b\"", "real/b/1.dendron": "package b"})
	if err := os.CopyFS(dir, files); err != nil {
		t.Fatal(err)
	}
	if err := os.Symlink(filepath.Join(dir, "real", "a"), filepath.Join(dir, "link")); err != nil {
		t.Skip(err)
	}
	if diff := cmp.Diff([]string{"b: 1.dendron", "a: 1.dendron"}, outline(t, filepath.Join(dir, "link"), load.Options{})); diff != "" {
		t.Error(diff)
	}
}

func TestCacheKeepsUnchangedFilesAndTheirErrors(t *testing.T) {
	options := load.Options{FS: folder(map[string]string{"1.dendron": "package a\ntool (", "2.dendron": ""}), Cache: new(load.Cache)}
	var before, after diag.List
	first, err := load.Packages(".", options, &before)
	if err != nil {
		t.Fatal(err)
	}
	options.Overlay = map[string]string{"2.dendron": "tool b()"}
	second, err := load.Packages(".", options, &after)
	if err != nil {
		t.Fatal(err)
	}
	if first[0].Files[0] != second[0].Files[0] || len(second[0].Files[1].Decls) != 1 {
		t.Error("only the changed file should be parsed again")
	}
	if len(before) == 0 || before.Text() != after.Text() {
		t.Errorf("before:\n%v\nafter:\n%v", before, after)
	}
}
