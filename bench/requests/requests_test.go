// Package requests holds imported tools to their documents. Each operation is called through the gate with seeded
// arguments, and kin-openapi must accept the request that arrives and read the same values from it.
package requests

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/routers"

	"github.com/dendronc/dendron/compiler/importer"
	"github.com/dendronc/dendron/internal/compiler"
	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/internal/testkit/testenv"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/table"
	"github.com/dendronc/dendron/runtime/via"
)

const ownDocument = "testdata/styles.yaml"

// fillChances has the chance, in each call of a tool, that something optional is given.
var fillChances = []float64{1, 0.5, 0.5, 0}

func TestEveryStyleAndBody(t *testing.T) { openTrial(t, ownDocument).callAll() }

func TestTheCorpora(t *testing.T) {
	for _, name := range []string{
		"openapi/museum.yaml", "openapi/petstore.yaml", "openapi/twilio-verify.json",
		"openapi-large/kubernetes-apps.json", "openapi-large/slack-swagger2.json", "openapi-large/stripe.yaml",
	} {
		t.Run(filepath.Base(name), func(t *testing.T) { openTrial(t, testenv.Corpus(t, name)).callAll() })
	}
}

// The check has to fail for a tool that has lost any one of its styles, or its media type.
func TestAWrongRequestIsNoticed(t *testing.T) {
	trial, broken := openTrial(t, ownDocument), 0
	for _, tool := range trial.program.Tools {
		right := *tool.Via
		try := func(what string, wrong table.Via) {
			*tool.Via = wrong
			broken++
			if trial.call(tool, 0) == nil {
				t.Errorf("%s passes without %s", tool.Outside, what)
			}
		}
		for i, style := range right.Styles {
			if style.Reserved && style.Layout == table.Usual { // a server reads the same either way
				continue
			}
			wrong := right
			wrong.Styles = slices.Delete(slices.Clone(right.Styles), i, i+1)
			try("the style of "+style.Argument+" "+style.Key, wrong)
		}
		if right.Media != "" && trial.routes[routeKey(right.Method, right.Path)].Operation.RequestBody.Value.Content["*/*"] == nil {
			wrong := right
			wrong.Media = "application/vnd.other+json"
			try("its media type", wrong)
		}
		*tool.Via = right
	}
	t.Logf("%d broken tools were tried", broken)
}

// trial is one document, as the importer and as kin-openapi each read it.
type trial struct {
	t       *testing.T
	program *compiler.Program
	styled  map[*ir.Tool]table.Via // as imported, so that arguments stay the same when a test breaks a tool
	routes  map[string]*routers.Route
	runner  *via.Runner
	arrived chan arrival
	counts  map[string]int
}

type arrival struct {
	*http.Request
	body []byte
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

var pathParameter = regexp.MustCompile(`\{.*?\}`)

func routeKey(method, path string) string {
	return method + " " + pathParameter.ReplaceAllString(path, "{}")
}

func openTrial(t *testing.T, path string) *trial {
	data := must(os.ReadFile(path))
	imported := must(importer.Import(data, importer.Options{}))
	tr := &trial{
		t: t, program: must(compiler.Compile(string(imported.Text))), styled: map[*ir.Tool]table.Via{},
		routes: map[string]*routers.Route{}, arrived: make(chan arrival, 1), counts: map[string]int{},
		runner: &via.Runner{LookupEnv: func(string) (string, bool) { return "credential", true }},
	}
	mock := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		tr.arrived <- arrival{r, must(io.ReadAll(r.Body))}
		w.WriteHeader(http.StatusTeapot) // no reply has to fit a result's type
	}))
	t.Cleanup(mock.Close)
	t.Cleanup(func() { tr.runner.Close() })
	for _, tool := range tr.program.Tools {
		tool.Via.Backend.URL = atMock(tool.Via.Backend.URL, mock.URL)
		tr.styled[tool] = *tool.Via
	}

	spec := load(data)
	for path, item := range spec.Paths.Map() {
		for method, operation := range item.Operations() {
			tr.routes[routeKey(method, path)] = &routers.Route{Spec: spec, Path: path, PathItem: item, Method: method, Operation: operation}
		}
	}
	if len(tr.routes) != len(tr.program.Tools) {
		t.Fatalf("%d operations gave %d tools:\n%s", len(tr.routes), len(tr.program.Tools), strings.Join(imported.Notes, "\n"))
	}
	return tr
}

// atMock keeps only the query of an address, which may hold a credential.
func atMock(address table.Setting, mock string) table.Setting {
	for i, part := range address {
		if _, query, found := strings.Cut(part.Text, "?"); found {
			return append(table.Setting{{Text: mock + "?" + query}}, address[i+1:]...)
		}
	}
	return table.Setting{{Text: mock}}
}

func (tr *trial) callAll() {
	for _, tool := range tr.program.Tools {
		for round := range fillChances {
			if err := tr.call(tool, round); err != nil {
				tr.t.Errorf("%s, round %d: %.1500v", tool.Outside, round, err)
				break
			}
		}
	}
	tr.t.Logf("%6d operations", len(tr.routes))
	for _, what := range slices.Sorted(maps.Keys(tr.counts)) {
		tr.t.Logf("%6d %s", tr.counts[what], what)
	}
}

func (tr *trial) call(tool *ir.Tool, round int) error {
	styled := tr.styled[tool]
	route := tr.routes[routeKey(styled.Method, styled.Path)]
	if route == nil {
		return fmt.Errorf("the document has no %s %s", styled.Method, styled.Path)
	}
	seed := uint64(slices.Index(tr.program.Tools, tool))
	maker := maker{Rand: rand.New(rand.NewPCG(seed, uint64(round))), fill: fillChances[round], counts: tr.counts}
	args, meant := maker.call(tool.Params, &styled)

	for _, field := range styled.Backend.Fields {
		fields, _ := meant.body.(map[string]any)
		withCredential := map[string]any{field.Name: "credential"}
		maps.Copy(withCredential, fields)
		meant.body = withCredential
	}

	walk := must(tr.program.Runtime().Start("", nil, tr.runner, runtime.WithApprover(approve)))
	_, err := walk.Call(tr.t.Context(), tool.Outside, must(json.Marshal(args)))
	select {
	case got := <-tr.arrived:
		if err := (&reading{route, got, tr.counts}).check(meant); err != nil {
			return fmt.Errorf("%w\n%s %s %s", err, got.Method, got.RequestURI, got.body)
		}
		return nil
	default:
		return fmt.Errorf("nothing was sent: %w", err)
	}
}

func approve(context.Context, runtime.Approval) (bool, error) { return true, nil }

func parametersOf(route *routers.Route) (all []*openapi3.Parameter) {
	for _, p := range slices.Concat(route.Operation.Parameters, route.PathItem.Parameters) {
		if !slices.ContainsFunc(all, func(other *openapi3.Parameter) bool { return other.In == p.Value.In && other.Name == p.Value.Name }) {
			all = append(all, p.Value)
		}
	}
	return all
}
