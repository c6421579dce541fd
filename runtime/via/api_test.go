package via_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/dendronc/dendron/internal/testkit/testenv"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/via"
	"github.com/dendronc/dendron/runtime/via/internal/viatest"
)

const (
	token = "tok-Zx81/qq+7"
	key   = "key&Kk=93 01"
	pets  = `
api pets {
  url env("URL") + "/v1/?key=" + env("KEY")
  header "Authorization": "Bearer " + env("TOKEN")
  header "Cookie": "session=fixed"
}
tool get(id: json, q?: json, h?: json @in("header"), c?: json @in("cookie")) { via pets "GET /pets/{id}/a b" }
tool read(id: string) { via pets "GET /{id}"; readonly }
tool typed(id: string) -> { n: int } | null { via pets "GET /{id}" }
tool post(id: string, n?: int, k?: string @in("header") @name("Idempotency-Key")) { via pets "POST /{id}" }
tool put(id: string) { via pets "PUT /{id}"; idempotent }
tool form(a: json, b?: json) { via pets "POST /form" form }
tool whole(body: json @in("payload"), q?: int @in("query")) { via pets "PUT /whole" }
tool search(text: string) { via pets "GET /search?for={text}" }
tool sneak(authorization?: string @in("header"), host?: string @in("header")) { via pets "GET /sneak" }
`
)

// recorder is a local API that notes each request.
type recorder struct {
	*httptest.Server
	mu   sync.Mutex
	seen []recorded
}

type recorded struct {
	*http.Request
	body string
}

func record(t testing.TB, handle http.HandlerFunc) *recorder {
	r := new(recorder)
	r.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		body, _ := io.ReadAll(request.Body)
		r.mu.Lock()
		r.seen = append(r.seen, recorded{request, string(body)})
		r.mu.Unlock()
		if handle != nil {
			handle(w, request)
		}
	}))
	t.Cleanup(r.Close)
	return r
}

func (r *recorder) take() (seen []recorded) {
	r.mu.Lock()
	defer r.mu.Unlock()
	seen, r.seen = r.seen, nil
	return seen
}

func petShop(t *testing.T, handle http.HandlerFunc) (*viatest.Rig, *recorder) {
	testenv.CheckGoroutines(t)
	server := record(t, handle)
	return viatest.New(t, pets, &via.Runner{}, map[string]string{"URL": server.URL, "KEY": key, "TOKEN": token + "\n"}), server
}

func TestArgumentsReachTheirPlaces(t *testing.T) {
	rig, server := petShop(t, nil)
	for _, c := range [][3]string{
		{"get", `{"id":"a/b?c#d%2e é"}`, "GET /v1/pets/a%2Fb%3Fc%23d%252e%20%C3%A9/a%20b?K"},
		{"get", `{"id":9007199254740993,"q":["a&b=c",2]}`, "GET /v1/pets/9007199254740993/a%20b?K&q=a%26b%3Dc&q=2"},
		{"get", `{"id":["a,b","c"],"q":{"x":1,"y":[true,"z"],"n":null}}`, "GET /v1/pets/a%2Cb,c/a%20b?K&x=1&y=true&y=z"},
		{"get", `{"id":{"r":1,"g":2},"q":""}`, "GET /v1/pets/r,1,g,2/a%20b?K&q="},
		{"get", `{"id":"...","h":[1,"b"],"c":"x; admin=1"}`, "GET /v1/pets/.../a%20b?K 1,b ; c=x%3B%20admin%3D1"},
		{"post", `{"id":"p","n":9007199254740993}`, `POST /v1/p?K application/json {"n":9007199254740993}`},
		{"post", `{"id":"p"}`, `POST /v1/p?K application/json {}`},
		{"put", `{"id":"p"}`, `PUT /v1/p?K`},
		{"form", `{"a":["x y","&"],"b":{"k":1}}`, "POST /v1/form?K application/x-www-form-urlencoded a=x%20y&a=%26&b=%7B%22k%22%3A1%7D"},
		{"whole", `{"body":[1,{"z":1,"a":2}],"q":3}`, `PUT /v1/whole?K&q=3 application/json [1,{"z":1,"a":2}]`},
		{"search", `{"text":"a&key=b"}`, "GET /v1/search?K&for=a%26key%3Db"},
	} {
		rig.Want(c[0], c[1], runtime.Succeeded, "200 OK")
		r := server.take()[0]
		got := fmt.Sprintln(r.Method, strings.Replace(r.RequestURI, "key="+url.QueryEscape(key), "K", 1), r.Header.Get("H"),
			strings.TrimPrefix(r.Header.Get("Cookie"), "session=fixed"), r.Header.Get("Content-Type"), r.body)
		got = strings.Join(strings.Fields(got), " ")
		if got != c[2] || r.Header.Get("Authorization") != "Bearer "+token {
			t.Errorf("%s(%s)\n got %s\nwant %s\nwith %v", c[0], c[1], got, c[2], r.Header)
		}
	}
}

func TestArgumentsCannotRedirectTheRequest(t *testing.T) {
	rig, server := petShop(t, nil)
	for _, id := range []string{"", ".", "..", "/", "../x", "a/../..", `..\\x`} {
		rig.Want("get", `{"id":"`+id+`"}`, runtime.Failed, "lead somewhere else")
	}
	rig.Want("get", `{"id":1,"h":"a\r\nX-Admin: 1"}`, runtime.Failed, "line end")
	rig.Want("get", `{"id":1,"q":{"key":"mine"}}`, runtime.Failed, `query parameter "key"`)
	rig.Want("get", `{"id":1,"c":{"session":"mine"}}`, runtime.Failed, `cookie "session"`)
	rig.Want("sneak", `{"authorization":"mine"}`, runtime.Failed, "header Authorization")
	rig.Want("sneak", `{"host":"other"}`, runtime.Failed, "header Host")
	if seen := server.take(); len(seen) > 0 {
		t.Errorf("%s was sent", seen[0].URL)
	}
}

func TestOutcomes(t *testing.T) {
	rig, server := petShop(t, func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/v1/missing":
			http.Error(w, "no such pet"+strings.Repeat(".", 1<<20), http.StatusNotFound)
		case "/v1/broken":
			w.Header().Set("Retry-After", "7")
			w.WriteHeader(http.StatusServiceUnavailable)
		case "/v1/lost":
			panic(http.ErrAbortHandler)
		case "/v1/huge":
			_, _ = w.Write(make([]byte, 33<<20))
		case "/v1/made":
			http.Redirect(w, r, "/v1/missing", http.StatusSeeOther)
		}
	})
	if text := rig.Want("post", `{"id":"missing"}`, runtime.Failed, "404 Not Found: no such pet"); len(text) > 5000 {
		t.Errorf("the error has %d bytes", len(text))
	}
	rig.Want("post", `{"id":"broken"}`, runtime.Unknown, "503 Service Unavailable (Retry-After: 7)")
	rig.Want("put", `{"id":"broken"}`, runtime.Failed, "503")
	rig.Want("read", `{"id":"lost"}`, runtime.Failed, "api pets")
	rig.Want("post", `{"id":"huge"}`, runtime.Unknown, "limit of 32 MiB")
	rig.Want("post", `{"id":"made"}`, runtime.Unknown, "404")

	// Net/http would repeat both of these on a connection that has been used.
	for tool, args := range map[string]string{"typed": `{"id":"lost"}`, "post": `{"id":"lost","Idempotency-Key":"1"}`} {
		rig.Want("read", `{"id":"fine"}`, runtime.Succeeded, "")
		server.take()
		rig.Want(tool, args, runtime.Unknown, "")
		if n := len(server.take()); n != 1 {
			t.Errorf("%s was sent %d times", tool, n)
		}
	}
	server.Close()
	if text := rig.Want("post", `{"id":"x"}`, runtime.Failed, "dial"); strings.Contains(text, server.Listener.Addr().String()) {
		t.Errorf("the address is in %q", text)
	}
}

func TestTimeoutCancellationAndClose(t *testing.T) {
	arrived := make(chan bool, 3)
	rig, _ := petShop(t, func(_ http.ResponseWriter, r *http.Request) { arrived <- true; <-r.Context().Done() })
	ctx, cancel := context.WithCancel(t.Context())
	go func() { <-arrived; cancel() }()
	if _, err := rig.Call(ctx, "post", `{"id":"x"}`); !errors.Is(err, context.Canceled) || !errors.Is(err, runtime.ErrUnknownOutcome) {
		t.Errorf("a cancelled call gives %v", err)
	}
	go func() { <-arrived; rig.Runner.Close() }()
	rig.Want("post", `{"id":"x"}`, runtime.Unknown, "it was closed")
	rig.Runner.Timeout = 500 * time.Millisecond
	rig.Want("post", `{"id":"x"}`, runtime.Unknown, "timed out after 500ms")
}

func TestRedirects(t *testing.T) {
	other := record(t, nil)
	rig, server := petShop(t, func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/v1/near":
			http.Redirect(w, r, "/v1/end", http.StatusTemporaryRedirect)
		case "/v1/moved":
			http.Redirect(w, r, "/v1/end", http.StatusMovedPermanently)
		case "/v1/loop":
			http.Redirect(w, r, "/v1/loop", http.StatusTemporaryRedirect)
		case "/v1/echo":
			http.Redirect(w, r, other.URL+r.RequestURI, http.StatusFound)
		case "/v1/far", "/v1/pets/far/a b":
			http.Redirect(w, r, other.URL, http.StatusTemporaryRedirect)
		}
	})
	rig.Want("post", `{"id":"near","n":1}`, runtime.Succeeded, "")
	if r := server.take()[1]; r.body != `{"n":1}` || r.Header.Get("Authorization") == "" {
		t.Errorf("the same origin got %q and %v", r.body, r.Header)
	}
	rig.Want("post", `{"id":"moved"}`, runtime.Failed, "301")
	rig.Want("post", `{"id":"far"}`, runtime.Failed, "another origin")
	rig.Want("read", `{"id":"echo"}`, runtime.Failed, "credential")
	rig.Want("read", `{"id":"loop"}`, runtime.Failed, "10 times")
	rig.Want("get", `{"id":"far","h":"private","c":"private"}`, runtime.Succeeded, "")
	seen := other.take()
	if len(seen) != 1 {
		t.Fatalf("the other origin got %d requests", len(seen))
	}
	for name := range seen[0].Header {
		if name != "User-Agent" && name != "Accept-Encoding" {
			t.Errorf("the other origin got the header %s", name)
		}
	}
}

func TestResponses(t *testing.T) {
	cases := map[string]struct{ tool, media, body, text, content string }{
		"json":   {"typed", "application/json", "\ufeff{ \"n\": 9007199254740993 }", `{"n":9007199254740993}`, ""},
		"empty":  {"typed", "", "", "null", ""},
		"latin":  {"read", "text/plain; charset=iso-8859-1", "caf\xe9", "café", ""},
		"utf16":  {"read", "text/csv", "\xff\xfeh\x00i\x00", "hi", ""},
		"stray":  {"read", "text/plain", "a\xffb", "a\ufffdb", ""},
		"yaml":   {"read", "application/yaml", "a: 1", "a: 1", ""},
		"image":  {"read", "image/png", "\x89PNG", "[image image/png]", `[{"type":"image","mimeType":"image/png","data":"iVBORw=="}]`},
		"binary": {"read", "application/zip", "PK\x00", "[resource application/zip", `"blob":"UEsA"`},
	}
	rig, _ := petShop(t, func(w http.ResponseWriter, r *http.Request) {
		c := cases[strings.TrimPrefix(r.URL.Path, "/v1/")]
		w.Header().Set("Content-Type", c.media)
		fmt.Fprint(w, c.body)
	})
	for name, c := range cases {
		result, err := rig.Call(t.Context(), c.tool, `{"id":"`+name+`"}`)
		if err != nil || !strings.HasPrefix(result.Text, c.text) || !strings.Contains(string(result.Value.(*via.Result).Content), c.content) {
			t.Errorf("%s: got %q, %v, %v", name, result.Text, result.Value, err)
		}
	}
}

func TestEchoedSecretsAreMasked(t *testing.T) {
	rig, _ := petShop(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/v1/bad" {
			w.WriteHeader(http.StatusUnauthorized)
		}
		bearer := r.Header.Get("Authorization")
		fmt.Fprintln(w, r.URL.RawQuery, r.URL.Query().Get("key"), bearer, strings.ReplaceAll(bearer, "/", `\/`))
	})
	const want = "key=[$KEY] [$KEY] Bearer [$TOKEN] Bearer [$TOKEN]"
	rig.Want("read", `{"id":"bad"}`, runtime.Failed, want)
	rig.Want("read", `{"id":"good"}`, runtime.Succeeded, want)
}

func TestSecretsInsideAURLVariable(t *testing.T) {
	server := record(t, func(w http.ResponseWriter, r *http.Request) {
		http.Error(w, r.RequestURI+" "+r.Header.Get("Authorization"), http.StatusForbidden)
	})
	address := strings.Replace(server.URL, "//", "//me:hunter2222@", 1) + "/hook-Ab12?sig=Cd34Ef"
	rig := viatest.New(t, `api a { url env("U") }; tool t() { via a "GET /x" }`, &via.Runner{}, map[string]string{"U": address})
	rig.Want("t", `{}`, runtime.Failed, "[$U]/x?sig=[$U] Basic [$U]")
}

func TestBadEnvironment(t *testing.T) {
	env := map[string]string{}
	rig := viatest.New(t, pets+`server s { command "x" }; tool s1() { via s }`, &via.Runner{}, env)
	rig.Want("read", `{"id":"x"}`, runtime.Failed, "api pets: the environment variables TOKEN, URL, KEY are not set")
	env["URL"], env["KEY"] = "secret place", key
	rig.Want("read", `{"id":"x"}`, runtime.Failed, "the environment variable TOKEN is not set")
	env["TOKEN"] = "a\nb"
	rig.Want("read", `{"id":"x"}`, runtime.Failed, "not an http or https address; see $URL")
	env["URL"] = record(t, nil).URL
	rig.Want("read", `{"id":"x"}`, runtime.Failed, "control character; see $TOKEN")
	env["TOKEN"] = token
	rig.Want("read", `{"id":"x"}`, runtime.Succeeded, "")
	rig.Want("s1", `{}`, runtime.Failed, "servers.Open")
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
