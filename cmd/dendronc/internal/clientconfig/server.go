package clientconfig

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/dendronc/dendron/runtime/jsonv"
)

const skipDisabled = "it is disabled"

// Server is one entry of a client's file.
type Server struct {
	Name string
	Skip string // why it is not to be imported, if it is not

	entry jsonv.Value
}

// keyKinds has the keys of an entry that are read, with the kind of each one's value.
var keyKinds = map[string]jsonv.Kind{
	"type": jsonv.StringKind, "disabled": jsonv.BoolKind, "enabled": jsonv.BoolKind, "sandboxEnabled": jsonv.BoolKind,
	"command": jsonv.StringKind, "args": jsonv.ListKind, "env": jsonv.ObjectKind, "envFile": jsonv.StringKind, "cwd": jsonv.StringKind,
	"url": jsonv.StringKind, "httpUrl": jsonv.StringKind, "serverUrl": jsonv.StringKind, "headers": jsonv.ObjectKind,
	"includeTools": jsonv.ListKind, "excludeTools": jsonv.ListKind, "disabledTools": jsonv.ListKind, "tools": jsonv.ListKind,
}

var kindNames = map[jsonv.Kind]string{jsonv.StringKind: "a string", jsonv.BoolKind: "true or false", jsonv.ListKind: "a list", jsonv.ObjectKind: "an object"}

func newServer(name string, entry jsonv.Value) *Server {
	s := &Server{Name: name, entry: entry}
	switch {
	case field(entry, "disabled") == "true" || field(entry, "enabled") == "false":
		s.Skip = skipDisabled
	case field(entry, "sandboxEnabled") == "true":
		s.Skip = "the client runs it in a sandbox, which the gateway would not"
	case isGateway(s.command()):
		s.Skip = "it is a Dendron gateway already"
	}
	return s
}

func isGateway(command []string) bool {
	for i := 1; i < len(command); i++ {
		program := path.Base(strings.ReplaceAll(command[i-1], `\`, "/"))
		if name, _, _ := strings.Cut(strings.TrimSuffix(program, ".exe"), "@"); name == "dendron" && command[i] == "serve" {
			return true
		}
	}
	return false
}

// SourceName is what to call the server in source. A name such as GitHub is one word, and one such as myFiles is two.
func (s *Server) SourceName() string {
	if first := s.Name[:min(len(s.Name), 1)]; first != strings.ToLower(first) {
		return strings.ToLower(s.Name)
	}
	return s.Name
}

// command returns the program and its arguments, or nil. Some clients take a whole command line for the program.
func (s *Server) command() []string {
	program, args := text(field(s.entry, "command")), texts(field(s.entry, "args"))
	if _, err := os.Stat(program); err == nil || len(args) > 0 || strings.ContainsAny(program, `"'\`) {
		return append([]string{program}, args...)
	}
	return strings.Fields(program)
}

// url returns the server's address, and the key that holds it.
func (s *Server) url() (address, key string) {
	for _, key := range []string{"httpUrl", "url", "serverUrl"} {
		if address := text(field(s.entry, key)); address != "" {
			return address, key
		}
	}
	return "", ""
}

// check returns the first mistake in the entry. It quotes no value, since any may be a secret.
func (s *Server) check() error {
	if s.entry.Kind() != jsonv.ObjectKind {
		return errors.New("its entry is not an object")
	}
	values := items(field(s.entry, "args"))
	for _, member := range members(s.entry) {
		if kind, known := keyKinds[member.Key]; known && !member.Value.IsNull() && member.Value.Kind() != kind {
			return fmt.Errorf("its %q must be %s", member.Key, kindNames[kind])
		}
	}
	for _, member := range slices.Concat(members(field(s.entry, "env")), members(field(s.entry, "headers"))) {
		values = append(values, member.Value)
	}
	address, _ := s.url()
	switch {
	case slices.ContainsFunc(values, func(v jsonv.Value) bool { return v.Kind() == jsonv.ListKind || v.Kind() == jsonv.ObjectKind }):
		return errors.New("its arguments, variables and headers must be strings")
	case address == "" && strings.TrimSpace(text(field(s.entry, "command"))) == "":
		return errors.New(`it has no "command" and no "url"`)
	}
	return nil
}

// Ignored returns the keys of the entry that have no counterpart in source.
func (s *Server) Ignored() (keys []string) {
	for _, member := range members(s.entry) {
		if _, known := keyKinds[member.Key]; !known && member.Value != "[]" {
			keys = append(keys, member.Key)
		}
	}
	return keys
}

// Allows reports whether the client lets its model use a tool of this server.
func (s *Server) Allows(tool string) bool {
	has := func(list jsonv.Value) bool {
		return slices.ContainsFunc(texts(list), func(name string) bool { return name == tool || name == "*" || strings.HasPrefix(name, tool+"(") })
	}
	only := cmp.Or(field(s.entry, "includeTools"), field(s.entry, "tools"))
	return (only == "" || has(only)) && !has(field(s.entry, "excludeTools")) && !has(field(s.entry, "disabledTools"))
}

// LoginFlags returns what dendron login needs to act as the OAuth client that the entry names, or "".
func (s *Server) LoginFlags() string {
	if id := text(cmp.Or(field(s.entry, "oauth", "clientId"), field(s.entry, "auth", "CLIENT_ID"))); id != "" {
		return fmt.Sprintf(" --client-id %q", strings.Replace(id, "${env:", "${", 1))
	}
	return ""
}
