//go:build unix

package main

import (
	"bufio"
	"context"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/dendronc/dendron/cmd/internal/cli"
	"github.com/dendronc/dendron/cmd/internal/cli/clitest"
)

func TestHubSendAndStatus(t *testing.T) {
	dir := t.TempDir()
	for name, text := range map[string]string{"team.dendron": `package team; agent loud(task: string) { command "sh", "loud.sh" }`, "loud.sh": "tr a-z A-Z"} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	ctx, stop := context.WithCancel(t.Context())
	printed, stdout := io.Pipe()
	ended := make(chan int, 1)
	go func() {
		defer stdout.Close()
		root := rootCommand()
		root.SetContext(ctx)
		root.SetOut(stdout)
		ended <- cli.Run(root, []string{"hub", dir, "--addr", ":0"})
	}()
	defer func() {
		stop()
		if <-ended != 0 {
			t.Error("the hub did not end with status 0")
		}
	}()
	line, err := bufio.NewReader(printed).ReadString('\n')
	if err != nil {
		t.Fatal(err)
	}
	for _, variable := range strings.Fields(line)[1:] {
		name, value, _ := strings.Cut(variable, "=")
		t.Setenv(name, strings.Trim(value, "'"))
	}

	for _, c := range []struct {
		args   []string
		status int
		want   string
	}{
		{[]string{"run", dir, "loud", "--input", `{"task": "hi"}`}, 0, `"HI"`},
		{[]string{"send", `{"delegate": {"delegateTo": "loud", "task": {"text": "hi"}}}`}, 0, `"text": "HI"`},
		{[]string{"send", `{"remember": {"content": "It shouts", "keywords": ["loud"]}}`}, 0, `"status": "accepted"`},
		{[]string{"hub", dir, "--export-notes"}, 0, `note "It shouts (loud)"`},
		{[]string{"status"}, 0, `"active_agents": 0`},
		{[]string{"send"}, 1, "Usage"},
		{[]string{"status", "--unknown"}, 1, "Usage"},
		{[]string{"send", "-h"}, 0, "Usage"},
		{[]string{"hub", dir, "--addr", "0.0.0.0:0"}, 2, "needs TLS"},
	} {
		status, output := clitest.Run(t.Context(), rootCommand(), "", c.args...)
		if status != c.status || !strings.Contains(output, c.want) {
			t.Errorf("%q gave status %d and:\n%s", c.args, status, output)
		}
	}
}
