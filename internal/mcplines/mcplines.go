// Package mcplines is an MCP transport of one JSON-RPC message on each line, for both ends of a pipe.
//
// The SDK's IOTransport will not do: it ends the connection at the first line that is no message, and many servers
// print a banner or logs among theirs. It also scans each message several times.
package mcplines

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/dendronc/dendron/runtime/jsonv"
)

// Conn is a transport and its one connection. Closing it closes neither stream.
type Conn struct {
	in    *bufio.Reader
	out   io.Writer
	pipe  *os.File // out, if writes can be interrupted
	limit int
	onBad func(line []byte) error

	queue   []jsonrpc.Message // the rest of a batch
	writing chan struct{}     // a lock that a context can give up on

	mu      sync.Mutex
	batches map[jsonrpc.ID]*batch
}

// batch gathers the responses that must go out as one list.
type batch struct {
	responses [][]byte
	missing   int
}

// New returns a connection. OnBad gets each line that is no message, or nil for one of more than limit bytes.
// Reading goes on unless it returns an error.
func New(in io.Reader, out io.Writer, limit int, onBad func(line []byte) error) *Conn {
	return &Conn{in: bufio.NewReaderSize(in, 64<<10), out: out, limit: limit, onBad: onBad, writing: make(chan struct{}, 1), batches: map[jsonrpc.ID]*batch{}}
}

// Connect returns c.
func (c *Conn) Connect(context.Context) (mcp.Connection, error) { return c, nil }

// SessionID returns "".
func (c *Conn) SessionID() string { return "" }

// Close does nothing.
func (c *Conn) Close() error { return nil }

// Read returns the next message. Only the end of the input interrupts it.
func (c *Conn) Read(context.Context) (jsonrpc.Message, error) {
	for len(c.queue) == 0 {
		line, tooLong, err := c.readLine()
		switch {
		case tooLong:
			err = c.onBad(nil)
		case len(line) > 0:
			err = nil
			if !c.decode(line) {
				err = c.onBad(line)
			}
		}
		if err != nil {
			return nil, err
		}
	}
	message := c.queue[0]
	c.queue[0], c.queue = nil, c.queue[1:]
	return message, nil
}

// readLine returns the next line, which is valid until the next call.
func (c *Conn) readLine() (line []byte, tooLong bool, err error) {
	line, err = c.in.ReadSlice('\n')
	if errors.Is(err, bufio.ErrBufferFull) {
		line = slices.Clone(line)
	}
	for errors.Is(err, bufio.ErrBufferFull) {
		var part []byte
		part, err = c.in.ReadSlice('\n')
		if len(line) <= c.limit {
			line = append(line, part...)
		}
	}
	return bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\ufeff"))), len(line) > c.limit, err
}

// decode queues the messages of a line, and reports whether it was a message or a batch of them.
func (c *Conn) decode(line []byte) bool {
	items := []json.RawMessage{line}
	if line[0] == '[' {
		items = nil
		if json.Unmarshal(line, &items) != nil || len(items) == 0 {
			return false
		}
	}
	messages := make([]jsonrpc.Message, len(items))
	for i, item := range items {
		var err error
		messages[i], err = jsonrpc.DecodeMessage(item)
		if err != nil {
			return false
		}
	}
	c.queue = messages
	if line[0] == '[' {
		c.beginBatch(messages)
	}
	return true
}

// beginBatch notes that the responses to these messages must go out together.
func (c *Conn) beginBatch(messages []jsonrpc.Message) {
	c.mu.Lock()
	defer c.mu.Unlock()
	b := new(batch)
	for _, message := range messages {
		if request, ok := message.(*jsonrpc.Request); ok && request.IsCall() && c.batches[request.ID] == nil {
			c.batches[request.ID] = b
			b.missing++
		}
	}
}

// gather returns what to send for a response: itself, the whole of its batch, or nil while that is incomplete.
func (c *Conn) gather(id jsonrpc.ID, response []byte) []byte {
	c.mu.Lock()
	defer c.mu.Unlock()
	b := c.batches[id]
	if b == nil {
		return response
	}
	delete(c.batches, id)
	b.responses = append(b.responses, response)
	b.missing--
	if b.missing > 0 {
		return nil
	}
	return slices.Concat([]byte("["), bytes.Join(b.responses, []byte(",")), []byte("]"))
}

// Write sends a message.
func (c *Conn) Write(ctx context.Context, message jsonrpc.Message) error {
	data, err := encode(message)
	if response, ok := message.(*jsonrpc.Response); ok && err == nil {
		data = c.gather(response.ID, data)
	}
	if err != nil || data == nil {
		return err
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	select {
	case c.writing <- struct{}{}:
		return c.send(ctx, append(data, '\n'))
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Interruptible makes Write return when its context ends, even if the pipe is full. It reports whether the output allows that.
// A line that was begun is finished in the background, so that the ones after it stay readable.
func (c *Conn) Interruptible() bool {
	if pipe, ok := c.out.(*os.File); ok && pipe.SetWriteDeadline(time.Time{}) == nil {
		c.pipe = pipe
	}
	return c.pipe != nil
}

// send writes a line, and then lets go of the lock on writing.
func (c *Conn) send(ctx context.Context, line []byte) error {
	if c.pipe == nil {
		defer func() { <-c.writing }()
		_, err := c.out.Write(line)
		return err
	}
	interrupted := make(chan struct{})
	stop := context.AfterFunc(ctx, func() {
		_ = c.pipe.SetWriteDeadline(time.Now()) // it fails only once the pipe is closed
		close(interrupted)
	})
	written, err := c.pipe.Write(line)
	if stop() {
		<-c.writing
		return err
	}
	go func() {
		<-interrupted
		_ = c.pipe.SetWriteDeadline(time.Time{})
		_, _ = c.pipe.Write(line[written:]) // the next write reports a pipe that has broken
		<-c.writing
	}()
	return ctx.Err()
}

// encode wraps the usual messages itself. Their bodies are compact JSON already, which the SDK would scan again.
func encode(message jsonrpc.Message) ([]byte, error) {
	var id jsonrpc.ID
	var key string
	var body []byte
	switch m := message.(type) {
	case *jsonrpc.Request:
		id, key, body = m.ID, `,"method":`+string(jsonv.Text(m.Method))+`,"params":`, m.Params
	case *jsonrpc.Response:
		if m.Error == nil {
			id, key, body = m.ID, `,"result":`, m.Result
		}
	}
	number, ok := id.Raw().(int64)
	if !ok || len(body) == 0 {
		return jsonrpc.EncodeMessage(message)
	}
	data := strconv.AppendInt(append(make([]byte, 0, len(key)+len(body)+48), `{"jsonrpc":"2.0","id":`...), number, 10)
	return append(append(append(data, key...), body...), '}'), nil
}
