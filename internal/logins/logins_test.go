package logins_test

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/dendronc/dendron/internal/logins"
	"github.com/dendronc/dendron/internal/testkit/oauthtest"
)

const serverEnv = "LOGINS_TEST_SERVER"

// TestMain makes the test binary another process that uses the login, when a test starts it so.
func TestMain(m *testing.M) {
	address, err := url.Parse(os.Getenv(serverEnv))
	if err != nil || address.Host == "" {
		m.Run()
	} else if err := use(logins.Key{URL: address}); err != nil {
		fmt.Println(err)
		os.Exit(1)
	}
}

// use makes one request with a login.
func use(key logins.Key) error {
	client := &http.Client{Transport: &logins.Transport{Key: key, Next: http.DefaultTransport}}
	response, err := client.Post(key.URL.String(), "application/json", strings.NewReader("{}"))
	if err != nil {
		return err
	}
	return response.Body.Close()
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil && want != "" || err != nil && (want == "" || !strings.Contains(err.Error(), want)) {
		t.Errorf("the error is %v, want %q", err, want)
	}
}

func onlyFile(t *testing.T) string {
	files, _ := filepath.Glob(filepath.Join(os.Getenv(logins.FolderVariable), "*.json"))
	if len(files) != 1 {
		t.Fatalf("the logins are %q", files)
	}
	return files[0]
}

func TestFromLoginToLogout(t *testing.T) {
	w := oauthtest.New(t)
	key := logins.Key{URL: w.URL}
	wantError(t, use(key), "no login is stored; run `dendron login DIR`")
	w.Login("operator", "")
	wantError(t, use(key), "")
	if info, err := os.Stat(onlyFile(t)); err != nil || runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
		t.Errorf("the file is %v, %v", info, err)
	}
	for i := range 2 { // the second refresh needs the token that the first was given
		w.Revoke(false)
		wantError(t, use(key), "")
		if got := w.Change(nil).Refreshes; got != i+1 {
			t.Errorf("there were %d refreshes, want %d", got, i+1)
		}
	}
	w.Change(func(s *oauthtest.State) { s.NeededScope = "write" })
	wantError(t, use(key), `dendron login DIR --scope "write"`)
	w.Revoke(true)
	wantError(t, use(key), "expired or been revoked (invalid_grant); run `dendron login")
	for _, want := range []bool{true, false} {
		if found, err := logins.Forget(key); found != want || err != nil {
			t.Errorf("Forget gives %t, %v", found, err)
		}
	}
	wantError(t, use(key), "no login is stored")
}

func TestProcessesShareOneRefreshOfAnExpiredToken(t *testing.T) {
	w := oauthtest.New(t)
	w.Change(func(s *oauthtest.State) { s.Lifetime = -1 })
	w.Login("operator", "")
	w.Change(func(s *oauthtest.State) { s.IssuerDown = true })
	err := use(logins.Key{URL: w.URL})
	if wantError(t, err, "503"); errors.As(err, new(*logins.NeededError)) {
		t.Error("an issuer that is down is taken for a login that has ended")
	}
	w.Change(func(s *oauthtest.State) { s.Lifetime, s.IssuerDown, s.Refusals = 3600, false, 0 })
	var all sync.WaitGroup
	for range 4 {
		all.Go(func() { wantError(t, use(logins.Key{URL: w.URL}), "") })
		all.Go(func() {
			other := exec.Command(os.Args[0])
			other.Env = append(os.Environ(), serverEnv+"="+w.URL.String())
			if out, err := other.CombinedOutput(); err != nil {
				t.Errorf("%v: %s", err, out)
			}
		})
	}
	all.Wait()
	if s := w.Change(nil); s.Refreshes != 1 || s.Refusals != 0 {
		t.Errorf("there were %d refreshes and %d refusals", s.Refreshes, s.Refusals)
	}
}

func TestALoginStaysWithItsServerAndCaller(t *testing.T) {
	w := oauthtest.New(t)
	w.Login("operator", "")
	wantError(t, use(logins.Key{URL: w.URL, Caller: "a"}), "run `dendron login DIR --caller \"a\"`")
	wantError(t, use(logins.Key{URL: w.URL.JoinPath("other")}), "no login is stored")
	wantError(t, use(logins.Key{URL: w.URL.JoinPath("/")}), "")

	seen := make(chan http.Header, 1)
	elsewhere := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { seen <- r.Header }))
	defer elsewhere.Close()
	w.Change(func(s *oauthtest.State) { s.MovedTo = elsewhere.URL })
	if err := use(logins.Key{URL: w.URL}); err != nil {
		t.Fatal(err)
	}
	if token := (<-seen).Get("Authorization"); token != "" {
		t.Errorf("another origin was sent %s", token)
	}
}

func TestAFileThatCannotBeTrustedIsNotUsed(t *testing.T) {
	w := oauthtest.New(t)
	cases := map[string]func(path string) error{
		"is damaged":    func(path string) error { return os.WriteFile(path, []byte(`{"version":1`), 0o600) },
		"newer version": func(path string) error { return os.WriteFile(path, []byte(`{"version":2}`), 0o600) },
	}
	if runtime.GOOS != "windows" {
		cases["other users can open"] = func(path string) error { return os.Chmod(path, 0o644) }
	}
	w.Login("operator", "")
	for want, spoil := range cases {
		wantError(t, spoil(onlyFile(t)), "")
		wantError(t, use(logins.Key{URL: w.URL}), want)
		w.Login("operator", "")
		wantError(t, use(logins.Key{URL: w.URL}), "")
	}
}

func TestWaysToLogIn(t *testing.T) {
	w := oauthtest.New(t)
	key := logins.Key{URL: w.URL}
	w.Change(func(s *oauthtest.State) { s.NoRegistration = true })
	wantError(t, logins.Authorize(t.Context(), key, logins.Options{Visit: w.Visit}), "registration")

	known := logins.Options{ClientID: oauthtest.ClientID, ClientSecret: oauthtest.ClientSecret, Scopes: []string{"write"}}
	known.Visit = func(address string) {
		page, _ := url.Parse(address)
		go func() { // a request that is not from this login comes first
			if response, err := http.Get(page.Query().Get("redirect_uri") + "?code=x&state=wrong"); err == nil {
				response.Body.Close()
			}
			w.Visit(address)
		}()
	}
	wantError(t, logins.Authorize(t.Context(), key, known), "")
	w.Revoke(false)
	wantError(t, use(key), "")
	if scope := w.Change(func(s *oauthtest.State) { s.User = "" }).Scope; !strings.Contains(scope, "read") || !strings.Contains(scope, "write") {
		t.Errorf("the scope is %q", scope)
	}
	wantError(t, logins.Authorize(t.Context(), key, known), "the issuer refused: access_denied")
	wantError(t, use(key), "")

	known.Redirect = "https://127.0.0.1/callback"
	wantError(t, logins.Authorize(t.Context(), key, known), "a port of this machine")
}
