package importer_test

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/dendronc/dendron/compiler/importer"
)

func TestSecretsInCommands(t *testing.T) {
	t.Setenv("SHOP_TOKEN", "opensesame")
	for command, want := range map[string]string{
		"npx|-y|@scope/server-files@1.2.3|/srv/a1b2c3d4e5f6|--port=80|-p|80": `"npx", "-y", "@scope/server-files@1.2.3", "/srv/a1b2c3d4e5f6", "--port=80", "-p", "80"`,
		"run|--api-key|hunter2|--verbose":                                    `"--api-key", env("S_API_KEY"), "--verbose"`,
		"run|--password=hunter2":                                             `"--password=" + env("S_PASSWORD")`,
		"run|-p|hunter2":                                                     `"-p", env("S_P")`,
		"docker|run|-e|PAT=hunter2":                                          `"PAT=" + env("S_PAT")`,
		"run|postgres://me:hunter2@db/shop":                                  `"run", env("S_ARGUMENT")`,
		"run|me:hunter2@tcp(db)/shop":                                        `"run", env("S_ARGUMENT")`,
		"run|--url=https://example.com/mcp?k=hunter2":                        `"--url=" + env("S_URL")`,
		"run|--header|X-Thing: hunter2":                                      `"--header", env("S_HEADER")`,
		`run|--config|{"apiKey":"hunter2"}`:                                  `"--config", env("S_CONFIG")`,
		"sh|-c|TOKEN=hunter2 run":                                            `"TOKEN=" + env("S_TOKEN")`,
		"run|sk-hunter2|a1hunter2b2c3":                                       `env("S_ARGUMENT"), env("S_ARGUMENT_2")`,
		"run|opensesame":                                                     `"run", env("SHOP_TOKEN")`,
	} {
		server := importer.CommandServer("s", strings.Split(command, "|"), nil)
		result, _ := compile(t, `[{"name":"a"}]`, importer.Options{Name: "s", Server: server})
		if source := string(result.Text); strings.Contains(source, "hunter2") || !strings.Contains(squeeze(source), squeeze(want)) {
			t.Errorf("%s: want %s in:\n%s", command, want, source)
		}
	}
}

func TestSecretsInURLs(t *testing.T) {
	for address, want := range map[string]string{
		"https://example.com/api/v1/mcp":    `url "https://example.com/api/v1/mcp"`,
		"https://me:hunter2@example.com/":   `url env("S_URL")`,
		"https://example.com/mcp?k=hunter2": `url env("S_URL")`,
		"https://example.com/s/hunter2/mcp": `url env("S_URL")`,
		"https://example.com/mcp#hunter2":   `url env("S_URL")`,
	} {
		parsed := must(url.Parse(address))
		server := importer.URLServer("s", parsed, http.Header{"Authorization": {"Bearer hunter2"}, "X-Team": {"hunter2"}})
		result, _ := compile(t, `[{"name":"a"}]`, importer.Options{Name: "s", Server: server, Label: importer.PublicURL(parsed)})
		want += ` header "Authorization": "Bearer " + env("S_TOKEN") header "X-Team": env("S_X_TEAM")`
		if source := string(result.Text); strings.Contains(source, "hunter2") || !strings.Contains(squeeze(source), squeeze(want)) {
			t.Errorf("%s: want %s in:\n%s", address, want, source)
		}
	}
}
