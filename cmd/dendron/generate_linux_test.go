package main

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/dendronc/dendron/cmd/internal/cli/clitest"
	"github.com/dendronc/dendron/internal/testkit/modelserver"
	"github.com/dendronc/dendron/runtime/sandbox"
)

func TestMain(m *testing.M) {
	sandbox.Main()
	os.Exit(m.Run())
}

func TestGenerate(t *testing.T) {
	say := func(blocks ...string) modelserver.Reply {
		return modelserver.Say("```\n" + strings.Join(blocks, "\n```\n```\n") + "\n```")
	}
	const sound = "flow f(id: int) -> int { return stock(id: id) }"
	server := modelserver.Start(t, modelserver.Script(
		say("flow f(id: int) { sell(id: id) }"), say(sound),
		say("/// Doubles.\ntool twice(\n/// It.\nn: int) -> int", "def run(a): return len('x' * a['n']) * 2", `{"n": 1}`, `def test_a(): assert_eq(run({"n": 2}), 4)`)))
	shop := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "7") }))
	defer shop.Close()
	for _, variable := range append(server.Env(), "MODEL=anthropic/claude-sonnet-5-5", "SHOP="+shop.URL) {
		name, value, _ := strings.Cut(variable, "=")
		t.Setenv(name, value)
	}
	dir := t.TempDir()
	for name, text := range map[string]string{"sell.flow": "\ufeffflow f() {\r\n stock(id: 1)\r\n sell(id: 1)\r\n}", "shop.dendron": `package shop
		api shop { url env("SHOP") }
		tool stock(id: int) -> int { via shop "GET /stock/{id}"; readonly }
		tool sell(id: int) { via shop "POST /sell"; confirm }
		rule @readonly { limit 5 }
		tree sale { -> stock { -> sell; -> done } }`,
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for _, c := range []struct {
		args   []string
		status int
		want   string
	}{
		{[]string{"flow", dir, "count"}, 2, "--tree or --allow"},
		{[]string{"flow", dir, "count", "--tree", "sale", "--run", "--input", `{"id": 1}`}, 0, "}\n7\n"},
		{[]string{"flow", dir, "--from", filepath.Join(dir, "sell.flow"), "--tree", "sale"}, 0, "sell(id: 1)"},
		{[]string{"flow", dir, "--from", filepath.Join(dir, "sell.flow"), "--allow", "stock"}, 1, `"sell"`},
		{[]string{"tool", dir, "double it"}, 0, "tool twice("},
		{[]string{"call", dir, "twice", "--input", `{"n": 21}`}, 0, "42\n"},
		{[]string{"call", dir, "twice", "--input", `{"n": 900000000}`}, 1, "ran out of memory"},
		{[]string{"call", dir, "sell"}, 1, "generated tool"},
		{[]string{"tools"}, 2, "tool"},
	} {
		status, output := clitest.Run(t.Context(), rootCommand(), "", append([]string{"generate"}, c.args...)...)
		if status != c.status || !strings.Contains(output, c.want) {
			t.Errorf("%q gave status %d and:\n%s", c.args, status, output)
		}
	}
}
