package clientconfig

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/dendronc/dendron/compiler/importer"
	"github.com/dendronc/dendron/internal/homepath"
	"github.com/dendronc/dendron/internal/textfile"
)

// template is a string of a client's file, cut at the references that the client would fill in.
type template []piece

// piece is fixed text or a reference.
type piece struct {
	written string
	value   string // what it stands for now

	isReference bool
	isOwn       bool   // the server fills it in, from a variable that its entry sets
	isUnset     bool   // it has no value now
	variable    string // that the client reads, if it reads one
	label       string // otherwise, what to name a variable after
}

var (
	braced       = regexp.MustCompile(`\$\{[^{}]+\}`)
	bracedOrBare = regexp.MustCompile(`\$\{[^{}]+\}|\$[A-Za-z_]\w*|^%[A-Za-z_]\w*%$`)
	onlyBare     = regexp.MustCompile(`^(Bearer )?\$[A-Z][A-Z_]*[A-Z0-9]$`)
	variableName = regexp.MustCompile(`^[A-Za-z_]\w*$`)
)

// parse cuts up a string. Own has the variables that the server's entry sets.
func (c *Config) parse(written string, own []string) (t template) {
	pattern := braced
	if c.bareNames || onlyBare.MatchString(written) {
		pattern = bracedOrBare
	}
	addText := func(text string) {
		if last := len(t) - 1; last >= 0 && !t[last].isReference {
			t[last].written += text
			t[last].value += text
		} else if text != "" {
			t = append(t, piece{written: text, value: text})
		}
	}
	end := 0
	for _, match := range pattern.FindAllStringIndex(written, -1) {
		addText(written[end:match[0]])
		end = match[1]
		if p := c.resolve(written[match[0]:end], own); p.isReference {
			t = append(t, p)
		} else {
			addText(p.value)
		}
	}
	addText(written[end:])
	return t
}

func (c *Config) resolve(written string, own []string) piece {
	inner := strings.Trim(written, "${}%")
	home, _ := os.UserHomeDir()
	separator := string(filepath.Separator)
	if fixed, ok := map[string]string{
		"workspaceFolder": c.workspace, "workspaceRoot": c.workspace, "cwd": c.workspace, "CLAUDE_PROJECT_DIR": c.workspace,
		"workspaceFolderBasename": filepath.Base(c.workspace), "userHome": home, "pathSeparator": separator, "/": separator,
	}[inner]; ok {
		return piece{value: fixed}
	}
	p := piece{written: written, isReference: true}
	name, fallback, hasFallback := strings.Cut(strings.TrimPrefix(inner, "env:"), ":-")
	switch kind, rest, _ := strings.Cut(inner, ":"); {
	case slices.Contains(own, inner):
		p.isOwn, p.value = true, written
	case variableName.MatchString(name):
		value, isSet := os.LookupEnv(name)
		p.variable, p.value, p.isUnset = name, cmp.Or(value, fallback), !isSet && !hasFallback
		if importer.MayBeSecret(name, fallback) {
			p.written = "${" + name + "}" // since the entry is printed
		}
	case kind == "input":
		p.label, p.value = rest, c.defaults[rest]
		p.isUnset = p.value == ""
	case kind == "file":
		path, _ := homepath.Expand(rest)
		content, err := textfile.Read(path)
		p.label, p.value, p.isUnset = filepath.Base(rest), strings.TrimSpace(content), err != nil
	case kind == "config" || kind == "command" || kind == "workspaceFolder":
		p.label, p.isUnset = rest, true
	default:
		return piece{value: written} // such as a shell's ${name%.txt}
	}
	return p
}

func (t template) hasReference() bool {
	return slices.ContainsFunc(t, func(p piece) bool { return p.isReference })
}

// text returns what the template stands for now.
func (t template) text() (text string) {
	for _, p := range t {
		text += p.value
	}
	return text
}

// gap stands for a reference while the text around it is judged.
const gap = "\x00"

var (
	fixedInURL = regexp.MustCompile(`://[^/@]*:[^/@\x00]+@|[?&][\w-]+=[^&\x00]`) // a password, or a value in the query
	fixedPair  = regexp.MustCompile(`([\w.-]+)["']?(?:=|: *)["']?(?:Bearer |Basic )?([^\s&;,"'\x00]*)`)
	fixedWord  = regexp.MustCompile(`[\w.+-]+`)
	schemeWord = regexp.MustCompile(`(?i)\b(bearer|basic|token|bot|apikey) `)
)

// holdsSecret judges the fixed text of the setting that is called name.
func (t template) holdsSecret(name string) bool {
	if !t.hasReference() {
		return importer.MayBeSecret(name, t.text())
	}
	fixed := ""
	for _, p := range t {
		if p.isReference {
			fixed += gap
		} else {
			fixed += p.value
		}
	}
	if fixedInURL.MatchString(fixed) {
		return true
	}
	fixed = strings.ReplaceAll(fixed, "://", " ") // or the scheme would be taken for a name
	for _, pair := range fixedPair.FindAllStringSubmatch(fixed, -1) {
		if importer.MayBeSecret(pair[1], pair[2]) {
			return true
		}
	}
	words := fixedWord.FindAllString(schemeWord.ReplaceAllString(fixedPair.ReplaceAllString(fixed, " $2"), ""), -1)
	return slices.ContainsFunc(words, func(word string) bool { return importer.MayBeSecret(name, word) })
}
