// Package setting reads the env() variables of a declared command or address, and keeps their values out of messages.
package setting

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/dendronc/dendron/runtime/table"
)

// Settings say how to reach a back end.
type Settings struct {
	Command []string
	Env     []string // NAME=VALUE
	Dir     string
	URL     *url.URL
	Headers http.Header
	Fields  []Field // of each form
	Secrets Secrets
}

// Field is one field of a form.
type Field struct{ Name, Value string }

// reader joins settings, and notes what it takes from the environment.
type reader struct {
	lookup  func(string) (string, bool)
	missing []string
	finder
}

// Read fills in a declaration's env() variables. Its errors name variables, never their values.
func Read(declared *table.Backend, lookup func(string) (string, bool)) (Settings, error) {
	r, s := &reader{lookup: lookup}, Settings{Headers: http.Header{}}
	flag := ""
	for _, word := range declared.Command {
		s.Command = append(s.Command, r.join(word, flag, false))
		flag = word[0].Text
		if len(word) > 1 || !strings.HasPrefix(flag, "-") {
			flag = ""
		}
	}
	for _, variable := range declared.Env {
		s.Env = append(s.Env, variable.Name+"="+r.join(variable.Value, variable.Name, false))
	}
	s.Dir = r.join(declared.Dir, "dir", false)
	var err error
	for _, header := range declared.Headers {
		if header.Optional && slices.ContainsFunc(header.Value, r.isBlank) {
			continue
		}
		value := strings.TrimSpace(r.join(header.Value, header.Name, true))
		if !FitsHeader(value) {
			err = fmt.Errorf("its header %s holds a line end or a control character; see %s", header.Name, variables(header.Value))
		}
		s.Headers.Set(header.Name, value)
	}
	for _, field := range declared.Fields {
		s.Fields = append(s.Fields, Field{field.Name, strings.TrimSpace(r.join(field.Value, field.Name, true))})
	}
	if declared.URL != nil {
		s.URL = r.address(declared.URL)
		if s.URL == nil || s.URL.Host == "" || s.URL.Scheme != "http" && s.URL.Scheme != "https" {
			err = fmt.Errorf("its url is not an http or https address; see %s", variables(declared.URL))
		}
	}
	switch len(r.missing) {
	case 0:
	case 1:
		err = fmt.Errorf("the environment variable %s is not set", r.missing[0])
	default:
		err = fmt.Errorf("the environment variables %s are not set", strings.Join(r.missing, ", "))
	}
	s.Secrets = r.secrets()
	return s, err
}

func (r *reader) isBlank(part table.SettingPart) bool {
	if part.Env == "" {
		return false
	}
	value, _ := r.lookup(part.Env)
	return strings.TrimSpace(value) == ""
}

// FitsHeader reports whether text can be the value of a header.
func FitsHeader(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r < ' ' && r != '\t' || r == 0x7f })
}

// join returns the text of a setting that a header, variable or flag of the given name holds.
func (r *reader) join(setting table.Setting, name string, inRequest bool) (text string) {
	for _, part := range setting {
		text += r.part(part, name, text, inRequest)
	}
	return text
}

// address is join for a URL, where a variable in the query is a value and so is escaped. It is nil if the URL is malformed.
func (r *reader) address(setting table.Setting) *url.URL {
	address, userVariable := "", ""
	for _, part := range setting {
		text := r.part(part, "", address, true)
		if part.Env != "" {
			text = strings.TrimSpace(text)
			if strings.Contains(address, "?") && strings.HasSuffix(address, "=") {
				text = url.QueryEscape(text)
			}
		}
		address += text
		if part.Env != "" && !strings.Contains(address, "@") {
			userVariable = part.Env
		}
	}
	parsed, _ := url.Parse(address)
	if parsed != nil && parsed.User != nil && userVariable != "" {
		r.mask = maskOf(userVariable)
		r.addUser(parsed.User)
	}
	return parsed
}

// part returns the text of one part of the setting called name, which follows the text before. Only in a request does
// the form of a value count, since a command's arguments are full of hashes and made-up names.
func (r *reader) part(part table.SettingPart, name, before string, inRequest bool) string {
	if part.Env == "" {
		return part.Text
	}
	value, ok := r.lookup(part.Env)
	if !ok && !slices.Contains(r.missing, part.Env) {
		r.missing = append(r.missing, part.Env)
	}
	level := max(secrecyOfPlace(name, before), secrecyOf(part.Env))
	trimmed := strings.TrimSpace(value)
	if inRequest {
		level = orByForm(level, trimmed)
	}
	r.mask = maskOf(part.Env)
	r.addValue(trimmed, level)
	return value
}

func variables(setting table.Setting) string {
	var names []string
	for _, part := range setting {
		if part.Env != "" {
			names = append(names, "$"+part.Env)
		}
	}
	return strings.Join(names, " and ")
}
