package setting

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/table"
)

// Shorter values turn up in ordinary text by chance.
const (
	minBytesInErrors  = 4
	minBytesInResults = 8
)

// Secrets are the values from the environment that a back end must not repeat.
type Secrets struct {
	inErrors, inResults masker
	tokens              *tokens
}

// Hide is for errors and logs. It masks credentials, and also the values that only might be one.
func (s Secrets) Hide(text string) string { return s.inErrors.hide(s.tokens.hide(text)) }

// HideCredentials is for results, which are data. It masks nothing but credentials.
func (s Secrets) HideCredentials(text string) string { return s.inResults.hide(s.tokens.hide(text)) }

// RefuseMasks returns an error if a call that changes something holds the mask of a credential of any of a program's
// tools. Such a call passes on what was read from a masked result, and would store the mask in the credential's place.
//
// It goes by the declarations and not by what this process has masked, since a stored run may have read the result in another.
func RefuseMasks(tools []table.Tool, called *table.Tool, args jsonv.Value, lookup func(string) (string, bool)) error {
	if called.ReadOnly || !strings.Contains(string(args), maskStart) {
		return nil
	}
	seen := map[*table.Backend]bool{nil: true}
	for i := range tools {
		declared := backendOf(&tools[i])
		if seen[declared] {
			continue
		}
		seen[declared] = true
		settings, _ := Read(declared, lookup) // it has the secrets of the variables that are set, even if others are not
		credentials := settings.Secrets.inResults.secrets
		if declared.URL != nil && !declared.API {
			credentials = append(credentials, secret{mask: loginMask})
		}
		for _, s := range credentials {
			if strings.Contains(string(args), s.mask) {
				return fmt.Errorf("the arguments hold %s, the mask of a credential in an earlier result, "+
					"which would be stored in that credential's place; leave out the part that holds it", s.mask)
			}
		}
	}
	return nil
}

func backendOf(tool *table.Tool) *table.Backend {
	switch {
	case tool.Via != nil:
		return tool.Via.Backend
	case tool.Agent != nil:
		return tool.Agent.Command
	}
	return nil
}

// HideKeys returns a function that masks the credentials of a client that has no declaration. Each value is a key or a
// URL, and header is that of a request. Anything shorter than minBytes is left alone.
func HideKeys(mask string, minBytes int, values []string, header http.Header) func(string) string {
	f := finder{mask: mask}
	for _, value := range values {
		f.addValue(strings.TrimSpace(value), credential)
		// A URL that does not parse is quoted whole in the error that says so.
		if _, address, isURL := strings.Cut(value, "://"); isURL {
			f.add(address[:max(strings.LastIndexByte(address, '@'), 0)], credential)
		}
	}
	for name := range header {
		if secrecyOf(name) == credential {
			f.addValue(header.Get(name), credential)
		}
	}
	return newMasker(f.found, func(s secret) bool { return s.credential && len(s.text) >= minBytes }).hide
}

const maskStart = "[$"

func maskOf(variable string) string {
	return maskStart + strings.Trim(string(jsonv.Text(variable)), `"`) + "]"
}

type secret struct {
	text, mask string
	credential bool
}

// finder collects the secrets in values, with the parts of them that a server could repeat alone.
type finder struct {
	mask  string // for what is added next
	found []secret
}

func (f *finder) secrets() Secrets {
	return Secrets{
		tokens:    &tokens{byOwner: map[string][]string{}},
		inErrors:  newMasker(f.found, func(s secret) bool { return len(s.text) >= minBytesInErrors }),
		inResults: newMasker(f.found, func(s secret) bool { return s.credential && len(s.text) >= minBytesInResults }),
	}
}

func (f *finder) add(text string, level secrecy) {
	if level != public {
		f.found = append(f.found, secret{text, f.mask, level == credential})
	}
}

// otherSchemes can stand before a token in an Authorization header, but are also ordinary words.
var otherSchemes = []string{"bearer", "basic", "token", "bot", "apikey", "key"}

func (f *finder) addValue(value string, level secrecy) {
	if address, err := url.Parse(value); err == nil && address.Host != "" {
		f.add(value, unknown)
		f.addURL(address)
		return
	}
	f.add(value, level)
	scheme, token, _ := strings.Cut(value, " ")
	if scheme == "Bearer" || scheme == "Basic" || level == credential && slices.Contains(otherSchemes, strings.ToLower(scheme)) {
		f.add(token, credential)
		value, level = token, credential
	}
	// Basic authentication is a name and a password in base64.
	if decoded, err := base64.StdEncoding.DecodeString(value); err == nil && level == credential {
		_, password, _ := strings.Cut(string(decoded), ":")
		f.add(password, credential)
	}
	// A list of cookies, a query or a connection string has a name for each of its values.
	for pair := range strings.FieldsFuncSeq(value, func(r rune) bool { return r == ';' || r == '&' || r == ' ' }) {
		name, inner, _ := strings.Cut(pair, "=")
		if named := secrecyOf(name); named == credential || named == unknown && level == credential {
			f.add(strings.Trim(inner, `"'`), credential)
		}
	}
}

// addURL takes an address apart. Its host and path are of use in a result, but an address can be a secret as a whole.
func (f *finder) addURL(address *url.URL) {
	f.add(address.Host, unknown)
	f.add(address.Hostname(), unknown)
	f.add(address.Path, unknown)
	if address.User != nil {
		f.addUser(address.User)
	}
	segments := strings.Split(address.Path, "/")
	for i := 1; i < len(segments); i++ {
		if len(segments[i]) >= minTokenBytes {
			f.add(segments[i], orByForm(secrecyOf(segments[i-1]), segments[i]))
		}
	}
	for name, values := range address.Query() {
		for _, value := range values {
			f.add(value, orByForm(secrecyOf(name), value))
		}
	}
}

func (f *finder) addUser(user *url.Userinfo) {
	password, _ := user.Password()
	f.add(password, credential)
	f.add(base64.StdEncoding.EncodeToString([]byte(user.Username()+":"+password)), credential)
	if password == "" { // the name is then the key
		f.add(user.Username(), credential)
	} else {
		f.add(user.Username(), orByForm(unknown, user.Username()))
	}
}

// orByForm lets the form of a value decide where its names do not.
func orByForm(level secrecy, value string) secrecy {
	if level == unknown && looksLikeToken(value) {
		return credential
	}
	return level
}
