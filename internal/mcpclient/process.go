package mcpclient

import (
	"bufio"
	"bytes"
	"errors"
	"os"
	"os/exec"
	"sync"
	"time"

	"github.com/dendronc/dendron/internal/subprocess"
)

// gracePeriod is how long a command has to end after its input closes.
const gracePeriod = subprocess.GracePeriod

// process is a running command, with whatever it starts in turn. The SDK's own transport signals only a launcher
// such as npx, and misses the death of a server whose child still holds its output open.
type process struct {
	*subprocess.Process
	input, output *os.File
	stop          sync.Once

	lines              *bufio.Reader // of output
	unread             []byte
	midLine, inMessage bool
}

func startProcess(server Server) (*process, error) {
	stdin, input, inErr := os.Pipe()
	output, stdout, outErr := os.Pipe()
	defer stdin.Close()
	defer stdout.Close()
	p := &process{input: input, output: output, lines: bufio.NewReaderSize(output, 64<<10)}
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

// Read leaves out lines that are not messages. Many servers print a banner or logs, at which the SDK would hang up.
func (p *process) Read(data []byte) (int, error) {
	for len(p.unread) == 0 {
		piece, err := p.lines.ReadSlice('\n')
		long := errors.Is(err, bufio.ErrBufferFull)
		if len(piece) == 0 {
			return 0, err
		}
		if !p.midLine {
			p.inMessage = long && piece[0] == '{' || isMessage(piece)
		}
		if p.midLine = long; p.inMessage {
			p.unread = piece
		}
	}
	n := copy(data, p.unread)
	p.unread = p.unread[n:]
	return n, nil
}

func isMessage(line []byte) bool {
	return bytes.HasPrefix(bytes.TrimLeft(line, "[ \t"), []byte("{")) && bytes.Contains(line, []byte(`"jsonrpc"`))
}

func (p *process) Write(data []byte) (int, error) { return p.input.Write(data) }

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
