package via_test

import (
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/dendronc/dendron/compiler"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/flow"
	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/via"
	"github.com/dendronc/dendron/runtime/via/internal/viatest"
)

// replying starts an API at which get gives a fixed reply, and act gives back its query.
func replying(t *testing.T, status int, reply, source string) *viatest.Rig {
	t.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/act" {
			_, _ = io.WriteString(w, "acted "+r.URL.RawQuery)
			return
		}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, reply)
	}))
	t.Cleanup(server.Close)
	return viatest.New(t, `
api shop { url env("URL") }
type Bin { id: string, state: string, owner: { name: string, pin?: string }, made?: string @format_hint("date-time"), parts?: []{ id: string, size: int } }
tool get() @loose -> Bin { via shop "GET /bin"; readonly }
tool add() -> Bin @loose { via shop "POST /bin" }
tool act(v?: string) { via shop "GET /act" }
`+source, &via.Runner{}, map[string]string{"URL": server.URL})
}

func TestALooseReplyReachesTheModel(t *testing.T) {
	for _, c := range []struct {
		status      int
		reply, want string
		strays      bool
	}{
		{201, `{"id": "b1", "state": "new", "owner": {"name": "a"}, "made": "yesterday"}`, `"made":"yesterday"`, false},
		{201, `{"id": "b1", "owner": null, "n": 9007199254740993}`, `{"id":"b1","owner":null,"n":9007199254740993}`, true},
		{202, `[1]`, `[1]`, true},
		{200, `<p>Made b1`, `<p>Made b1`, true},
		{200, `{"id": "b1", "id": "b2"}`, `b2`, true},
		{204, ``, `204 No Content`, true},
	} {
		result, err := replying(t, c.status, c.reply, "").Call(t.Context(), "add", `{}`)
		if err != nil || !strings.Contains(result.Text, c.want) || result.Strays != c.strays {
			t.Errorf("%s: got %q, strays %v, %v", c.reply, result.Text, result.Strays, err)
		}
	}
}

func TestALooseToolPromisesNoOutputSchema(t *testing.T) {
	program := replying(t, 200, "", `tool strict() -> Bin { via shop "GET /bin" }`).Program
	for _, definition := range program.Definitions(runtime.MCP) {
		if tool := jsonv.Value(definition); (tool.Field("outputSchema") != "") != (tool.Field("name") == `"strict"`) {
			t.Errorf("got %s", definition)
		}
	}
}

// Each program lets act run only if the state is not "locked". A state that is off its type must not pass for that,
// and a slip in a field that nothing reads must not matter.
func TestOnlyTheFieldsThatAreReadMustFit(t *testing.T) {
	const open = `state != "locked"`
	for name, source := range map[string]string{
		"a branch":         `tree main { -> get { when out.OPEN -> act } }`,
		"else":             `tree main { -> get { when out.state == "locked" -> done; else -> act } }`,
		"a later step":     `tree main { -> get { -> act { require get.OPEN } } }`,
		"a nil test":       `tree main { -> get { -> act { require get.state != nil } } }`,
		"a pin":            `tree main { -> get { -> act(v: get.state) } }`,
		"a step's calls":   `tree main { -> get { -> act { require all(calls(get), .out.OPEN) } } }`,
		"the last call":    `tree main { -> get { -> act { require calls(get)[-1].out.OPEN } } }`,
		"a sub-tree":       `tree main { -> get { -> tree inner(s: get.state) } }` + "\n" + `tree inner(s: string) { -> act }`,
		"a rule's history": `tree main { -> get { -> act } }` + "\n" + `rule act { require all(calls(get), .out.OPEN) }`,
		"a fetch":          `tree main { -> get { -> act } }` + "\n" + `rule act { fetch bin = get(); let same = bin; require same.OPEN }`,
		"ensure":           `tree main { -> get { -> act } }` + "\n" + `rule get { ensure out.OPEN }`,
		"a function":       `tree main { -> get { when free(out) -> act } }` + "\n" + `fn free(bin: Bin) -> bool = bin.OPEN`,
	} {
		for reply, passes := range map[string]bool{
			`{"id": 7, "state": "new", "owner": null}`:           true,
			`{"id": "b", "state": 7, "owner": {"name": "a"}}`:    false,
			`{"id": "b", "state": null, "owner": {"name": "a"}}`: false,
			`{"id": "b", "owner": {"name": "a"}}`:                false,
			`["new"]`:                                            false,
			`new`:                                                false,
		} {
			t.Run(name, func(t *testing.T) {
				rig := replying(t, 200, reply, strings.ReplaceAll(source, "OPEN", open))
				walk, err := rig.Program.Start("main", nil, rig.Runner)
				if err != nil {
					t.Fatal(err)
				}
				_, err = walk.Call(t.Context(), "get", nil)
				if failed, ok := errors.AsType[*runtime.CallError](err); ok && failed.Outcome != runtime.Succeeded && name != "ensure" {
					t.Errorf("%s: get ended as %v: %v", reply, failed.Outcome, err)
				}
				if _, err := walk.Call(t.Context(), "act", nil); (err == nil) != passes {
					t.Errorf("%s: act gave %v", reply, err)
				}
			})
		}
	}
}

func TestAConditionOnAStrayNamesItAndKeepsTheReply(t *testing.T) {
	rig := replying(t, 201, `{"id": "b1", "state": "new", "owner": {}}`, `tree main { -> add { when out.owner.name != "" -> act } }`)
	walk, err := rig.Program.Start("main", nil, rig.Runner)
	if err != nil {
		t.Fatal(err)
	}
	_, err = walk.Call(t.Context(), "add", nil)
	if err == nil || !strings.Contains(err.Error(), "owner.name is missing") || !strings.Contains(err.Error(), `"b1"`) {
		t.Errorf("got %v", err)
	}
}

func TestHideHoldsWhateverTheReply(t *testing.T) {
	for reply, shown := range map[string]string{
		`{"id": "b1", "owner": {"name": 7, "pin": "4321"}}`:                         "b1",
		`{"id": "b1", "state": "new", "owner": [{"name": "a", "pin": "4321"}]}`:     "b1",
		`{"id": "b1", "state": "new", "owner": "name=a pin=4321"}`:                  "b1",
		`{"id": "b1", "state": {"pin": "4321"}, "owner": {"name": "a"}}`:            "b1",
		`{"data": {"id": "b1", "owner": {"pin": "4321"}}}`:                          "not as described",
		`{"id": "b1", "state": "new", "owner": {"pin": "1"}, "owner": {"x": 4321}}`: "not as described",
		`the pin is 4321`: "not as described",
	} {
		rig := replying(t, 200, reply, `rule add { hide out.owner.pin }`)
		if text := rig.Want("add", `{}`, runtime.Succeeded, shown); strings.Contains(text, "4321") {
			t.Errorf("%s leaks as %s", reply, text)
		}
	}
}

func TestFlowsReadLooseReplies(t *testing.T) {
	const reply = `{"id": "b1", "state": 7, "owner": {"name": "a"}, "parts": [{"id": "p1", "size": "big"}]}`
	for _, rules := range []string{"", "rule get { limit 9 }", "rule get { hide out.owner.pin }"} {
		for body, want := range map[string]string{
			`-> string { bin = get(); return bin.id }`:                                            `"b1"`,
			`-> []string { bin = get(); return each part in bin.parts ?? [] -> act(v: part.id) }`: `["acted v=p1"]`,
			`-> bool { bin = get(); return bin.state != "locked" }`:                               "state is missing",
			`-> string { bin = get(); return act(v: bin.state) }`:                                 "state is missing",
			`-> Bin { return get() }`:                                                             "not as described, at result.state",
		} {
			rig := replying(t, 200, reply, rules+"\nflow f() "+body)
			result, err := flow.Run(t.Context(), rig.Program, "f", nil, rig.Runner)
			got := string(result)
			if err != nil {
				got = err.Error()
			}
			if !strings.Contains(got, want) {
				t.Errorf("%s %s: got %s, want %s", rules, body, got, want)
			}
		}
	}
}

func TestAKeptStrayOutlastsASave(t *testing.T) {
	const tree = `tree main { -> get { -> act { require get.state != "locked" } } }`
	rig := replying(t, 200, `{"id": "b", "state": 7, "owner": {"name": "a"}}`, tree)
	walk, err := rig.Program.Start("main", nil, rig.Runner)
	if err == nil {
		_, err = walk.Call(t.Context(), "get", nil)
	}
	if err != nil {
		t.Fatal(err)
	}
	saved, err := walk.MarshalJSON()
	if err != nil {
		t.Fatal(err)
	}
	for _, source := range []string{tree, strings.Replace(tree, "locked", "closed", 1)} {
		later := replying(t, 200, "", source)
		walk, err := later.Program.Resume(saved, later.Runner)
		if err != nil {
			t.Fatal(err)
		}
		if _, err := walk.Call(t.Context(), "act", nil); err == nil {
			t.Errorf("%s: act ran", source)
		}
	}
}

// A condition that fails takes no branch, so it leaves on offer the standing steps that every branch would end.
func TestProofsAllowForAStray(t *testing.T) {
	const source = `package p
tool get() LOOSE -> { state: string } { readonly }
tool risky()
tree main {
  always risky { needs get }
  -> get { when out.state == "a" -> done for good; else -> done for good }
  assert never risky after get
}`
	for loose, proved := range map[string]bool{"": true, "@loose": false} {
		_, err := compiler.Compile(strings.Replace(source, "LOOSE", loose, 1))
		if (err == nil) != proved || err != nil && !strings.Contains(err.Error(), "never risky after get") {
			t.Errorf("with %q: %v", loose, err)
		}
	}
}
