package hook_test

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
)

func TestAToolThatIsNotDeclaredPassesWithoutTheStore(t *testing.T) {
	forEachClient(t, example, func(t *testing.T, a *assistant) {
		a.call("Glob", `[1]`).run()
		a.command("ls").run()
		a.userSpeaks().passes()
		if _, err := os.Stat(a.store); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("the store: %v", err)
		}
	})
}

func TestWhatIsJudgedIsWhatRuns(t *testing.T) {
	a := newAssistant(t, "claude-code", policy(t, `
tool copy(count: int, mode: string = "safe", depth?: int = 1, parts?: []{ name: string, size: int = 0 })
tool open(owner: string)
tool any_args() @open
rule copy { require args.depth == 1 else "Too deep." }
rule any_args { require args["force"] != true else "No force." }
tree work(me: string) { always copy, any_args, open(owner: me) }`), "--params", `{"me":"ann"}`)
	a.call("copy", `{"count":1.0,"mode":"safe","new":true,"depth":null,"parts":[{"name":"a","size":1,"new":1}]}`).run()
	a.call("copy", `{"count":1,"mode":"safe","depth":2}`).begin().refuses("Too deep")
	a.call("copy", `{"count":"1","mode":"safe"}`).begin().refuses("count must be given in full")
	a.call("copy", `{"count":1}`).begin().refuses("mode must be given")
	a.call("copy", `{"count":1,"mode":"safe","parts":[{"name":"a"}]}`).begin().refuses("parts must be given")
	a.call("copy", `{"mode":"safe"}`).begin().refuses("count: is required")
	a.call("open", `{}`).begin().refuses("owner must be given")
	a.call("open", `{"owner":"bob"}`).begin().refuses("pinned")
	a.call("open", `{"owner":"ann"}`).run()
	a.call("any_args", `{"force":true}`).begin().refuses("No force")

	a = newAssistant(t, "claude-code", example)
	a.call("Bash", `{"command":["git","push"]}`).begin().refuses("must be a string")
	a.call("Bash", `[]`).begin().refuses("not an object")
}

func TestACallWithNoEndRestrictsAndDoesNotJam(t *testing.T) {
	dir := policy(t, `
tool test()
tool edit()
tool push()
tool pay()
tool close()
rule push { needs test since edit else "Test first." }
rule pay { limit 2 else "Spent." }
rule close { until succeeded close else "Closed." }`)
	forEachClient(t, dir, func(_ *testing.T, a *assistant) {
		a.call("test", `{}`).started()
		a.call("push", `{}`).begin().refuses("Test first")
		a.call("test", `{}`).run()
		late := a.call("edit", `{}`).started()
		a.call("push", `{}`).begin().refuses("Test first")
		a.call("test", `{}`).run()
		a.call("push", `{}`).run()
		late.succeed() // it was running after all
		a.call("push", `{}`).begin().refuses("Test first")

		a.call("pay", `{}`).started()
		a.call("pay", `{}`).started()
		a.call("pay", `{}`).begin().refuses("Spent")
		a.call("close", `{}`).started()
		a.userSpeaks().passes()
		a.call("close", `{}`).begin().refuses("Closed")
	})
}

func TestManyCallsWithNoEndKeepTheirRestrictions(t *testing.T) {
	a := newAssistant(t, "codex", policy(t, "tool pay()\nrule pay { limit 70 }"))
	for range 70 {
		a.call("pay", `{}`).started()
	}
	a.call("pay", `{}`).begin().refuses("70")
}

func TestARepeatedEventCountsOnce(t *testing.T) {
	dir := policy(t, `
tool pay()
tool report()
rule pay { limit 2 else "Spent." }
rule report { require len(calls(pay)) == 1 }`)
	forEachClient(t, dir, func(_ *testing.T, a *assistant) {
		first := a.call("pay", `{}`).started()
		if a.client != "gemini" {
			first.started().started()
		}
		first.succeed()
		first.succeed()
		a.call("report", `{}`).run()
		first.started() // an id that comes again after its end is about to run again
		a.call("pay", `{}`).begin().refuses("Spent")
	})
}

func TestOfProcessesAtOnceOnlyTheLimitPasses(t *testing.T) {
	a := newAssistant(t, "claude-code", policy(t, "tool pay()\nrule pay { limit 3 }"))
	var passed atomic.Int64
	var all sync.WaitGroup
	for range 10 {
		all.Go(func() {
			cmd := exec.CommandContext(t.Context(), must(os.Executable()), append([]string{"hook", "--timeout", "10m"}, a.args()...)...)
			cmd.Stdin = a.event(a.call("pay", `{}`).fields)
			out, err := cmd.CombinedOutput()
			if err != nil {
				t.Errorf("%v: %s", err, out)
			}
			if string(out) == "{}\n" {
				passed.Add(1)
			}
		})
	}
	all.Wait()
	if passed.Load() != 3 {
		t.Errorf("%d calls passed", passed.Load())
	}
}

func TestASessionOutlastsAnEditOfItsPackage(t *testing.T) {
	const rule = "tool secret()\ntool send()\nrule send { until secret else \"No.\" }\n"
	a := newAssistant(t, "claude-code", policy(t, rule+"tool gone()"))
	a.call("gone", `{}`).run()
	running := a.call("secret", `{}`).started()
	a.dir = policy(t, rule+"tool added()")
	running.succeed()
	a.call("added", `{}`).run()
	a.call("send", `{}`).begin().refuses("No.")
}

func TestTheStoreHoldsNoResults(t *testing.T) {
	a := newAssistant(t, "claude-code", example)
	a.command("cat .env").started().exit("KEY=opensesame", 0)
	if stored := string(must(os.ReadFile(a.store))); strings.Contains(stored, "opensesame") || !strings.Contains(stored, "secret_in_shell") {
		t.Error("the store has the result, or lacks the call")
	}
}

func TestARuleFetchesThroughItsBackEnd(t *testing.T) {
	api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_, _ = fmt.Fprintf(w, `{"frozen":%t}`, r.URL.Path == "/branches/main")
	}))
	defer api.Close()
	a := newAssistant(t, "claude-code", policy(t, `api forge { url "`+api.URL+`" }
tool branch(name: string) -> { frozen: bool } { via forge "GET /branches/{name}"; readonly; timeout 1m }
tool merge(into: string)
rule merge {
  fetch target = branch(name: args.into)
  require !target.frozen else "Frozen."
}`))
	a.call("merge", `{"into":"main"}`).begin().refuses("Frozen")
	a.call("merge", `{"into":"next"}`).started()
	a.call("merge", `{"into":"next"}`).run()
}

func TestWhatCannotBeEnforcedIsRefusedAtLoad(t *testing.T) {
	const look = "tool look() -> { pin: string } { readonly }\ntool pay()\n"
	for cause, source := range map[string]string{
		"`hide out.pin`":       look + "rule * { rule look { hide out.pin } }",
		"`ensure out.pin":      look + `tree t { always *; rule look { ensure out.pin == "" } }`,
		"no via line":          look + `rule pay { fetch found = look(); require found.pin == "" }`,
		"timeout of slow":      "tool slow() { timeout 1s }",
		"prompts of tree t":    look + `tree t { system "Hello."; always * }`,
		"discover look":        look + "tree t { discover look; -> pay }",
		"several trees":        look + "tree a { -> look }\ntree b { -> pay }",
		"whole argument":       `tool many(paths: [](string @format("path")))`,
		"owner: is required":   "tool open(owner: string)\ntree t(owner: string) { -> open(owner: owner) }",
		`unknown type "strng"`: "tool broken(a: strng)",
	} {
		a := newAssistant(t, "claude-code", policy(t, source))
		a.call("Glob", `{}`).begin().exits(2, cause)
		run(t, nil, append(a.args(), "--print-settings")...).exits(2, cause)
	}
}

type readerFunc func()

func (f readerFunc) Read([]byte) (int, error) { f(); return 0, io.EOF }

func TestItFailsClosed(t *testing.T) {
	forEachClient(t, example, func(t *testing.T, a *assistant) {
		push := a.command("git push")
		for cause, stdin := range map[string]io.Reader{
			"damaged":            strings.NewReader(`{"hook_event_name":"Pre`),
			"end of JSON":        strings.NewReader(""),
			"no hook_event_name": strings.NewReader("null"),
			"no session":         a.event(push.fields, object{"session_id": "", "conversation_id": ""}),
			"no tool":            a.event(push.fields, object{"tool_name": nil}),
			"--client":           a.event(push.fields, object{"hook_event_name": "AheadOfTool"}),
			"panic":              readerFunc(func() { panic("a test of a panic") }),
		} {
			got := run(t, stdin, a.args()...)
			got.exits(2, cause)
			if !strings.Contains(got.out, `"deny"`) {
				t.Errorf("%s: the answer is %s", cause, got.out)
			}
		}
		for cause, flags := range map[string][]string{
			"unknown flag": {"--strore"}, "one of": {"--client", "vim"}, "a process of its own": {"--store", ":memory:"},
			"absolute path": {"--store", "s.db"}, "~bob": {"--store", "~bob/s.db"}, "is a folder": {"--store", a.folder},
			"above zero": {"--ttl", "0s"}, "no tree": {"--tree", "none"},
			"not a database": {"--store", writeFile(t, a.folder, "text.db", strings.Repeat("text ", 100))},
		} {
			run(t, a.event(push.fields), append(a.args(), flags...)...).exits(2, cause)
		}
		run(t, readerFunc(func() { <-t.Context().Done() }), append(a.args(), "--timeout", "1ms")...).exits(2, "--timeout of 1ms")

		// With no call waiting, status 2 would only mislead.
		a.dir = filepath.Join(a.folder, "missing")
		a.send(push.fields).exits(2, "missing")
		a.send(push.fields, object{"hook_event_name": a.after}).exits(1, "missing")
		a.userSpeaks().exits(1, "missing")
		a.send(object{"hook_event_name": "Stop"}).exits(1, "not an event")
	})
}
