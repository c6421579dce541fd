package importer

import (
	"net/http"
	"net/url"
	"os"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/dendronc/dendron/compiler/importer/internal/naming"
	"github.com/dendronc/dendron/internal/words"
	"github.com/dendronc/dendron/runtime/table"
)

// envName makes up the name of an environment variable.
func envName(words ...string) string {
	for i := range words {
		words[i] = naming.Snake(words[i], "")
	}
	kept := strings.FieldsFunc(strings.Join(words, "_"), func(r rune) bool { return r == '_' || r > unicode.MaxASCII })
	return naming.Identifier(strings.ToUpper(strings.Join(slices.Compact(kept), "_")), "SECRET")
}

// URLServer describes an MCP server at a URL. Every header's value, and a URL that may hold a secret, are left to
// environment variables whose names start with the server's.
func URLServer(name string, address *url.URL, headers http.Header) *table.Backend {
	server := &table.Backend{URL: urlSetting(name, address)}
	for header, values := range headers {
		value := table.Setting{{Env: envName(name, header)}}
		if strings.HasPrefix(values[0], "Bearer ") {
			value = table.Setting{{Text: "Bearer "}, {Env: envName(name, "token")}}
		}
		server.Headers = append(server.Headers, table.NamedSetting{Name: header, Value: value})
	}
	slices.SortFunc(server.Headers, func(a, b table.NamedSetting) int { return strings.Compare(a.Name, b.Name) })
	return server
}

func urlSetting(name string, address *url.URL) table.Setting {
	if PublicURL(address) != address.String() {
		return table.Setting{{Env: envName(name, "url")}}
	}
	return table.Setting{{Text: address.String()}}
}

// PublicURL returns a URL without its user, query and fragment, and with "..." for each segment that is no plain word.
func PublicURL(address *url.URL) string {
	segments := strings.Split(address.EscapedPath(), "/")
	for i, segment := range segments {
		if !plainSegment(segment) || i > 0 && namesSecret(segments[i-1]) {
			segments[i] = "..."
		}
	}
	return address.Scheme + "://" + address.Host + strings.Join(segments, "/")
}

// plainSegment accepts short words in small letters, numbers and versions, joined by punctuation.
func plainSegment(segment string) bool {
	return !namesSecret(segment) && !slices.ContainsFunc(words.Runs(segment), func(word string) bool {
		letters := !strings.ContainsFunc(word, func(r rune) bool { return !unicode.IsLower(r) })
		return len(word) > 14 || !letters && len(word) > 4 && !strings.HasPrefix(word, "v1")
	}) && len(segment) <= 24
}

func namesSecret(text string) bool {
	text = strings.ToLower(text)
	return slices.ContainsFunc(
		[]string{"key", "token", "secret", "pass", "pwd", "auth", "credential", "bearer", "cookie", "header", "dsn"},
		func(word string) bool { return strings.Contains(text, word) })
}

// looksRandom spots a token by its form: a long run of letters and digits, or a vendor's prefix.
func looksRandom(text string) bool {
	for _, prefix := range []string{"sk-", "sk_", "ghp_", "gho_", "github_pat_", "glpat-", "xox", "sbp_", "ntn_", "hf_"} {
		if strings.HasPrefix(text, prefix) {
			return true
		}
	}
	if strings.ContainsAny(text, `/\`) && (path.Ext(text) != "" || strings.ContainsAny(text[:1], "./~") || strings.Contains(text, `:\`)) {
		return false // a file, whose folders may well have made-up names
	}
	return slices.ContainsFunc(words.Runs(text), func(word string) bool {
		return len(word) >= 24 || len(word) >= 10 && strings.ContainsFunc(word, unicode.IsDigit)
	})
}

// CommandServer describes an MCP server that a command starts, with the variables named in env passed through.
// A word that may be a secret is left to an environment variable.
func CommandServer(name string, command, env []string) *table.Backend {
	server := &table.Backend{Command: []table.Setting{{{Text: command[0]}}}}
	variables := naming.Set{}
	for i, word := range command[1:] {
		public, label := splitSecret(command[i], word)
		setting := table.Setting{{Text: public}}
		if public != word {
			variable := variableHolding(word[len(public):])
			if variable == "" {
				variable = variables.Claim(envName(name, label))
			}
			setting = slices.DeleteFunc(append(setting, table.SettingPart{Env: variable}),
				func(part table.SettingPart) bool { return part == table.SettingPart{} })
		}
		server.Command = append(server.Command, setting)
	}
	for _, variable := range env {
		server.Env = append(server.Env, table.NamedSetting{Name: variable})
	}
	return server
}

// splitSecret returns the start of a word that is safe to write down, and what to call the rest.
func splitSecret(previous, word string) (public, label string) {
	afterFlag := strings.HasPrefix(previous, "-") && !strings.Contains(previous, "=") && !strings.HasPrefix(word, "--")
	if _, err := strconv.ParseUint(word, 10, 16); afterFlag && (isSecretName(previous) ||
		err != nil && slices.Contains([]string{"-p", "-k", "-H", "-u"}, previous) && path.Ext(word) == "") {
		return "", previous
	}
	if key, value, ok := strings.Cut(word, "="); ok && len(words.Runs(key)) > 0 && !strings.ContainsAny(key, " :/{") && !looksRandom(key) {
		if isSecretName(key) || key[0] != '-' || mayBeSecret(value) { // KEY=value sets a variable, as for env or docker
			return key + "=", key
		}
		return word, ""
	}
	switch {
	case !mayBeSecret(word):
		return word, ""
	case afterFlag:
		return "", previous
	}
	return "", "argument"
}

func mayBeSecret(text string) bool {
	if address, err := url.Parse(text); err == nil && address.Host != "" {
		return PublicURL(address) != text
	}
	user, _, hasHost := strings.Cut(text, "@")
	return looksRandom(text) || variableHolding(text) != "" || hasHost && strings.Contains(user, ":") ||
		strings.ContainsAny(text, " :={") && (namesSecret(text) || slices.ContainsFunc(strings.Fields(text), looksRandom))
}

// variableHolding finds the variable that the shell took a secret from.
func variableHolding(text string) string {
	for _, entry := range os.Environ() {
		if name, value, _ := strings.Cut(entry, "="); value == text && len(value) >= 6 && namesSecret(name) && !strings.HasSuffix(name, "PWD") {
			return name
		}
	}
	return ""
}

// VariableName makes up the name of an environment variable from words, as the importer does.
func VariableName(words ...string) string { return envName(words...) }

// secretWords mark a secret as whole words of a name, beside those that namesSecret finds anywhere.
var secretWords = strings.Fields("creds jwt pat pin private pw salt session sid sig signature webhook")

// isSecretName judges the name of a flag or a variable.
func isSecretName(name string) bool {
	return namesSecret(name) || slices.ContainsFunc(words.Lower(name), func(word string) bool { return slices.Contains(secretWords, word) })
}

// MayBeSecret reports whether the value of a variable should be kept out of source. Only a path, a public URL or a few
// plain words can go there, and only under a name that does not speak of secrets.
func MayBeSecret(name, value string) bool {
	const maxPlain = 40
	switch {
	case value == "" || value == "true" || value == "false":
		return false
	case isSecretName(name) || mayBeSecret(value):
		return true
	case strings.Contains(value, "://") || pathStart.MatchString(value):
		return false
	}
	return len(value) > maxPlain || strings.ContainsAny(value, "!#$%&*?^") ||
		slices.ContainsFunc(words.Runs(value), func(word string) bool { return !plainWord.MatchString(word) })
}

var (
	pathStart = regexp.MustCompile(`^(~|\.\.?|[A-Za-z]:)?[/\\]`)
	plainWord = regexp.MustCompile(`^(\p{Lu}?\p{Ll}+|\p{Lu}+|\d{1,5}|.{1,4})$`)
)
