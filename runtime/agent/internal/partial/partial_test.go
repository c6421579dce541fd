package partial_test

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/dendronc/dendron/internal/compiler"
	"github.com/dendronc/dendron/runtime/agent/internal/partial"
	"github.com/dendronc/dendron/runtime/table"
)

type report struct {
	Text  string
	Note  *string
	Score float64
	Parts []report
	Tags  map[string]int64
	Any   json.RawMessage
}

func reportType(t testing.TB) *table.Type {
	t.Helper()
	p, err := compiler.Compile(`package p
type Report { text: string, note: string | null, score: float, parts?: []Report, tags?: map[string]int, any?: json }
tool t() -> Report`)
	if err != nil {
		t.Fatal(err)
	}
	return p.Tables.Tools[0].Result
}

const sample = `{"text": "a\"b\\ \n é 日本 \u00e9 \ud83d\ude00 \ud83d!", "extra": {"x": ["}", 1]}, "note": "n", "score": -1.5e2,
 "parts": [{"text": "", "note": null, "score": 1}, {"text": "in", "score": 2}], "tags": {"a": 1}, "any": [1,{"b":"]"}]}`

func feed(t *table.Type, text string, size int, each func(*report)) (got report) {
	p := partial.New(t, &got, false)
	defer p.Close()
	for piece := range slices.Chunk([]byte(text), size) {
		if p.Write(string(piece)) {
			each(&got)
		}
	}
	return got
}

func TestAnySplitGivesTheSameValue(t *testing.T) {
	var want report
	if err := json.Unmarshal([]byte(sample), &want); err != nil {
		t.Fatal(err)
	}
	typ := reportType(t)
	for size := 1; size <= len(sample); size++ {
		got := feed(typ, sample, size, func(r *report) {
			if !strings.HasPrefix(want.Text, r.Text) || !utf8.ValidString(r.Text) || r.Score != 0 && r.Score != want.Score {
				t.Fatalf("in pieces of %d, %+v is not a start of the value", size, r)
			}
		})
		if !reflect.DeepEqual(got, want) {
			t.Fatalf("in pieces of %d: got %+v, want %+v", size, got, want)
		}
	}
}

func FuzzParser(f *testing.F) {
	typ := reportType(f)
	for _, seed := range []string{sample, `{"parts":[[[{]}`, `{"text":1,"text":"\u12`, `}{`, `{"tags":}`, strings.Repeat(`{"parts":[`, 100)} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		whole, inPieces := feed(typ, text, len(text)+1, func(*report) {}), feed(typ, text, 1, func(*report) {})
		if json.Valid([]byte(text)) && utf8.ValidString(text) && !reflect.DeepEqual(whole, inPieces) {
			t.Errorf("whole: %+v\nin pieces: %+v", whole, inPieces)
		}
	})
}

func BenchmarkParser(b *testing.B) {
	typ := reportType(b)
	for _, n := range []int{100, 10000} {
		text := `{"text":"` + strings.Repeat(`some words\n`, n) + `","parts":[` + strings.Repeat(`{"text":"part","score":1},`, n) + `{}]}`
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				feed(typ, text, 4, func(*report) {})
			}
		})
	}
}
