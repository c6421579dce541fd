//go:build integration

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/dendronc/dendron/internal/testkit/testenv"
)

const dendronModule = "github.com/dendronc/dendron"

// shell runs commands with some more environment variables.
type shell struct {
	t   *testing.T
	env []string
}

func (sh shell) with(env ...string) shell { return shell{sh.t, append(env, sh.env...)} }

func (sh shell) run(dir, program string, args ...string) string {
	sh.t.Helper()
	cmd := exec.Command(program, args...)
	cmd.Dir = dir
	cmd.Env = append(cmd.Environ(), sh.env...)
	out, err := cmd.CombinedOutput()
	if err != nil {
		sh.t.Fatalf("%s %s: %v\n%s", program, strings.Join(args, " "), err, out)
	}
	return strings.TrimSpace(string(out))
}

// follow takes the steps that init prints, with no way to fetch anything.
func (sh shell) follow(project string) {
	sh.t.Helper()
	offline := sh.with("GOPROXY=off", "GOVCS=*:off")
	offline.run(project, "go", "generate")
	out := offline.run(project, "go", "run", ".")
	for _, want := range []string{"not offered", "cannot exceed", "20.00 refunded for ORD-1", "may finish: true"} {
		if !strings.Contains(out, want) {
			sh.t.Errorf("no %q in:\n%s", want, out)
		}
	}
	offline.run(project, "go", "tool", "dendronc", "test", ".")
}

func TestInitFromClone(t *testing.T) {
	sh, work := shell{t: t}, t.TempDir()
	dendronc := filepath.Join(work, "dendronc.exe")
	sh.run(testenv.Root(t), "go", "build", "-o", dendronc, "./cmd/dendronc")

	sh.run(work, dendronc, "init", "my shop")
	sh.follow(filepath.Join(work, "my shop"))

	app := t.TempDir()
	sh.run(app, "go", "mod", "init", "example.com/app")
	sh.run(app, "go", "mod", "edit", "-go=1.22")
	sh.run(app, dendronc, "init", "cmd/shop")
	sh.follow(filepath.Join(app, "cmd", "shop"))
}

func TestInitFromGitURL(t *testing.T) {
	sh, root, work := shell{t: t}, testenv.Root(t), t.TempDir()
	repository := filepath.Join(work, "repository")
	sh.run(work, "git", "init", "-q", repository)
	sh.run(root, "git", "--git-dir", filepath.Join(repository, ".git"), "--work-tree", root, "add", ".")
	sh.run(repository, "git", "-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "-qm", "Snapshot")
	sh.run(repository, "git", "tag", "v0.0.1")

	// The made-up version must stay out of the real module cache, which serves here only as a source of dependencies.
	downloads := filepath.Join(sh.run(work, "go", "env", "GOMODCACHE"), "cache", "download")
	proxies := fileURL(downloads) + "," + sh.run(work, "go", "env", "GOPROXY")
	isolated := sh.with("GOMODCACHE="+filepath.Join(work, "cache"), "GOFLAGS=-modcacherw -buildvcs=false -trimpath")
	isolated.with(
		"GOBIN="+work, "GOPROXY="+proxies, "GOPRIVATE="+dendronModule, "GOSUMDB=off", "GIT_ALLOW_PROTOCOL=file",
		"GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=url."+fileURL(repository)+".insteadOf", "GIT_CONFIG_VALUE_0=https://"+dendronModule,
	).run(work, "go", "install", dendronModule+"/cmd/dendronc@v0.0.1")
	if err := os.RemoveAll(repository); err != nil {
		t.Fatal(err)
	}

	isolated.with("GOPROXY=off").run(work, filepath.Join(work, "dendronc"), "init", "shop")
	project := filepath.Join(work, "shop")
	if mod, err := os.ReadFile(filepath.Join(project, "go.mod")); err != nil || strings.Contains(string(mod), "replace") {
		t.Errorf("want a go.mod with no replace line: %v\n%s", err, mod)
	}
	isolated.follow(project)
}

func fileURL(path string) string { return "file:///" + strings.TrimPrefix(filepath.ToSlash(path), "/") }
