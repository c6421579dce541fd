package hub

import (
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/dendronc/dendron/runtime/hub/denden"
)

// The other layout wants the format as a varint in field 1, the object in field 2 and the text in field 3.
func TestADelegateResultFitsBothLayouts(t *testing.T) {
	for format, want := range map[denden.Format]string{
		denden.Format_TEXT: "\x1a\x02{}" + "\x0a\x02{}",
		denden.Format_JSON: "\x1a\x02{}" + "\x12\x00" + "\x08\x01",
	} {
		response, err := delegateResult("{}", true, nil, format)
		if err != nil {
			t.Fatal(err)
		}
		if wire, _ := proto.Marshal(response.GetDelegateResult()); string(wire) != want {
			t.Errorf("%v is written as %q, not %q", format, wire, want)
		}
	}
}
