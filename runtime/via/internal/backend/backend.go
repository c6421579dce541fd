// Package backend holds what package via shares with the kinds of back end.
package backend

import (
	"context"

	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/internal/setting"
	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/table"
)

// Backend is a server or an API. It is safe for concurrent use.
type Backend interface {
	// Call returns a result as MCP writes one. Its errors may hold secrets.
	Call(ctx context.Context, call Call) (jsonv.Value, error)
	// Close ends the calls that are running, and waits for whatever the back end started.
	Close()
}

// Call is one call of a tool.
type Call struct {
	Tool     *table.Tool
	Args     jsonv.Value
	Progress func(runtime.Progress) // may be nil
}

// Config is a back end's declaration, with its env() variables read.
type Config struct {
	setting.Settings
	Tools []*table.Tool // that go through it
	Warn  func(message string)
}

// Field returns a member of what a server should have sent as an object, and nothing if it did not.
func Field(object jsonv.Value, name string) jsonv.Value {
	if object.Kind() != jsonv.ObjectKind {
		return ""
	}
	return object.Field(name)
}
