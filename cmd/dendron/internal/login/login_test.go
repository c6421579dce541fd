package login_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/dendronc/dendron/cmd/dendron/internal/login"
	"github.com/dendronc/dendron/cmd/internal/cli"
	"github.com/dendronc/dendron/internal/testkit/oauthtest"
)

// person reads a command's output, and opens the page that it prints.
type person struct {
	strings.Builder
	visit func(string)
}

func (p *person) Write(text []byte) (int, error) {
	if page := regexp.MustCompile(`http://\S+/authorize\S+`).Find(text); page != nil {
		p.visit(string(page))
	}
	return p.Builder.Write(text)
}

func TestCommands(t *testing.T) {
	w, dir := oauthtest.New(t), t.TempDir()
	open := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	defer open.Close()
	t.Setenv("GUARDED_URL", w.URL.String())
	t.Setenv("DENDRON_CLIENT_SECRET", oauthtest.ClientSecret)
	source := fmt.Sprintf(`package p
server guarded { url env("GUARDED_URL") }
server plain { url %q }
tool whoami() { via guarded }
tool other() { via plain }`, open.URL)
	if err := os.WriteFile(filepath.Join(dir, "p.dendron"), []byte(source), 0o600); err != nil {
		t.Fatal(err)
	}
	run := func(line string, status int, want string) {
		t.Helper()
		line = strings.Replace(line, "login", "login --no-browser", 1)
		args := strings.Fields(line)
		for i := range args {
			args[i] = strings.NewReplacer("DIR", dir, "URL", w.URL.String()).Replace(args[i])
		}
		root, out := cli.Root("dendron", "", login.Command(), login.LogoutCommand()), &person{visit: w.Visit}
		root.SetOut(out)
		root.SetErr(out)
		if got := cli.Run(root, args); got != status || !strings.Contains(out.String(), want) {
			t.Errorf("%s: want status %d and %q, got %d:\n%s", line, status, want, got, out)
		}
	}
	run("login DIR", 0, "guarded: logged in\nplain: it asks for no login")
	run("logout URL --caller a", 0, "no login was stored")
	run("logout URL", 0, "logged out")
	run("login URL --caller a", 0, "logged in")
	run("logout DIR guarded", 0, "no login was stored")
	run("logout DIR guarded --caller a", 0, "logged out")
	run("login DIR plain", 1, "plain: it asks for no login, and trying one failed")
	run("logout DIR guardd", 1, "guarded")
	run("login DIR --client-id x", 2, "is for one server")

	w.Change(func(s *oauthtest.State) { s.NoRegistration = true })
	run("login DIR guarded", 1, "--client-id")
	run("login DIR guarded --private-issuer --client-id "+oauthtest.ClientID, 0, "guarded: logged in")
}
