package runtime_test

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/dendronc/dendron/internal/sibling"
	"github.com/dendronc/dendron/runtime"
)

const files = `
type Part { id: string, note: string }
type File { path: string, body: string, size: int, parts: []Part, meta: map[string]string }
tool read(path: string, body: string, size: int, parts: []Part, meta: map[string]string) -> File { readonly }
tool use(v?: json) { readonly }
fn pathOf(file: File) -> string = file.path
`

// fileArgs marks each string with its field and its call, so that a test can see which of them a walk has kept.
func fileArgs(n int) string {
	return strings.ReplaceAll(`{"path":"pathN","body":"bodyN","size":N,"parts":[{"id":"idN","note":"noteN"}],"meta":{"a":"tagN","b":"otherN"}}`, "N", fmt.Sprint(n))
}

var marks = regexp.MustCompile(`(path|body|id|note|tag|other)[0-9]`)

func marksIn(saved []byte) string {
	found := marks.FindAllString(string(saved), -1)
	slices.Sort(found)
	return strings.Join(slices.Compact(found), " ")
}

func readThree(t *testing.T, source string, opts ...runtime.Option) *runtime.Walk {
	t.Helper()
	w := startWalk(t, files+source, echo, opts...)
	for n := 1; n <= 3; n++ {
		mustCall(t, w, "read", fileArgs(n))
	}
	return w
}

func pinning(expr string) string {
	return "tree t { always read; always use(v: " + expr + "); -> done }"
}

func requiring(condition string) string {
	return "tree t { always *; -> done\nrule use { require " + condition + " } }"
}

func TestAWalkKeepsWhatIsRead(t *testing.T) {
	for _, c := range []struct{ expr, value, kept string }{
		{`read?.path`, `"path3"`, "path3"},
		{`read != nil`, `true`, ""},
		{`read?.meta["a"]`, `"tag3"`, "tag3"},
		{`read == nil ? 0 : len(read.meta)`, `2`, "other3 tag3"},
		{`len(read?.parts ?? [])`, `1`, ""},
		{`read?.parts[0]`, `{"id":"id3","note":"note3"}`, "id3 note3"},
		{`read == nil ? "" : pathOf(read)`, `"path3"`, "path3"},
		{`len(calls(read))`, `3`, ""},
		{`calls(read)[-1].args.path`, `"path3"`, "path3"},
		{`calls(read)[-2].out.path + string(len(calls(read)))`, `"path23"`, "path2 path3"},
		{`last(calls(read))?.out.body`, `"body3"`, "body3"},
		{`get(calls(read), -5)?.out.path ?? "none"`, `"none"`, "path1 path2 path3"},
		{`map(calls(read)[-2:], .args.path)`, `["path2","path3"]`, "path2 path3"},
		{`map(calls(read)[-3:-1], .args.size)`, `[1,2]`, ""},
		{`map(calls(read)[-2:2], .args.path)`, `["path2"]`, "path1 path2 path3"},
		{`map(take(calls(read), 2), .args.size)`, `[1,2]`, ""},
		{`first(calls(read))?.out.path`, `"path1"`, "path1 path2 path3"},
		{`calls(read)[1].out.size`, `2`, ""},
		{`(let all3 = calls(read); all3[-1].out.path + string(len(all3)))`, `"path33"`, "path3"},
		{`pathOf(calls(read)[-1].out)`, `"path3"`, "path3"},
		{`sum(calls(read), .args.size)`, `6`, ""},
		{`find(calls(read), .args.path == "path2")?.out.body`, `"body2"`, "body1 body2 body3 path1 path2 path3"},
		{`map(sortBy(calls(read), -.out.size), .out)[0].path`, `"path3"`, "path1 path2 path3"},
		{`count(calls(read), any(.out.parts, .id == "id2"))`, `1`, "id1 id2 id3"},
		{`map(flatten(map(calls(read), .out.parts)), .note)[0]`, `"note1"`, "note1 note2 note3"},
		{`len(uniq(map(calls(read), .out.parts)))`, `3`, "id1 id2 id3 note1 note2 note3"},
		{`zip(calls(read), reverse(calls(read)))[0][1].args.path`, `"path3"`, "path1 path2 path3"},
		{`calls(read)[-1].out == calls(read)[-1].args`, `true`, "body3 id3 note3 other3 path3 tag3"},
	} {
		t.Run(c.expr, func(t *testing.T) {
			condition := fmt.Sprintf("toJSON(%s) == %q", c.expr, c.value)
			for _, source := range []string{pinning(c.expr), requiring(condition)} {
				w := readThree(t, source)
				saved := save(t, w)
				if got := marksIn(saved); got != c.kept {
					t.Errorf("%s\nkept %q, want %q", source, got, c.kept)
				}
				// Another tree changes the fingerprint, so what was kept is checked against its types.
				resumed, err := compileProgram(t, files+source+"\ntree u { -> use }").Resume(saved, echo)
				if err != nil {
					t.Fatal(err)
				}
				for _, w := range []*runtime.Walk{w, resumed} {
					if got := mustCall(t, w, "use", "{}").Text; got != "{}" && got != `{"v":`+c.value+"}" {
						t.Errorf("%s\ngave %s, want %s", source, got, c.value)
					}
				}
			}
		})
	}
}

func TestEveryKindOfReaderCounts(t *testing.T) {
	for source, kept := range map[string]string{
		`tree t { always read; system "{{ read?.path ?? 0 }}"; -> done }`:                                                                                   "path3",
		`tree t { -> read { -> goto read; -> use { require read.path != "" } } }`:                                                                           "path3",
		`tree t { -> read { -> goto read; -> use(v: args.body) } }`:                                                                                         "body3",
		"tree in2(p: Part) { -> use }\ntree t { -> read { -> goto read; -> tree in2(p: read.parts[0]) } }":                                                  "id3 note3",
		"tree t { always * }\nrule use { let file = calls(read)[-1].out\nlet p = file.parts\nrequire p[0].id != \"\" else \"{{ file.path }}\" }":            "id3 path3",
		"tool look(id: string) -> Part { readonly }\ntree t { always * }\nrule use { fetch p = look(id: calls(read)[-1].args.body)\nrequire p.id != \"\" }": "body3",
	} {
		if got := marksIn(save(t, readThree(t, source))); got != kept {
			t.Errorf("%s\nkept %q, want %q", source, got, kept)
		}
	}
}

func TestReadingMoreThanWasKept(t *testing.T) {
	for _, c := range []struct {
		before, after string
		fits          bool
	}{
		{`read?.path`, `read?.body`, false},
		{`read?.path`, `read ?? 0`, false},
		{`read ?? 0`, `read?.body`, true},
		{`calls(read)[-1].args.path`, `calls(read)[-1].out.path`, false},
		{`calls(read)[-1].args.path`, `calls(read)[-2].args.path`, false},
		{`calls(read)[-1].args.path`, `map(calls(read), .args.path)`, false},
		{`calls(read)[-1].args.path`, `len(calls(read))`, true},
		{`calls(read)[-3].args.path`, `map(calls(read), .args.path)`, true},
		{`len(calls(read))`, `calls(read)[-1].args.path`, false},
	} {
		t.Run(c.before+" to "+c.after, func(t *testing.T) {
			later := compileProgram(t, files+pinning(c.after))
			_, err := later.Resume(save(t, readThree(t, pinning(c.before))), echo)
			if c.fits && err != nil || !c.fits && !errors.Is(err, runtime.ErrChanged) {
				t.Errorf("resuming gave %v", err)
			}
			if err := sibling.Runtime.Upgrade(readThree(t, pinning(c.before), sibling.Runtime.KeepResults()), later, nil); err != nil {
				t.Errorf("a walk that keeps its results cannot go on: %v", err)
			}

			rule := func(expr string) string { return requiring(`toJSON(` + expr + `) != ""`) }
			w, err := compileProgram(t, files+rule(c.after)).Resume(save(t, readThree(t, rule(c.before))), echo)
			if err != nil {
				t.Fatal(err)
			}
			_, err = w.Call(t.Context(), "use", nil)
			if c.fits && err != nil || !c.fits && !errors.Is(err, runtime.ErrChanged) {
				t.Errorf("the rule gave %v", err)
			}
		})
	}
}

func TestARuleThatReadsMoreWorksAfterANewCall(t *testing.T) {
	saved := save(t, readThree(t, requiring(`calls(read)[-1].args.path != ""`)))
	w, err := compileProgram(t, files+requiring(`calls(read)[-1].args.body == "body4" && len(calls(read)) == 4`)).Resume(saved, echo)
	if err != nil {
		t.Fatal(err)
	}
	mustCall(t, w, "read", fileArgs(4))
	mustCall(t, w, "use", "")
}

func TestWhatWasNotKeptForAWhileIsNotRead(t *testing.T) {
	for _, expr := range []string{`len(calls(read))`, `read?.path`} {
		w, err := compileProgram(t, files+pinning("1")).Resume(save(t, readThree(t, pinning(expr))), echo)
		if err != nil {
			t.Fatal(err)
		}
		mustCall(t, w, "read", fileArgs(4))
		if _, err := compileProgram(t, files+pinning(expr)).Resume(save(t, w), echo); !errors.Is(err, runtime.ErrChanged) {
			t.Errorf("%s: got %v", expr, err)
		}
	}
}

func TestAKeptUnionStillFits(t *testing.T) {
	const source = `
type Card { kind: "card", number: string, limit: int }
type Cash { kind: "cash", limit: int }
tool pay(kind: string, number?: string, limit: int) -> Card | Cash
tool use(v?: json)
fn limitOf(way: Card | Cash) -> int = way.limit
tree t { always pay; always use(v: map(calls(pay), limitOf(.out))) }`
	w := startWalk(t, source, echo)
	mustCall(t, w, "pay", `{"kind":"card","number":"4242","limit":1}`)
	mustCall(t, w, "pay", `{"kind":"cash","limit":2}`)
	saved := save(t, w)
	w, err := compileProgram(t, source+"\ntree u { -> use }").Resume(saved, echo)
	if err != nil {
		t.Fatal(err)
	}
	if got := mustCall(t, w, "use", "").Text; got != `{"v":[1,2]}` || strings.Contains(string(saved), "4242") {
		t.Errorf("got %s from %s", got, saved)
	}
}
