package main

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/dendronc/dendron/bench/internal/measure"
	"github.com/dendronc/dendron/internal/goname"
)

// Both programs print how many nanoseconds their main took.
const (
	dendronProgram = `package main

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/dendronc/dendron/runtime"
)

type idle struct{ Handlers }

func (idle) %[1]s(context.Context, %[1]sInput) (%[1]sResult, error) { return %[1]sResult{OK: true}, nil }

func main() {
	start := time.Now()
	walk, err := Start(idle{})
	if err != nil {
		log.Fatal(err)
	}
	listed := len(walk.Tools(runtime.MCP))
	if _, err := walk.Call(context.Background(), %[2]q, []byte(%[3]q)); err != nil || listed != %[4]d {
		log.Fatal(err, listed)
	}
	fmt.Print(time.Since(start).Nanoseconds())
}
`
	// The SDK is given finished schemas, which spares it inferring them from Go types, and it answers nothing.
	sdkProgram = `package main

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

var tools = []struct{ name, description, schema string }{
%s}

type result struct {
	ID    string
	Count int64
	OK    bool
}

func idle(context.Context, *mcp.CallToolRequest, map[string]any) (*mcp.CallToolResult, result, error) {
	return nil, result{OK: true}, nil
}

func main() {
	start := time.Now()
	server := mcp.NewServer(&mcp.Implementation{Name: "catalog"}, nil)
	for _, t := range tools {
		mcp.AddTool(server, &mcp.Tool{Name: t.name, Description: t.description, InputSchema: json.RawMessage(t.schema)}, idle)
	}
	fmt.Print(time.Since(start).Nanoseconds())
}
`
)

func firstAnswer(r *measure.Report) {
	const repeats = 15
	catalog, module := measure.NewCatalog(1000), measure.Module()
	ours, theirs := buildWithDendron(module, catalog), buildWithSDK(module, catalog)

	var ourTimes, theirTimes []measure.Quantity
	for range repeats {
		ourTimes, theirTimes = append(ourTimes, timeOfMain(ours)), append(theirTimes, timeOfMain(theirs))
	}
	const peer = "MCP Go SDK, registering"
	r.Compare("start to first answer, 1,000 tools", measure.Median(ourTimes), peer, measure.Median(theirTimes), 100)

	s := measure.Commands(repeats,
		func() *exec.Cmd { return measure.Command(module, ours) },
		func() *exec.Cmd { return measure.Command(module, theirs) })
	r.Compare("the same as whole processes, exec to exit", s[0].Time, peer, s[1].Time, 100)
}

func timeOfMain(program string) measure.Quantity {
	nanoseconds := measure.Must(strconv.Atoi(string(measure.Output(measure.Command("", program)))))
	return measure.Duration(time.Duration(nanoseconds))
}

func buildWithDendron(module string, catalog measure.Catalog) string {
	called := catalog[len(catalog)-1]
	samples := map[string]string{"string": `"a"`, "int": "1", "float": "1.5", "bool": "true", "[]string": `["a"]`}
	var args []string
	for _, p := range called.Params {
		args = append(args, fmt.Sprintf("%q:%s", p.Name, samples[p.Type]))
	}
	dir := filepath.Join(module, "ours")
	measure.WriteFile(filepath.Join(dir, "catalog.dendron"), catalog.Source("main"))
	measure.Output(measure.Command(dir, measure.Dendronc(), "gen", "."))
	return build(dir, fmt.Sprintf(dendronProgram, goname.Exported(called.Name), called.Name, "{"+strings.Join(args, ",")+"}", len(catalog)))
}

func buildWithSDK(module string, catalog measure.Catalog) string {
	var rows strings.Builder
	for _, t := range catalog {
		fmt.Fprintf(&rows, "\t{%q, %q, %q},\n", t.Name, t.Description, t.Schema())
	}
	return build(filepath.Join(module, "theirs"), fmt.Sprintf(sdkProgram, &rows))
}

func build(dir, main string) string {
	program := filepath.Join(dir, "program")
	measure.WriteFile(filepath.Join(dir, "main.go"), main)
	measure.Output(measure.Command(dir, "go", "build", "-o", program, "."))
	return program
}
