package jsonv_test

import (
	"testing"

	"github.com/dendronc/dendron/runtime/jsonv"
)

func TestCanonicalFormsAreTheSameOnlyForEqualValues(t *testing.T) {
	values := []jsonv.Value{
		``, `null`, `true`, `0`, `-0.0`, `1`, `1.0`, `10e-1`, `-1`, `10`, `1e1`, `0.15`, `15e-2`, `1e50`, `10e49`, `"1"`,
		`"é"`, `"\u00e9"`, `"/"`, `"\/"`, `"<"`, `"\u003c"`, `"\u2028"`, "\"\u2028\"", "\"\x7f\"", `"\u007f"`,
		`[]`, `[1,2]`, `[1.0,2]`, `[2,1]`, `{}`, `{"a":1,"b":[]}`, `{"b":[],"\u0061":1e0}`, `{"a":2,"b":[]}`,
	}
	for _, a := range values {
		if !jsonv.Equal(a, jsonv.Canonical(a)) {
			t.Errorf("%s became %s", a, jsonv.Canonical(a))
		}
		for _, b := range values {
			if same := jsonv.Canonical(a) == jsonv.Canonical(b); same != jsonv.Equal(a, b) {
				t.Errorf("%s and %s became %s and %s", a, b, jsonv.Canonical(a), jsonv.Canonical(b))
			}
		}
	}
}
