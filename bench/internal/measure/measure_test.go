package measure

import (
	"os/exec"
	"strings"
	"testing"
	"time"
)

func TestRows(t *testing.T) {
	var out strings.Builder
	r := Report{"area", &out}
	r.Compare("time", Duration(1500), "peer", Duration(3*time.Millisecond), 2000)
	r.Compare("rate", PerSecond(100), "peer", PerSecond(400), 2)
	r.AtMost("a|b", Bytes(2.5e6), Bytes(1e6))
	want := `| area | time | 1.5 µs | peer | 3 ms | 2000× | ≥ 2000× | met |
| area | rate | 100/s | peer | 400/s | 0.25× | ≥ 2× | **missed** |
| area | a\|b | 2.5 MB |  |  |  | ≤ 1 MB | **missed** |
`
	if out.String() != want {
		t.Errorf("got\n%swant\n%s", &out, want)
	}
}

var sink []byte

func TestFuncsCountAllocations(t *testing.T) {
	t.Setenv("DENDRON_BENCH_ROUNDS", "3")
	s := Funcs(func() { sink = make([]byte, 1024) }, func() { clear(sink) })
	if s[0].Allocs != Count(1) || s[0].Allocated != Bytes(1024) || s[1].Allocs != Count(0) {
		t.Errorf("got %+v", s)
	}
}

func TestCommandsTakeTurns(t *testing.T) {
	order := ""
	contender := func(name string) func() *exec.Cmd {
		return func() *exec.Cmd {
			order += name
			return Command("", "go", "version")
		}
	}
	if s := Commands(2, contender("a"), contender("b")); order != "abba" || s[0].Peak.Value() < 1e6 {
		t.Errorf("ran %s and got %+v", order, s)
	}
}

func TestCatalogIsSeeded(t *testing.T) {
	if !strings.HasPrefix(NewCatalog(20).Source("p"), NewCatalog(10).Source("p")) {
		t.Error("a longer catalog does not begin with a shorter one")
	}
}
