package runtime_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/dendronc/dendron/runtime"
)

const searchCatalog = `
/// Retrieves an order and its status.
tool lookup_order(order_id: string) { tags "orders" }

/// Cancels an order that has not shipped, and looks up what the order cost.
tool cancel_order(order_id: string) { tags "orders", "writes" }

/// Fetches live courier tracking.
tool track_shipment(order_id: string) { tags "orders"; examples "where is my package?" }

/// Sends a message to a customer.
tool send_email(to: string, priority: "urgent" | "normal") { tags "writes"; note "use this for receipts" }

/// Switches a lamp.
tool turn_on(lamp: string)

/// Switches a lamp.
tool turn_off(lamp: string)

/// Lists the repositories of a GitHub user.
tool list_repositories(user: string)

/// Reserves a table at a café in Zürich.
tool book_table()

/// Builds a resume.
tool build_cv()

/// 查询城市的天气预报
tool weather_cn()

/// 预订火车票
tool train_cn()

/// Показывает расписание поездов.
tool timetable_ru()

/// Stores a file in S3.
tool put_object()

/// Reads a user by name.
tool get_user()

/// Reads a user.
tool get_user_v1() @name("getUser")

/// Tells you about the air, and about its quality.
tool breathe()

tool airquality()

/// Shows help.
tool who_am_i()
`

func matchNames(matches []runtime.Match) (names []string) {
	for _, m := range matches {
		names = append(names, m.Tool.Name())
	}
	return names
}

func TestSearchFindsFirst(t *testing.T) {
	p := compileProgram(t, searchCatalog)
	for _, c := range []struct{ query, want string }{
		{"lookup_order", "lookup_order"},
		{" Lookup Order\n", "lookup_order"},
		{"get_user", "get_user"},
		{"getUser", "getUser"},
		{"who am I?", "who_am_i"},
		{"cancel the order that has not shipped with `track_shipment`.", "track_shipment"},
		{"please cancel my orders", "cancel_order"},
		{"Where is my package right now?", "track_shipment"},
		{"receipt", "send_email"},
		{"urgent", "send_email"},
		{"turn the lamp off", "turn_off"},
		{"turn the lamp on", "turn_on"},
		{"shipmnet", "track_shipment"},
		{"cancl", "cancel_order"},
		{"rtack", "track_shipment"},
		{"repsitoreis", "list_repositories"},
		{"repo", "list_repositories"},
		{"github", "list_repositories"},
		{"s3", "put_object"},
		{"cafe zurich", "book_table"},
		{"CAFE\u0301", "book_table"},
		{"résumé", "build_cv"},
		{"ｅｍａｉｌ", "send_email"},
		{"请帮我查一下北京明天的天气", "weather_cn"},
		{"我要买火车票", "train_cn"},
		{"票", "train_cn"},
		{"РАСПИСАНИЯ", "timetable_ru"},
		{"the quality of air", "airquality"},
		{"help", "who_am_i"},
		{strings.Repeat("lorem ipsum ", 100_000) + "cancel it", "cancel_order"},
	} {
		if got := matchNames(p.Search(c.query, 3)); len(got) == 0 || got[0] != c.want {
			t.Errorf("%.60q finds %q, want %s first", c.query, got, c.want)
		}
	}
}

func TestSearchFindsNothing(t *testing.T) {
	p := compileProgram(t, searchCatalog)
	for _, query := range []string{
		"", " \n", "?!", "\xff\xfe", "the of on", "xylophone", "please get me a giraffe", "show me the volcano", "lump", "我的猫", "🙂",
	} {
		if got := matchNames(p.Search(query, 3)); got != nil {
			t.Errorf("%q finds %q", query, got)
		}
	}
	if got := compileProgram(t, "").Search("any order", 3); got != nil {
		t.Errorf("an empty package has %v", got)
	}
}

// crowd has many tools that share their words, and one that shares none.
func crowd(count int) string {
	var source strings.Builder
	source.WriteString("/// Prints a label.\ntool print_label() { tags \"rare\" }\n")
	for i := range count {
		fmt.Fprintf(&source, "/// Exports the quarterly sales report as a spreadsheet%s.\ntool export_%d()\n", strings.Repeat(" again today", i%7), i)
	}
	return source.String()
}

func TestSearchAnswersEachIntent(t *testing.T) {
	p := compileProgram(t, strings.ReplaceAll(crowd(200), "tool export_1", "tool sales_1"))
	got := matchNames(p.Search("Export the quarterly sales report as a spreadsheet, then print it.", 3))
	if !slices.Contains(got, "print_label") || len(got) != 3 {
		t.Errorf("got %q", got)
	}
}

func TestSearchFiltersBeforeTheCutOff(t *testing.T) {
	p := compileProgram(t, crowd(500)+"/// Exports a zebra, a yak and a walrus.\ntool zoo()")
	worst := func(tool runtime.Tool) bool { return tool.Name() == "export_496" }
	for _, text := range []string{"sales report", "zebra yak walrus report"} {
		if got := matchNames(p.AppendSearch(nil, runtime.Query{Text: text, Limit: 1, Filter: worst})); !slices.Equal(got, []string{"export_496"}) {
			t.Errorf("%q finds %q", text, got)
		}
	}
	desk := compileProgram(t, searchCatalog)
	got := matchNames(desk.AppendSearch(nil, runtime.Query{Text: "lookup_order", Tags: []string{"orders", "writes"}}))
	if !slices.Equal(got, []string{"cancel_order"}) {
		t.Errorf("with two tags, got %q", got)
	}
}

func TestSearchBoost(t *testing.T) {
	p := compileProgram(t, searchCatalog)
	for _, c := range []struct {
		text, tool string
		boost      float64
		want       []string
	}{
		{"lamp", "turn_off", 1.2, []string{"turn_off", "turn_on"}},
		{"lamp", "turn_on", 0, []string{"turn_off"}},
		{"lamp", "turn_on", math.NaN(), []string{"turn_off"}},
		{"lamp", "send_email", 100, []string{"turn_on", "turn_off"}},
		{"turn_on", "turn_off", math.Inf(1), []string{"turn_on", "turn_off"}},
		{"turn_on", "turn_on", 0, []string{"turn_off"}},
	} {
		got := matchNames(p.AppendSearch(nil, runtime.Query{Text: c.text, Boost: func(tool runtime.Tool) float64 {
			if tool.Name() == c.tool {
				return c.boost
			}
			return 1
		}}))
		if !slices.Equal(got, c.want) {
			t.Errorf("%q with %s times %v finds %q, want %q", c.text, c.tool, c.boost, got, c.want)
		}
	}
}

func TestSearchSurvivesAPanickingFilter(t *testing.T) {
	p := compileProgram(t, searchCatalog)
	want := p.Search("order", 5)
	func() {
		defer func() { _ = recover() }()
		p.AppendSearch(nil, runtime.Query{Text: "order lamp", Filter: func(runtime.Tool) bool { panic("filter") }})
	}()
	if got := p.Search("order", 5); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestExamplesAndNotesLeaveOthersAlone(t *testing.T) {
	const plain = "/// Prints a page.\ntool first()\n/// Prints a page.\ntool second()\n"
	with := compileProgram(t, plain+`extend first { examples "print this for me", "I need it on paper", "make a hard copy" }`)
	if got := matchNames(with.Search("print a page", 1)); !slices.Equal(got, []string{"second"}) {
		t.Errorf("having examples was enough to win: %q", got)
	}
	noted := compileProgram(t, plain+`extend first { note "jams when the tray is full of thick envelopes" }`).Search("print", 2)
	if noted[0].Score != noted[1].Score {
		t.Errorf("a note changed the score for other words: %v", noted)
	}
}

func TestExplain(t *testing.T) {
	p := compileProgram(t, searchCatalog)
	for _, c := range []struct {
		query, tool string
		want        []string
	}{
		{"Tracking my packages by curier", "track_shipment", []string{`"Tracking" in name`, `"curier" as "courier" in description`, `"packages" in examples`}},
		{"track_shipment", "track_shipment", []string{`"track_shipment" is its name`}},
		{"repo", "list_repositories", []string{`"repo" like "repositories" in name`}},
		{"lamp", "send_email", nil},
	} {
		tool, _ := p.Tool(c.tool)
		var got []string
		for _, reason := range p.Explain(c.query, tool) {
			got = append(got, reason.String())
		}
		if diff := cmp.Diff(c.want, got); diff != "" {
			t.Errorf("%q: %s", c.query, diff)
		}
	}
}

func TestSearchDoesNotAllocate(t *testing.T) {
	if testing.Short() {
		t.Skip("the race detector makes sync.Pool drop buffers")
	}
	p, matches := compileProgram(t, searchCatalog), make([]runtime.Match, 0, 10)
	q := runtime.Query{
		Text:   "Cancelling ORDERS via get_user, then shipmnet 天气 café incomprehensibilities_of_a_very_long_identifierName",
		Tags:   []string{"orders"},
		Filter: func(runtime.Tool) bool { return true },
		Boost:  func(runtime.Tool) float64 { return 2 },
	}
	if n := testing.AllocsPerRun(100, func() { matches = p.AppendSearch(matches[:0], q) }); n != 0 || len(matches) == 0 {
		t.Errorf("%v allocations for %d matches", n, len(matches))
	}
}

// checkMatches holds what is true of every search.
func checkMatches(t *testing.T, p *runtime.Program, text string, limit int) {
	matches := p.Search(text, limit)
	names := matchNames(matches)
	slices.Sort(names)
	if len(matches) > limit || len(slices.Compact(names)) != len(matches) {
		t.Errorf("%q gives too many tools, or one twice: %v", text, matches)
	}
	for i, m := range matches {
		if !(m.Score > 0) || i > 0 && m.Score > matches[i-1].Score || len(p.Explain(text, m.Tool)) == 0 {
			t.Errorf("%q: match %d of %v is out of order or has no reason", text, i, matches)
		}
	}
	if again := p.Search(text, limit); !slices.Equal(again, matches) {
		t.Errorf("%q gives %v and then %v", text, matches, again)
	}
}

func TestSearchFromManyGoroutines(t *testing.T) {
	programs := []*runtime.Program{compileProgram(t, searchCatalog), compileProgram(t, crowd(300))}
	words := strings.Fields(searchCatalog + crowd(3))
	var group sync.WaitGroup
	for seed := range uint64(4) {
		group.Go(func() {
			random := rand.New(rand.NewPCG(seed, 0))
			for range 200 {
				var text strings.Builder
				for range random.IntN(40) {
					word := words[random.IntN(len(words))]
					text.WriteString(word[:len(word)-random.IntN(2)] + " ")
				}
				checkMatches(t, programs[random.IntN(2)], text.String(), 1+random.IntN(20))
			}
		})
	}
	group.Wait()
}

func FuzzSearch(f *testing.F) {
	p := compileProgram(f, searchCatalog)
	for _, seed := range []string{"cancel_order", "HTTPServer URLs s3", "天气 é\u0301 ß", "eed ies yyyy", "a.b; c\n", "\xe5\xa4"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) { checkMatches(t, p, text, 5) })
}
