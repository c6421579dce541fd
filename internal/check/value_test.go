package check_test

import (
	"strings"
	"testing"

	"github.com/dendronc/dendron/internal/check"
	"github.com/dendronc/dendron/runtime/jsonv"
)

func TestTheLimitOnJSONInStringsIsNamed(t *testing.T) {
	record, sent := params(t, `next?: Ruled`), `{"text":"a"}`
	for layers := 1; layers <= 5; layers++ {
		sent = `{"next":` + string(jsonv.Text(sent)) + `}`
		_, err := check.Args(record, []byte(sent), nil)
		if (err != nil) != (layers > 4) || err != nil && !strings.Contains(err.Error(), "limit of 4 layers") {
			t.Errorf("%d layers: got %v", layers, err)
		}
	}
}
