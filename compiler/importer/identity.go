package importer

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/dendronc/dendron/compiler/importer/internal/naming"
	"github.com/dendronc/dendron/grammar"
	"github.com/dendronc/dendron/internal/lists"
	"github.com/dendronc/dendron/runtime/table"
)

// sourceName makes a name fit for a file and for a declaration.
func sourceName(name string) string {
	name = strings.TrimLeft(naming.Snake(name, "tools"), "_")
	if name != naming.Identifier(name, "") {
		return "tools_" + name
	}
	return name
}

// SetServer sets Server to what describe makes of the name that the server will have in Folder, and Name to that name.
// Its variables are named after it, so two servers that call themselves the same do not share a secret.
//
// The name is that of the server's earlier import, which has the same Label or declares just the same server. Otherwise
// it is Name, with a number if another source has that. The result is then a note for the user, and else "".
func (o *Options) SetServer(describe func(name string) *table.Backend) (note string) {
	wanted := sourceName(o.Name)
	switch earlier, certain := o.Folder.earlier(*o); {
	case o.Replace || o.Via != "":
	case certain && serverIn(earlier) != nil:
		o.Name = serverIn(earlier).Name.Text
	default:
		declared := o.Folder.neighbours("").backends
		o.Name = wanted
		for n := 2; ; n++ {
			file := o.Folder.find(o.Name + extension)
			if !declared.Has(o.Name) && labelOf(file) == "" || declaresJust(file, describe(o.Name)) {
				break
			}
			o.Name = fmt.Sprintf("%s_%d", wanted, n)
		}
		if o.Name != wanted {
			note = fmt.Sprintf("another source is called %s, so this one is %s", wanted, o.Name)
			if label := labelOf(o.Folder.find(wanted + extension)); label != "" {
				note += fmt.Sprintf("; to replace the one from %s, import with --name %s and delete %s%s", label, wanted, o.Name, extension)
			}
		}
	}
	o.Server = describe(o.Name)
	return note
}

// labelOf returns the label of the source that a file was imported from, or "" for any other file and for nil.
func labelOf(file *grammar.Source) string {
	if file == nil || !strings.HasPrefix(file.Text, headerPrefix) {
		return ""
	}
	quoted, _ := strconv.QuotedPrefix(file.Text[len(headerPrefix):])
	label, _ := strconv.Unquote(quoted)
	return label
}

func declsOf(source *grammar.Source) []*grammar.Decl {
	if source == nil {
		return nil
	}
	file, _ := grammar.Parse(source) // a file with mistakes still gives its names, and check will report them
	return file.Decls
}

// serverIn returns the first server or api that a file declares, or nil.
func serverIn(source *grammar.Source) *grammar.Server {
	for _, decl := range declsOf(source) {
		if decl.Server != nil {
			return decl.Server
		}
	}
	return nil
}

// declaresJust reports whether an imported file's server is reached in exactly this way.
func declaresJust(file *grammar.Source, server *table.Backend) bool {
	declared := serverIn(file)
	return labelOf(file) != "" && declared != nil && slices.Equal(settingsOf(declared), settingsOf(serverSyntax(server)))
}

// settingsOf lists the strings that say how to reach a server.
func settingsOf(server *grammar.Server) (texts []string) {
	for _, item := range lists.Filter(server.Items, func(item *grammar.ServerItem) bool { return item.Instructions == nil }) {
		grammar.Inspect(item, func(node any) bool {
			if text, ok := node.(*grammar.String); ok {
				texts = append(texts, text.Text)
			}
			return true
		})
	}
	return texts
}

// hasMoved reports whether old is from this source under another label. Two servers of one kind have the same tools,
// so tools alone tell only for a document, and only if its calls go to the same place.
func (c *catalog) hasMoved(old *grammar.Source) bool {
	if c.Server != nil && c.Via == "" {
		return declaresJust(old, c.Server)
	}
	for _, via := range viasIn(old) {
		if c.Via != "" && via.Server.String() != c.Via {
			return false
		}
	}
	return hasMostOf(old, c)
}

// viasIn returns a file's via lines, by the outside names of their tools.
func viasIn(source *grammar.Source) map[string]*grammar.Via {
	vias := map[string]*grammar.Via{}
	for _, decl := range declsOf(source) {
		if decl.Tool == nil {
			continue
		}
		for _, clause := range decl.Tool.Clauses {
			if clause.Via != nil {
				vias[outsideName(decl.Tool.Name.Text, decl.Tool.Attrs)] = clause.Via
			}
		}
	}
	return vias
}

// earlierNames returns the names that an earlier import gave to tools whose own were taken, by their own.
func earlierNames(old *grammar.Source) map[string]string {
	names, vias := map[string]string{}, viasIn(old)
	for outside, via := range vias {
		// If a server lists one name twice, the first keeps it.
		if via.Route != nil && vias[via.Route.Text] == nil {
			names[via.Route.Text] = min(cmp.Or(names[via.Route.Text], outside), outside)
		}
	}
	return names
}

// noteReplacement says that a file is taken for this source's, so that a second source never takes its place unseen.
func (c *catalog) noteReplacement(old *grammar.Source, result *Result) {
	switch label := labelOf(old); {
	case old.Text == string(result.Text):
		if c.Server != nil && !c.Replace && len(variablesOf(c.Server)) > 0 {
			c.note("%s is up to date; a second server that differs only in its variables needs a --name", old.Name)
		}
	case label != cmp.Or(c.Label, c.Name):
		c.note("this replaces %s, which was imported from %s", old.Name, label)
	default:
		c.note("this replaces the earlier %s", old.Name)
	}
}
