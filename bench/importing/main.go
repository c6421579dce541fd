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

// Each peer writes types and a client only, which is the nearest to what Dendron writes.
const (
	ogenConfig = `generator:
  ignore_not_implemented: [all]
  features: {disable_all: true, enable: [paths/client, client/request/validation]}
`
	oapiCodegenConfig = `package: api
output: api/api.go
generate: {models: true, client: true}
output-options: {resolve-type-name-collisions: true}
`
)

const repeats = 11

func main() {
	measure.Main(func(r *measure.Report) {
		if documents, ok := r.Corpus("import and gen of OpenAPI documents", "openapi"); ok {
			compareOpenAPI(r, documents)
		}
		compareBAML(r)
	})
}

func compareOpenAPI(r *measure.Report, documents string) {
	bin, module := measure.TempDir(), measure.Module()
	for _, peer := range []string{ogen, oapiCodegen} {
		install := measure.Command(bin, "go", "install", peer)
		install.Env = append(install.Environ(), "GOBIN="+bin)
		measure.Output(install)
	}
	measure.WriteFile(filepath.Join(module, "ogen.yml"), ogenConfig)
	measure.WriteFile(filepath.Join(module, "oapi.yml"), oapiCodegenConfig)
	fresh := func(name string, args ...string) func() *exec.Cmd {
		return func() *exec.Cmd {
			measure.Check(os.RemoveAll(filepath.Join(module, "api")))
			measure.Check(os.Mkdir(filepath.Join(module, "api"), 0o777))
			return measure.Command(module, name, args...)
		}
	}
	for _, name := range []string{"petstore.yaml", "museum.yaml", "twilio-verify.json"} {
		document := filepath.Join(documents, name)
		s := measure.Commands(repeats,
			fresh("sh", "-c", `"$0" import "$1" -o api && "$0" gen api`, measure.Dendronc(), document),
			fresh(filepath.Join(bin, "ogen"), "-config", "ogen.yml", "-target", "api", "-package", "api", document),
			fresh(filepath.Join(bin, "oapi-codegen"), "-config", "oapi.yml", document),
		)
		for i, peer := range []string{"ogen", "oapi-codegen"} {
			r.Compare("import and gen, "+name, s[0].Time, peer, s[i+1].Time, 2)
			r.Compare("import and gen, "+name+", CPU time", s[0].CPU, peer, s[i+1].CPU, 0)
		}
	}
}
