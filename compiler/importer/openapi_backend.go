package importer

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/dendronc/dendron/compiler/importer/internal/document"
	"github.com/dendronc/dendron/compiler/importer/internal/naming"
	"github.com/dendronc/dendron/internal/compiler/decls"
	"github.com/dendronc/dendron/internal/headername"
	"github.com/dendronc/dendron/runtime/table"
)

// backend returns the address and the credentials of an operation. Its Name says only which credentials.
func (op *operation) backend() *table.Backend {
	address := op.address()
	requirements := cmp.Or(op.node.Get("security"), op.root.Get("security")).Items()
	isEmpty := func(requirement *document.Node) bool { return requirement.Len() == 0 }
	optional := slices.ContainsFunc(requirements, isEmpty)
	var unmet error
	for _, requirement := range slices.DeleteFunc(slices.Clone(requirements), isEmpty) {
		backend := &table.Backend{API: true, URL: slices.Clone(address)}
		unmet = op.authorize(backend, requirement)
		if unmet == nil && optional {
			unmet = makeOptional(backend, address)
		}
		if unmet == nil {
			return backend
		}
	}
	if unmet != nil {
		op.note("its calls carry no credentials: %v", unmet)
	}
	return &table.Backend{API: true, URL: address}
}

// makeOptional has credentials sent if their variables are set. An API that also takes anonymous calls mostly shows
// those little or nothing, so whoever has credentials wants them sent.
func makeOptional(backend *table.Backend, address table.Setting) error {
	if len(backend.URL) > len(address) {
		return errors.New("they are optional, and only a header can be sent if it is set")
	}
	for i := range backend.Headers {
		backend.Headers[i].Optional = true
	}
	backend.Name += "optional "
	return nil
}

// share declares one api for each pair of address and credentials, so that no secret goes where it is not asked for.
func (api *openAPI) share(backend *table.Backend) *table.Backend {
	key := fmt.Sprint(backend.URL, backend.Headers, backend.Fields)
	if api.apis[key] == nil {
		name := cmp.Or(api.Via, api.Name)
		if len(api.apis) > 0 {
			name = naming.Snake(name+" "+strings.TrimPrefix(cmp.Or(backend.Name, "public"), name), name)
		}
		backend.Name, api.apis[key], api.backends = name, backend, append(api.backends, backend)
	}
	return api.apis[key]
}

func (op *operation) address() table.Setting {
	var server *document.Node
	for _, holder := range []*document.Node{op.root, op.item, op.node} {
		if servers := holder.Get("servers").Items(); len(servers) > 0 {
			server = servers[0]
			if len(servers) > 1 {
				op.ignore("servers after the first")
			}
		}
	}
	text := server.Get("url").Text()
	for name, variable := range server.Get("variables").Members() {
		text = strings.ReplaceAll(text, "{"+name+"}", variable.Get("default").Text())
	}
	origin := table.SettingPart{Env: envName(op.Name, "url")}
	address, err := url.Parse(strings.TrimSuffix(text, "/"))
	switch {
	case err != nil || address.User != nil || address.RawQuery != "" || strings.Contains(text, "{"):
	case isPlaceholder(address.Hostname()):
		op.noteForAll("the host %s is a placeholder, so %s takes its place, with the scheme, as in https://HOST", address.Host, origin.Env)
		return slices.DeleteFunc(table.Setting{origin, {Text: address.EscapedPath()}}, func(part table.SettingPart) bool { return part == table.SettingPart{} })
	case address.Host != "" && (address.Scheme == "http" || address.Scheme == "https"):
		return table.Setting{{Text: address.String()}}
	case op.webAddress() != nil && address.Scheme == "":
		address.Path = cmp.Or(address.Path, "/")
		resolved := op.BaseURL.ResolveReference(address)
		resolved.User, resolved.Path = nil, strings.TrimSuffix(resolved.Path, "/")
		return urlSetting(op.Name, resolved)
	case address.Host == "" && strings.HasPrefix(address.Path, "/"):
		return table.Setting{origin, {Text: address.EscapedPath()}}
	}
	return table.Setting{origin}
}

// authorize adds the credentials of every scheme that a requirement names.
func (api *openAPI) authorize(backend *table.Backend, requirement *document.Node) error {
	for name := range requirement.Members() {
		scheme, err := api.schemas.Lookup(api.root, "components", "securitySchemes", name)
		if err != nil {
			return err
		}
		backend.Name += name + " "
		secret := table.SettingPart{Env: envName(api.Name, name)}
		kind, key := scheme.Get("type").Text(), scheme.Get("name").Text()
		switch detail := strings.ToLower(cmp.Or(scheme.Get("scheme"), scheme.Get("in")).Text()); {
		case kind == "oauth2" || kind == "openIdConnect" || kind == "http" && detail == "bearer":
			addHeader(backend, "Authorization", table.SettingPart{Text: "Bearer "}, secret)
		case kind == "http" && detail == "basic":
			secret.Env += "_BASE64"
			addHeader(backend, "Authorization", table.SettingPart{Text: "Basic "}, secret)
		case kind == "apiKey" && detail == "header" && decls.IsToken(key):
			addHeader(backend, key, secret)
		case kind == "apiKey" && detail == "cookie" && decls.IsToken(key):
			addHeader(backend, "Cookie", table.SettingPart{Text: key + "="}, secret)
		case kind == "apiKey" && detail == "query":
			addQuery(backend, key, secret)
		default:
			return fmt.Errorf("the security scheme %s cannot be sent as a fixed header", name)
		}
	}
	return nil
}

func addHeader(backend *table.Backend, name string, value ...table.SettingPart) {
	i := slices.IndexFunc(backend.Headers, func(h table.NamedSetting) bool { return strings.EqualFold(h.Name, name) })
	switch {
	case i < 0:
		backend.Headers = append(backend.Headers, table.NamedSetting{Name: name, Value: value})
	case name == "Cookie":
		backend.Headers[i].Value = slices.Concat(backend.Headers[i].Value, table.Setting{{Text: "; "}}, value)
	}
}

// setsHeader reports whether a header carries credentials, or is one that OpenAPI says to ignore as a parameter.
func setsHeader(backend *table.Backend, name string) bool {
	return slices.Contains([]string{"accept", "content-type", "authorization"}, strings.ToLower(name)) || hasHeader(backend, name)
}

func hasHeader(backend *table.Backend, name string) bool {
	return slices.ContainsFunc(backend.Headers, func(h table.NamedSetting) bool { return headername.Same(h.Name, name) })
}
