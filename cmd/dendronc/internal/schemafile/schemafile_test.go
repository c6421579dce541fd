package schemafile

import (
	"strings"
	"testing"

	"github.com/dendronc/dendron/runtime/jsonv"
)

func TestAVeryDeepSchemaStaysOnOneLine(t *testing.T) {
	deep := strings.Repeat("[", 20_000) + strings.Repeat("]", 20_000)
	if got := Indent(jsonv.Value(deep)); string(got) != deep+"\n" {
		t.Errorf("got %.40s", got)
	}
}
