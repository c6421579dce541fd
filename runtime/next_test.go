package runtime_test

import (
	"strings"
	"testing"

	"github.com/dendronc/dendron/runtime"
)

func TestASearchBringsOneSchema(t *testing.T) {
	walk := startWalk(t, "tool read_file(path: string)\ntool write_file(path: string)\ntree t { discover * }", echo)
	guide := runtime.NewGuide(walk, runtime.Proxy)
	reply, err := guide.Answer(t.Context(), runtime.Request{Name: "find_tools", Args: []byte(`{"query":"read a file"}`)})
	wantOffered(t, walk, "read_file write_file")
	if err != nil || strings.Count(reply.Text(), "arguments:") != 1 {
		t.Errorf("got %v and\n%s", err, reply.Text())
	}
}
