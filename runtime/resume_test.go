package runtime_test

import (
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/dendronc/dendron/internal/sibling"
	"github.com/dendronc/dendron/runtime"
)

const shipping = `
tool find(id: string, weight: int) -> { id: string, weight: int } { readonly }
tool check(ok: bool) -> { ok: bool }
tool ship(id: string)
tool help()
tree packing(id: string) {
  always check { passed: when out.ok }
  -> ship(id: id) { needs check.passed; limit 2; on error -> help }
}
tree t {
  -> find { -> tree packing(id: find.id) }
}`

func packedWalk(t testing.TB) *runtime.Walk {
	w := startWalk(t, shipping, echo)
	mustCall(t, w, "find", `{"id":"<é>","weight":9007199254740993}`)
	if _, err := w.Do(t.Context(), runtime.Request{ID: "c2", Name: "check", Args: []byte(`{"ok":true}`)}); err != nil {
		t.Fatal(err)
	}
	return w
}

// The fixture is never rewritten: every later release must open it.
func TestResumeFormat1(t *testing.T) {
	saved, err := os.ReadFile("testdata/walk-v1.json")
	if err != nil {
		t.Fatal(err)
	}
	w, err := compileProgram(t, shipping).Resume(saved, echo)
	if err != nil {
		t.Fatal(err)
	}
	wantOffered(t, w, "ship check")
	if result, _ := w.Do(t.Context(), runtime.Request{ID: "c2", Name: "check", Args: []byte(`{"ok":true}`)}); !result.Repeated {
		t.Error("the recorded answer is lost")
	}
	if got := mustCall(t, w, "ship", "").Text; got != `{"id":"<é>"}` {
		t.Errorf("ship got %s", got)
	}
}

func TestResumeAfterRecompile(t *testing.T) {
	saved := save(t, packedWalk(t))
	for _, c := range []struct{ name, old, new, offered, problem string }{
		{"new tools and steps", "tree t {", "tool first()\ntree t {\n-> first", "ship check", ""},
		{"a new need, from history", "needs check.passed;", "needs check.passed, check since help;", "ship check", ""},
		{"a new need that is unmet", "needs check.passed; limit 2; on error -> help }", "needs check.passed, help }\nalways help", "check help", ""},
		{"a step is gone", "-> find { -> tree packing(id: find.id) }", `-> tree packing(id: "x")`, "", "no longer has find"},
		{"the tree is gone", "tree t {", "tree u {", "", `no tree "t"`},
		{"a kept result's type", "-> { id: string, weight: int }", `-> { id: "a" | "b", weight: int }`, "", "result of find no longer fits"},
		{"the type of a field that was not kept", "-> { id: string, weight: int }", "-> { id: string, weight: string }", "ship check", ""},
		{"a field that was not kept", "packing(id: find.id)", "packing(id: string(find.weight))", "", "more of the result of find"},
		{"a result that was not kept", "limit 2;", "limit 2; require check.ok;", "", "result of check, which this walk did not keep"},
	} {
		t.Run(c.name, func(t *testing.T) {
			w, err := compileProgram(t, strings.Replace(shipping, c.old, c.new, 1)).Resume(saved, echo)
			switch {
			case c.problem != "" && (!errors.Is(err, runtime.ErrChanged) || !strings.Contains(err.Error(), c.problem)):
				t.Errorf("got %v, want %q", err, c.problem)
			case c.problem == "" && err != nil:
				t.Error(err)
			case c.problem == "":
				wantOffered(t, w, c.offered)
			}
		})
	}
}

// The new program's proof starts from its own start, which this walk never passed.
func TestOldWalkCannotBreakNewAssertion(t *testing.T) {
	const tools = "tool a(ok: bool) -> { ok: bool }\ntool b()\n"
	w := startWalk(t, tools+"tree t { -> a { -> b } }", echo)
	mustCall(t, w, "a", `{"ok":false}`)
	stricter := compileProgram(t, tools+"tree t { -> a { fine: when out.ok -> b; else -> done }\nassert b after a.fine }")
	for range 2 {
		var err error
		w, err = stricter.Resume(save(t, w), echo)
		if err != nil {
			t.Fatal(err)
		}
		_, err = w.Call(t.Context(), "b", nil)
		wantOutcome(t, err, runtime.Refused, "b after a.fine")
	}
}

func TestInterruptedCall(t *testing.T) {
	w := packedWalk(t)
	request := runtime.Request{ID: "c3", Name: "ship"}
	if _, err := w.Admit(t.Context(), request); err != nil {
		t.Fatal(err)
	}
	saved := save(t, w)

	crashed, err := w.Program().Resume(saved, echo)
	if err != nil {
		t.Fatal(err)
	}
	wantOffered(t, crashed, "help check")
	_, err = crashed.Do(t.Context(), request)
	wantOutcome(t, err, runtime.Unknown, "interrupted")

	elsewhere, err := w.Program().Resume(saved, echo, sibling.Runtime.KeepRunning())
	if err != nil {
		t.Fatal(err)
	}
	if _, err := elsewhere.Running().Record("sent"); err != nil || !elsewhere.MayFinish() {
		t.Errorf("recording gave %v", err)
	}
}

func TestSavesOnlyWhatIsRead(t *testing.T) {
	w := startWalk(t, "tool a(secret: string)\ntool b()\ntree t { -> a { when text != \"\" -> b } }", echo)
	mustCall(t, w, "a", `{"secret":"hunter2"}`)
	if saved := save(t, w); strings.Contains(string(saved), "hunter2") {
		t.Errorf("saved %s", saved)
	}
}

func TestResumeRefuses(t *testing.T) {
	p := compileProgram(t, shipping)
	for saved, want := range map[string]string{
		``:                                    "damaged",
		`{}`:                                  "no version",
		`{"version":3,"nodes":1}`:             "format 3",
		`{"version":1,"package":"other"}`:     "this program is package p",
		`{"version":1,"package":"p","at":77}`: "damaged",
	} {
		if _, err := p.Resume([]byte(saved), echo); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", saved, err, want)
		}
	}
}

func FuzzResume(f *testing.F) {
	w := packedWalk(f)
	f.Add(save(f, w))
	if _, err := w.Admit(f.Context(), runtime.Request{ID: "c3", Name: "ship"}); err != nil {
		f.Fatal(err)
	}
	f.Add(save(f, w))
	p := w.Program()
	f.Fuzz(func(t *testing.T, saved []byte) {
		w, err := p.Resume(saved, echo)
		if err != nil {
			return
		}
		_, _ = w.Prompts()
		for _, tool := range w.Offered() {
			_, _ = w.Call(t.Context(), tool.Name(), nil)
		}
		if _, err := p.Resume(save(t, w), echo); err != nil {
			t.Errorf("what it saved does not resume: %v", err)
		}
	})
}
