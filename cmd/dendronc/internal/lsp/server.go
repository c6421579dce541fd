// Package lsp is the language server. It runs the same compiler as the commands, so an editor and CI agree.
//
// The server keeps the text of each open document, and answers a request by compiling the document's folder with
// those texts in place of the files. A cache spares parsing what has not changed. Diagnostics are made apart from
// the requests, so that a burst of edits is checked once.
package lsp

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"runtime/debug"
	"sync"

	"go.lsp.dev/jsonrpc2"

	"github.com/dendronc/dendron/internal/compiler/load"
)

type server struct {
	conn jsonrpc2.Conn

	mu        sync.Mutex
	roots     []string
	documents map[string]*document // by path
	cache     load.Cache
	edited    map[string]bool          // folders whose diagnostics are out of date
	reports   map[string]*folderReport // by the folder of an open document
	shown     map[string]struct{}      // the files that the editor has diagnostics for
	wake      chan struct{}
	shutDown  bool
	exit      func()
}

// Serve answers one editor until it leaves. It returns an error if the editor did not shut it down first.
func Serve(ctx context.Context, stream io.ReadWriteCloser) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	conn := jsonrpc2.NewConn(jsonrpc2.NewHeaderStream(stream))
	s := &server{
		conn: conn, cache: load.Cache{Editing: true}, wake: make(chan struct{}, 1), exit: cancel,
		documents: map[string]*document{}, edited: map[string]bool{}, reports: map[string]*folderReport{}, shown: map[string]struct{}{},
	}
	conn.Go(ctx, s.handle)
	for {
		select {
		case <-s.wake:
			s.publish(ctx)
			continue
		case <-conn.Done():
		case <-ctx.Done():
		}
		s.mu.Lock()
		shutDown := s.shutDown
		s.mu.Unlock()
		if !shutDown {
			return errors.New("the editor left without shutting the server down")
		}
		return nil
	}
}

// locked keeps a fault in the compiler from taking the editor's server with it.
func (s *server) locked(work func()) (err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	defer func() {
		if cause := recover(); cause != nil {
			s.cache = load.Cache{Editing: true}
			err = jsonrpc2.Errorf(jsonrpc2.InternalError, "dendronc has a bug: %v\n%s", cause, debug.Stack())
		}
	}()
	work()
	return nil
}

// handle answers one message. The connection waits for it before reading the next, so edits are applied in order.
func (s *server) handle(_ context.Context, request *jsonrpc2.Request) (result any, err error) {
	var params parameters
	if raw := request.Params(); len(raw) > 0 {
		// The connection's own decoder would refuse half of a surrogate pair, which an editor's text may hold.
		err = json.Unmarshal(raw, &params)
	}
	if err != nil {
		err = jsonrpc2.Errorf(jsonrpc2.InvalidParams, "the parameters of %s: %v", request.Method(), err)
	} else if failure := s.locked(func() { result, err = s.dispatch(request.Method(), &params) }); failure != nil {
		err = failure
	}
	if !request.IsCall() {
		return nil, nil // there is nobody to tell, and an error would end the connection
	}
	if err != nil {
		return nil, err
	}
	return encode(result)
}

// encode replaces bytes that are not UTF-8, as in a file's name, where the connection's own encoder would fail.
func encode(message any) (json.RawMessage, error) { return json.Marshal(message) }

// notify has no error to return, since a broken connection ends Serve.
func (s *server) notify(ctx context.Context, method string, params any) {
	if encoded, err := encode(params); err == nil {
		_ = s.conn.Notify(ctx, method, encoded)
	}
}

func (s *server) dispatch(method string, params *parameters) (any, error) {
	switch method {
	case "initialize":
		for _, folder := range params.WorkspaceFolders {
			s.roots = append(s.roots, pathOf(folder.URI))
		}
		return initializeResult, nil
	case "shutdown":
		s.shutDown = true
	case "exit":
		s.exit()
	case "workspace/didChangeWatchedFiles":
		for _, file := range params.ChangedFiles {
			s.touch(pathOf(file.URI))
		}
	case "textDocument/didOpen":
		s.open(params)
	case "textDocument/didChange":
		s.change(params)
	case "textDocument/didSave":
		s.touch(params.path())
	case "textDocument/didClose":
		delete(s.documents, params.path())
		s.touch(params.path())
	case "textDocument/completion":
		return s.complete(params), nil
	case "textDocument/hover":
		return s.hover(params), nil
	case "textDocument/definition":
		return s.definition(params), nil
	case "textDocument/references":
		return s.references(params), nil
	case "textDocument/documentSymbol":
		return s.documentSymbols(params), nil
	case "textDocument/codeAction":
		return s.quickFixes(params), nil
	case "textDocument/formatting":
		return s.format(params), nil
	case "textDocument/prepareRename":
		return s.prepareRename(params)
	case "textDocument/rename":
		return s.rename(params)
	default:
		return nil, jsonrpc2.ErrMethodNotFound
	}
	return nil, nil
}
