package play

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/dendronc/dendron/internal/compiler"
	"github.com/dendronc/dendron/runtime"
)

const ruledShop = `package shop
tool lookup(id: string) -> { paid: int, card: string } { readonly }
tool refund(id: string)
rule lookup { hide out.card }
rule refund {
  fetch order = lookup(id: args.id)
  require order.paid == 77 else "Nothing was paid."
}
`

func TestFetchesRunNothingUnlessAskedTo(t *testing.T) {
	s, ran := newPlayground(t), []string{}
	write(t, s, "shop.dendron", ruledShop)
	if err := s.load(compiler.Options{}); err != nil {
		t.Fatal(err)
	}
	s.key = "k"
	s.open = func(_ context.Context, program *compiler.Program) (runtime.Runner, func() error, error) {
		runner := runtime.RunnerFunc(func(_ context.Context, tool runtime.Tool, _ json.RawMessage) (any, error) {
			ran = append(ran, tool.Name())
			return `{"paid":77,"card":"4242"}`, nil
		})
		program.Tables.Backends = runner // as a host does
		return runner, nil, nil
	}
	live := post(s, "run", `{"key":"k","call":{"tool":"refund","args":"{\"id\":\"real\"}"}}`).Body.String()
	script := fmt.Sprintf(`{"provider":"mcp","moves":[%s,
{"tool":"refund","args":"{\"id\":\"1\"}","ending":"returns"},
{"tool":"lookup","args":"{\"id\":\"1\"}","ending":"returns","value":"{\"paid\":77,\"card\":\"4242\"}"},
{"tool":"refund","args":"{\"id\":\"1\"}","ending":"returns"}]}`, live)

	var view walkView
	if response := post(s, "walk", script); json.Unmarshal(response.Body.Bytes(), &view) != nil || len(view.History) != 5 {
		t.Fatal(response.Body)
	}
	var outcomes []string
	for _, move := range view.History[1:] {
		outcomes = append(outcomes, move.Outcome)
	}
	if got := strings.Join(outcomes, " "); got != "succeeded refused succeeded succeeded" || strings.Contains(view.History[3].Message, "4242") {
		t.Errorf("%+v", view.History)
	}
	if response := post(s, "save", script); response.Code != http.StatusOK {
		t.Errorf("%s\n%s", response.Body, view.Test)
	}
	if got := strings.Join(ran, " "); got != "lookup refund" {
		t.Errorf("really ran: %s", got)
	}
}
