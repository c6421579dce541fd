package learn_test

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"strings"
	"testing"

	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/learn"
)

const shop = `package shop
tool lookup(id: string, total: float = 10) -> { id: string, total: float }
tool inspect(broken: bool) -> { broken: bool }
tool refund(id: string, amount: float)
tool track(id: string)
tool coupon()
tool wipe()
tool survey()
tool edit()
tool ship()
tool cap(n: int)
tool close()
tool help()
tool outsider()
tool voucher()

tree t {
  always help
  -> lookup {
    -> inspect {
      damaged: when out.broken -> refund(id: lookup.id) { require args.amount <= lookup.total }
      else -> done
    }
    -> track(id: "T")
    -> coupon { limit 1 }
    -> wipe { confirm }
    -> survey { needs help }
    -> edit as change { -> ship { needs help since change } }
    -> cap { require args.n < 5 }
    -> close
  }
  assert refund after inspect.damaged
}
`

var echo = runtime.RunnerFunc(func(_ context.Context, _ runtime.Tool, args json.RawMessage) (any, error) { return args, nil })

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func open(t *testing.T, source string, config learn.Config) *learn.Learner {
	t.Helper()
	if config.Logger == nil {
		config.Logger = slog.New(slog.DiscardHandler)
	}
	return must(learn.Compile(t.Context(), source, config))
}

func branch(at, source string) learn.Branch { return learn.Branch{Tree: "t", At: at, Source: source} }

// play makes calls that are written as a name, and perhaps a space and arguments.
func play(t *testing.T, w *runtime.Walk, calls ...string) *runtime.Walk {
	t.Helper()
	for _, call := range calls {
		name, args, _ := strings.Cut(call, " ")
		if _, err := w.Call(t.Context(), name, []byte(args)); err != nil {
			t.Fatal(err)
		}
	}
	return w
}

func wantRefusal(t *testing.T, err error, part string) {
	t.Helper()
	if _, ok := errors.AsType[learn.Refusal](err); !ok || !strings.Contains(err.Error(), part) {
		t.Errorf("got %v, want a refusal with %q", err, part)
	}
}

func wantStatuses(t *testing.T, l *learn.Learner, want string) {
	t.Helper()
	var got []string
	for _, e := range l.Entries() {
		got = append(got, string(e.Status))
	}
	if strings.Join(got, " ") != want {
		t.Errorf("the entries are %v, want %s: %+v", got, want, l.Entries())
	}
}

const lookedUp = `lookup {"id":"A"}`

func thanks(context.Context, json.RawMessage) (any, error) { return "thanks", nil }
