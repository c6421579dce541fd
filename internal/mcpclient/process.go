package mcpclient

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"sync"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/dendronc/dendron/internal/homepath"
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
	unread        *os.File // the command's end of its input, which is kept open during the handshake
	stop          sync.Once
	interruptible bool // its input takes deadlines, which on Windows it does not

	found        []jsonrpc.Message // among other text, and not yet returned
	ahead        chan reading      // a read that was begun early, if any
	lastResponse atomic.Pointer[jsonrpc.Response]
}

func startProcess(server Server) (*process, error) {
	stdin, input, inErr := os.Pipe()
	output, stdout, outErr := os.Pipe()
	defer stdout.Close()
	p := &process{input: input, output: output, unread: stdin, Conn: mcplines.New(output, input, maxMessageBytes, sift)}
	cmd := exec.Command(server.Command[0], server.Command[1:]...)
	cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = server.Env, stdin, stdout, server.Stderr, gracePeriod/4

	var dirErr error
	cmd.Dir, dirErr = homepath.Expand(server.Dir)
	if dirErr == nil && cmd.Dir != "" {
		_, dirErr = os.Stat(cmd.Dir) // exec would blame the program
	}
	err := errors.Join(inErr, outErr, dirErr)
	if err == nil {
		p.Process, err = subprocess.Start(cmd)
	}
	if err != nil {
		stdin.Close()
		input.Close()
		output.Close()
		return nil, err
	}
	p.interruptible = p.Interruptible()
	go func() {
		<-p.Exited()
		_ = output.SetReadDeadline(time.Now().Add(gracePeriod)) // for a child that has left the group
	}()
	return p, nil
}

func (p *process) Connect(context.Context) (mcp.Connection, error) { return p, nil }

// Write returns when ctx ends, even if the command is not reading and the pipe is full.
func (p *process) Write(ctx context.Context, message jsonrpc.Message) error {
	if response, ok := message.(*jsonrpc.Response); ok {
		p.lastResponse.Store(response)
	}
	if p.interruptible {
		return p.Conn.Write(ctx, message)
	}
	written := make(chan error, 1)
	go func() { written <- p.Conn.Write(ctx, message) }()
	select {
	case err := <-written:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

// hasRead reports whether a command that has been closed took this text from its input. If not, the text is not why it failed.
func (p *process) hasRead(text string) bool {
	defer p.unread.Close()
	rest, _ := io.ReadAll(p.unread)
	return !bytes.Contains(rest, []byte(text))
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
