package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/dendronc/dendron/cmd/internal/cli/clitest"
	"github.com/dendronc/dendron/internal/testkit/modelserver"
)

func TestRunAndExamples(t *testing.T) {
	server := modelserver.Start(t, modelserver.Script(
		modelserver.Call("finish", `{"urgent": true}`), modelserver.Call("finish", `{"requests": ["is this pressing?"]}`)))
	for _, variable := range append(server.Env(), "MODEL=anthropic/claude-sonnet-5-5") {
		name, value, _ := strings.Cut(variable, "=")
		t.Setenv(name, value)
	}
	dir := t.TempDir()
	source := "package desk\nagent classify(ticket: string) -> { urgent: bool } { model env(\"MODEL\") }\n"
	if err := os.WriteFile(filepath.Join(dir, "desk.dendron"), []byte(source), 0o600); err != nil {
		t.Fatal(err)
	}
	stored := []string{"run", dir, "classify", "--input", "-", "--store", filepath.Join(dir, "runs.db"), "--id", "one"}
	for _, c := range []struct {
		args   []string
		status int
		want   string
	}{
		{stored, 0, `{"urgent":true}`},
		{stored, 0, `{"urgent":true}`},
		{[]string{"run", dir, "classify"}, 1, "ticket"},
		{[]string{"run", dir, "classify", "--input", "{ticket"}, 2, "not JSON"},
		{[]string{"run", dir, "classify", "--id", "one"}, 2, "needs --store"},
		{[]string{"examples", dir}, 0, "1 written, 0 kept"},
		{[]string{"examples", dir}, 0, "0 written, 1 kept"},
	} {
		status, output := clitest.Run(t.Context(), rootCommand(), "\ufeff{\"ticket\": \"Help!\"}\r\n", c.args...)
		if status != c.status || !strings.Contains(output, c.want) {
			t.Errorf("%q gave status %d and:\n%s", c.args, status, output)
		}
	}
}

func TestInputPastTheLimitIsNotReadToItsEnd(t *testing.T) {
	stdin := strings.NewReader(strings.Repeat(" ", 17<<20))
	_, err := readInput("-", stdin)
	if err == nil || !strings.Contains(err.Error(), "limit of 16 MiB") || stdin.Len() == 0 {
		t.Errorf("got %v, with %d bytes left", err, stdin.Len())
	}
}
