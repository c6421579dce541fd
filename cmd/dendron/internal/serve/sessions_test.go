package serve_test

import (
	"encoding/json"
	"net/http"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/dendronc/dendron/cmd/dendron/internal/serve"
	"github.com/dendronc/dendron/cmd/internal/cli"
)

const till = `package till

api bank { url env("BANK_URL") }

tool pay(to: string) -> string { via bank "POST /pay"; key to; timeout 1s }
tool close_day() -> string { via bank "POST /close" }

tree day {
  always pay
  -> close_day { limit 1 }
}
`

// operate runs dendron sessions, and returns all that it wrote.
func operate(t *testing.T, status int, db string, args ...string) string {
	t.Helper()
	var out strings.Builder
	root := cli.Root("dendron", "", serve.SessionsCommand())
	root.SetOut(&out)
	root.SetErr(&out)
	if got := cli.Run(root, append([]string{"sessions", "--store", db}, args...)); got != status {
		t.Fatalf("%q ended with %d:\n%s", args, got, &out)
	}
	return out.String()
}

func TestAnOperatorSettlesAndEndsASessionThatIsInUse(t *testing.T) {
	var hangs atomic.Bool
	startAPI(t, "BANK_URL", func(r *http.Request) string {
		if hangs.Swap(false) {
			<-r.Context().Done()
		}
		return `"done"`
	})
	dir := t.TempDir()
	db := filepath.Join(dir, "s.db")
	writeFile(t, dir, "till.dendron", till)
	contains(t, operate(t, 1, db, "list"), "there is no store at")

	m := connect(t, &sdk.CommandTransport{Command: command(t, dir, "--store", db, "--session", "monday")}, nil)
	hangs.Store(true)
	contains(t, m.call("pay", `{"to": "A"}`), "may or may not have taken effect")
	contains(t, m.call("pay", `{"to": "A"}`), "not safe to repeat", "cannot ask")
	contains(t, m.call("close_day", `{}`), "done")

	var listed []struct{ ID, Name, Package, Tree string }
	if err := json.Unmarshal([]byte(operate(t, 0, db, "list", "--json")), &listed); err != nil || len(listed) != 1 || listed[0].Name != "monday" {
		t.Fatal(listed, err)
	}
	contains(t, operate(t, 0, db, "list"), listed[0].ID, "monday", "till.day")
	contains(t, operate(t, 0, db, "inspect", dir, listed[0].ID), `pay(to: "A")`, "close_day has used 1 of its limit of 1")
	contains(t, operate(t, 1, db, "inspect", dir, "tuesday"), `no session "tuesday"`)
	contains(t, operate(t, 1, db, "settle", dir, "monday", "close_day"), `these are: pay(to: "A")`)

	operate(t, 0, db, "settle", dir, "monday", `pay(to: "A")`)
	contains(t, m.call("pay", `{"to": "A"}`), "done")
	contains(t, m.call("close_day", `{}`), "needs the user's approval")

	operate(t, 0, db, "end", "monday")
	if left := operate(t, 0, db, "list", "--json"); strings.TrimSpace(left) != "[]" {
		t.Error(left)
	}
	contains(t, m.call("close_day", `{}`), "This session has ended")
	contains(t, m.call("close_day", `{}`), "done")
}
