package host

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/mattn/go-isatty"

	"github.com/dendronc/dendron/internal/texts"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/agent"
)

// Console asks a person, one thing at a time. At the end of its input, it gives agent.ErrPause.
type Console struct {
	in   *bufio.Reader
	out  io.Writer
	turn chan struct{}

	mu     sync.Mutex
	reader chan string // where the line that is being read will go
	busy   bool        // a read is under way
}

// NewConsole returns a console that reads answers from in, and writes questions to out.
func NewConsole(in io.Reader, out io.Writer) *Console {
	return &Console{in: bufio.NewReader(in), out: out, turn: make(chan struct{}, 1)}
}

// Terminal returns the console of the process, or nil if standard input is not a terminal.
func Terminal() *Console {
	if fd := os.Stdin.Fd(); !isatty.IsTerminal(fd) && !isatty.IsCygwinTerminal(fd) {
		return nil
	}
	return NewConsole(os.Stdin, os.Stderr)
}

// Approve is a runtime.Approver. Anything but a yes denies the call.
func (c *Console) Approve(ctx context.Context, call runtime.Approval) (bool, error) {
	line, err := c.prompt(ctx, approvalText(call.Tool.Name(), string(call.Args), call.Question)+"\nApprove? [y/N] ")
	return strings.EqualFold(line, "y") || strings.EqualFold(line, "yes"), err
}

// Ask is an agent.Asker. A choice may be given by its number.
func (c *Console) Ask(ctx context.Context, q agent.Question) (string, error) {
	line, err := c.prompt(ctx, questionText(q)+"\n> ")
	if n, bad := strconv.Atoi(line); bad == nil && n >= 1 && n <= len(q.Choices) && !slices.Contains(q.Choices, line) {
		return q.Choices[n-1], err
	}
	return line, err
}

func (c *Console) prompt(ctx context.Context, text string) (string, error) {
	select {
	case c.turn <- struct{}{}:
		defer func() { <-c.turn }()
	case <-ctx.Done():
		return "", ctx.Err()
	}
	fmt.Fprint(c.out, text)
	select {
	case line, ok := <-c.nextLine():
		if !ok {
			fmt.Fprintln(c.out)
			return "", agent.ErrPause
		}
		return strings.TrimSpace(line), nil
	case <-ctx.Done():
		fmt.Fprintln(c.out)
		return "", ctx.Err()
	}
}

// nextLine starts a read, or takes over one that was given up, since a read cannot be stopped.
// A line that came for a prompt that had been given up is lost, and so cannot answer another.
func (c *Console) nextLine() <-chan string {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.reader = make(chan string, 1)
	if !c.busy {
		c.busy = true
		go c.read()
	}
	return c.reader
}

func (c *Console) read() {
	line, err := c.in.ReadString('\n')
	c.mu.Lock()
	defer c.mu.Unlock()
	c.busy = false
	if err == nil {
		c.reader <- line
	}
	close(c.reader)
}

// approvalText ends with what rules ask, if they ask anything.
func approvalText(tool, args, question string) string {
	text := texts.Printable(tool) + " needs approval, with the arguments " + texts.Printable(args)
	for line := range strings.Lines(question) {
		text += "\n  " + texts.Printable(strings.TrimSuffix(line, "\n"))
	}
	return text
}

func questionText(q agent.Question) string {
	lines := strings.Split(q.Text, "\n")
	for i, line := range lines {
		lines[i] = texts.Printable(line)
	}
	text := texts.Printable(q.Agent) + " asks: " + strings.Join(lines, "\n  ")
	for i, choice := range q.Choices {
		text += fmt.Sprintf("\n  %d. %s", i+1, texts.Printable(choice))
	}
	if q.Default != "" {
		text += "\n  The default is " + texts.Printable(q.Default)
	}
	return text
}
