package scaffold

import (
	"os/exec"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/dendronc/dendron/internal/testkit/testenv"
)

// The go command says which files a build reads, so a new folder or an embedded file cannot be left out unnoticed.
func TestCopyHasWhatUsersBuild(t *testing.T) {
	root := testenv.Root(t)
	copied, err := readSources(root)
	if err != nil {
		t.Fatal(err)
	}
	list := func(args ...string) []string {
		cmd := exec.CommandContext(t.Context(), "go", append([]string{"list"}, args...)...)
		cmd.Dir, cmd.Stderr = root, t.Output()
		out, err := cmd.Output()
		if err != nil {
			t.Fatal(err)
		}
		return strings.Fields(string(out))
	}
	public := slices.DeleteFunc(list("work"), func(pkg string) bool {
		return pkg == modulePath || strings.Contains(pkg, "/internal/") || strings.Contains(pkg, "/examples") || strings.Contains(pkg, "/cmd/")
	})
	format := "{{.Module.Path}}/go.mod"
	for _, kind := range []string{"GoFiles", "SFiles", "EmbedFiles"} {
		format += " {{range ." + kind + "}}{{$.ImportPath}}/{{.}} {{end}}"
	}
	needed := list(append([]string{"-deps", "-f", "{{if and .Module .Module.Main}}" + format + "{{end}}", toolPath}, public...)...)
	if !slices.Contains(needed, modulePath+"/runtime/store/sqlite/go.mod") {
		t.Fatalf("the go command listed no nested module: %v", needed)
	}
	for _, name := range needed {
		if _, ok := copied[strings.TrimPrefix(name, modulePath+"/")]; !ok {
			t.Errorf("the copy lacks %s", name)
		}
	}
	for name := range copied {
		if path.Ext(name) == ".dendron" || strings.HasSuffix(name, "_test.go") {
			t.Errorf("the copy has %s, which the user's own commands could pick up", name)
		}
	}
}
