package jsonv

import (
	"bytes"
	"encoding/json"
	"math/big"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// rebuild reads a value through its methods, into what encoding/json would give.
func rebuild(v Value) any {
	switch v.Kind() {
	case BoolKind:
		return v.Bool()
	case NumberKind:
		return json.Number(v)
	case StringKind:
		return v.Text()
	case ListKind:
		items := []any{}
		for item := range v.Items() {
			items = append(items, rebuild(item))
		}
		return items
	case ObjectKind:
		members := map[string]any{}
		for key, value := range v.Members() {
			members[key] = rebuild(value)
		}
		return members
	}
	return nil
}

func FuzzReading(f *testing.F) {
	f.Add(`{"a\\": ["x\",", {"b:": null}, [], -1.5e3], "": {"\u00e9": true}}`)
	f.Add(`["\\\\", "\ud83d\ude00", "]", "\ud800x"]`)
	f.Fuzz(func(t *testing.T, text string) {
		v, err := Parse([]byte(text))
		if err != nil {
			return
		}
		var want any
		decoder := json.NewDecoder(bytes.NewReader([]byte(text)))
		decoder.UseNumber()
		if err := decoder.Decode(&want); err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(want, rebuild(v)); diff != "" {
			t.Error(diff)
		}
	})
}

func TestCompareNumbers(t *testing.T) {
	numbers := []Value{"0", "-0.0", "1", "1.0", "10e-1", "0.1e1", "-1", "-1.5", "0.05", "5e-2", "100", "1E+2", "99.9",
		"9007199254740993", "9007199254740992", "1e400", "-1e400", "1e-400"}
	for _, a := range numbers {
		for _, b := range numbers {
			x, _ := new(big.Rat).SetString(string(a))
			y, _ := new(big.Rat).SetString(string(b))
			if got, want := CompareNumbers(a, b), x.Cmp(y); got != want {
				t.Errorf("CompareNumbers(%s, %s) = %d, want %d", a, b, got, want)
			}
		}
	}
}

func TestEqual(t *testing.T) {
	built := Object(Member{"a", List(Int(1), Text("é\n"), "")}, Member{"gone", ""}, Member{"b", Float(0.5)})
	if !Equal(built, `{"b":5e-1,"a":[1.0,"\u00e9\n",null]}`) {
		t.Errorf("%s differs from another spelling of it", built)
	}
	for _, other := range []Value{`{"b":0.5}`, `{"b":0.5,"a":[1,"é\n"]}`, `[]`, Null} {
		if Equal(built, other) {
			t.Errorf("%s equals %s", built, other)
		}
	}
}
