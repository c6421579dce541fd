// Hook times `dendron hook`, with the example policy and SQLite, against `dendron --help`. Each is a whole process.
package main

import (
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/dendronc/dendron/bench/internal/measure"
)

const (
	repeats = 41
	// The target is under twice the time of the help.
	target = 0.5
)

func main() {
	measure.Main(func(r *measure.Report) {
		dir := measure.TempDir()
		s := &session{dir: dir, store: filepath.Join(dir, "sessions.db")}
		compare(r, s, "a new session")
		for s.calls < 1000 {
			s.work()
		}
		compare(r, s, "after 1,000 calls")
	})
}

type session struct {
	dir, store string
	calls      int
}

// begin returns the events before and after a new call.
func (s *session) begin(tool, input string) (before, after *exec.Cmd) {
	s.calls++
	event := func(name, rest string) *exec.Cmd {
		cmd := measure.Command(s.dir, measure.Dendron(), "hook", measure.Root("examples", "hooks"), "--client", "claude-code", "--store", s.store)
		cmd.Stdin = strings.NewReader(fmt.Sprintf(`{"hook_event_name":%q,"session_id":"bench","cwd":%q,"tool_name":%q,"tool_input":%s,"tool_use_id":"call_%d"%s}`,
			name, s.dir, tool, input, s.calls, rest))
		return cmd
	}
	return event("PreToolUse", ""), event("PostToolUse", `,"tool_response":{"stdout":"`+strings.Repeat("a line of text ", 300)+`"}`)
}

// pass runs events, none of which may be refused.
func pass(events ...*exec.Cmd) {
	for _, event := range events {
		if answer := string(measure.Output(event)); answer != "{}\n" {
			measure.Check(errors.New("the hook answered " + answer))
		}
	}
}

func (s *session) newFile() string {
	return fmt.Sprintf(`{"file_path":"src/package%d/file%d.go"}`, s.calls/40, s.calls)
}

// work reads and edits a file that is new to the session, so that its history keeps growing, and then tests and pushes.
func (s *session) work() {
	file := s.newFile()
	pass(s.begin("Read", file))
	pass(s.begin("Edit", file))
	pass(s.begin("Bash", `{"command":"go test ./..."}`))
	pass(s.begin("Bash", `{"command":"git push"}`))
}

func compare(r *measure.Report, s *session, name string) {
	var lastEnd *exec.Cmd
	samples := measure.Commands(repeats,
		func() *exec.Cmd { return measure.Command(s.dir, measure.Dendron(), "--help") },
		func() *exec.Cmd {
			if lastEnd != nil {
				pass(lastEnd)
			}
			before, after := s.begin("Read", s.newFile())
			lastEnd = after
			return before
		},
		func() *exec.Cmd {
			before, after := s.begin("Read", s.newFile())
			pass(before)
			return after
		},
		func() *exec.Cmd {
			before, _ := s.begin("Glob", `{"pattern":"*.go"}`)
			s.calls-- // the session never hears of it
			return before
		})
	for i, event := range []string{"before a call", "after a call", "for a tool that is not declared"} {
		r.Compare("hook "+event+", "+name, samples[i+1].Time, "dendron --help", samples[0].Time, target)
	}
}
