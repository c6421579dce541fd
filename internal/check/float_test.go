package check_test

import (
	"strings"
	"testing"

	"github.com/dendronc/dendron/internal/check"
	"github.com/dendronc/dendron/runtime/jsonv"
)

func TestAFloatPassesAsWrittenAndAsRounded(t *testing.T) {
	const rounded = "when rounded to"
	// This is 5, but strconv reads it as 0.
	misread := "0." + strings.Repeat("0", 100_000) + "5e100001"
	for _, c := range []struct{ typ, sent, refusal string }{
		{`float @above(0)`, `1e-400`, rounded},
		{`float @above(0)`, `5e-324`, ""},
		{`float @below(0)`, `-1e-400`, rounded},
		{`float @below(1)`, `0.99999999999999999999`, rounded},
		{`float @below(1)`, `0.9999999999999999`, ""},
		{`float @above(0.99999999999999999999)`, `1`, rounded},
		{`float @above(9007199254740992)`, `9007199254740993`, rounded},
		{`float @max(1)`, `1.00000000000000000001`, "at most 1"},
		{`float @max(1)`, `0.99999999999999999999`, ""},
		{`float @min(0)`, `-1e-400`, "at least 0"},
		{`float`, `3.14159265358979323846264338`, ""},
		{`float`, `1.7976931348623159e308`, "fits in a 64-bit float"},
		{`float`, `-1` + strings.Repeat("0", 309), "fits in a 64-bit float"},
		{`float @min(1)`, misread, "at most 800 characters"},
		{`(0 | (float @above(0)))`, `1e-400`, "must be"},
		{`(int | float) @above(0)`, `1e-400`, "must be"},
		{`(0.5 | 1.5)`, `0.50000000000000000001`, "must be one of"},
		{`int @above(9007199254740992)`, `9007199254740993`, ""},
		{`float @schema({"exclusiveMinimum": 0})`, `1e-400`, rounded},
		{`float @schema({"not": {"const": 9007199254740992}})`, `9007199254740993`, rounded},
		{`[](float | string) @schema({"items": {"not": {"const": 1}}})`, `["\"1,",2,1.00000000000000000001]`, rounded},
		{`{n: int, s: string, f: float} @schema({"properties": {"n": {"const": 9007199254740993}, "s": {"const": "1e2"}}})`,
			`{"n":9007199254740993,"s":"1e2","f":1e2}`, ""},
		{`json @schema({"exclusiveMinimum": 0})`, `1e-400`, ""},
	} {
		record, object := params(t, "f: "+c.typ), `{"f":`+c.sent+`}`
		for way, got := range map[string]string{
			"argument": outcome(check.Args(record, []byte(object), nil)),
			"pin":      outcome(check.Args(record, nil, []jsonv.Member{{Key: "f", Value: jsonv.Value(c.sent)}})),
			"result":   outcome(check.Result(record, []byte(object))),
			"default":  outcome(check.Value(record, jsonv.Value(object))),
		} {
			if c.refusal == "" && got != object || !strings.Contains(got, c.refusal) {
				t.Errorf("%.40s as the %s of %s: got %.200s, want %q", c.sent, way, c.typ, got, c.refusal)
			}
		}
	}
}

func TestAnIntWithALongExponentIsReadExactly(t *testing.T) {
	sent := `{"n":123456789012345` + strings.Repeat("0", 100_001) + `e-100000}`
	if got := outcome(check.Args(params(t, `n: int`), []byte(sent), nil)); got != `{"n":1234567890123450}` {
		t.Errorf("got %.200s", got)
	}
}
