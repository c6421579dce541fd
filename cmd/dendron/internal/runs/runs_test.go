package runs_test

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/spf13/cobra"

	"github.com/dendronc/dendron/cmd/dendron/internal/host"
	"github.com/dendronc/dendron/cmd/dendron/internal/runs"
	"github.com/dendronc/dendron/cmd/internal/cli"
	"github.com/dendronc/dendron/cmd/internal/cli/clitest"
)

const source = `package bank
api bank { url env("DENDRON_TEST_BANK") }
tool pay(to: string) -> { paid: bool } { via bank "POST /pay"; confirm }
flow settle(to: string) -> bool { paid = pay(to: to); return paid.paid }
`

type bank struct {
	*testing.T
	dir, store string
	payments   atomic.Int32
}

func newBank(t *testing.T) *bank {
	b := &bank{T: t, dir: t.TempDir(), store: filepath.Join(t.TempDir(), "runs.db")}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		b.payments.Add(1)
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, `{"paid": true}`)
	}))
	t.Cleanup(server.Close)
	t.Setenv("DENDRON_TEST_BANK", server.URL)
	if err := os.WriteFile(filepath.Join(b.dir, "bank.dendron"), []byte(source), 0o600); err != nil {
		t.Fatal(err)
	}
	return b
}

func dendron(ctx context.Context, args ...string) (status int, output string) {
	return clitest.Run(ctx, cli.Root("dendron", "", runs.Command(), runs.WorkerCommand()), "", args...)
}

// runs checks the status of a subcommand, and a pattern in its output.
func (b *bank) runs(wantStatus int, pattern string, args ...string) {
	b.Helper()
	status, output := dendron(b.Context(), append([]string{"runs", "--store", b.store}, args...)...)
	if status != wantStatus || !regexp.MustCompile(pattern).MatchString(output) {
		b.Fatalf("%q gave status %d and:\n%s", args, status, output)
	}
}

// run does what dendron run does.
func (b *bank) run(job host.Job) string {
	cmd, result := &cobra.Command{}, json.RawMessage{}
	cmd.SetContext(b.Context())
	err := host.With(cmd, b.dir, host.Config{}.KeepingRuns(b.store), func(ctx context.Context, h *host.Host) (err error) {
		result, err = h.Run(ctx, job)
		return err
	})
	if err != nil {
		return err.Error()
	}
	return string(result)
}

// pause starts a run, and returns the id of its wait.
func (b *bank) pause(id string) string {
	b.Helper()
	message := b.run(host.Job{Name: "settle", ID: id, Input: json.RawMessage(`{"to": "Ann\u202e"}`)})
	match := regexp.MustCompile(`Ann\\u202e"}\n +dendron runs approve (?:one|'it'\\''s') (\w+)`).FindStringSubmatch(message)
	if match == nil {
		b.Fatal(message)
	}
	return match[1]
}

func TestLifeOfARun(t *testing.T) {
	b := newBank(t)
	b.runs(1, "there is no store at", "list")
	wait := b.pause("it's")
	b.runs(0, `it's +bank.settle +waiting`, "list")
	b.runs(0, `paid:approval +pay +waiting[^$]*runs approve`, "inspect", "it's")
	b.runs(1, "has not ended", "delete", "it's")
	b.runs(1, "does not settle", "answer", "it's", wait, "yes")
	b.runs(1, "does not settle", "settle", "it's", wait, "--repeat")
	b.runs(2, "not JSON", "settle", "it's", wait, "--result", "done")
	b.runs(1, "paused", "resume", b.dir, "it's")
	b.runs(0, "^$", "approve", "it's", wait)
	b.runs(1, "not waiting for that", "deny", "it's", wait)
	b.runs(0, `"status": "stopped"`, "list", "--json")
	b.runs(0, "^true\n$", "resume", b.dir, "it's")
	b.runs(0, `"result": true`, "inspect", "it's", "--json")
	b.runs(0, "^$", "delete", "it's")
	b.runs(1, "no such run", "inspect", "it's")
	b.runs(0, `^\[\]`, "list", "--json")
	b.runs(2, `did you mean "list"`, "lisst")
	if b.payments.Load() != 1 {
		t.Errorf("paid %d times", b.payments.Load())
	}
}

func TestRunAgain(t *testing.T) {
	b := newBank(t)
	again := host.Job{Name: "settle", ID: "one", Input: json.RawMessage(`{}`), NoInput: true}
	approved, other := again, host.Job{Name: "settle", ID: "one", Input: json.RawMessage(`{"to": "Bob"}`)}
	approved.Approved, approved.For = new(true), b.pause("one")
	otherApproved := other
	otherApproved.Approved, otherApproved.For = approved.Approved, approved.For
	for _, c := range []struct {
		job  host.Job
		want string
	}{{again, "paused"}, {otherApproved, "another input"}, {approved, "true"}, {again, "true"}, {other, "another input"}} {
		if got := b.run(c.job); !strings.Contains(got, c.want) {
			t.Fatalf("%+v: got %s, want %s", c.job, got, c.want)
		}
	}
}

func TestWorker(t *testing.T) {
	b := newBank(t)
	b.runs(0, "^$", "approve", "one", b.pause("one"))
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	go func() {
		for b.payments.Load() == 0 && ctx.Err() == nil {
			time.Sleep(10 * time.Millisecond)
		}
		cancel()
	}()
	if status, output := dendron(ctx, "worker", b.dir, "--store", b.store); status != 0 {
		t.Fatal(output)
	}
	b.runs(0, "succeeded", "list")
}

func TestNoSecretInErrors(t *testing.T) {
	closed := httptest.NewServer(nil)
	closed.Close()
	address := closed.Listener.Addr().String()
	for _, location := range []string{
		"postgres://ann:hunter2@" + address + "/db", "postgres://ann:hunter2/x@" + address, "postgre://ann:hunter2@" + address,
		"temporal://:hunter2@" + address, "temporals://:hunter2@" + address, "temporals://hunter2/x@" + address,
		"temporal:hunter2", "temporals://" + address + "?key=hunter2",
	} {
		if status, output := dendron(t.Context(), "runs", "list", "--store", location); status != 1 || strings.Contains(output, "hunter2") {
			t.Errorf("%s gave status %d and: %s", location, status, output)
		}
	}
}
