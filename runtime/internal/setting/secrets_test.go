package setting_test

import (
	"testing"

	"github.com/dendronc/dendron/internal/compiler"
	"github.com/dendronc/dendron/runtime/internal/setting"
)

// secretsOf reads a server's items with every variable set to value.
func secretsOf(t *testing.T, items, value string) setting.Secrets {
	t.Helper()
	program, err := compiler.Compile("package p\nserver s { " + items + " }\ntool t() { via s }")
	if err != nil {
		t.Fatal(err)
	}
	settings, err := setting.Read(program.Tables.Tools[0].Via.Backend, func(string) (string, bool) { return value, true })
	if err != nil {
		t.Fatal(err)
	}
	return settings.Secrets
}

func maskedIn(s setting.Secrets, text string) string {
	switch {
	case s.Hide(text) == text && s.HideCredentials(text) == text:
		return "nothing"
	case s.HideCredentials(text) == text:
		return "errors"
	case s.Hide(text) == text:
		return "results"
	}
	return "both"
}

func TestNamesAreJudgedByWholeWords(t *testing.T) {
	for want, names := range map[string][]string{
		"both":    {"API_KEY", "apiKey", "APIKey", "APIKEY", "PGPASSWORD", "GITHUB_PAT", "AUTH", "DB_PASS", "KEY2", "SESSION_ID", "DB_PASSWORD_ROOT"},
		"errors":  {"MONKEY", "KEYBOARD", "COMPASS", "MAX_TOKENS", "TOKEN_FILE", "AUTH_USER", "ACCESS_KEY_ID", "PROJECT_KEY", "V"},
		"nothing": {"GIT_AUTHOR_NAME", "AUTHOR", "TENANT", "ACCOUNT_NUMBER", "WORKDIR", "PATH", "PWD"},
	} {
		for _, name := range names {
			if got := maskedIn(secretsOf(t, `command "x"; env "`+name+`"`, "northwind"), "northwind"); got != want {
				t.Errorf("%s is masked in %s, want %s", name, got, want)
			}
		}
	}
}

func TestPlacesAndPartsOfValues(t *testing.T) {
	const (
		site   = `url "https://example.com"; `
		word   = "northwind"
		random = "f3Kq9ZpL2mXv7RtB5nWc"
		uuid   = "3f2b8c1e-9a4d-4e7b-b1c6-0d5e8f7a2c94"
	)
	for _, c := range []struct{ items, value, echo, want string }{
		{site + `header "X-Api-Key": env("V")`, word, word, "both"},
		{site + `header "X-Tenant": env("V")`, word, word, "nothing"},
		{site + `header "X-Account-Id": env("V")`, random, random, "nothing"},
		{site + `header "X-Thing": env("V")`, random, random, "both"},
		{site + `header "X-Thing": env("V")`, uuid, uuid, "errors"},
		{site + `header "X-Thing": "Bearer " + env("CLIENT_ID")`, word, word, "both"},
		{site + `header "Authorization": env("V")`, "Token " + word, word, "both"},
		{site + `header "Authorization": "Basic " + env("V")`, "bWU6bm9ydGh3aW5k", word, "both"},
		{site + `header "Cookie": "tenant=" + env("TENANT")`, word, word, "nothing"},
		{site + `header "Cookie": "sid=" + env("V")`, word, word, "both"},
		{site + `header "Cookie": env("V")`, "lang=en; sid=" + word, word, "both"},
		{`url "https://example.com/?sig=" + env("V")`, word, word, "both"},
		{`url "https://example.com/?key=1&tenant=" + env("V")`, word, word, "nothing"},
		{`url "https://" + env("V") + "@example.com"`, word, word, "both"},
		{`url "https://user:" + env("V") + "@example.com"`, word, "dXNlcjpub3J0aHdpbmQ=", "both"},
		{`url env("V")`, "https://example.com/?api_key=" + word, word, "both"},
		{`url env("V")`, "https://example.com/?api-version=2024-05-01", "2024-05-01", "nothing"},
		{`url env("V")`, "https://example.com/hooks/" + random, random, "both"},
		{`url env("V")`, "https://example.com/accounts/" + random, random, "nothing"},
		{`url env("V")`, "https://example.com/northwind-production-eu", "northwind-production-eu", "errors"},
		{`command "x", "--token", env("V")`, word, word, "both"},
		{`command "x", "--author=" + env("V")`, word, word, "nothing"},
		{`command "x", "db://root:" + env("V") + "@db"`, word, word, "both"},
		{`command "x", env("V")`, "host=db password=" + word, word, "both"},
		{`command "x", env("COMMIT")`, random, random, "errors"},
	} {
		if got := maskedIn(secretsOf(t, c.items, c.value), c.echo); got != c.want {
			t.Errorf("%s with %q: %q is masked in %s, want %s", c.items, c.value, c.echo, got, c.want)
		}
	}
}

func TestMaskingKeepsJSON(t *testing.T) {
	for _, c := range [][3]string{
		{"12345678", `{"a": 12345678, "b": 9123456780, "c": 0.12345678, "d": "12345678"}`, `{"a": "[$TOKEN]", "b": 9123456780, "c": 0.12345678, "d": "[$TOKEN]"}`},
		{"12345678", `"{\"a\": 12345678}"`, `"{\"a\": \"[$TOKEN]\"}"`},
		{"12345678", `pin 12345678`, `pin [$TOKEN]`},
		{"ab+cd/efg", "[ \"ab\\u002Bcd\\/efg\",\r\n\"\\u00e9\", 1.50 ]", "[ \"[$TOKEN]\",\r\n\"\\u00e9\", 1.50 ]"},
		{"ab+cd/efg", `["\ud83d", "\ud83dx", "\udc00\ud83d\n", "ab+cd/efg"]`, `["\ud83d", "\ud83dx", "\udc00\ud83d\n", "[$TOKEN]"]`},
		{"northwind", `["a\northwind"]`, `["a\northwind"]`},
		{`a","b","c`, `["a","b","c"]`, `["a","b","c"]`},
		{"TOKEN", `bad TOKEN`, `bad [$TOKEN]`},
	} {
		secrets := secretsOf(t, `command "x"; env "TOKEN"`, c[0])
		if got := secrets.Hide(c[1]); got != c[2] || secrets.Hide(got) != got {
			t.Errorf("%s in %s\n got %s, then %s\nwant %s", c[0], c[1], got, secrets.Hide(got), c[2])
		}
	}
}
