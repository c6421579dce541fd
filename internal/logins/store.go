// Package logins gets, keeps and uses OAuth logins to MCP servers.
//
// A login belongs to one [Key], and is one file that only the user can read. [Authorize] makes it, with a person at a
// browser. [Transport] reads it for every request, so a program that is running sees a login, a logout or another
// process's refresh at once.
package logins

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/rogpeppe/go-internal/lockedfile"
	"golang.org/x/oauth2"

	"github.com/dendronc/dendron/internal/atomicfile"
	"github.com/dendronc/dendron/internal/homepath"
)

// FolderVariable names the environment variable that moves the logins from ~/.dendron/logins.
const FolderVariable = "DENDRON_LOGINS"

const fileVersion = 1

// Key says which login is meant.
type Key struct {
	URL    *url.URL // of the server
	Caller string   // "" for the user who runs the program
}

// login is what a file holds.
type login struct {
	Version int    `json:"version"`
	Server  string `json:"server"`
	Caller  string `json:"caller,omitempty"`

	TokenURL     string           `json:"token_url"`
	Resource     string           `json:"resource"`
	ClientID     string           `json:"client_id"`
	ClientSecret string           `json:"client_secret,omitempty"`
	AuthStyle    oauth2.AuthStyle `json:"auth_style"`

	AccessToken  string    `json:"access_token"`
	RefreshToken string    `json:"refresh_token,omitempty"`
	RefreshAt    time.Time `json:"refresh_at,omitzero"`
	Expiry       time.Time `json:"expiry,omitzero"`
}

// server is the URL in the one form that all ways to write it share.
func (k Key) server() string {
	defaultPort := map[string]string{"http": ":80", "https": ":443"}[k.URL.Scheme]
	host := strings.TrimSuffix(strings.ToLower(k.URL.Host), defaultPort)
	return strings.TrimSuffix(k.URL.Scheme+"://"+host+strings.TrimSuffix(k.URL.EscapedPath(), "/")+"?"+k.URL.RawQuery, "?")
}

func (k Key) path() (string, error) {
	folder, err := homepath.Expand(os.Getenv(FolderVariable))
	if folder == "" && err == nil {
		folder, err = os.UserHomeDir()
		folder = filepath.Join(folder, ".dendron", "logins")
	}
	if err != nil {
		return "", fmt.Errorf("there is no folder for logins; set %s: %w", FolderVariable, err)
	}
	return filepath.Join(folder, fmt.Sprintf("%x.json", sha256.Sum256([]byte(k.server()+"\n"+k.Caller)))), nil
}

// read returns nil if there is no login.
func (k Key) read() (*login, error) {
	path, err := k.path()
	if err != nil {
		return nil, err
	}
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err != nil:
		return nil, err
	case runtime.GOOS != "windows" && info.Mode().Perm()&0o077 != 0:
		return nil, k.needed("other users can open the login in " + path)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	stored := new(login)
	switch err := json.Unmarshal(data, stored); {
	case stored.Version > fileVersion:
		return nil, k.needed("the login in " + path + " is from a newer version of Dendron")
	case err != nil || stored.Server != k.server() || stored.Caller != k.Caller:
		return nil, k.needed("the login in " + path + " is damaged")
	}
	return stored, nil
}

// locked runs change on the login's file while no other process or goroutine can change it.
func (k Key) locked(change func(path string) error) error {
	path, err := k.path()
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	lock, err := lockedfile.OpenFile(path+".lock", os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	defer lock.Close()
	return change(path)
}

// save writes the login with new tokens. They are refreshed a little before they expire.
func (l *login) save(path string, token *oauth2.Token) error {
	l.AccessToken, l.RefreshToken, l.Expiry, l.RefreshAt = token.AccessToken, token.RefreshToken, token.Expiry, time.Time{}
	if !token.Expiry.IsZero() {
		l.RefreshAt = token.Expiry.Add(-min(time.Until(token.Expiry)/2, maxEarlyRefresh))
	}
	data, err := json.MarshalIndent(l, "", "  ") //nolint:gosec // the file is there to keep the tokens
	if err != nil {
		return err
	}
	_ = os.Chmod(path, 0o600) // a file that is replaced keeps its mode
	return atomicfile.Write(path, append(data, '\n'), 0o600)
}

// Forget removes a login, and reports whether there was one.
func Forget(key Key) (found bool, err error) {
	err = key.locked(os.Remove)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	return err == nil, err
}

// NeededError says that a person must log in.
type NeededError struct {
	Reason string
	flags  string
}

func (k Key) needed(reason string) *NeededError {
	if k.Caller == "" {
		return &NeededError{Reason: reason}
	}
	return &NeededError{Reason: reason, flags: fmt.Sprintf(" --caller %q", k.Caller)}
}

func (e *NeededError) Error() string { return e.For("DIR") }

// For returns the error's text with the folder or URL to give to the command.
func (e *NeededError) For(target string) string {
	return fmt.Sprintf("%s; run `dendron login %s%s`", e.Reason, target, e.flags)
}
