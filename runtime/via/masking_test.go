package via_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"testing"

	"github.com/dendronc/dendron/compiler"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/via"
	"github.com/dendronc/dendron/runtime/via/internal/viatest"
)

// documents serves one document, and returns a function that opens the program with a new runner.
func documents(t *testing.T, document string) (func() *viatest.Rig, *recorder) {
	server := record(t, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, document) })
	env := map[string]string{"URL": server.URL, "TENANT": "northwind", "ACCOUNT": "12345678", "TOKEN": token}
	return func() *viatest.Rig {
		return viatest.New(t, `
			api docs { url env("URL"); header "X-Tenant": env("TENANT"); header "X-Account": env("ACCOUNT"); header "X-Token": env("TOKEN") }
			api archive { url env("URL") }
			tool read() -> { text: string, account: int } { via docs "GET /doc"; readonly }
			tool find(text: string) { via docs "GET /search"; readonly }
			tool write(text: string) { via docs "PUT /doc" }
			tool copy(text: string) { via archive "PUT /doc" }`, &via.Runner{}, env)
	}, server
}

func TestWhatIsNoCredentialStaysInResults(t *testing.T) {
	const document = `{"text":"Mail billing@northwind.example about [$TENANT].","account":12345678}`
	open, _ := documents(t, document)
	result, err := open().Call(t.Context(), "read", `{}`)
	if err != nil || result.Text != document || result.Value.(*via.Result).Masked {
		t.Errorf("got %+v, %v", result, err)
	}
	open().Want("write", `{"text":"[$TENANT]"}`, runtime.Succeeded, "")
}

func TestAMaskIsNeverWrittenBack(t *testing.T) {
	open, server := documents(t, `{"text": "token: tok-Zx81\/qq\u002B7", "account": 1}`)
	result, err := open().Call(t.Context(), "read", `{}`)
	if err != nil || result.Text != `{"text":"token: [$TOKEN]","account":1}` || !result.Value.(*via.Result).Masked {
		t.Fatalf("got %+v, %v", result, err)
	}
	server.take()
	args := `{"text":` + string(jsonv.Value(result.Text).Field("text")) + `}`
	for _, tool := range []string{"write", "copy"} {
		open().Want(tool, args, runtime.Failed, "[$TOKEN], the mask of a credential")
	}
	if seen := server.take(); len(seen) > 0 {
		t.Errorf("%s was sent", seen[0].body)
	}
	open().Want("find", args, runtime.Succeeded, "")
}

func TestAMaskNeverReachesAHandlerThatWrites(t *testing.T) {
	compiled, err := compiler.Compile(`package p
api docs { url "http://127.0.0.1:1"; header "Authorization": "Bearer " + env("DOCS_TOKEN") }
tool read() { via docs "GET /doc"; readonly }
tool store(text: string)`)
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv("DOCS_TOKEN", "tok-Zx81qq7")
	program := compiled.Runtime()
	program.Backends = &via.Runner{} // as a generated package sets it
	var stored []string
	handler := runtime.RunnerFunc(func(_ context.Context, _ runtime.Tool, args json.RawMessage) (any, error) {
		stored = append(stored, string(args))
		return "", nil
	})
	walk, err := program.Start("", nil, handler)
	if err != nil {
		t.Fatal(err)
	}
	_, masked := walk.Call(t.Context(), "store", []byte(`{"text":"token: [$DOCS_TOKEN]"}`))
	_, plain := walk.Call(t.Context(), "store", []byte(`{"text":"[$HOME]"}`))
	if masked == nil || plain != nil || len(stored) != 1 {
		t.Errorf("got %v and %v, and the handler stored %q", masked, plain, stored)
	}
}
