package importer

import (
	"cmp"
	"fmt"
	"sort"
	"strings"

	"github.com/dendronc/dendron/compiler/importer/internal/naming"
	"github.com/dendronc/dendron/grammar"
	"github.com/dendronc/dendron/internal/compiler/decls"
	"github.com/dendronc/dendron/internal/compiler/diag"
	"github.com/dendronc/dendron/internal/compiler/flows"
	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/internal/compiler/load"
	"github.com/dendronc/dendron/internal/texts"
)

// fault is the compiler's reason for refusing a tool.
type fault struct {
	message  string
	inResult bool // the tool can do without its result type
}

// checkDeclarations runs the compiler's first phases on a package that is held in memory.
func checkDeclarations(sources map[string]string, diags *diag.List) (*load.Package, *decls.Scope, error) {
	packages, err := load.Packages(".", load.InMemory(sources), diags)
	if err != nil {
		return nil, nil, err
	}
	pkg := packages[len(packages)-1]
	return pkg, decls.Check(pkg, nil, diags), nil
}

// checkInFolder checks the folder's declarations as they would be with this text in a file.
func (c *catalog) checkInFolder(file, text string, diags *diag.List) (*decls.Scope, error) {
	sources := map[string]string{}
	for _, source := range c.Folder.sources() {
		sources[source.Name] = source.Text
	}
	sources[file] = cmp.Or(text, "package "+cmp.Or(c.Folder.neighbours(file).pkg, "imported"))
	_, scope, err := checkDeclarations(sources, diags)
	return scope, err
}

// verifyFlow puts a flow to the compiler among the folder's other files, whose tools it may call.
func (c *catalog) verifyFlow(result *Result) error {
	var diags diag.List
	scope, err := c.checkInFolder(result.File, string(result.Text), &diags)
	if err != nil {
		return err
	}
	flows.Check(scope, &diags)
	for _, d := range diags {
		if source := d.Span.Source; !d.Warning && source != nil && source.Name == result.File {
			line := strings.TrimSpace(source.Line(d.Span.Position().Line).Text())
			return fmt.Errorf("the workflow cannot be written as source that compiles: %s, in: %.200s", d.Message, texts.Printable(line))
		}
	}
	return nil
}

// verify puts the source to the compiler, whose rules (no endless type, no odd header name) are not repeated here.
// If it is not sound, the tools to blame are added to c.faults for the next attempt.
func (c *catalog) verify(result *Result) (sound bool, err error) {
	var diags diag.List
	pkg, _, err := checkDeclarations(map[string]string{"imported" + extension: string(result.Text)}, &diags)
	if err != nil {
		return false, err
	}
	var first *diag.Diagnostic
	tools, types := map[string]string{}, map[string]string{} // the first message about each
	for _, d := range diags {
		if d.Warning || d.Code == diag.UnknownServer { // --via may name one in another file
			continue
		}
		first = cmp.Or(first, d)
		if len(pkg.Files) == 0 || len(pkg.Files[0].Decls) == 0 {
			break // it is too large to parse
		}
		switch decl := declAt(pkg.Files[0], d.Span.Start); {
		case decl.Tool != nil:
			tools[decl.Tool.Name.Text] = d.Message
		case decl.Type != nil:
			types[decl.Type.Name.Text] = d.Message
		case decl.Enum != nil:
			types[decl.Enum.Name.Text] = d.Message
		}
	}
	if first != nil && !c.blame(tools, types) {
		return false, fmt.Errorf("the document cannot be written as source that compiles: %s", first.Message)
	}
	return first == nil, nil
}

func declAt(file *grammar.File, offset int) *grammar.Decl {
	after := sort.Search(len(file.Decls), func(i int) bool { return file.Decls[i].Span.Start > offset })
	return file.Decls[max(after-1, 0)]
}

// blame reports whether it found any tool that is, or uses, one of the named declarations.
func (c *catalog) blame(tools, types map[string]string) (found bool) {
	for i, tool := range c.tools {
		f := fault{message: cmp.Or(tools[tool.Name], firstFault(tool.Params, types))}
		if f.message == "" {
			f = fault{firstFault(tool.Result, types), true}
		}
		if before, known := c.faults[c.ordinals[i]]; f.message != "" && (!known || before.inResult && !f.inResult) {
			c.faults[c.ordinals[i]], found = f, true
		}
	}
	return found
}

func firstFault(t *ir.Type, types map[string]string) (message string) {
	naming.Walk(t, map[*ir.TypeDecl]bool{}, func(t *ir.Type) {
		if t.Decl != nil {
			message = cmp.Or(message, types[t.Decl.Name])
		}
	})
	return message
}
