package learn_test

import (
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/learn"
	"github.com/dendronc/dendron/runtime/store"
)

func teach(t *testing.T, l *learn.Learner) {
	t.Helper()
	must(l.AddTool(t.Context(), "/// Sends a postcard.\ntool thank()", thanks))
	must(l.AddBranch(t.Context(), branch("close", "when lookup.total < 50 -> thank")))
	must(l.AddNote(t.Context(), "track", "Finds a \"parcel\" }\n{{ in the post }}"))
}

var funcs = map[string]learn.Func{"thank": thanks}

func TestALiveWalkTakesUpWhatIsLearned(t *testing.T) {
	l := open(t, shop, learn.Config{})
	w := play(t, must(l.Start("t", nil, echo)), lookedUp)
	teach(t, l)
	if result := must(play(t, w, "close").Call(t.Context(), "thank", nil)); result.Text != "thanks" {
		t.Errorf("got %q", result.Text)
	}
	for query, want := range map[string]string{"postcard": "thank", "parcel": "track"} {
		if found := l.Program().Search(query, 1); len(found) != 1 || found[0].Tool.Name() != want {
			t.Errorf("%s finds %v", query, found)
		}
	}
	if e := l.Entries()[1]; e.Calls != 1 || e.Successes != 1 || e.LastUsed.IsZero() {
		t.Errorf("the branch has %+v", e)
	}
}

func TestAWalkThatWouldBreakAnAssertionStays(t *testing.T) {
	const source = "package p\ntool a()\ntool b()\ntool c()\ntree t { -> a { -> c; -> b { needs a } }; assert b after a }"
	l := open(t, source, learn.Config{})
	must(l.AddBranch(t.Context(), branch("", "-> goto c")))
	skipped, inOrder := must(l.Start("t", nil, echo)), must(l.Start("t", nil, echo)) // both are offered c at once
	must(l.Prune(t.Context(), func(learn.Entry) bool { return true }))
	play(t, inOrder, "a")
	must(l.AddBranch(t.Context(), branch("c", "-> b as late")))

	play(t, inOrder, "c", "b")
	if err := l.Adopt(skipped); err == nil || !strings.Contains(err.Error(), "does not hold from where the walk stands") {
		t.Errorf("got %v", err)
	}
	resumed := must(l.Resume(must(skipped.MarshalJSON()), echo))
	for _, w := range []*runtime.Walk{skipped, resumed} {
		if _, err := play(t, w, "c").Call(t.Context(), "b", nil); err == nil {
			t.Error("b ran with no a before it")
		}
	}
}

func TestToolsMustBeExactlyOneTool(t *testing.T) {
	l := open(t, shop, learn.Config{})
	for source, part := range map[string]string{
		"import \"../x\"\ntool a()": "exactly one", "tool a()\ntool b()": "exactly one", `server s { command "x" }`: "exactly one",
		"tool a() { via s }": "via", "tool find_tools()": "is taken", "tool track(x: int)": "track", "tool a(x: Nope)": "Nope",
	} {
		_, err := l.AddTool(t.Context(), source, thanks)
		wantRefusal(t, err, part)
	}
	wantStatuses(t, l, "")
}

func TestStateSurvivesARecompile(t *testing.T) {
	var log strings.Builder
	config := learn.Config{File: filepath.Join(t.TempDir(), "new", "learned.json"), Logger: slog.New(slog.NewTextHandler(&log, nil))}
	teach(t, open(t, shop, config))
	wantStatuses(t, open(t, shop, config), "unfit unfit active")
	if !strings.Contains(log.String(), "no code for thank") {
		t.Errorf("logged %q", &log)
	}
	config.Funcs = funcs
	changed := open(t, strings.Replace(shop, "-> close", "", 1), config)
	must(changed.AddNote(t.Context(), "help", "More."))
	wantStatuses(t, changed, "active unfit active active")
	if exported := string(changed.Export()); !strings.Contains(exported, "no longer fits") {
		t.Error(exported)
	}
	wantStatuses(t, open(t, shop, config), "active active active active")
}

func TestAnExportIsNotDoubled(t *testing.T) {
	config := learn.Config{Store: store.NewMemory(), Funcs: funcs}
	l := open(t, shop, config)
	teach(t, l)
	saved := must(play(t, must(l.Start("t", nil, echo)), lookedUp, "close").MarshalJSON())
	exported := strings.TrimPrefix(string(l.Export()), "package shop\n")
	for _, reviewed := range []string{exported, strings.Replace(exported, "50", "40", 1), regexp.MustCompile("// learned.*").ReplaceAllString(exported, "")} {
		next := open(t, shop+reviewed, config)
		wantStatuses(t, next, "merged merged merged")
		play(t, must(next.Resume(saved, echo)), "thank")
	}
}

func TestFormat1(t *testing.T) {
	file := filepath.Join(t.TempDir(), "learned.json")
	fixture := string(must(os.ReadFile("testdata/format1.json")))
	for text, problem := range map[string]string{
		fixture: "", "\uFEFF" + strings.ReplaceAll(fixture, "\n", "\r\n"): "",
		fixture[:100]: "damaged", `{"version":2,"entries":7}`: "format 2", `{}`: "no version", `{"version":1,"package":"x"}`: "package x",
	} {
		must(0, os.WriteFile(file, []byte(text), 0o600))
		l, err := learn.Compile(t.Context(), shop, learn.Config{File: file, Funcs: funcs})
		if problem == "" {
			wantStatuses(t, must(l, err), "active active active")
		} else if err == nil || !strings.Contains(err.Error(), problem) || string(must(os.ReadFile(file))) != text {
			t.Errorf("got %v, want %q and the file left alone", err, problem)
		}
	}
}

func TestReplicasLoseNothing(t *testing.T) {
	config := learn.Config{Store: store.NewMemory()}
	var all sync.WaitGroup
	for replica := range 3 {
		l := open(t, shop, config)
		for i := range 4 {
			all.Go(func() {
				must(l.AddNote(t.Context(), "help", fmt.Sprint("note ", replica, i)))
				must(l.AddBranch(t.Context(), branch("close", "-> voucher")))
				play(t, must(l.Start("t", nil, echo)), lookedUp, "close", "voucher")
				must(0, l.Sync(t.Context()))
			})
		}
	}
	all.Wait()
	entries, calls := open(t, shop, config).Entries(), 0
	for _, e := range entries {
		calls += e.Calls
	}
	if len(entries) != 13 || calls != 12 {
		t.Errorf("%d entries and %d calls", len(entries), calls)
	}
}

func TestStoredWalksOutlastPruning(t *testing.T) {
	s := store.NewMemory()
	one, two := open(t, shop, learn.Config{Store: s}), open(t, shop, learn.Config{Store: s})
	must(one.AddBranch(t.Context(), branch("close", "-> voucher")))
	walks := store.NewWalks(s, one, echo, store.WalksConfig{})
	must(0, walks.Create(t.Context(), "w", "t", nil))
	must(walks.Call(t.Context(), "w", "lookup", []byte(`{"id":"A"}`)))
	must(walks.Call(t.Context(), "w", "close", nil))
	if dropped := must(one.Prune(t.Context(), learn.Stale(time.Now().Add(-time.Hour)))); len(dropped) != 0 {
		t.Errorf("pruned %v", dropped)
	}
	must(one.Prune(t.Context(), learn.Stale(time.Now().Add(time.Hour))))
	wantStatuses(t, one, "")
	must(store.NewWalks(s, two, echo, store.WalksConfig{}).Call(t.Context(), "w", "voucher", nil))
	if _, err := play(t, must(two.Start("t", nil, echo)), lookedUp, "close").Call(t.Context(), "voucher", nil); err == nil {
		t.Error("a new walk has the pruned branch")
	}
}

func TestRejectedSuggestionsAreSuppressed(t *testing.T) {
	config := learn.Config{Store: store.NewMemory()}
	l := open(t, shop, config)
	wantSuggested := func(want string) {
		t.Helper()
		if tool, _ := play(t, must(l.Start("t", nil, echo)), lookedUp, "help").Suggested(); tool.Name() != want {
			t.Errorf("suggested %s, want %s", tool, want)
		}
	}
	for range 2 {
		play(t, must(l.Start("t", nil, echo)), lookedUp, "close")
		wantSuggested("inspect")
	}
	must(0, l.Reject("t", "inspect"))
	must(0, l.Sync(t.Context()))
	l = open(t, shop, config)
	wantSuggested("track")
	play(t, must(l.Start("t", nil, echo)), lookedUp, `inspect {"broken":false}`)
	wantSuggested("inspect")
}
