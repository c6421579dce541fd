// Importing measures dendronc import and gen against the OpenAPI generators for Go, and gen against BAML's generator.
package main

import (
	"os"
	"os/exec"
	"path/filepath"

	"github.com/dendronc/dendron/bench/internal/measure"
)

// The peers are programs, so they are installed at these versions and stay out of go.mod.
const (
	ogen        = "github.com/ogen-go/ogen/cmd/ogen@v1.27.0"
	oapiCodegen = "github.com/oapi-codegen/oapi-codegen/v2/cmd/oapi-codegen@v2.9.0"
)

// Each peer writes types and a client only, which is the nearest to what Dendron writes. Prefixing every enum value spares
// oapi-codegen a search for clashes, which is a third of its time on Stripe. Its skip-fmt would give code that does not build.
const (
	ogenConfig = `generator:
  ignore_not_implemented: [all]
  features: {disable_all: true, enable: [paths/client, client/request/validation]}
`
	oapiCodegenConfig = `package: api
output: api/api.go
generate: {models: true, client: true}
output-options: {resolve-type-name-collisions: true}
compatibility: {always-prefix-enum-values: true}
`
)

const repeats = 11

var peers = []string{"ogen", "oapi-codegen"}

func main() {
	measure.Main(func(r *measure.Report) {
		if corpus, ok := r.Corpus("import and gen of OpenAPI documents"); ok {
			w := newWorkspace()
			w.compareLarge(r, filepath.Join(corpus, "openapi-large"))
			w.compareSmall(r, filepath.Join(corpus, "openapi"))
		}
		compareBAML(r)
	})
}

// workspace has the peers' programs, and a module in which each contender writes the package api.
type workspace struct{ bin, module string }

func newWorkspace() workspace {
	w := workspace{measure.TempDir(), measure.Module()}
	for _, peer := range []string{ogen, oapiCodegen} {
		install := measure.Command(w.bin, "go", "install", peer)
		install.Env = append(install.Environ(), "GOBIN="+w.bin)
		measure.Output(install)
	}
	measure.WriteFile(filepath.Join(w.module, "ogen.yml"), ogenConfig)
	measure.WriteFile(filepath.Join(w.module, "oapi-codegen.yml"), oapiCodegenConfig)
	return w
}

// fresh returns a function that empties the package, and prepares a command.
func (w workspace) fresh(name string, args ...string) func() *exec.Cmd {
	return func() *exec.Cmd {
		measure.Check(os.RemoveAll(filepath.Join(w.module, "api")))
		measure.Check(os.Mkdir(filepath.Join(w.module, "api"), 0o777))
		return measure.Command(w.module, name, args...)
	}
}

func (w workspace) dendron(document string) func() *exec.Cmd {
	return w.fresh("sh", "-c", `"$0" import "$1" -o api && "$0" gen api`, measure.Dendronc(), document)
}

func (w workspace) peer(name, document string) func() *exec.Cmd {
	args := []string{"-config", name + ".yml"}
	if name == "ogen" {
		args = append(args, "-target", "api", "-package", "api")
	}
	return w.fresh(filepath.Join(w.bin, name), append(args, document)...)
}

func (w workspace) compareSmall(r *measure.Report, documents string) {
	for _, name := range []string{"petstore.yaml", "museum.yaml", "twilio-verify.json"} {
		document := filepath.Join(documents, name)
		s := measure.Commands(repeats, w.dendron(document), w.peer(peers[0], document), w.peer(peers[1], document))
		for i, peer := range peers {
			r.Compare("import and gen, "+name, s[0].Time, peer, s[i+1].Time, 2)
			r.Compare("import and gen, "+name+", CPU time", s[0].CPU, peer, s[i+1].CPU, 0)
		}
	}
}
