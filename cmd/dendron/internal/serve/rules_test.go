package serve_test

import (
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// team has rules and no tree.
const team = `package team

api office { url env("OFFICE_URL") }

tool read_customer() -> string { via office "GET /customer"; readonly }
tool is_open() -> bool { via office "GET /open"; readonly }
tool send_mail() -> string { via office "POST /mail" }

flow report() -> string { return read_customer() }

rule send_mail {
  until read_customer else "Nothing may be sent once private data has been read."
  fetch open = is_open()
  require open
}
`

func writeTeam(t *testing.T) (dir string) {
	startAPI(t, "OFFICE_URL", func(r *http.Request) string {
		if r.URL.Path == "/open" {
			return "true"
		}
		return `"done: ` + r.URL.Path + `"`
	})
	dir = t.TempDir()
	writeFile(t, dir, "team.dendron", team)
	return dir
}

func TestANamedSessionOutlastsAKilledProcess(t *testing.T) {
	dir := writeTeam(t)
	start := func(session string) (*model, *sdk.CommandTransport) {
		transport := &sdk.CommandTransport{Command: command(t, dir, "--store", filepath.Join(dir, "s.db"), "--session", session)}
		return connect(t, transport, nil), transport
	}
	first, transport := start("ann")
	contains(t, first.call("send_mail", `{}`), "done: /mail")
	contains(t, first.call("read_customer", `{}`), "done: /customer")
	if err := transport.Command.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	second, _ := start("ann")
	contains(t, second.call("send_mail", `{}`), "once private data has been read")
	other, _ := start("bob")
	contains(t, other.call("send_mail", `{}`), "done: /mail")
}

func TestObserveLetsCallsRunAndSaysSo(t *testing.T) {
	dir := writeTeam(t)
	log, said := filepath.Join(dir, "audit.jsonl"), new(strings.Builder)
	cmd := command(t, dir, "--observe", "--audit", log)
	cmd.Stderr = said
	m := connect(t, &sdk.CommandTransport{Command: cmd}, nil)
	m.call("read_customer", `{}`)
	contains(t, m.call("send_mail", `{}`), "done: /mail")
	if err := m.Close(); err != nil {
		t.Fatal(err)
	}
	contains(t, said.String(), "OBSERVE MODE IS ON", "WITHOUT ENFORCING ITS RULES", "let send_mail through")
	contains(t, read(log), `"waived":[{"rule":"send_mail","clause":"until read_customer"}]`)
}

func TestTheCallsOfAFlowCountAndAreLogged(t *testing.T) {
	dir := writeTeam(t)
	log := filepath.Join(dir, "audit.jsonl")
	m := connect(t, &sdk.CommandTransport{Command: command(t, dir, "--audit", log)}, nil)
	contains(t, m.call("report", `{}`), "done: /customer")
	contains(t, m.call("send_mail", `{}`), "once private data has been read")
	contains(t, read(log), `"kind":"inner"`, `"within":"report"`)
}

func TestWhatWouldForgetIsRefusedAtTheStart(t *testing.T) {
	dir, plain, unfetchable := writeTeam(t), t.TempDir(), t.TempDir()
	writeFile(t, plain, "a.dendron", "package a\ntool x()\n")
	writeFile(t, unfetchable, "team.dendron", strings.Replace(team, `via office "GET /open"; `, "", 1))
	for want, args := range map[string][]string{
		"it needs --store":       {dir, "--session", "ann"},
		"package a has none":     {plain, "--observe"},
		"a rule fetches is_open": {unfetchable},
	} {
		said, err := command(t, args...).CombinedOutput()
		if err == nil || !strings.Contains(string(said), want) {
			t.Errorf("%q: %v\n%s", args, err, said)
		}
	}
}
