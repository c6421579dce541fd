package importer

import (
	"bytes"
	"cmp"
	"net/http"
	"slices"
	"strings"

	"github.com/dendronc/dendron/compiler/importer/internal/naming"
	"github.com/dendronc/dendron/grammar"
	"github.com/dendronc/dendron/internal/compiler/decls"
	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/internal/goname"
	"github.com/dendronc/dendron/internal/lists"
	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/table"
)

// print writes each tool, followed by the types that it is the first to use.
func (c *catalog) print(file string) []byte {
	near := c.Folder.neighbours(file)
	pkg := cmp.Or(near.pkg, goname.Package(strings.ToLower(cmp.Or(c.Package, c.Name))))
	items := []*grammar.Decl{{Package: &grammar.Package{Name: name(pkg)}}}
	declared := c.Via != "" && near.backends.Has(c.Via)
	for _, backend := range c.backends {
		if declared {
			backend.Name = c.Via // the user's own declaration stands for them all
			continue
		}
		backend.Name = near.backends.Claim(backend.Name)
		items = append(items, &grammar.Decl{Server: serverSyntax(backend)})
		c.noteVariables(backend)
	}

	c.nameTools(near, earlierNames(c.Folder.find(file)))
	c.spareWriteOnly()
	naming.Share(c.tools, c.typer.Origins)
	c.relax()
	types := naming.Types(c.tools, c.typer.Origins, near.types)
	parts := lists.MapInParallel(c.tools, func(tool *ir.Tool) []byte {
		return printDecls(append([]*grammar.Decl{toolSyntax(tool)}, lists.Map(types[tool], (*ir.TypeDecl).Syntax)...))
	})
	if c.more != nil {
		if more := c.more(near.names); len(more) > 0 {
			parts = append(parts, printDecls(more))
		}
	}
	head := header(cmp.Or(c.Label, c.Name))
	if flags := c.flags(); flags != "" {
		head += picksPrefix + flags + "\n"
	}
	head += "// To add to a tool, use `extend` in a file of your own.\n\n"
	return bytes.Join(slices.Insert(parts, 0, append([]byte(head), printDecls(items)...)), []byte("\n"))
}

func printDecls(items []*grammar.Decl) []byte { return grammar.Format(&grammar.File{Decls: items}) }

func name(text string) grammar.Name { return grammar.Name{Text: text} }

func str(text string) *grammar.String { return &grammar.String{Text: text} }

func stepOn(tool *ir.Tool) *grammar.Step {
	return &grammar.Step{Tools: &grammar.Selector{Picks: []*grammar.Pick{{Name: grammar.NewRef(tool.Name)}}}}
}

// toolSyntax adds to a tool's signature the clauses that an import can give it.
func toolSyntax(tool *ir.Tool) *grammar.Decl {
	decl := tool.Signature()
	out := decl.Tool
	clause := func(wanted bool, clause grammar.Clause) {
		if wanted {
			out.Clauses = append(out.Clauses, new(clause))
		}
	}
	if via := tool.Via; via != nil {
		syntax := &grammar.Via{Server: *grammar.NewRef(via.Backend.Name), Form: via.Form}
		if via.Method == table.ReadResource || via.Method == table.GetPrompt {
			syntax.Feature, _, _ = strings.Cut(via.Method, "/")
		} else if route := cmp.Or(via.Remote, strings.TrimSpace(via.Method+" "+via.Path)); route != "" {
			syntax.Route = str(route)
		}
		if via.Media != "" {
			syntax.Media = str(via.Media)
		}
		clause(true, grammar.Clause{Via: syntax})
		for i, place := range via.Places {
			if place != usualPlace(via, tool.Params.Fields[i].Outside) {
				out.Params[i].Attrs = append(out.Params[i].Attrs, ir.Attribute("in", jsonv.Text(decls.PlaceName(place))))
			}
			if style := styleValue(via, tool.Params.Fields[i].Outside); style != "" {
				out.Params[i].Attrs = append(out.Params[i].Attrs, ir.Attribute("as", style))
			}
		}
	}
	var tags []*grammar.String
	for _, tag := range tool.Tags {
		tags = append(tags, str(tag))
	}
	clause(len(tags) > 0, grammar.Clause{Tags: tags})
	clause(tool.ReadOnly, grammar.Clause{Readonly: true})
	clause(tool.Idempotent, grammar.Clause{Idempotent: true})
	clause(tool.Destructive, grammar.Clause{Destructive: true})
	clause(tool.Title != "", grammar.Clause{Title: str(tool.Title)})
	if tool.Annotations != "" {
		clause(true, grammar.Clause{Annotations: ir.ValueSyntax(tool.Annotations)})
	}
	for _, note := range tool.Notes {
		clause(true, grammar.Clause{Note: str(note)})
	}
	return decl
}

// usualPlace is where an argument with no @in goes.
func usualPlace(via *table.Via, argument string) table.Place {
	switch {
	case strings.Contains(via.Path, "{"+argument+"}"):
		return table.InPath
	case via.Method == http.MethodGet || via.Method == http.MethodHead || via.Method == http.MethodDelete:
		return table.InQuery
	}
	return table.InBody
}

// styleValue returns what an argument's @as says, or nothing if it needs none.
func styleValue(via *table.Via, argument string) jsonv.Value {
	var fields []jsonv.Member
	for _, style := range via.Styles {
		switch {
		case style.Argument != argument:
		case style.Key == "":
			return jsonv.Text(decls.StyleText(style))
		default:
			fields = append(fields, jsonv.Member{Key: style.Key, Value: jsonv.Text(decls.StyleText(style))})
		}
	}
	if fields == nil {
		return ""
	}
	return jsonv.Object(fields...)
}

func serverSyntax(backend *table.Backend) *grammar.Server {
	server := &grammar.Server{API: backend.API, Name: name(backend.Name)}
	first := &grammar.ServerItem{URL: settingSyntax(backend.URL)}
	for _, word := range backend.Command {
		first.Command = append(first.Command, settingSyntax(word))
	}
	server.Items = append(server.Items, first)
	for _, h := range backend.Headers {
		server.Items = append(server.Items, &grammar.ServerItem{Header: &grammar.Pair{Name: *str(h.Name), Optional: h.Optional, Value: settingSyntax(h.Value)}})
	}
	for _, f := range backend.Fields {
		server.Items = append(server.Items, &grammar.ServerItem{Field: &grammar.Pair{Name: *str(f.Name), Value: settingSyntax(f.Value)}})
	}
	for _, e := range backend.Env {
		server.Items = append(server.Items, &grammar.ServerItem{Env: &grammar.Pair{Name: *str(e.Name), Value: settingSyntax(e.Value)}})
	}
	if backend.Dir != nil {
		server.Items = append(server.Items, &grammar.ServerItem{Dir: settingSyntax(backend.Dir)})
	}
	if backend.Instructions != "" {
		server.Items = append(server.Items, &grammar.ServerItem{Instructions: str(backend.Instructions)})
	}
	return server
}

func settingSyntax(setting table.Setting) *grammar.Setting {
	if setting == nil {
		return nil
	}
	out := new(grammar.Setting)
	for _, part := range setting {
		if part.Env != "" {
			out.Parts = append(out.Parts, &grammar.SettingPart{Env: str(part.Env)})
		} else {
			out.Parts = append(out.Parts, &grammar.SettingPart{Text: str(part.Text)})
		}
	}
	return out
}

func (c *catalog) noteVariables(backend *table.Backend) {
	for _, name := range variablesOf(backend) {
		c.note("set %s when the program runs", name)
	}
	for _, h := range backend.Headers {
		if h.Optional {
			c.note("the document lets calls go without credentials; to send them, set %s, which goes in the header %s", h.Value[len(h.Value)-1].Env, h.Name)
		}
	}
}

// variablesOf returns the names in a back end's env() calls that must be set.
func variablesOf(backend *table.Backend) (names []string) {
	parts := slices.Concat(slices.Concat(backend.Command...), backend.URL, backend.Dir)
	for _, named := range slices.Concat(backend.Headers, backend.Fields, backend.Env) {
		if named.Optional {
			continue
		}
		parts = append(parts, named.Value...)
		if named.Value == nil {
			names = append(names, named.Name)
		}
	}
	for _, part := range parts {
		if part.Env != "" {
			names = append(names, part.Env)
		}
	}
	return names
}
