package clientconfig

import (
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/joho/godotenv"

	"github.com/dendronc/dendron/compiler/importer"
	"github.com/dendronc/dendron/internal/homepath"
	"github.com/dendronc/dendron/internal/lists"
	"github.com/dendronc/dendron/internal/mcpclient"
	"github.com/dendronc/dendron/internal/rawjson"
	"github.com/dendronc/dendron/internal/textfile"
	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/table"
)

// Variable is an environment variable that a declaration reads.
type Variable struct {
	Name    string
	Written string // in the gateway's entry: the client's own reference, or where to copy the value from
	value   string
}

func (v Variable) mask() string { return "[$" + v.Name + "]" }

// Declaration is a server as source will have it, and as it is reached now.
type Declaration struct {
	Backend   table.Backend
	Target    mcpclient.Server
	Variables []Variable
	Unset     []string // variables that have no value now
	Err       error    // why the server cannot be reached

	config *Config
	server *Server
	name   string
	taken  []Variable
}

// Declare declares a server under a name. Its variables keep clear of those that other servers have taken.
func (c *Config) Declare(server *Server, name string, taken []Variable) *Declaration {
	d := &Declaration{config: c, server: server, name: name, taken: taken, Err: server.check()}
	switch address, key := server.url(); {
	case d.Err != nil:
	case address != "":
		d.declareURL(address, key)
	default:
		d.declareCommand()
	}
	return d
}

// Hide masks the values of the declaration's variables in a text.
func (d *Declaration) Hide(text string) string {
	const minBytes = 4 // shorter values turn up by chance
	for _, v := range d.Variables {
		if len(v.value) >= minBytes {
			text = strings.ReplaceAll(text, v.value, v.mask())
		}
	}
	return text
}

// HideInJSON masks the credentials that a server repeats in its list of tools, which would carry them into source.
// Other values stay, since one may be a member of an enum.
func (d *Declaration) HideInJSON(valid string) string {
	const minBytes = 8
	for _, v := range d.Variables {
		address, err := url.Parse(v.value)
		// A plain value is a secret only by its name.
		if len(v.value) < minBytes || !importer.MayBeSecret(v.Name, "plain") && (err != nil || address.User == nil) {
			continue
		}
		valid = rawjson.ReplaceLiterals(valid, func(literal string) string {
			if plain := jsonv.Value(literal).Plain(); literal[0] == '"' && strings.Contains(plain, v.value) {
				return string(jsonv.Text(strings.ReplaceAll(plain, v.value, v.mask())))
			}
			return literal
		})
	}
	return valid
}

func (d *Declaration) declareURL(written, key string) {
	t := d.parseNeeded(written, nil)
	address, err := url.Parse(t.text())
	if err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https" {
		d.fail(errors.New("its url is not an http or https address"))
		return
	}
	isSecret := importer.PublicURL(address) != address.String()
	if t.hasReference() {
		isSecret = t.holdsSecret("")
	}
	d.Backend.URL = d.setting(t, isSecret, "", "url", key)
	d.Target.URL, d.Target.Headers = address.String(), http.Header{}
	for _, header := range members(field(d.server.entry, "headers")) {
		t, public, label := d.parse(text(header.Value), nil), "", header.Key
		if strings.HasPrefix(t.text(), "Bearer ") {
			public, label = "Bearer ", "token"
		}
		value := d.setting(t, !t.hasReference() || t.holdsSecret(header.Key), public, label, "headers."+header.Key)
		d.Backend.Headers = append(d.Backend.Headers, table.NamedSetting{Name: header.Key, Value: value})
		d.Target.Headers.Set(header.Key, t.text())
	}
}

func (d *Declaration) declareCommand() {
	own := d.declareEnv()
	words := lists.Map(d.server.command(), func(word string) template { return d.parseNeeded(word, own) })
	d.Target.Command = lists.Map(words, template.text)
	// The importer judges each fixed word by the one before it, as for a command that is typed.
	judged := importer.CommandServer(d.name, d.Target.Command, nil).Command
	for i, t := range words {
		last := judged[i][len(judged[i])-1]
		isSecret, public, label := last.Env != "", judged[i][0].Text, last.Env
		if t.hasReference() {
			flag := ""
			if before := d.Target.Command[max(i-1, 0)]; i > 0 && strings.HasPrefix(before, "-") && !strings.HasPrefix(t.text(), "-") {
				flag = before
			}
			isSecret, public, label = t.holdsSecret(flag), "", "argument"
		}
		place := "command"
		if i > 0 && field(d.server.entry, "args") != "" {
			place = fmt.Sprintf("args[%d]", i-1)
		}
		d.Backend.Command = append(d.Backend.Command, d.setting(t, isSecret, public, label, place))
	}
	d.declareDir()
}

// declareDir gives the command a working folder if its entry has one, or if it names a file of the project.
func (d *Declaration) declareDir() {
	c := d.config
	inWorkspace := func(word string) bool {
		_, err := os.Stat(filepath.Join(c.workspace, word))
		return err == nil && word != "" && !filepath.IsAbs(word)
	}
	switch cwd := text(field(d.server.entry, "cwd")); {
	case cwd != "":
		t := d.parseNeeded(cwd, nil)
		d.Target.Dir = d.path(t.text())
		d.Backend.Dir = table.Setting{{Text: d.Target.Dir}}
		if t.hasReference() && d.Target.Dir == filepath.Clean(t.text()) {
			d.Backend.Dir = d.setting(t, false, "", "", "")
		}
	case c.inProject:
		d.Target.Dir = c.workspace
		if slices.ContainsFunc(d.Target.Command, inWorkspace) {
			d.Backend.Dir = table.Setting{{Text: c.workspace}}
		}
	}
}

// path makes a path absolute, from the workspace.
func (d *Declaration) path(path string) string {
	path, err := homepath.Expand(path)
	d.fail(err)
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(d.config.workspace, path)
}

// declareEnv returns the names that the entry gives values of its own. A server such as mcp-remote fills those in
// where its arguments have ${NAME}.
func (d *Declaration) declareEnv() (own []string) {
	d.Target.Env = os.Environ()
	add := func(name string, t template, isSecret bool, place string) {
		value := d.setting(t, isSecret, "", name, place)
		if slices.Equal(value, table.Setting{{Env: name}}) {
			value = nil
		}
		if value != nil || isSecret {
			own = append(own, name)
		}
		d.Backend.Env = append(d.Backend.Env, table.NamedSetting{Name: name, Value: value})
		d.Target.Env = append(d.Target.Env, name+"="+t.text())
	}
	fromFile, path := d.readEnvFile()
	for _, member := range members(field(d.server.entry, "env")) {
		delete(fromFile, member.Key)
		if !member.Value.IsNull() {
			t := d.parse(text(member.Value), nil)
			add(member.Key, t, t.holdsSecret(member.Key), "env."+member.Key)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(fromFile)) {
		add(name, template{{value: fromFile[name]}}, true, "envFile, "+path+", as "+name)
	}
	return own
}

func (d *Declaration) readEnvFile() (variables map[string]string, path string) {
	written := text(field(d.server.entry, "envFile"))
	if written == "" {
		return nil, ""
	}
	path = d.path(d.parseNeeded(written, nil).text())
	content, err := textfile.Read(path)
	if err != nil {
		d.fail(fmt.Errorf("its envFile: %w", err))
		return nil, ""
	}
	variables, err = godotenv.Unmarshal(content)
	if err != nil { // its text would quote the file
		d.fail(fmt.Errorf("its envFile %s has a line that is not NAME=value", path))
	}
	return variables, path
}

// parse cuts up a string. What only the client can fill in, such as an input, may be given in the variable that will hold it.
func (d *Declaration) parse(written string, own []string) template {
	t := d.config.parse(written, own)
	for i, p := range t {
		name := p.variable
		if p.label != "" {
			name = d.ownName(p.label)
			if value, isSet := os.LookupEnv(name); isSet {
				t[i].value, t[i].isUnset = value, false
			}
		}
		if t[i].isUnset && !slices.Contains(d.Unset, name) {
			d.Unset = append(d.Unset, name)
		}
	}
	return t
}

// parseNeeded is parse for a command or an address, which cannot be tried with a gap in it. Many servers do list their
// tools without their key.
func (d *Declaration) parseNeeded(written string, own []string) template {
	t := d.parse(written, own)
	if slices.ContainsFunc(t, func(p piece) bool { return p.isUnset }) {
		d.fail(errors.New("it cannot be tried without its variables"))
	}
	return t
}

// setting returns a template as source will have it. If it is secret, all that follows its public start goes in one
// variable, which is named after label. Place says where the entry has it.
func (d *Declaration) setting(t template, isSecret bool, public, label, place string) (setting table.Setting) {
	if isSecret && t.text() != "" {
		written := "<copy from " + d.server.Name + "." + place
		if public != "" {
			written += ", after '" + public + "'"
			setting = table.Setting{{Text: public}}
		}
		return append(setting, d.read(Variable{d.ownName(label), written + ">", strings.TrimPrefix(t.text(), public)}))
	}
	for _, p := range t {
		switch {
		case p.variable != "":
			setting = append(setting, d.read(Variable{p.variable, p.written, p.value}))
		case p.label != "":
			setting = append(setting, d.read(Variable{d.ownName(p.label), p.written, p.value}))
		case len(setting) > 0 && setting[len(setting)-1].Env == "":
			setting[len(setting)-1].Text += p.value
		default:
			setting = append(setting, table.SettingPart{Text: p.value})
		}
	}
	if setting == nil {
		return table.Setting{{}}
	}
	return setting
}

// ownName names a variable after the server, so that two servers that both read API_KEY do not get each other's.
func (d *Declaration) ownName(label string) string {
	name := importer.VariableName(label)
	if strings.HasPrefix(name, importer.VariableName(d.name)+"_") {
		return name
	}
	return importer.VariableName(d.name, label)
}

// read notes that source reads a variable. If another value has its name, it gets a number.
func (d *Declaration) read(v Variable) table.SettingPart {
	wanted := v.Name
	clashes := func(other Variable) bool { return other.Name == v.Name && other.Written != v.Written }
	for n := 2; slices.ContainsFunc(d.taken, clashes) || slices.ContainsFunc(d.Variables, clashes); n++ {
		v.Name = fmt.Sprintf("%s_%d", wanted, n)
	}
	d.Variables = append(d.Variables, v)
	return table.SettingPart{Env: v.Name}
}

func (d *Declaration) fail(err error) {
	if d.Err == nil {
		d.Err = err
	}
}
