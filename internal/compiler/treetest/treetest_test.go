package treetest_test

import (
	"strings"
	"testing"

	"github.com/dendronc/dendron/internal/compiler"
	"github.com/dendronc/dendron/internal/compiler/treetest"
)

func TestRules(t *testing.T) {
	p, err := compiler.Load("testdata", compiler.Options{})
	if err != nil {
		t.Fatal(err)
	}
	report := treetest.Run(p, nil)
	if err := report.Failures().Err(); err != nil || len(report.Results) == 0 {
		t.Errorf("of %d tests: %v", len(report.Results), err)
	}
}

func TestEachLineCanFail(t *testing.T) {
	const source = `package p
/// Weighs a parcel.
tool a() -> { n: int }
tool b(n: int)
tool c()
tree t {
  system "Hello."
  -> a { -> b(n: out.n) { -> c } }
  assert c after b
}
`
	for line, want := range map[string]string{
		`expect offered b`:                              "expected but not offered: b; offered but not expected: a",
		`expect suggested b`:                            "but it is a",
		`expect system contains "Bye"`:                  "it is: Hello.",
		`expect user contains "Hello"`:                  "there is none",
		`expect done`:                                   "may finish, but it offers a",
		`expect stuck`:                                  "to be stuck",
		`call a(); call b(); call c(); expect not done`: "may not finish",
		`call b()`:                                      "not offered",
		`call a() denied`:                               "needs no approval",
		`call a() returns {n: "x"}`:                     "wrong type",
		`refuse a()`:                                    "was not refused",
		`refuse b() because "You may call"`:             "does not contain",
		`search "weigh a parcel" finds b`:               "finds a first",
		`learn a { -> c }`:                              "assertion does not hold",
		`learn c { -> b }`:                              "would change the schema of b",
		`learn a { when out.m > 1 -> done }`:            "not accepted",
	} {
		p, err := compiler.Compile(source + "test \"x\" {\nstart t\n" + line + "\n}")
		if err != nil {
			t.Fatal(err)
		}
		err = treetest.Run(p, nil).Failures().Err()
		if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "1. start t; offers a") {
			t.Errorf("%s: got %v, want %q", line, err, want)
		}
	}
}
