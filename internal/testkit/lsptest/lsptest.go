// Package lsptest is a bare editor for tests and benchmarks. It writes the protocol's frames itself, so that it
// shares no code with the server.
package lsptest

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/textproto"
	"strconv"
)

// Object is a JSON object.
type Object = map[string]any

// Position is a line from 0 and a column in UTF-16 code units.
type Position struct {
	Line      int `json:"line"`
	Character int `json:"character"`
}

// Range is a part of a document.
type Range struct {
	Start Position `json:"start"`
	End   Position `json:"end"`
}

// Diagnostic is one that the server published.
type Diagnostic struct {
	Range         Range
	Code, Message string
}

type message struct {
	ID     int
	Method string
	Params struct {
		URI         string
		Version     int
		Diagnostics []Diagnostic
	}
	Result json.RawMessage
	Error  *struct{ Message string }
}

// Editor talks to one server.
type Editor struct {
	out      io.Writer
	incoming chan message
	earlier  []message
	lastID   int
}

// New returns an editor that reads the server's messages from in.
func New(in io.Reader, out io.Writer) *Editor {
	e := &Editor{out: out, incoming: make(chan message, 1000)}
	go func() {
		defer close(e.incoming)
		for reader := textproto.NewReader(bufio.NewReader(in)); ; {
			header, err := reader.ReadMIMEHeader()
			size, _ := strconv.Atoi(header.Get("Content-Length"))
			var m message
			if err != nil || json.NewDecoder(io.LimitReader(reader.R, int64(size))).Decode(&m) != nil {
				return
			}
			e.incoming <- m
		}
	}()
	return e
}

func (e *Editor) send(m Object) error {
	m["jsonrpc"] = "2.0"
	body, err := json.Marshal(m)
	if err == nil {
		_, err = fmt.Fprintf(e.out, "Content-Length: %d\r\n\r\n%s", len(body), body)
	}
	return err
}

// Notify sends a notification.
func (e *Editor) Notify(method string, params any) error {
	return e.send(Object{"method": method, "params": params})
}

// Call sends a request and decodes its result.
func (e *Editor) Call(method string, params, result any) error {
	e.lastID++
	if err := e.send(Object{"id": e.lastID, "method": method, "params": params}); err != nil {
		return err
	}
	for m := range e.incoming {
		switch {
		case m.ID != e.lastID:
			e.earlier = append(e.earlier, m)
		case m.Error != nil:
			return errors.New(m.Error.Message)
		default:
			return json.Unmarshal(m.Result, result)
		}
	}
	return io.ErrUnexpectedEOF
}

// Diagnostics waits for the next diagnostics of a version of a document.
func (e *Editor) Diagnostics(uri string, version int) ([]Diagnostic, error) {
	for {
		var m message
		ok := len(e.earlier) > 0
		if ok {
			m, e.earlier = e.earlier[0], e.earlier[1:]
		} else if m, ok = <-e.incoming; !ok {
			return nil, io.ErrUnexpectedEOF
		}
		if m.Method == "textDocument/publishDiagnostics" && m.Params.URI == uri && m.Params.Version == version {
			return m.Params.Diagnostics, nil
		}
	}
}

// Open opens a document as version 1.
func (e *Editor) Open(uri, text string) error {
	return e.Notify("textDocument/didOpen", Object{"textDocument": Object{"uri": uri, "languageId": "dendron", "version": 1, "text": text}})
}

// Edit replaces a range.
func (e *Editor) Edit(uri string, version int, at Range, text string) error {
	return e.Notify("textDocument/didChange", Object{
		"textDocument": Object{"uri": uri, "version": version}, "contentChanges": []Object{{"range": at, "text": text}},
	})
}
