package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/dendronc/dendron/bench/internal/measure"
)

// The generator runs no formatter afterwards, though its manual asks for two and gen's output is formatted.
const bamlGenerator = `generator target {
  output_type "go"
  output_dir "../"
  version "0.226.3"
  client_package_name "example.com/app"
}
`

func compareBAML(r *measure.Report) {
	catalog, module := measure.NewCatalog(1_000), measure.Module()
	baml := filepath.Join(filepath.Dir(measure.Python("importing")), "baml-cli")
	measure.WriteFile(filepath.Join(module, "baml_src", "catalog.baml"), bamlGenerator+bamlClasses(catalog))
	source := catalog.Source("catalog")

	s := measure.Commands(5,
		func() *exec.Cmd {
			measure.Check(os.RemoveAll(filepath.Join(module, "catalog")))
			measure.WriteFile(filepath.Join(module, "catalog", "catalog.dendron"), source)
			return measure.Command(module, measure.Dendronc(), "gen", "catalog")
		},
		func() *exec.Cmd {
			measure.Check(os.RemoveAll(filepath.Join(module, "baml_client")))
			return measure.Command(module, baml, "generate")
		},
	)
	r.Compare("gen, 1,000 tools", s[0].Time, "BAML", s[1].Time, 2)
	r.Compare("gen, 1,000 tools, CPU time", s[0].CPU, "BAML", s[1].CPU, 0)
}

// bamlClasses declares each tool as BAML's users do: a class for its arguments, and one for its result.
func bamlClasses(catalog measure.Catalog) string {
	var b strings.Builder
	for _, tool := range catalog {
		fmt.Fprintf(&b, "class Input_%s {\n", tool.Name)
		for _, param := range tool.Params {
			typ := param.Type
			if element, isList := strings.CutPrefix(typ, "[]"); isList {
				typ = element + "[]"
			}
			if param.Optional {
				typ += "?"
			}
			fmt.Fprintf(&b, "  %s %s @description(%q)\n", param.Name, typ, param.Description)
		}
		fmt.Fprintf(&b, "  @@description(%q)\n}\n", tool.Description)
		fmt.Fprintf(&b, "class Result_%s {\n  id string\n  count int\n  ok bool\n}\n", tool.Name)
	}
	return b.String()
}
