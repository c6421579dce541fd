// Package clientconfig reads the file in which an MCP client lists its servers, and writes the entry that replaces them.
//
// [Parse] finds the servers. [Config.Declare] turns one into a declaration that holds no secret, and into what is needed
// to reach it now. Every value that stays out of source becomes a [Variable], which [Config.Entry] has the client pass
// to the gateway.
package clientconfig

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/dendronc/dendron/internal/lists"
	"github.com/dendronc/dendron/internal/textfile"
	"github.com/dendronc/dendron/runtime/jsonv"
)

// maxCommentedBytes bounds a file that is not plain JSON, since the parser for comments does not bound its depth.
const maxCommentedBytes = 1 << 20

// Config is a client's file.
type Config struct {
	Servers []*Server // in the file's order
	Notes   []string

	path      string // absolute, or "" for standard input
	key       string // that holds the servers
	workspace string
	inProject bool              // the file belongs to the workspace, where the client starts its servers
	bareNames bool              // $NAME is a variable anywhere, as in Gemini CLI
	defaults  map[string]string // of VS Code's inputs
}

// places are where clients keep their servers.
var places = [][]string{
	{"mcpServers"},
	{"servers"},
	{"mcp", "servers"},
	{"mcp.servers"},
	{"settings", "mcp", "servers"},
	{"customizations", "vscode", "mcp", "servers"},
}

var (
	endOfServersKey = regexp.MustCompile(`vers"\s*:\s*[{/]`)
	syntaxPlace     = regexp.MustCompile(`line \d+, column \d+`)
)

// Parse reads a file, whose path is "" if it came on standard input. It returns nil for any other kind of document.
func Parse(data []byte, path string) (*Config, error) {
	root, err := standardJSON(data)
	if root == "" {
		return nil, err
	}
	c, err := locate(path)
	if err != nil {
		return nil, err
	}
	for _, place := range places {
		if servers := field(root, place...); servers.Kind() == jsonv.ObjectKind {
			c.key = cmp.Or(c.key, strings.TrimPrefix(place[len(place)-1], "mcp."))
			c.add(servers)
			for _, input := range items(field(field(root, place[:len(place)-1]...), "inputs")) {
				c.defaults[field(input, "id").Plain()] = text(field(input, "default"))
			}
		}
	}
	project := c.addProject(field(root, "projects"))
	if c.key == "" {
		return nil, nil
	}
	disabled := slices.Concat(texts(field(project, "disabledMcpServers")), texts(field(root, "disabledMcpServers")), texts(field(root, "mcp", "excluded")))
	allowed := field(root, "mcp", "allowed")
	for _, server := range c.Servers {
		if slices.Contains(disabled, server.Name) || allowed.Kind() == jsonv.ListKind && !slices.Contains(texts(allowed), server.Name) {
			server.Skip = skipDisabled
		}
		c.bareNames = c.bareNames || field(server.entry, "httpUrl") != ""
	}
	return c, nil
}

// standardJSON returns a file without its comments and trailing commas, or "" if it cannot be a client's.
func standardJSON(data []byte) (jsonv.Value, error) {
	source, err := textfile.Borrow(data)
	start := strings.TrimSpace(source)
	if err != nil || !strings.HasPrefix(start, "{") && !strings.HasPrefix(start, "/") || !mayBeConfig(source) {
		return "", nil //nolint:nilerr // the importer reports it
	}
	data = []byte(source + "\n") // which ends a comment on the last line
	if !json.Valid(data) && len(data) <= maxCommentedBytes {
		data, err = hujson.Standardize(data)
		if err != nil { // its text may quote a secret
			return "", fmt.Errorf("invalid JSON at %s", cmp.Or(syntaxPlace.FindString(err.Error()), "its end"))
		}
	}
	root, _ := jsonv.Parse(data)
	return root, nil
}

// mayBeConfig reports whether a key for servers comes before an object or a comment. It searches for the end of such a key,
// since a search for its start would stop at every quote of a large document.
func mayBeConfig(source string) bool {
	return slices.ContainsFunc(endOfServersKey.FindAllStringIndex(source, -1), func(at []int) bool {
		before := source[:at[0]]
		return strings.HasSuffix(before, `"mcpSer`) || strings.HasSuffix(before, `"ser`) || strings.HasSuffix(before, `"mcp.ser`)
	})
}

// locate works out from a file's place which client it is for, and which folder is the workspace.
func locate(path string) (*Config, error) {
	here, err := os.Getwd()
	c := &Config{workspace: here, defaults: map[string]string{}}
	if path == "" || err != nil {
		return c, err
	}
	c.path, err = filepath.Abs(path)
	folder, name := filepath.Dir(c.path), filepath.Base(c.path)
	home, _ := os.UserHomeDir()
	switch client := filepath.Base(folder); {
	case slices.Contains([]string{".vscode", ".cursor", ".gemini", ".devcontainer"}, client):
		c.bareNames = client == ".gemini"
		if filepath.Dir(folder) != home {
			c.workspace, c.inProject = filepath.Dir(folder), true
		}
	case name == ".mcp.json" || filepath.Ext(name) == ".code-workspace":
		c.workspace, c.inProject = folder, true
	}
	return c, err
}

// add adds the servers of an object. A name that comes again takes the place of the first, as it does in the clients.
func (c *Config) add(servers jsonv.Value) {
	for name, entry := range servers.Members() {
		if entry.Kind() == jsonv.StringKind && strings.ContainsAny(name[:min(len(name), 1)], "/_$") {
			continue // a comment, for a client that allows none
		}
		c.Servers = slices.DeleteFunc(c.Servers, func(s *Server) bool { return s.Name == name })
		c.Servers = append(c.Servers, newServer(name, entry))
	}
}

// addProject adds the servers that ~/.claude.json has for the project around the working folder, and returns that project.
func (c *Config) addProject(projects jsonv.Value) (project jsonv.Value) {
	if projects.Kind() != jsonv.ObjectKind {
		return ""
	}
	nearest := ""
	for folder, settings := range projects.Members() {
		if isWithin(filepath.FromSlash(folder), c.workspace) && len(folder) > len(nearest) {
			nearest, project = folder, settings
		}
	}
	for folder, settings := range projects.Members() {
		servers := field(settings, "mcpServers")
		if servers.Kind() != jsonv.ObjectKind {
			continue
		}
		c.key = "mcpServers"
		if folder == nearest {
			c.workspace, c.inProject = filepath.FromSlash(folder), true
			c.add(servers)
		} else if servers.Len() > 0 {
			c.Notes = append(c.Notes, "the project "+folder+" has servers of its own; import from that folder to get them")
		}
	}
	return project
}

func isWithin(folder, path string) bool {
	relative, err := filepath.Rel(folder, path)
	return err == nil && filepath.IsLocal(relative)
}

// Label tells a server from all others that are imported into a folder. It is the same on a teammate's machine if the
// folder is in the file's project, or the file is in the home folder.
func (c *Config) Label(server *Server, folder string) string {
	home, _ := os.UserHomeDir()
	place := c.path
	switch {
	case c.path == "":
		return "" // only its declaration can tell
	case c.inProject && isWithin(c.workspace, folder) && isWithin(c.workspace, c.path):
		place, _ = filepath.Rel(folder, c.path)
	case isWithin(home, c.path):
		place = "~" + strings.TrimPrefix(c.path, home)
	}
	return server.Name + " in " + filepath.ToSlash(place)
}

// field follows keys through objects. Of two equal keys the last counts. It returns "" if there is nothing there.
func field(value jsonv.Value, keys ...string) jsonv.Value {
	for _, key := range keys {
		object := value
		value = ""
		for _, member := range members(object) {
			if member.Key == key && !member.Value.IsNull() {
				value = member.Value
			}
		}
	}
	return value
}

// members returns those of an object, with the last of any equal keys, and nothing for another value.
func members(object jsonv.Value) (found []jsonv.Member) {
	if object.Kind() != jsonv.ObjectKind {
		return nil
	}
	at := map[string]int{}
	for key, value := range object.Members() {
		if i, seen := at[key]; seen {
			found[i].Value = value
			continue
		}
		at[key] = len(found)
		found = append(found, jsonv.Member{Key: key, Value: value})
	}
	return found
}

func items(list jsonv.Value) []jsonv.Value {
	if list.Kind() != jsonv.ListKind {
		return nil
	}
	return slices.Collect(list.Items())
}

// text returns a string's text, and a number or a boolean as it is written.
func text(value jsonv.Value) string {
	if value.IsNull() {
		return ""
	}
	return value.Plain()
}

func texts(list jsonv.Value) []string { return lists.Map(items(list), text) }
