package eval_test

import (
	"math"
	"math/big"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/dendronc/dendron/runtime/eval"
)

func attempt[T any](f func() T) (result T, err error) {
	defer func() {
		if r := recover(); r != nil {
			err = r.(error)
		}
	}()
	return f(), nil
}

// Both back ends share this arithmetic, so comparing them cannot test it.
func TestIntegersAgreeWithBigOnes(t *testing.T) {
	edges := []int64{0, 1, -1, 2, -2, 3037000499, 3037000500, -3037000500, 1 << 32, 1 << 53, 1<<53 + 1, 1 << 62, math.MaxInt64, math.MinInt64, math.MinInt64 + 1}
	for _, op := range []struct {
		name    string
		checked func(a, b int64) int64
		exact   func(z, a, b *big.Int) *big.Int
	}{{"+", eval.Add, (*big.Int).Add}, {"-", eval.Sub, (*big.Int).Sub}, {"*", eval.Mul, (*big.Int).Mul}} {
		for _, a := range edges {
			for _, b := range edges {
				want := op.exact(new(big.Int), big.NewInt(a), big.NewInt(b))
				got, err := attempt(func() int64 { return op.checked(a, b) })
				if want.IsInt64() != (err == nil) || err == nil && got != want.Int64() {
					t.Errorf("%d %s %d = %d, %v; want %s", a, op.name, b, got, err, want)
				}
			}
		}
	}
	for _, n := range edges {
		_, accuracy := new(big.Float).SetInt64(n).Float64()
		if _, err := attempt(func() float64 { return eval.Exact(n) }); (accuracy == big.Exact) != (err == nil) {
			t.Errorf("Exact(%d): %v", n, err)
		}
	}
}

func TestDatesIgnoreTheLocalZone(t *testing.T) {
	defer func(local *time.Location) { time.Local = local }(time.Local)
	time.Local = time.FixedZone("EST", -5*3600)
	for _, text := range []string{"2027-01-02", "2027-01-02 00:00:00", "2027-01-02t00:00:00z", "2027-01-01T19:00-05:00"} {
		if got := eval.FormatTime(eval.Date(text)); got != "2027-01-02T00:00:00Z" {
			t.Errorf("%s reads as %s", text, got)
		}
	}
	if got, err := attempt(func() time.Time { return eval.DateIn("2027 EST", "2006 MST") }); err == nil {
		t.Errorf("a zone's abbreviation reads as %s", got)
	}
}

func TestDuration(t *testing.T) {
	for text, want := range map[string]time.Duration{"7d": 168 * time.Hour, "-1d2h": -26 * time.Hour, "90s": 90 * time.Second} {
		if got := eval.Duration(text); got != want {
			t.Errorf("%s reads as %s", text, got)
		}
	}
	for _, text := range []string{"", "d", "1.5d", "1d-2h", "1d1d", "999999d", "a day"} {
		if got, err := attempt(func() time.Duration { return eval.Duration(text) }); err == nil {
			t.Errorf("%q reads as %s", text, got)
		}
	}
}

func TestLinksNothingBeyondJSONValues(t *testing.T) {
	deps := func(path string) []string {
		out, err := exec.Command("go", "list", "-deps", path).Output()
		if err != nil {
			t.Fatal(err)
		}
		return strings.Fields(string(out))
	}
	base := deps("../jsonv")
	for _, path := range deps(".") {
		if !slices.Contains(base, path) && !strings.HasSuffix(path, "/runtime/eval") {
			t.Errorf("eval adds %s to every program", path)
		}
	}
}
