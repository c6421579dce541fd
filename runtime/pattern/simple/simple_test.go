package simple

import (
	"math/rand/v2"
	"testing"

	"github.com/dlclark/regexp2/v2"

	"github.com/dendronc/dendron/runtime/jsonv"
)

func TestRule(t *testing.T) {
	for _, c := range []struct{ source, match, mismatch string }{
		{`^ORD-[0-9]+$`, "ORD-1", "ORD-1\n"},
		{`b+`, "abc", "ac"},
		{`^\u00e9\uD83D\uDE00\u{1F600}$`, "é😀😀", "e😀😀"},
		{`^\s[^\S]$`, "\u00a0\v", " a"},
		{`^.$`, "😀", "\r"},
		{`(?s)^.$`, "\n", "ab"},
		{`^[^][\b]\cJ\/$`, "\n\b\n/", "a\bJ/"},
		{`^(?<word>\p{Script=Greek}\p{Letter})$`, "αb", "ab"},
		{`^[[:alpha:].]$`, ".", "1"},
	} {
		rule := New(c.source)
		if err := rule.Check(jsonv.Text(c.match)); err != nil {
			t.Errorf("%q: %v", c.match, err)
		}
		if rule.Check(jsonv.Text(c.mismatch)) == nil {
			t.Errorf("%s matches %q", c.source, c.mismatch)
		}
	}
}

func TestABadPatternLetsNoStringThrough(t *testing.T) {
	for _, source := range []string{`(?!a)`, `(?<=a)b`, `(a)\1`, `a{1,5000}`, `(a`} {
		if New(source).Check(`"ab"`) == nil {
			t.Errorf("%s lets a value through", source)
		}
	}
}

func TestAgreesWithAnECMAEngine(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(from ...string) string { return from[random.IntN(len(from))] }
	for range 2000 {
		source := pick("^", "^", "^", "")
		for range 1 + random.IntN(4) {
			source += pick("a", "b", "[ab]", "[b1]", `\d`, `\w`, "(a)", "(?:ab)", "(?:a+)", ".", `\s`, `\S`, "[^a]", "é") +
				pick("", "", "*", "+", "?", "{2}", "{1,2}", "{2,}", "+?")
		}
		source += pick("$", "$", "")
		rule := New(source)
		oracle := regexp2.MustCompile(source, regexp2.ECMAScript|regexp2.Unicode)
		for range 30 {
			text := ""
			for range random.IntN(6) {
				text += pick("a", "a", "a", "b", "b", "1", "é", "\u00a0", "\r")
			}
			if want, _ := oracle.MatchString(text); (rule.Check(jsonv.Text(text)) == nil) != want {
				t.Fatalf("%s on %q: want %t", source, text, want)
			}
		}
	}
}

func FuzzRuns(f *testing.F) {
	f.Add(`^[a-c]{1,2}\u0041(x)?$`, "abA")
	f.Add(`\Qa\E[[:alpha:]\S](?s:.)\p{sc=Greek}`, "a")
	f.Fuzz(func(t *testing.T, source, text string) {
		v := jsonv.Text(text)
		if (New(source).Check(v) == nil) != ((&Regexp{Source: source}).Check(v) == nil) {
			t.Error("the runs and the engine disagree")
		}
	})
}
