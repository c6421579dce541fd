package via_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/via"
	"github.com/dendronc/dendron/runtime/via/internal/viatest"
)

func TestOptionalHeadersAndFixedFields(t *testing.T) {
	const secret = "s3cret&value=+1"
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		token := r.PostFormValue("token")
		fmt.Fprintf(w, "header %q, token %v %s, n %q", r.Header["X-Team"], token == secret, token, r.PostFormValue("n"))
	}))
	defer server.Close()
	const source = `
api shop { url env("URL"); header "X-Team"?: "team " + env("TEAM"); field "token": env("TOKEN") }
tool bare() { via shop "POST /" form }
tool plain(n: int) @open { via shop "POST /" form }
tool parts(n: int) { via shop "POST /" as "multipart/form-data" }
tool whole(all: map[string]string @in("payload")) { via shop "POST /" form }
tool get() { via shop "GET /" }`
	rig := viatest.New(t, source, &via.Runner{}, map[string]string{"URL": server.URL, "TOKEN": secret})
	rig.Want("bare", `{}`, runtime.Succeeded, `header [], token true [$TOKEN], n ""`)
	rig.Want("plain", `{"n": 1}`, runtime.Succeeded, `token true [$TOKEN], n "1"`)
	rig.Want("parts", `{"n": 1}`, runtime.Succeeded, `token true [$TOKEN], n "1"`)
	rig.Want("get", `{}`, runtime.Succeeded, `token false`)
	rig.Want("plain", `{"n": 1, "Token": "mine"}`, runtime.Failed, `the field "token", which the source sets`)
	rig.Want("whole", `{"all": {"token": "mine"}}`, runtime.Failed, `the field "token", which the source sets`)

	viatest.New(t, source, &via.Runner{}, map[string]string{"URL": server.URL, "TOKEN": secret, "TEAM": "red"}).Want("get", `{}`, runtime.Succeeded, `header ["team red"]`)
	viatest.New(t, source, &via.Runner{}, map[string]string{"URL": server.URL}).Want("bare", `{}`, runtime.Failed, "TOKEN is not set")
}
