package importer

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"github.com/dendronc/dendron/compiler/importer/internal/document"
	"github.com/dendronc/dendron/compiler/importer/internal/naming"
	"github.com/dendronc/dendron/internal/compiler/decls"
	"github.com/dendronc/dendron/internal/mediatype"
	"github.com/dendronc/dendron/runtime/table"
)

// This file finds the credentials that a document does not state as security. A model has no such secret to give,
// and should not be shown one, so they are read from the environment.

// credentialNames are, folded, the headers and query parameters that hold nothing else.
var credentialNames = []string{
	"apikey", "xapikey", "apitoken", "xapitoken", "accesstoken", "xaccesstoken", "authtoken", "xauthtoken",
	"privatetoken", "subscriptionkey", "ocpapimsubscriptionkey",
}

// isCredential goes by the description too for a name such as "token", which may as well stand for a page or a card.
// So it does in a form, where even an API key may be data.
func (api *openAPI) isCredential(name, in, description string) bool {
	folded := naming.Fold(name)
	switch named := slices.Contains(credentialNames, folded); {
	case in == "header" && (named || folded == "token" || folded == "authorization" || strings.HasSuffix(folded, "apikey")), in == "query" && named:
		return true
	case (in == "query" || in == "form") && (named || folded == "token" || folded == "key"):
		text := naming.Fold(description)
		if slices.ContainsFunc([]string{"authenticationtoken", "authtoken", "yourapi"}, func(start string) bool { return strings.HasPrefix(text, start) }) {
			return true
		}
	}
	return api.keys[keyPlace(name, in)] != ""
}

func keyPlace(name, in string) string {
	if in == "header" {
		name = strings.ToLower(name)
	}
	return in + " " + name
}

// readSchemes notes the names of the security schemes, and where they put their keys.
func (api *openAPI) readSchemes() {
	// An operation that needs a scheme which cannot be read says so.
	schemes, _ := api.schemas.Lookup(api.root, "components", "securitySchemes")
	api.keys = map[string]string{}
	for name := range schemes.Members() {
		api.schemes = append(api.schemes, name)
		scheme, _ := api.schemas.Lookup(schemes, name)
		if in := scheme.Get("in").Text(); scheme.Get("type").Text() == "apiKey" && (in == "header" || in == "query") {
			api.keys[keyPlace(scheme.Get("name").Text(), in)] = name
		}
	}
}

// takeCredentials moves the parameters and form fields that are credentials from the operation to its back end.
func (op *operation) takeCredentials(backend *table.Backend) {
	secured := backend.Name != ""
	parameters := slices.DeleteFunc(slices.Clone(op.node.Get("parameters").Items()), func(node *document.Node) bool {
		name, in := node.Get("name").Text(), node.Get("in").Text()
		return op.isCredential(name, in, node.Get("description").Text()) && op.take(backend, name, in, node.Get("required").IsTrue(), secured)
	})
	op.node = op.node.With("parameters", document.NewList(parameters...))

	body := op.node.Get("requestBody")
	for media, entry := range body.Get("content").Members() {
		if body.Get("content").Len() == 1 && mediatype.KindOf(media).HasFields() {
			if rest := op.takeFields(backend, entry.Get("schema"), secured); rest != nil {
				op.node.Set("requestBody", body.With("content", document.ObjectOf(media, entry.With("schema", rest))))
			}
		}
	}
}

// takeFields returns the schema of a form without its credentials, or nil if it has none.
func (op *operation) takeFields(backend *table.Backend, schema *document.Node, secured bool) (rest *document.Node) {
	schema, _ = op.schemas.Resolve(schema) // reading the body reports the error
	for name, property := range schema.Get("properties").Members() {
		required := schema.Get("required").Items()
		others := slices.DeleteFunc(slices.Clone(required), func(item *document.Node) bool { return item.Text() == name })
		if op.isCredential(name, "form", property.Get("description").Text()) && op.take(backend, name, "form", len(others) < len(required), secured) {
			schema = schema.With("properties", schema.Get("properties").With(name, nil)).With("required", document.NewList(others...))
			rest = schema
		}
	}
	if rest != nil && rest.Get("properties").Len() == 0 && rest.Get("additionalProperties") == nil && rest.Get("allOf") == nil {
		rest.Set("additionalProperties", document.NewBool(false)) // or it would be a form of any fields
	}
	return rest
}

// take has the back end send a credential, and reports whether it is no longer an argument. One that is optional is
// not needed beside others.
func (op *operation) take(backend *table.Backend, name, in string, required, secured bool) bool {
	// A scheme's key has one variable, whichever way an operation asks for it.
	secret := table.SettingPart{Env: envName(op.Name, cmp.Or(op.keys[keyPlace(name, in)], name))}
	switch {
	case in == "header" && !decls.IsToken(name):
		return false
	case in == "header" && hasHeader(backend, name), in == "query" && hasQuery(backend, name):
		return true
	case !required && secured:
		op.noteForAll("the optional parameter %s is left out where a call has other credentials", name)
		return true
	case in == "header":
		backend.Headers = append(backend.Headers, table.NamedSetting{Name: name, Value: table.Setting{secret}, Optional: !required})
	case !required:
		return false // only a header can be sent if it is set
	case in == "query":
		addQuery(backend, name, secret)
	default:
		backend.Fields = append(backend.Fields, table.NamedSetting{Name: name, Value: table.Setting{secret}})
	}
	op.secured = true
	backend.Name += name + " " + in + " "
	op.noteForAll("the parameter %s is a credential, so it is read from %s and is not an argument", name, secret.Env)
	return true
}

func hasQuery(backend *table.Backend, name string) bool {
	return slices.ContainsFunc(backend.URL, func(part table.SettingPart) bool {
		return strings.TrimLeft(part.Text, "?&") == url.QueryEscape(name)+"="
	})
}

func addQuery(backend *table.Backend, name string, secret table.SettingPart) {
	separator := "?"
	if slices.ContainsFunc(backend.URL, func(part table.SettingPart) bool { return strings.HasPrefix(part.Text, "?") }) {
		separator = "&"
	}
	backend.URL = append(backend.URL, table.SettingPart{Text: separator + url.QueryEscape(name) + "="}, secret)
}

// offerCredentials is for a document that says nowhere what a call needs, as many do whose API is not public.
// Calls get a header if its variable is set: that of the first scheme which has one, or else Authorization.
func (api *openAPI) offerCredentials() {
	header := table.NamedSetting{Name: "Authorization", Value: table.Setting{{Env: envName(api.Name, "authorization")}}}
	for _, name := range api.schemes {
		var backend table.Backend
		if api.authorize(&backend, document.ObjectOf(name, document.NewList())) == nil && len(backend.Headers) == 1 {
			header = backend.Headers[0]
			break
		}
	}
	header.Optional = true
	for _, backend := range api.backends {
		backend.Headers = append(backend.Headers, header)
	}
}
