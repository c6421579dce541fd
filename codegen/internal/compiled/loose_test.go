package compiled

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/dendronc/dendron/testdata/golden/go/bins"
)

type labeller struct{ labelled []string }

func (l *labeller) Label(_ context.Context, in bins.LabelInput) (string, error) {
	l.labelled = append(l.labelled, in.ID)
	return "labelled", nil
}

func TestGeneratedExpressionsFailOnlyOnTheStraysThatTheyRead(t *testing.T) {
	replies := make(chan string, 1)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, <-replies) }))
	defer server.Close()
	t.Setenv("BINS_URL", server.URL)
	defer bins.Backends.Close()

	for _, c := range []struct{ reply, blamed, labelled string }{
		{`{"id":"b1","state":"new","owner":null,"extra":9007199254740993}`, "", "b1"},
		{`{"id":"b1","state":7,"owner":{"name":"a"}}`, "state is", ""},
		{`{"id":"b1","owner":{"name":"a"}}`, "state is", ""},
		{`{"id":7,"state":"new","owner":{"name":"a"}}`, "id is", ""},
	} {
		replies <- c.reply
		handlers := new(labeller)
		walk := must(bins.Program.Start("main", nil, handlers))
		result, err := walk.Call(t.Context(), "get_bin", nil)
		told := fmt.Sprint(result.Text, err)
		if !strings.Contains(told, c.reply) || err == nil && !result.Strays {
			t.Errorf("%s: the model is told %q, and Strays is %v", c.reply, told, result.Strays)
		}
		_, err = walk.Call(t.Context(), "label", nil)
		told += fmt.Sprint(err)
		if got := strings.Join(handlers.labelled, " "); got != c.labelled || !strings.Contains(told, c.blamed) {
			t.Errorf("%s: the handler got %q, and the model is told %q", c.reply, got, told)
		}
	}
}
