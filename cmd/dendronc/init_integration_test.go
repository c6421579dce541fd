//go:build integration

package main

import (
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/dendronc/dendron/internal/testkit/testenv"
)

const (
	dendronModule = testenv.ModulePath
	releaseTag    = "v0.0.1"
	maxModules    = 70
)

// shell runs commands with some more environment variables.
type shell struct {
	t   *testing.T
	env []string
}

// newShell builds with -trimpath, so that the copies of a package in different folders are compiled only once.
func newShell(t *testing.T) shell {
	return shell{t, []string{
		"GOFLAGS=-trimpath -buildvcs=false -modcacherw", "GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL=" + os.DevNull,
		"GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.com", "GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.com",
	}}
}

func (sh shell) with(env ...string) shell { return shell{sh.t, slices.Concat(sh.env, env)} }

func (sh shell) try(dir, program string, args ...string) (string, error) {
	cmd := exec.CommandContext(sh.t.Context(), program, args...)
	cmd.Dir = dir
	cmd.Env = append(cmd.Environ(), sh.env...)
	out, err := cmd.CombinedOutput()
	return strings.TrimSpace(string(out)), err
}

func (sh shell) run(dir, program string, args ...string) string {
	sh.t.Helper()
	out, err := sh.try(dir, program, args...)
	if err != nil {
		sh.t.Fatalf("%s %s: %v\n%s", program, strings.Join(args, " "), err, out)
	}
	return out
}

func (sh shell) must(err error) {
	sh.t.Helper()
	if err != nil {
		sh.t.Fatal(err)
	}
}

func (sh shell) read(elem ...string) string {
	sh.t.Helper()
	text, err := os.ReadFile(filepath.Join(elem...))
	sh.must(err)
	return string(text)
}

func (sh shell) commit(dir string) {
	sh.t.Helper()
	sh.run(dir, "git", "init", "--quiet")
	sh.run(dir, "git", "add", ".")
	sh.run(dir, "git", "commit", "--quiet", "--allow-empty", "--message", "Snapshot")
}

// newClone returns a repository that holds the checkout as it stands, committed or not.
func (sh shell) newClone() string {
	sh.t.Helper()
	root, clone := testenv.Root(sh.t), filepath.Join(sh.t.TempDir(), "dendron")
	sh.run(root, "git", "init", "--quiet", clone)
	sh.run(root, "git", "--git-dir", filepath.Join(clone, ".git"), "--work-tree", root, "add", ".")
	sh.run(clone, "git", "checkout-index", "--all")
	sh.commit(clone)
	return clone
}

// buildIn builds dendronc inside its source, which is how a build with -trimpath finds that source.
func (sh shell) buildIn(source string) string {
	sh.t.Helper()
	dendronc := filepath.Join(source, "dendronc.exe")
	sh.run(source, "go", "build", "-o", dendronc, "./cmd/dendronc")
	return dendronc
}

// runSample takes the steps that init prints, with no way to fetch anything.
func (sh shell) runSample(project string) {
	sh.t.Helper()
	offline := sh.with("GOPROXY=off", "GOVCS=*:off")
	offline.run(project, "go", "generate")
	out := offline.run(project, "go", "run", ".")
	for _, want := range []string{"not offered", "cannot exceed", "20.00 refunded for ORD-1", "may finish: true"} {
		if !strings.Contains(out, want) {
			sh.t.Errorf("no %q in:\n%s", want, out)
		}
	}
}

func (sh shell) checkLight(project string) {
	sh.t.Helper()
	sh.run(project, "go", "list", "-m", "all") // The first run may also print what it downloads.
	modules := sh.run(project, "go", "list", "-m", "all")
	count := strings.Count(modules, "\n") + 1
	sh.t.Logf("the project has %d modules", count)
	if count > maxModules {
		sh.t.Errorf("want at most %d modules:\n%s", maxModules, modules)
	}
	heavy := regexp.MustCompile(`(?m)^\S*(grpc|pgx|opentelemetry|temporal|langchaingo)\S*`).FindAllString(modules, -1)
	if heavy != nil {
		sh.t.Errorf("the project depends on %v", heavy)
	}
}

// handOver commits a project, and returns a colleague's clone of it. The original is gone.
func (sh shell) handOver(project string) string {
	sh.t.Helper()
	sh.run(project, "go", "tool", "dendronc", "schema", ".", "--golden", "testdata/schemas", "--update")
	sh.commit(project)
	sh.commit(project) // The workflow compares a commit with its parent.
	clone := filepath.Join(sh.t.TempDir(), "another place")
	sh.run(project, "git", "clone", "--quiet", ".", clone)
	sh.must(os.RemoveAll(project))
	return clone
}

// runWorkflow runs the commands of the workflow in the manual.
func (sh shell) runWorkflow(project string) {
	sh.t.Helper()
	steps := regexp.MustCompile(`(?m)^[ -]+run: (.*)$`).FindAllStringSubmatch(sh.read(testenv.Root(sh.t), "docs", "ci.md"), -1)
	if len(steps) == 0 {
		sh.t.Fatal("docs/ci.md has no workflow")
	}
	for _, step := range steps {
		sh.with("DIR=.").run(project, "bash", "-c", step[1])
	}
}

const programWithParts = `package main

import (
	"context"
	"fmt"

	"github.com/dendronc/dendron/runtime/model/anthropic"
	"github.com/dendronc/dendron/runtime/store/sqlite"
)

func init() {
	_, modelErr := anthropic.New("claude-sonnet-5-5")
	_, storeErr := sqlite.Open(context.Background(), "walks.db")
	fmt.Println("opened:", modelErr, storeErr)
}
`

// addParts imports a provider and the SQLite store. The model is never called.
func (sh shell) addParts(project string) {
	sh.t.Helper()
	sh.must(os.WriteFile(filepath.Join(project, "parts.go"), []byte(programWithParts), 0o666))
	sh.run(project, "go", "mod", "tidy")
	out := sh.with("ANTHROPIC_API_KEY=unused").run(project, "go", "run", ".")
	if !strings.Contains(out, "opened: <nil> <nil>") || !strings.Contains(out, "may finish: true") {
		sh.t.Errorf("with a provider and a store, the program printed:\n%s", out)
	}
	if packages := sh.run(project, "go", "list", "./..."); strings.Contains(packages, "\n") {
		sh.t.Errorf("./... has more than the project's one package:\n%s", packages)
	}
}

// useProject takes a new project from its first run to a colleague, who never had the source that it was made from.
func (sh shell) useProject(project, source string) {
	sh.t.Helper()
	sh.must(os.RemoveAll(source))
	sh.runSample(project)
	sh.checkLight(project)
	project = sh.handOver(project)
	sh.runWorkflow(project)
	sh.addParts(project)
}

func TestInitFromClone(t *testing.T) {
	sh, work := newShell(t), t.TempDir()
	clone := sh.newClone()
	sh.run(work, sh.buildIn(clone), "init", "my shop")
	sh.useProject(filepath.Join(work, "my shop"), clone)
}

func TestInitFromArchive(t *testing.T) {
	sh, work, unpacked := newShell(t), t.TempDir(), t.TempDir()
	archive := filepath.Join(work, "dendron.tar")
	sh.run(sh.newClone(), "git", "archive", "--output", archive, "HEAD")
	sh.run(unpacked, "tar", "-xf", archive)
	sh.run(work, sh.buildIn(unpacked), "init", "shop")
	sh.useProject(filepath.Join(work, "shop"), unpacked)
}

func TestInitInExistingModule(t *testing.T) {
	sh, app := newShell(t), t.TempDir()
	sh.run(app, "go", "mod", "init", "example.com/app")
	sh.run(app, "go", "mod", "edit", "-go=1.22")
	sh.must(os.WriteFile(filepath.Join(app, "main.go"), []byte("package main\n\nfunc main() {}\n"), 0o666))
	sh.run(app, sh.buildIn(sh.newClone()), "init", ".")
	sh.run(app, "go", "mod", "tidy")
	sh.run(app, "go", "run", ".")
	sh.run(app, "go", "tool", "dendronc", "init", "cmd/shop")
	sh.runSample(filepath.Join(app, "cmd", "shop"))
}

func TestInitFromTaggedGitURL(t *testing.T) {
	sh, work := newShell(t), t.TempDir()
	clone, remote := sh.newClone(), filepath.Join(work, "remote.git")
	sh.run(work, "git", "init", "--quiet", "--bare", remote)
	sh.run(clone, "bash", ".ci/release", releaseTag, "--push", remote)
	sh.run(remote, "git", "fetch", "--quiet", clone, "HEAD:"+sh.run(remote, "git", "symbolic-ref", "HEAD"))

	// The made-up version must stay out of the real module cache, which serves here only as a source of dependencies.
	downloads := filepath.Join(sh.run(work, "go", "env", "GOMODCACHE"), "cache", "download")
	sh = sh.with(
		"GOMODCACHE="+filepath.Join(work, "cache"), "GOPROXY="+fileURL(downloads)+","+sh.run(work, "go", "env", "GOPROXY"),
		"GOBIN="+work, "GOPRIVATE="+dendronModule, "GOSUMDB=off", "GIT_ALLOW_PROTOCOL=file",
		"GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=url."+fileURL(remote)+".insteadOf", "GIT_CONFIG_VALUE_0=https://"+dendronModule,
	)
	sh.run(work, "go", "install", dendronModule+"/cmd/dendronc@"+releaseTag)
	// This finds every module that dendron needs, without the minutes that compiling them takes.
	sh.run(work, "go", "install", "-n", dendronModule+"/cmd/dendron@"+releaseTag)

	sh.run(work, filepath.Join(work, "dendronc"), "init", "shop")
	mod := sh.read(work, "shop", "go.mod")
	if strings.Contains(mod, "replace") || !strings.Contains(mod, dendronModule+" "+releaseTag) {
		t.Errorf("want a plain requirement of %s:\n%s", releaseTag, mod)
	}

	// A released binary is built in a checkout of the tag, and knows its version only from GoReleaser's linker flag.
	sh.run(clone, "git", "checkout", "--quiet", releaseTag)
	flag := regexp.MustCompile(`-X \S+=`).FindString(sh.read(clone, ".goreleaser.yaml"))
	released := filepath.Join(work, "released.exe")
	sh.run(clone, "go", "build", "-ldflags", flag+releaseTag, "-o", released, "./cmd/dendronc")
	sh.run(work, released, "init", "released/shop")
	if got := sh.read(work, "released", "shop", "go.mod"); got != mod {
		t.Errorf("a released binary wrote:\n%s\nwant:\n%s", got, mod)
	}

	sh.useProject(filepath.Join(work, "shop"), clone)
}

func TestReleaseOnlyAddsTags(t *testing.T) {
	sh, remote := newShell(t), t.TempDir()
	clone := sh.newClone()
	sh.run(remote, "git", "init", "--quiet", "--bare")
	sh.run(clone, "git", "remote", "add", "origin", remote)
	state := func() string {
		return sh.run(clone, "git", "status", "--porcelain=v2", "--branch") + sh.run(clone, "git", "worktree", "list") + sh.run(clone, "git", "ls-remote", "origin")
	}
	before := state()
	sh.run(clone, "bash", ".ci/release", releaseTag)
	if after := state(); after != before {
		t.Errorf("the repository went from\n%s\nto\n%s", before, after)
	}
	tags := strings.Fields(sh.run(clone, "git", "tag", "--points-at", releaseTag))
	for module := range strings.FieldsSeq(sh.run(clone, "go", "list", "-m")) {
		dir := "." + strings.TrimPrefix(module, dendronModule)
		if !slices.Contains(tags, path.Join(dir, releaseTag)) {
			t.Errorf("%s is not among the tags %v", module, tags)
		}
		mod := sh.run(clone, "git", "show", releaseTag+":"+dir+"/go.mod")
		if regexp.MustCompile(`replace|dendronc/dendron\S* v0\.0\.0`).MatchString(mod) {
			t.Errorf("the released go.mod still needs the checkout:\n%s", mod)
		}
	}

	refuses := func(version, reason string) {
		if out, err := sh.try(clone, "bash", ".ci/release", version); err == nil || !strings.Contains(out, reason) {
			t.Errorf("releasing %s: want a failure with %q, got %v: %s", version, reason, err, out)
		}
	}
	refuses(releaseTag, "already there")
	refuses("0.2.0", "not a version")
	refuses("v2.0.0", "not a version")
	sh.must(os.WriteFile(filepath.Join(clone, "forgotten.go"), nil, 0o666))
	refuses("v0.2.0", "commit them first")
}

func fileURL(name string) string { return "file:///" + strings.TrimPrefix(filepath.ToSlash(name), "/") }
