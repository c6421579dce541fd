package setting

import (
	"encoding/base64"
	"net/url"
	"slices"
	"strings"

	"github.com/dendronc/dendron/runtime/jsonv"
)

// Shorter values turn up in ordinary text by chance.
const (
	shortestSecret     = 4
	shortestCredential = 8
	shortestPathToken  = 20
)

// Secrets are the values that came from the environment, as a server might repeat them, longest first.
type Secrets []secret

type secret struct {
	text, mask string
	credential bool
}

// Hide masks every secret, for errors and logs.
func (s Secrets) Hide(text string) string {
	for _, secret := range s {
		text = strings.ReplaceAll(text, secret.text, secret.mask)
	}
	return text
}

// HideCredentials masks only keys and passwords. It is for results, where a folder or a host is of use to the model.
func (s Secrets) HideCredentials(text string) string {
	for _, secret := range s {
		if secret.credential {
			text = strings.ReplaceAll(text, secret.text, secret.mask)
		}
	}
	return text
}

func (s *Secrets) add(variable, value string, credential bool) {
	mask := "[$" + strings.Trim(string(jsonv.Text(variable)), `"`) + "]"
	address, err := url.Parse(value)
	isURL := err == nil && address.Host != ""
	s.addForms(value, mask, credential && !isURL)
	if scheme, token, ok := strings.Cut(value, " "); ok && (scheme == "Bearer" || scheme == "Basic") {
		s.addForms(token, mask, true)
	}
	if !isURL {
		return
	}
	s.addForms(address.Host, mask, false)
	s.addForms(address.Hostname(), mask, false)
	s.addForms(address.Path, mask, false)
	if user := address.User; user != nil {
		password, ok := user.Password()
		s.addForms(password, mask, true)
		s.addForms(user.Username(), mask, !ok)
		s.addForms(base64.StdEncoding.EncodeToString([]byte(user.Username()+":"+password)), mask, true)
	}
	for segment := range strings.SplitSeq(address.Path, "/") {
		if len(segment) >= shortestPathToken {
			s.addForms(segment, mask, true)
		}
	}
	for _, values := range address.Query() {
		for _, value := range values {
			s.addForms(value, mask, true)
		}
	}
}

func (s *Secrets) addForms(value, mask string, credential bool) {
	if len(value) < shortestSecret {
		return
	}
	quoted := string(jsonv.Text(value))
	quoted = quoted[1 : len(quoted)-1]
	forHTML := strings.NewReplacer("&", `\u0026`, "<", `\u003c`, ">", `\u003e`).Replace(quoted)
	for _, text := range []string{value, quoted, forHTML, strings.ReplaceAll(quoted, "/", `\/`), url.QueryEscape(value), url.PathEscape(value)} {
		if form := (secret{text, mask, credential && len(value) >= shortestCredential}); !slices.Contains(*s, form) {
			*s = append(*s, form)
		}
	}
	slices.SortStableFunc(*s, func(a, b secret) int { return len(b.text) - len(a.text) })
}

func namesCredential(name string) bool {
	name = strings.ToLower(name)
	return strings.HasSuffix(name, "_pat") || slices.ContainsFunc([]string{"key", "token", "secret", "pass", "auth", "credential", "cookie", "bearer"},
		func(word string) bool { return strings.Contains(name, word) })
}
