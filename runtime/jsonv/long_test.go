package jsonv_test

import (
	"strings"
	"testing"

	"github.com/dendronc/dendron/runtime/jsonv"
)

func TestAVeryLongNumberKeepsItsSize(t *testing.T) {
	zeros := strings.Repeat("0", 100_000)
	for text, want := range map[string]float64{"0." + zeros + "5e100007": 5e6, "-1" + zeros + "e-100000": -1, "0." + zeros: 0} {
		if got := jsonv.Value(text).Float(); got != want {
			t.Errorf("got %v, want %v", got, want)
		}
	}
}
