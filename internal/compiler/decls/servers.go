package decls

import (
	"net/url"
	"strings"
	"unicode"

	"github.com/dendronc/dendron/grammar"
	"github.com/dendronc/dendron/internal/compiler/diag"
	"github.com/dendronc/dendron/internal/lists"
	"github.com/dendronc/dendron/internal/mediatype"
	"github.com/dendronc/dendron/internal/texts"
	"github.com/dendronc/dendron/runtime/table"
)

// server is an MCP server or an HTTP API.
type server struct {
	table.Backend
	syntax *grammar.Decl
}

func (v *server) keyword() string {
	if v.API {
		return "api"
	}
	return "server"
}

func (s *Scope) checkServer(v *server) {
	if v.syntax.Broken {
		return
	}
	syntax := v.syntax.Server
	var address *grammar.ServerItem // its command or url
	for _, item := range syntax.Items {
		if item.Command == nil && item.URL == nil {
			continue
		}
		if address != nil {
			s.diags.Errorf(diag.BadServer, item.Span, "%s %s already has a command or a url", v.keyword(), v.Name).Notef(address.Span, "given here")
			continue
		}
		address = item
		s.checkAddress(v, item)
	}
	switch {
	case address == nil && v.API:
		s.diags.Errorf(diag.BadServer, syntax.Name.Span, "api %s needs a url", v.Name)
	case address == nil:
		s.diags.Errorf(diag.BadServer, syntax.Name.Span, "server %s needs a command or a url", v.Name)
	}

	headers, fields, variables := map[string]grammar.Span{}, map[string]grammar.Span{}, map[string]grammar.Span{}
	for _, item := range syntax.Items {
		switch {
		case item.Env != nil && item.Env.Optional, item.Field != nil && item.Field.Optional:
			s.diags.Errorf(diag.BadServer, item.Span, "only a header can be optional").Helpf(`remove the "?"`)
		case item.Field != nil && (!v.API || item.Field.Value == nil):
			s.diags.Errorf(diag.BadServer, item.Span, "a field belongs to an api, and has a value").Helpf(`write it like field "token": env("NAME")`)
		case item.Field != nil && (item.Field.Name.Text == "" || !mediatype.FitsPart(item.Field.Name.Text)):
			s.diags.Errorf(diag.BadServer, item.Field.Name.Span, "%q cannot be the name of a field", item.Field.Name.Text)
		case item.Field != nil:
			s.once(fields, "field", item.Field.Name.Text, item.Field.Name)
			v.Fields = append(v.Fields, table.NamedSetting{Name: item.Field.Name.Text, Value: s.Setting(item.Field.Value)})
		case item.Header != nil && v.Command != nil && !v.API:
			s.diags.Errorf(diag.BadServer, item.Span, "a header needs a url").Helpf(`a command takes its settings as env "NAME": VALUE`)
		case item.Header != nil:
			s.once(headers, "header", strings.ToLower(item.Header.Name.Text), item.Header.Name)
			v.Headers = append(v.Headers, s.header(item.Header))
		case item.Env != nil && v.URL != nil:
			s.diags.Errorf(diag.BadServer, item.Span, "an env line needs a command").Helpf(`a url takes its settings as header "Name": env("NAME")`)
		case item.Env != nil:
			s.once(variables, "variable", item.Env.Name.Text, item.Env.Name)
			v.Env = append(v.Env, s.variable(item.Env))
		case item.Dir != nil && v.URL != nil:
			s.diags.Errorf(diag.BadServer, item.Span, "a dir line needs a command")
		case item.Dir != nil && v.Dir != nil:
			s.diags.Errorf(diag.BadServer, item.Span, "server %s already has a dir", v.Name)
		case item.Dir != nil:
			v.Dir = s.Setting(item.Dir)
		case item.Instructions != nil && v.API:
			s.diags.Errorf(diag.BadServer, item.Span, "only an MCP server has instructions")
		case item.Instructions != nil:
			v.Instructions = texts.Paragraphs(v.Instructions, item.Instructions.Text)
		}
	}
}

func (s *Scope) once(seen map[string]grammar.Span, kind, key string, name grammar.String) {
	if first, taken := seen[key]; taken {
		s.redeclared(kind, grammar.Name(name), first)
	} else {
		seen[key] = name.Span
	}
}

func (s *Scope) checkAddress(v *server, item *grammar.ServerItem) {
	if item.URL != nil {
		v.URL = s.Setting(item.URL)
		if !mayBeURL(v.URL) {
			s.diags.Errorf(diag.BadServer, item.URL.Span, "a url begins with https:// or http://, and names a host")
		}
		return
	}
	v.Command = s.command(item.Command)
	if v.API {
		s.diags.Errorf(diag.BadServer, item.Span, "an api has a url, not a command").Helpf(`an MCP server is declared with "server"`)
	}
}

func (s *Scope) command(words []*grammar.Setting) (command []table.Setting) {
	command = lists.Map(words, s.Setting)
	if len(command[0]) == 1 && command[0][0] == (table.SettingPart{}) {
		s.diags.Errorf(diag.BadServer, words[0].Span, "the command's program is empty")
	}
	return command
}

// mayBeURL judges as much as is known before the program runs.
func mayBeURL(setting table.Setting) bool {
	if setting[0].Env != "" {
		return true
	}
	start := strings.ToLower(setting[0].Text)
	if len(setting) > 1 {
		scheme, _, _ := strings.Cut(start, "://")
		return scheme == "http" || scheme == "https" || start == ""
	}
	parsed, err := url.Parse(start)
	return err == nil && (parsed.Scheme == "http" || parsed.Scheme == "https") && parsed.Host != ""
}

func (s *Scope) header(pair *grammar.Pair) table.NamedSetting {
	header := table.NamedSetting{Name: pair.Name.Text, Optional: pair.Optional}
	if !IsToken(header.Name) {
		s.diags.Errorf(diag.BadServer, pair.Name.Span, "%q cannot be the name of a header", header.Name).Helpf(`write it like header "Name": "value"`)
	} else if pair.Value == nil {
		s.diags.Errorf(diag.BadServer, pair.Name.Span, "the header has no value").Helpf(`write it like header %q: env("NAME")`, header.Name)
	}
	if pair.Value == nil {
		return header
	}
	header.Value = s.Setting(pair.Value)
	for _, part := range header.Value {
		if strings.ContainsFunc(part.Text, func(r rune) bool { return r != '\t' && unicode.IsControl(r) }) {
			s.diags.Errorf(diag.BadServer, pair.Value.Span, "a header's value cannot hold a line end or a control character")
		}
	}
	return header
}

// IsToken reports whether HTTP allows name for a header or a cookie.
func IsToken(name string) bool {
	return name != "" && !strings.ContainsFunc(name, func(r rune) bool {
		return r <= ' ' || r > '~' || strings.ContainsRune(`"(),/:;<=>?@[\]{}`, r)
	})
}

func (s *Scope) variable(pair *grammar.Pair) table.NamedSetting {
	name := s.variableName(pair.Name)
	if pair.Value == nil {
		return table.NamedSetting{Name: name, Value: table.Setting{{Env: name}}}
	}
	return table.NamedSetting{Name: name, Value: s.Setting(pair.Value)}
}

func (s *Scope) variableName(name grammar.String) string {
	if name.Text == "" || strings.HasPrefix(name.Text, "$") || strings.ContainsAny(name.Text, "= \t\n\x00") {
		s.diags.Errorf(diag.BadServer, name.Span, "%q cannot be the name of an environment variable", name.Text).
			Helpf(`give the bare name, such as "API_TOKEN"`)
	}
	return name.Text
}

// Setting checks text that is joined when the program runs. It has at least one part.
func (s *Scope) Setting(syntax *grammar.Setting) (setting table.Setting) {
	for _, part := range syntax.Parts {
		switch last := len(setting) - 1; {
		case part.Env != nil:
			setting = append(setting, table.SettingPart{Env: s.variableName(*part.Env)})
		case last >= 0 && setting[last].Env == "":
			setting[last].Text += part.Text.Text
		default:
			setting = append(setting, table.SettingPart{Text: part.Text.Text})
		}
	}
	return setting
}
