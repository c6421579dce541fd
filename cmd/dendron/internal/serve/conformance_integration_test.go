//go:build integration

package serve_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"net"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"testing"
	"time"

	"github.com/dendronc/dendron/internal/testkit/testenv"
)

// The official suite is run against the Go SDK's conformance server, and then against the gateway with that server
// imported and not edited.
func TestConformance(t *testing.T) {
	server := filepath.Join(t.TempDir(), "everything")
	if out, err := exec.Command("go", "build", "-o", server, "github.com/modelcontextprotocol/go-sdk/conformance/everything-server").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	url := startConformanceServer(t, server)
	direct := runSuite(t, url)
	if passes(direct) == 0 {
		t.Fatalf("no check passes directly: %v", direct)
	}
	for name, upstream := range map[string][]string{"a URL": {url}, "a command": {"--", server}} {
		t.Run(name, func(t *testing.T) {
			dir := filepath.Join(t.TempDir(), "everything")
			dendronc(t, append([]string{"import", "-o", dir}, upstream...)...)
			gateway, _ := startHTTP(t, dir, "--expose", "fixed") // the suite calls tools by their names
			through := runSuite(t, gateway)
			t.Logf("%d checks pass directly, and %d through the gateway", passes(direct), passes(through))
			for _, check := range slices.Sorted(maps.Keys(direct)) {
				if was, is := direct[check], through[check]; was.Status == passed && is.Status != passed {
					t.Errorf("%s passes only directly: %s %s", check, is.Status, is.ErrorMessage)
				} else if was.Status != is.Status {
					t.Logf("%s is %s directly, and %s through the gateway", check, was.Status, is.Status)
				}
			}
			if passes(through) < passes(direct) {
				t.Error("fewer pass through the gateway")
			}
		})
	}
}

func startConformanceServer(t *testing.T, server string) (url string) {
	free := must(net.Listen("tcp", "127.0.0.1:0"))
	address := free.Addr().String()
	free.Close()
	cmd := exec.CommandContext(t.Context(), server, "-http", address, "-stateless=false")
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = cmd.Wait() })
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		if connection, err := net.Dial("tcp", address); err == nil {
			connection.Close()
			return "http://" + address + "/mcp"
		}
	}
	t.Fatal("the conformance server did not start")
	return ""
}

const passed = "SUCCESS"

type check struct{ ID, Status, ErrorMessage string }

// runSuite returns each check by its scenario and id.
func runSuite(t *testing.T, url string) map[string]check {
	out := t.TempDir()
	suite := filepath.Join(testenv.Require(t, "DENDRON_MCP_NODE"), "@modelcontextprotocol", "conformance", "dist", "index.js")
	cmd := exec.CommandContext(t.Context(), testenv.Require(t, "DENDRON_CONFORMANCE_NODE"), suite, "server", "--url", url, "--output-dir", out)
	said, err := cmd.CombinedOutput() // it fails if any check does
	checks := map[string]check{}
	for _, file := range must(filepath.Glob(filepath.Join(out, "*", "checks.json"))) {
		var list []check
		if err := json.Unmarshal([]byte(read(file)), &list); err != nil {
			t.Fatal(err)
		}
		scenario := regexp.MustCompile(`-\d{4}-\d\d-\d\dT.*`).ReplaceAllString(filepath.Base(filepath.Dir(file)), "")
		for _, c := range list {
			name := scenario + "/" + c.ID
			for n := 2; checks[name].ID != ""; n++ {
				name = fmt.Sprint(scenario, "/", c.ID, " ", n)
			}
			checks[name] = c
		}
	}
	if len(checks) == 0 {
		t.Fatalf("the suite ran nothing: %v\n%s", err, said)
	}
	return checks
}

func passes(checks map[string]check) (n int) {
	for _, c := range checks {
		if c.Status == passed {
			n++
		}
	}
	return n
}
