package mcpclient

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/dendronc/dendron/internal/mcplines"
	"github.com/dendronc/dendron/internal/subprocess"
)

// gracePeriod is how long a command has to end after its input closes.
const gracePeriod = subprocess.GracePeriod

// process is a running command, with whatever it starts in turn. The SDK's own transport signals only a launcher
// such as npx, and misses the death of a server whose child still holds its output open.
type process struct {
	*subprocess.Process
	*mcplines.Conn
	input, output *os.File
	stop          sync.Once
}

func startProcess(server Server) (*process, error) {
	stdin, input, inErr := os.Pipe()
	output, stdout, outErr := os.Pipe()
	defer stdin.Close()
	defer stdout.Close()
	p := &process{input: input, output: output, Conn: mcplines.New(output, input, maxMessageBytes, skipChatter)}
	cmd := exec.Command(server.Command[0], server.Command[1:]...)
	cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = server.Env, stdin, stdout, server.Stderr, gracePeriod/4

	err := errors.Join(inErr, outErr)
	if err == nil {
		p.Process, err = subprocess.Start(cmd)
	}
	if err != nil {
		input.Close()
		output.Close()
		return nil, err
	}
	go func() {
		<-p.Exited()
		_ = output.SetReadDeadline(time.Now().Add(gracePeriod)) // for a child that has left the group
	}()
	return p, nil
}

func (p *process) Connect(context.Context) (mcp.Connection, error) { return p, nil }

// Write returns when ctx ends, even if the command is not reading and the pipe is full. A message that was begun is
// finished in the background, so that the ones after it stay readable.
func (p *process) Write(ctx context.Context, message jsonrpc.Message) error {
	written := make(chan error, 1)
	go func() { written <- p.Conn.Write(ctx, message) }()
	select {
	case err := <-written:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

// skipChatter passes over the banner or logs that many servers print. A damaged message may be an answer that
// a call is waiting for, so it ends the connection.
func skipChatter(line []byte) error {
	switch {
	case line == nil:
		return fmt.Errorf("the server sent a line of more than %d MiB", maxMessageBytes>>20)
	case bytes.HasPrefix(bytes.TrimLeft(line, "[ \t"), []byte("{")) && bytes.Contains(line, []byte(`"jsonrpc"`)):
		return errors.New("the server sent a damaged message")
	}
	return nil
}

// Close ends the command as the protocol says: by closing its input, then by asking, then by force.
func (p *process) Close() error {
	p.stop.Do(func() {
		p.input.Close()
		select {
		case <-p.Exited():
		case <-time.After(gracePeriod):
			p.Stop()
		}
		p.output.Close()
	})
	return nil
}
