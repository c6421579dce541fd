package clientconfig_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/dendronc/dendron/cmd/dendronc/internal/clientconfig"
	"github.com/dendronc/dendron/compiler/importer"
)

// describe gives, on one line, the source of a file's servers, what they are reached with now, and the gateway's entry.
func describe(t *testing.T, path, file string) (source, now, entry string) {
	t.Helper()
	config, err := clientconfig.Parse([]byte(file), path)
	if config == nil {
		t.Fatalf("%s is not read: %v", file, err)
	}
	var taken []clientconfig.Variable
	for _, server := range config.Servers {
		d := config.Declare(server, server.Name, taken)
		if server.Skip != "" || d.Err != nil {
			source += fmt.Sprintln(server.Name, server.Skip, d.Err, d.Unset)
			continue
		}
		result, err := importer.Import([]byte(`[{"name":"a"}]`), importer.Options{Name: server.Name, Server: &d.Backend})
		if err != nil {
			t.Fatal(err)
		}
		source += string(result.Text)
		now += fmt.Sprintln(d.Target.Command, d.Target.URL, d.Target.Headers, d.Target.Dir, d.Target.Env[min(len(os.Environ()), len(d.Target.Env)):])
		taken = append(taken, d.Variables...)
	}
	printed, _ := json.Marshal(config.Entry("/desk", taken))
	return strings.Join(strings.Fields(source), " "), now, strings.NewReplacer(`\u003c`, "<", `\u003e`, ">").Replace(string(printed))
}

func TestClients(t *testing.T) {
	project := t.TempDir()
	t.Chdir(project)
	t.Setenv("TOKEN", "hunter1")
	t.Setenv("S_GIVEN", "hunter6")
	for name, text := range map[string]string{".env": "# keys\nexport A='hunter2'\nB=old\n", "index.js": "", "key": "hunter3\n"} {
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	one := func(entry string) string { return `{"mcpServers":{"s":{` + entry + `}}}` }
	for name, c := range map[string]struct{ path, file, source, now, entry string }{
		"fixed header": {
			"c.json", one(`"url":"https://example.com/mcp","headers":{"Authorization":"Bearer hunter2"}`),
			`header "Authorization": "Bearer " + env("S_TOKEN")`, "Bearer hunter2", `"S_TOKEN":"<copy from s.headers.Authorization, after 'Bearer '>"`,
		},
		"secret url":  {"c.json", one(`"serverUrl":"https://example.com/mcp?k=hunter2"`), `url env("S_URL")`, "k=hunter2", "<copy from s.serverUrl>"},
		"secret flag": {"c.json", one(`"command":"x","args":["--db-pw=hunter2",80]`), `"--db-pw=" + env("S_DB_PW"), "80"`, "hunter2", "s.args[0], after '--db-pw='"},
		"plain and secret variables": {
			"c.json", one(`"command":"x","env":{"REGION":"us-east-1","PORT":5432,"NONE":null,"EMPTY":"","DB":"hunter2","GH_PAT":"hunter"}`),
			`env "REGION": "us-east-1" env "PORT": "5432" env "EMPTY": "" env "DB": env("S_DB") env "GH_PAT": env("S_GH_PAT")`, "PORT=5432", "",
		},
		"a server's own reference": {
			"c.json", one(`"command":"x","args":["--header","Authorization:${AUTH}"],"env":{"AUTH":"Bearer hunter2"}`),
			`"--header", "Authorization:${AUTH}" env "AUTH": env("S_AUTH")`, "Authorization:${AUTH}", "",
		},
		"a shell's dollar": {"c.json", one(`"command":"sh","args":["-c","run $1 $DIR"]`), `"run $1 $DIR"`, "$DIR", ""},
		"a fixed secret beside a reference": {
			"c.json", one(`"command":"x","args":["db://me:hunter@${TOKEN}/a","https://a/?key=hunter&t=${TOKEN}"],"env":{"PASSWORD":"hunter${TOKEN}"}`),
			`env("S_ARGUMENT"), env("S_ARGUMENT_2") env "PASSWORD": env("S_PASSWORD")`, "me:hunter@hunter1", "",
		},
		"Claude Code": {
			".mcp.json", one(`"type":"http","url":"${BASE:-https://example.com}/mcp?key=${TOKEN}","headers":{"X-Key":"${KEY:-hunter2}"}`),
			`url env("BASE") + "/mcp?key=" + env("TOKEN") header "X-Key": env("KEY")`, "https://example.com/mcp?key=hunter1", `"BASE":"${BASE:-https://example.com}"`,
		},
		"a file of the project": {".mcp.json", one(`"command":"node","args":["index.js"]`), `dir "PROJECT"`, "PROJECT", ""},
		"Claude Code's own file": {
			".claude.json", `{"mcpServers":{"s":{"command":"user"},"off":{"command":"x"}},"projects":{"/else":{"mcpServers":{"s":{"command":"hunter"}}},
				"PROJECT":{"mcpServers":{"s":{"command":"local"}},"disabledMcpServers":["off"]}}}`, `off it is disabled`, "[local]", "",
		},
		"VS Code": {
			".vscode/mcp.json", `{"inputs":[{"id":"api-key","default":"hunter4"}],"servers":{"s":{"command":"x","args":["${workspaceFolder}${/}a","${input:given}"],
				"env":{"KEY":"${input:api-key}","B":"new"},"envFile":"${workspaceFolder}/.env"}}} // the end`,
			`"PROJECT/a", env("S_GIVEN") env "KEY": env("S_API_KEY") env "B": "new" env "A": env("S_A")`, "[KEY=hunter4 B=new A=hunter2]", `"S_API_KEY":"${input:api-key}"`,
		},
		"VS Code's settings":  {"settings.json", "\ufeff" + `{"a.b":1,"mcp":{"servers":{"s":{"command":"x","env":{"TOKEN":"${env:TOKEN}"}}}}}`, `env "TOKEN" }`, "hunter1", `{"servers":`},
		"an unanswered input": {"c.json", `{"servers":{"s":{"command":"x","args":["${input:dir}"]}}}`, "without its variables [S_DIR]", "", ""},
		"a sandbox":           {"c.json", `{"servers":{"s":{"command":"x","sandboxEnabled":true}}}`, "in a sandbox", "", ""},
		"Gemini CLI": {
			".gemini/settings.json", `{"mcp":{"excluded":["off"]},"mcpServers":{"s":{"command":"x","args":["--key=$TOKEN"],"cwd":"./sub"},"off":{"httpUrl":"http://a"}}}`,
			`"--key=" + env("TOKEN") dir "PROJECT/sub" } tool a() { via s } off it is disabled`, "--key=hunter1", `"TOKEN":"$TOKEN"`,
		},
		"Windsurf": {
			"mcp_config.json", one(`"serverUrl":"https://example.com/mcp","headers":{"Authorization":"Bearer ${file:key}"}`),
			`"Bearer " + env("S_KEY")`, "Bearer hunter3]", `"S_KEY":"${file:key}"`,
		},
		"variables that would collide": {
			"c.json", `{"mcpServers":{"a":{"command":"x","env":{"B_KEY":"hunter2"}},"a_b":{"command":"x","env":{"KEY":"hunter3"}}}}`,
			`env "KEY": env("A_B_KEY_2")`, "", `"A_B_KEY_2":"<copy from a_b.env.KEY>"`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			fill := strings.NewReplacer("PROJECT", filepath.ToSlash(project)).Replace
			source, now, entry := describe(t, c.path, fill(c.file))
			for got, want := range map[string]string{source: c.source, "now " + now: c.now, entry: c.entry} {
				if !strings.Contains(got, fill(want)) {
					t.Errorf("want %s in:\n%s", want, got)
				}
			}
			if strings.Contains(source+entry, "hunter") {
				t.Errorf("a secret is in:\n%s\n%s", source, entry)
			}
		})
	}
}

func TestOtherDocumentsAreLeftToTheImporter(t *testing.T) {
	for _, document := range []string{
		`{"openapi":"3.0.0","servers":[],"components":{"schemas":{"servers":{}}}}`,
		"openapi: 3.0.0\nexample: {\"mcpServers\": {}}",
		`[{"name":"a"}]`,
		`{"mcpServers":{"a":` + strings.Repeat("[", 2<<20),
	} {
		if config, err := clientconfig.Parse([]byte(document), ""); config != nil || err != nil {
			t.Errorf("%.80s gives %v, %v", document, config, err)
		}
	}
}
