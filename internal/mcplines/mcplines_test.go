package mcplines_test

import (
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"github.com/dendronc/dendron/internal/mcplines"
)

// echo reads all of the input first, and then answers each call with its parameters.
func echo(t *testing.T, input string) (output string, bad int) {
	var out strings.Builder
	conn := mcplines.New(strings.NewReader(input), &out, 100_000, func([]byte) error { bad++; return nil })
	var calls []*jsonrpc.Request
	for {
		message, err := conn.Read(t.Context())
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			t.Fatal(err)
		}
		if request, ok := message.(*jsonrpc.Request); ok && request.IsCall() {
			calls = append(calls, request)
		}
	}
	for _, call := range calls {
		if err := conn.Write(t.Context(), &jsonrpc.Response{ID: call.ID, Result: call.Params}); err != nil {
			t.Fatal(err)
		}
	}
	return out.String(), bad
}

func call(id, text string) string {
	return `{"jsonrpc":"2.0","id":` + id + `,"method":"m","params":["` + text + `"]}`
}

func answer(id, text string) string {
	return `{"jsonrpc":"2.0","id":` + id + `,"result":["` + text + `"]}`
}

func TestLinesAndBatches(t *testing.T) {
	long := strings.Repeat("x", 90_000)
	got, bad := echo(t, strings.Join([]string{
		"\ufeff" + call("1", "first") + "\r", "", "a banner", "[]", call("2", long), call("3", long+long),
		"[" + call("4", "a") + `,{"jsonrpc":"2.0","method":"note"},` + call(`"five"`, "b") + "]", call("6", "no line end"),
	}, "\n"))
	want := answer("1", "first") + "\n" + answer("2", long) + "\n[" + answer("4", "a") + "," + answer(`"five"`, "b") + "]\n" + answer("6", "no line end") + "\n"
	if got != want || bad != 3 {
		t.Errorf("%d bad lines, and:\n%s", bad, strings.ReplaceAll(got, long, "..."))
	}
}

func FuzzRead(f *testing.F) {
	f.Add("[" + call("1", "a") + "," + call("1", "b") + "]\n{\n" + call("1", "c"))
	f.Fuzz(func(t *testing.T, input string) {
		output, _ := echo(t, input)
		if _, bad := echo(t, output); bad > 0 {
			t.Errorf("it cannot read its own output:\n%s", output)
		}
	})
}
