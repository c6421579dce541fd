package relevance

import (
	"math"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestJudge(t *testing.T) {
	for _, c := range []struct {
		found, relevant string
		k               int
		want            Score
	}{
		{"a b", "a", 10, Score{100, 100}},
		{"x y a", "a", 10, Score{50, 100}},
		{"x y a", "a", 2, Score{0, 0}},
		{"a x", "a b", 10, Score{61.31, 50}},
		{"a", "a b", 1, Score{100, 50}},
		{"", "a", 10, Score{0, 0}},
	} {
		got := Judge(strings.Fields(c.found), strings.Fields(c.relevant), c.k)
		if math.Abs(got.NDCG-c.want.NDCG) > 0.01 || got.Recall != c.want.Recall {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}

func TestParse(t *testing.T) {
	got, err := Parse("q", `{"query": "a", "id": 1}`+"\n \n"+`{"query": "", "relevant": ["y", "x", "y"]}`)
	if diff := cmp.Diff([]Query{{1, "a", nil}, {3, "", []string{"x", "y"}}}, got); err != nil || diff != "" {
		t.Error(err, diff)
	}
	for line, want := range map[string]string{
		`{"text": "a"}`:                   `q:2: there is no "query"`,
		`{"query": "a", "relevant": "x"}`: "q:2: unexpected string in relevant",
		`["a"]`:                           "q:2: unexpected array;",
		`plain words`:                     "q:2: invalid character",
	} {
		if _, err := Parse("q", "\n"+line); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%s gives %v, want %s", line, err, want)
		}
	}
}
