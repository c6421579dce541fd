package fetch

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"

	"github.com/dendronc/dendron/cmd/dendronc/internal/clientconfig"
	"github.com/dendronc/dendron/compiler/importer"
	"github.com/dendronc/dendron/internal/logins"
	"github.com/dendronc/dendron/internal/subprocess"
)

// Declared lists the tools of a server from a client's file, less those that the file turns off.
// Several run side by side, so a command's standard error is shown only if it fails. Errors hold no secret.
func Declared(ctx context.Context, server *clientconfig.Server, declared *clientconfig.Declaration, note func(string)) ([]byte, error) {
	var stderr subprocess.Tail
	var data []byte
	err := declared.Err
	if err == nil {
		target := declared.Target
		target.Stderr, target.Warn = &stderr, func(message string) { note(declared.Hide(message)) }
		data, err = list(ctx, target, server.Allows, new(importer.Options))
	}
	unset := strings.Join(declared.Unset, ", ")
	if err == nil {
		if unset != "" {
			note("its tools were listed with no value for " + unset)
		}
		return []byte(declared.HideInJSON(string(data))), nil
	}
	message := declared.Hide(err.Error())
	if needed, ok := errors.AsType[*logins.NeededError](err); ok {
		address, _ := url.Parse(declared.Target.URL) // it has been reached
		message = needed.For(loginTarget(address)+server.LoginFlags()) + ", and import again"
	}
	if unset != "" {
		message += fmt.Sprintf("; set %s, and import again", unset)
	}
	if text := stderr.Last(declared.Hide); text != "" {
		message += "\nIts standard error ends:\n" + text
	}
	return nil, errors.New(message)
}
