package fetch_test

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/dendronc/dendron/cmd/dendronc/internal/fetch"
	"github.com/dendronc/dendron/compiler/importer"
)

const referredOperation = "parameters: [{name: tag, in: query}]"

// checkReferences imports a document that has an operation for each reference. A cause is why that one must be left out.
func checkReferences(t *testing.T, causes map[string]string, get func(document string, options *importer.Options) ([]byte, error)) {
	t.Helper()
	for ref, cause := range causes {
		var options importer.Options
		data, err := get("openapi: 3.0.3\npaths: {/a: {get: {}, delete: {$ref: '"+ref+"'}}}", &options)
		if err != nil {
			t.Fatal(err)
		}
		result, err := importer.Import(data, options)
		if err != nil {
			t.Fatal(err)
		}
		followed := strings.Contains(string(result.Text), "delete_a(tag?")
		if followed != (cause == "") || !strings.Contains(strings.Join(result.Notes, "\n"), cause) {
			t.Errorf("%s: followed is %v, with the notes %q", ref, followed, result.Notes)
		}
	}
}

func TestReferencesStayInTheFolder(t *testing.T) {
	outer := t.TempDir()
	dir := filepath.Join(outer, "my spec#1")
	for _, name := range []string{"my spec#1/ops/op.yaml", "my spec#1x/op.yaml", "op.yaml"} {
		name = filepath.Join(outer, name)
		if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(referredOperation), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	const outside = "outside the document's folder"
	causes := map[string]string{
		"ops/op.yaml": "", "../my%20spec%231/ops/op.yaml": "", "ops": "not a plain file", "gone.yaml": "gone.yaml: ",
		"../op.yaml": outside, "%2e%2e/op.yaml": outside, "../my%20spec%231x/op.yaml": outside, "/op.yaml": outside,
	}
	if os.Symlink("../op.yaml", filepath.Join(dir, "out.yaml")) == nil && os.Symlink("ops", filepath.Join(dir, "in")) == nil {
		causes["out.yaml"], causes["in/op.yaml"] = "escapes", ""
	}
	checkReferences(t, causes, func(document string, options *importer.Options) ([]byte, error) {
		name := filepath.Join(dir, "api.yaml")
		if err := os.WriteFile(name, []byte(document), 0o666); err != nil {
			return nil, err
		}
		return fetch.File(name, options)
	})
}

func TestReferencesStayAtTheOrigin(t *testing.T) {
	other := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("another origin was asked") }))
	defer other.Close()
	mux := http.NewServeMux()
	mux.HandleFunc("/latest", func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, "/v2/api.yaml?"+r.URL.RawQuery, http.StatusFound)
	})
	mux.HandleFunc("/v2/api.yaml", func(w http.ResponseWriter, r *http.Request) { _, _ = io.WriteString(w, r.URL.Query().Get("text")) })
	mux.HandleFunc("/v2/op.yaml", func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("X-Key") == "hunter2" {
			_, _ = io.WriteString(w, referredOperation)
		}
	})
	mux.Handle("/v2/away.yaml", http.RedirectHandler(other.URL, http.StatusFound))
	server := httptest.NewServer(mux)
	defer server.Close()

	checkReferences(t, map[string]string{
		"op.yaml": "", server.URL + "/v2/op.yaml": "", "gone.yaml": "404", "away.yaml": "redirects to another origin",
		other.URL + "/op.yaml": "not beside the document", "file:///op.yaml": "not beside the document",
	}, func(document string, options *importer.Options) ([]byte, error) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		address, _ := url.Parse(server.URL + "/latest?text=" + url.QueryEscape(document))
		return fetch.URL(ctx, address, http.Header{"X-Key": {"hunter2"}}, io.Discard, options)
	})
}
