package embed_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/openai/openai-go/v3/option"

	"github.com/dendronc/dendron/internal/testkit/embedtest"
	"github.com/dendronc/dendron/runtime/embed"
)

func TestKeepsTheOrderAcrossBatches(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(embedtest.Handle))
	defer server.Close()
	var texts []string
	for i := range 70 {
		texts = append(texts, strings.Repeat("a", i+1))
	}
	got, err := embed.OpenAI("toy", option.WithBaseURL(server.URL+"/v1"))(t.Context(), texts)
	if err != nil {
		t.Fatal(err)
	}
	want, _ := embedtest.Embed(t.Context(), texts)
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestBadReplies(t *testing.T) {
	for _, reply := range []string{`{"data": []}`, `null`, `{}`, `<html>`} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "application/json")
			fmt.Fprint(w, reply)
		}))
		_, err := embed.OpenAI("toy", option.WithBaseURL(server.URL))(t.Context(), []string{"text"})
		if err == nil || !strings.Contains(err.Error(), "embedding with toy") {
			t.Errorf("the reply %s gives the error %v", reply, err)
		}
		server.Close()
	}
}
