package hook

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/table"
)

// This file finds the package's tools that an assistant's call stands for, and the arguments by which each is judged.

const (
	// standsForTag, followed by the name of an assistant's tool, has a tool stand for the calls that match its patterns.
	standsForTag = "hook:"
	// pathFormat marks a parameter that names a file.
	pathFormat = "path"

	maxLinks = 40
)

// call is an assistant's call as one of the package's tools.
type call struct {
	tool runtime.Tool
	args jsonv.Value // only those that the tool declares
}

func (c *client) callsOf(program *runtime.Program, e *event) (calls []call, err error) {
	var given map[string]jsonv.Value
	for i := range program.Tools {
		row := &program.Tools[i]
		isNamed := row.Name == e.Tool || c.isServed(row, e.Tool)
		if row.OnlyFetched || !isNamed && !slices.Contains(row.Tags, standsForTag+e.Tool) {
			continue
		}
		if given == nil {
			given, err = e.arguments()
			if err != nil {
				return nil, err
			}
		}
		args, matches, err := c.argumentsFor(row, given, e)
		if err != nil {
			return nil, err
		}
		if isNamed || matches {
			tool, _ := program.Tool(row.Name)
			calls = append(calls, call{tool, args})
		}
	}
	return calls, nil
}

// isServed reports whether a tool with a via line is the one that the assistant has from its own server of that name.
func (c *client) isServed(tool *table.Tool, name string) bool {
	if tool.Via == nil || tool.Via.Backend == nil || tool.Via.Backend.API {
		return false
	}
	served := strings.NewReplacer("SERVER", tool.Via.Backend.Name, "TOOL", cmp.Or(tool.Via.Remote, tool.Name)).Replace(c.mcpName)
	// A server's name in source has no punctuation, and each assistant replaces some.
	plain := func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return '_'
	}
	return strings.Map(plain, served) == strings.Map(plain, name)
}

// argumentsFor also reports whether the arguments match the tool's patterns. One that is missing or is no string does
// not keep them from matching, so the gate gets to refuse it.
func (c *client) argumentsFor(tool *table.Tool, given map[string]jsonv.Value, e *event) (_ jsonv.Value, matches bool, _ error) {
	matches = true
	var members []jsonv.Member
	for _, field := range tool.Fields() {
		value := given[field.Name]
		limits := limitsOf(field.Type)
		fits := func(v jsonv.Value) bool { return limits.Pattern == nil || limits.Pattern.Check(v) == nil }
		if value.Kind() == jsonv.StringKind && limits.Format == pathFormat {
			written, followed, err := c.spellingsOf(value.Text(), e)
			if err != nil {
				return "", false, fmt.Errorf("%s: %w", field.Name, err)
			}
			// A link gets past no pattern, whether that is for the link's name or for its target's.
			value = jsonv.Text(followed)
			if !fits(value) && fits(jsonv.Text(written)) {
				value = jsonv.Text(written)
			}
		}
		if value.Kind() == jsonv.StringKind && !fits(value) || value.IsNull() && field.Optional && limits.Pattern != nil {
			matches = false
		}
		if value != "" {
			members = append(members, jsonv.Member{Key: field.Name, Value: value})
		}
	}
	if tool.Params.Resolved().Open {
		members = appendUndeclared(members, given)
	}
	return jsonv.Object(members...), matches, nil
}

func appendUndeclared(declared []jsonv.Member, given map[string]jsonv.Value) []jsonv.Member {
	all := declared
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if !slices.ContainsFunc(declared, func(m jsonv.Member) bool { return m.Key == name }) {
			all = append(all, jsonv.Member{Key: name, Value: given[name]})
		}
	}
	return all
}

func limitsOf(t *table.Type) table.Limits {
	if limits := t.WithoutNull().Limits; limits != nil {
		return *limits
	}
	return table.Limits{}
}

// spellingsOf returns a path in full, as it is written and with its symbolic links followed.
func (c *client) spellingsOf(path string, e *event) (written, followed string, _ error) {
	isSpecial := func(prefix string) bool { return strings.HasPrefix(path, prefix) }
	if slices.ContainsFunc([]string{"~", "@", "file:"}, isSpecial) || strings.ContainsRune(path, 0) || path != strings.TrimSpace(path) {
		return "", "", errors.New("assistants read such a spelling in different ways; give a plain absolute path")
	}
	written = filepath.Clean(path)
	if !filepath.IsAbs(path) {
		if !filepath.IsAbs(e.Folder) {
			return "", "", errors.New("it is not known what folder this is relative to; give an absolute path")
		}
		written = filepath.Join(e.Folder, path)
	}
	if c.checkPath != nil {
		if err := c.checkPath(e, path, written); err != nil {
			return "", "", err
		}
	}
	return filepath.ToSlash(written), filepath.ToSlash(followLinks(written, maxLinks)), nil
}

// followLinks is filepath.EvalSymlinks for a file that may be yet to be made, perhaps through a link.
func followLinks(path string, links int) string {
	if followed, err := filepath.EvalSymlinks(path); err == nil {
		return followed
	}
	folder := filepath.Dir(path)
	if folder == path {
		return path
	}
	folder = followLinks(folder, links)
	path = filepath.Join(folder, filepath.Base(path))
	target, err := os.Readlink(path)
	if err != nil || links == 0 {
		return path
	}
	if !filepath.IsAbs(target) {
		target = filepath.Join(folder, target)
	}
	return followLinks(target, links-1)
}

// checkUnchanged refuses a call whose arguments the gate has repaired or added to, since the assistant runs its own.
func (c call) checkUnchanged(judged jsonv.Value) error {
	for name, value := range judged.Members() {
		if !isGiven(value, c.args.Field(name)) {
			return fmt.Errorf("%s must be given in full and in its declared type, since nothing can fill it in or repair it", name)
		}
	}
	return nil
}

// isGiven is jsonv.Equal, except that the gate may have dropped fields. It drops only nulls.
func isGiven(judged, given jsonv.Value) bool {
	if judged.Kind() != given.Kind() || given == "" {
		return false
	}
	switch judged.Kind() {
	case jsonv.ObjectKind:
		for name, value := range judged.Members() {
			if !isGiven(value, given.Field(name)) {
				return false
			}
		}
		return true
	case jsonv.ListKind:
		return slices.EqualFunc(slices.Collect(judged.Items()), slices.Collect(given.Items()), isGiven)
	}
	return jsonv.Equal(judged, given)
}
