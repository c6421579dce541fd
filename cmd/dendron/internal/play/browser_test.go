//go:build integration

package play

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"testing"
)

const auditLog = `{"v":1,"time":"2030-01-01T09:00:00Z","kind":"start","walk":"w1","tree":"small","offered":["lookup"]}
{"v":1,"time":"2030-01-01T09:00:01Z","kind":"call","walk":"w1","tree":"small","tool":"lookup","outcome":"succeeded","offered":["track"]}
`

// largeTree has 200 steps, three below each.
func largeTree() string {
	const steps = 200
	var tools string
	var step func(n int) string
	step = func(n int) string {
		tools += fmt.Sprintf("tool step%d() -> { n: int }\n", n)
		body := ""
		for child := 3*n + 1; child <= 3*n+3 && child < steps; child++ {
			body += fmt.Sprintf("when out.n == %d -> %s\n", child, step(child))
		}
		return fmt.Sprintf("step%d {\n%s}", n, body)
	}
	tree := step(0)
	return tools + "tree large { -> " + tree + " }\n"
}

// DENDRON_SCREENSHOTS names a folder in which to keep the pictures.
func TestInBrowser(t *testing.T) {
	s := newPlayground(t)
	write(t, s, "tree.dendron", largeTree())
	write(t, s, "audit.jsonl", auditLog)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	ctx, stop := context.WithCancel(t.Context())
	served := make(chan error)
	go func() { served <- s.serve(ctx, listener) }()
	defer func() {
		stop()
		if <-served != nil {
			t.Error("the server did not stop cleanly")
		}
	}()

	chromium, err := exec.LookPath("chromium")
	if err != nil {
		t.Fatal(err)
	}
	shots := cmp.Or(os.Getenv("DENDRON_SCREENSHOTS"), t.TempDir())
	if out, err := exec.CommandContext(ctx, "node", "browser/drive.js", chromium, "http://"+listener.Addr().String()+"/", s.dir, shots).CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, out)
	}
}
