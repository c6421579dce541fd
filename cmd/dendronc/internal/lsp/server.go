// Package lsp is the language server. It runs the same compiler as the commands, so an editor and CI agree.
package lsp

import (
	"context"
	"errors"
	"io"
	"runtime/debug"
	"sync"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"

	"github.com/dendronc/dendron/internal/compiler/load"
)

type server struct {
	protocol.UnimplementedServer
	client protocol.Client

	mu        sync.Mutex
	roots     []string
	documents map[string]*document // by path
	cache     load.Cache
	edited    map[string]bool     // folders whose diagnostics are out of date
	reports   map[string]*report  // by the folder of an open document
	shown     map[string]struct{} // the files that the editor has diagnostics for
	wake      chan struct{}
	shutDown  bool
	exit      func()
}

// Serve answers one editor until it leaves. It returns an error if the editor did not shut it down first.
func Serve(ctx context.Context, stream io.ReadWriteCloser) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	conn := jsonrpc2.NewConn(jsonrpc2.NewHeaderStream(stream), jsonrpc2.WithCodec(codec{}))
	s := &server{
		client: protocol.ClientDispatcher(conn), cache: load.Cache{Editing: true}, wake: make(chan struct{}, 1), exit: cancel,
		documents: map[string]*document{}, edited: map[string]bool{}, reports: map[string]*report{}, shown: map[string]struct{}{},
	}
	// protocol.NewServer would handle messages concurrently, and so could apply edits out of order.
	handle := protocol.ServerHandler(s, jsonrpc2.MethodNotFoundHandler)
	conn.Go(ctx, func(ctx context.Context, request *jsonrpc2.Request) (result any, err error) {
		if failure := s.locked(func() { result, err = handle(ctx, request) }); failure != nil {
			err = failure
		}
		if !request.IsCall() {
			return nil, nil // there is nobody to tell, and an error would end the connection
		}
		return result, err
	})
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

// codec knows the protocol's unions.
type codec struct{}

func (codec) Marshal(v any) ([]byte, error) { return protocol.Marshal(v) }

func (codec) Unmarshal(data []byte, v any) error { return protocol.Unmarshal(data, v) }

func (s *server) Initialize(_ context.Context, params *protocol.InitializeParams) (*protocol.InitializeResult, error) {
	folders, _ := params.WorkspaceFolders.Get()
	for _, folder := range folders {
		s.roots = append(s.roots, pathOf(folder.URI))
	}
	return &protocol.InitializeResult{
		ServerInfo: protocol.ServerInfo{Name: "dendronc"},
		Capabilities: protocol.ServerCapabilities{
			TextDocumentSync: &protocol.TextDocumentSyncOptions{
				OpenClose: new(true), Change: new(protocol.TextDocumentSyncKindIncremental), Save: protocol.Boolean(true),
			},
			CompletionProvider:         &protocol.CompletionOptions{TriggerCharacters: []string{".", "#", "@", `"`, "("}},
			HoverProvider:              protocol.Boolean(true),
			DefinitionProvider:         protocol.Boolean(true),
			ReferencesProvider:         protocol.Boolean(true),
			DocumentSymbolProvider:     protocol.Boolean(true),
			CodeActionProvider:         protocol.Boolean(true),
			DocumentFormattingProvider: protocol.Boolean(true),
			RenameProvider:             &protocol.RenameOptions{PrepareProvider: new(true)},
		},
	}, nil
}

func (s *server) Initialized(context.Context, *protocol.InitializedParams) error { return nil }

func (s *server) Shutdown(context.Context) error {
	s.shutDown = true
	return nil
}

func (s *server) Exit(context.Context) error {
	s.exit()
	return nil
}
