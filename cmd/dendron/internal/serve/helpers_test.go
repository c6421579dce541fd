package serve_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/dendronc/dendron/cmd/dendron/internal/serve"
	"github.com/dendronc/dendron/cmd/internal/cli"
)

// With "serve" as its first argument, the test binary is the command.
func TestMain(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == "serve" {
		os.Exit(cli.Run(cli.Root("dendron", "", serve.Command()), os.Args[1:]))
	}
	os.Exit(m.Run())
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func command(t *testing.T, args ...string) *exec.Cmd {
	return exec.CommandContext(t.Context(), must(os.Executable()), append([]string{"serve"}, args...)...)
}

// startHTTP starts a gateway, and returns its URL.
func startHTTP(t *testing.T, args ...string) (string, *exec.Cmd) {
	t.Helper()
	cmd := command(t, append(args, "--http", ":0")...)
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	said := listenTo(t, cmd)
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = cmd.Wait() })
	return regexp.MustCompile(`http://127\S+`).FindString(said.await("mode at http")), cmd
}

// stderr keeps what a gateway says.
type stderr struct {
	t      *testing.T
	mu     sync.Mutex
	unread string
}

func listenTo(t *testing.T, cmd *exec.Cmd) *stderr {
	said := &stderr{t: t}
	cmd.Stderr = said
	return said
}

func (s *stderr) Write(text []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.unread += string(text)
	return len(text), nil
}

// await returns the next line that has part in it.
func (s *stderr) await(part string) (line string) {
	s.t.Helper()
	pattern := regexp.MustCompile(".*" + regexp.QuoteMeta(part) + ".*\n")
	eventually(s.t, func() string {
		s.mu.Lock()
		defer s.mu.Unlock()
		at := pattern.FindStringIndex(s.unread)
		if at == nil {
			return fmt.Sprintf("no %q in:\n%s", part, s.unread)
		}
		line, s.unread = s.unread[at[0]:at[1]], s.unread[at[1]:]
		return ""
	})
	return line
}

// eventually waits until nothing is wrong.
func eventually(t *testing.T, whatIsWrong func() string) {
	t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); ; time.Sleep(10 * time.Millisecond) {
		if wrong := whatIsWrong(); wrong == "" {
			return
		} else if time.Now().After(deadline) {
			t.Fatal(wrong)
		}
	}
}

func writeFile(t *testing.T, dir, name, content string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func read(path string) string { return string(must(os.ReadFile(path))) }

// startAPI serves an API on loopback, and puts its URL in an environment variable.
func startAPI(t *testing.T, variable string, answer func(*http.Request) string) {
	api := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body) // only then is a lost connection noticed
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, answer(r))
	}))
	t.Cleanup(api.Close)
	t.Setenv(variable, api.URL)
}

var approving = &sdk.ClientOptions{ElicitationHandler: func(context.Context, *sdk.ElicitRequest) (*sdk.ElicitResult, error) {
	return &sdk.ElicitResult{Action: "accept"}, nil
}}

// model calls tools, and passes back the handle that it last read.
type model struct {
	*sdk.ClientSession
	t    *testing.T
	walk string
}

func connect(t *testing.T, transport sdk.Transport, options *sdk.ClientOptions) *model {
	t.Helper()
	return connectAs(t, transport, options, "")
}

func connectAs(t *testing.T, transport sdk.Transport, options *sdk.ClientOptions, version string) *model {
	t.Helper()
	session, err := sdk.NewClient(&sdk.Implementation{Name: "test"}, options).Connect(t.Context(), transport, &sdk.ClientSessionOptions{ProtocolVersion: version})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { session.Close() })
	return &model{ClientSession: session, t: t}
}

// call returns the result's text, or the protocol's error.
func (m *model) call(name, args string) string {
	arguments := map[string]any{}
	if m.walk != "" {
		arguments["walk"] = m.walk
	}
	if err := json.Unmarshal([]byte(args), &arguments); err != nil {
		panic(err)
	}
	result, err := m.CallTool(m.t.Context(), &sdk.CallToolParams{Name: name, Arguments: arguments})
	if err != nil {
		return err.Error()
	}
	var text string
	for _, block := range result.Content {
		text += block.(*sdk.TextContent).Text + "\n"
	}
	m.walk = regexp.MustCompile(`walk_[a-z2-7]+`).FindString(text)
	return text
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Fatalf("no %q in:\n%s", part, text)
		}
	}
}
