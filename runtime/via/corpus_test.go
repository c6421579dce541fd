package via_test

import (
	"encoding/json"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/dendronc/dendron/compiler/importer"
	"github.com/dendronc/dendron/internal/compiler"
	"github.com/dendronc/dendron/internal/compiler/exprs"
	"github.com/dendronc/dendron/internal/testkit/testenv"
	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/table"
	"github.com/dendronc/dendron/runtime/via"
)

// Every operation is called with every argument, and the request is read back with the standard library's parsers.
func TestImportedAPIs(t *testing.T) {
	const awkward = `a b/c?d&e=f;g#h%i+é`
	for _, name := range []string{"museum.yaml", "petstore.yaml", "twilio-verify.json"} {
		t.Run(name, func(t *testing.T) {
			server := record(t, nil)
			imported := must(importer.Import(must(os.ReadFile(testenv.Corpus(t, "openapi", name))), importer.Options{}))
			compiled := must(compiler.Compile(string(imported.Text)))
			for _, tool := range compiled.Tables.Tools {
				tool.Via.Backend.URL = table.Setting{{Text: server.URL}}
			}
			runner := &via.Runner{LookupEnv: func(string) (string, bool) { return "credential", true }}
			defer runner.Close()
			t.Logf("%d operations", len(compiled.Tools))
			for tool := range compiled.Runtime().AllTools() {
				route := compiled.Tables.Tools[tool.ID()].Via
				var args []jsonv.Member
				for _, field := range compiled.Tools[tool.ID()].Params.Fields {
					value := exprs.Sample(field.Type)
					if value.Kind() == jsonv.StringKind || value.IsNull() {
						value = jsonv.Text(awkward)
					} else if value.Kind() == jsonv.ListKind {
						value = jsonv.List(jsonv.Text(awkward), "2")
					}
					args = append(args, jsonv.Member{Key: field.Outside, Value: value})
				}
				if _, err := runner.RunTool(t.Context(), tool, json.RawMessage(jsonv.Object(args...))); err != nil {
					t.Fatalf("%s: %v", tool, err)
				}
				got := server.take()[0]
				path := regexp.MustCompile("^" + regexp.MustCompile(`\{.*?\}`).ReplaceAllString(route.Path, "[^/]+") + "$")
				if got.Method != route.Method || !path.MatchString(got.URL.EscapedPath()) {
					t.Errorf("%s: sent %s %s for %s %s", tool, got.Method, got.URL, route.Method, route.Path)
				}
				for _, header := range route.Backend.Headers {
					if !strings.HasSuffix(got.Header.Get(header.Name), "credential") {
						t.Errorf("%s: %s was not sent", tool, header.Name)
					}
				}
				for i, arg := range args {
					if !arrived(got, route, route.Places[i], arg) {
						t.Errorf("%s: %s = %s is not in %s, %v, %s", tool, arg.Key, arg.Value, got.URL, got.Header, got.body)
					}
				}
			}
		})
	}
}

func arrived(got recorded, route *table.Via, place table.Place, arg jsonv.Member) bool {
	want := []string{arg.Value.Plain()}
	if arg.Value.Kind() == jsonv.ListKind {
		want = nil
		for item := range arg.Value.Items() {
			want = append(want, item.Plain())
		}
	}
	switch {
	case place == table.InPath:
		segment := slices.Index(strings.Split(route.Path, "/"), "{"+arg.Key+"}")
		return must(url.PathUnescape(strings.Split(got.URL.EscapedPath(), "/")[segment])) == want[0]
	case place == table.InQuery:
		return slices.Equal(got.URL.Query()[arg.Key], want)
	case place == table.InHeader:
		return got.Header.Get(arg.Key) == want[0]
	case route.Form:
		return slices.Equal(must(url.ParseQuery(got.body))[arg.Key], want)
	case place == table.AsBody:
		return got.body == string(arg.Value)
	}
	return must(jsonv.Parse([]byte(got.body))).Field(arg.Key) == arg.Value
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
