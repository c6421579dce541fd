package codegen

import (
	"errors"
	"os"
	"path"
	"path/filepath"
	"reflect"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/mod/module"

	"github.com/dendronc/dendron/internal/compiler/index"
	"github.com/dendronc/dendron/internal/compiler/strip"
	"github.com/dendronc/dendron/runtime/table"
)

// sourcePlan says how each source file gets into the Go program, for a learner to compile again.
//
// The folder's own files are embedded. Those of imported packages are out of go:embed's reach, so they are copied into
// the generated code, as are any that it refuses. A copy is stripped, so that comments do not change it.
type sourcePlan struct {
	embedded []string
	copies   []table.SourceCopy
}

func (g *generator) planSources() (*sourcePlan, error) {
	plan, root := &sourcePlan{}, g.program.Syntax
	taken := map[string]bool{}
	for _, pkg := range root.WithImports() {
		dir, err := relativeDir(root.Dir, pkg.Dir)
		if err != nil {
			return nil, err
		}
		for _, file := range strip.Files(pkg) {
			name := filepath.Base(file.Source.Name)
			// Go refuses a package in which two names differ only in case.
			if pkg == root && canEmbed(root.Dir, name) && !taken[strings.ToLower(name)] {
				taken[strings.ToLower(name)] = true
				plan.embedded = append(plan.embedded, name)
			} else {
				plan.addCopy(path.Join(dir, name), strip.File(file))
			}
		}
	}

	// Without the embeddings, search would get worse once a program has learned something.
	switch {
	case g.program.Vectors == nil:
	case canEmbed(root.Dir, index.FileName):
		plan.embedded = append(plan.embedded, index.FileName)
	default:
		text, err := g.program.Vectors.Encode()
		if err != nil {
			return nil, err
		}
		plan.addCopy(index.FileName, string(text))
	}
	return plan, nil
}

func (p *sourcePlan) addCopy(name, text string) {
	p.copies = append(p.copies, table.SourceCopy{Path: name, Lines: strings.Split(text, "\n")})
}

// canEmbed reports whether go:embed takes a file. It refuses a link, a name that some system forbids, and one that
// could be taken for a flag. It would read a bracket as the start of a pattern.
func canEmbed(dir, name string) bool {
	first, _ := utf8.DecodeRuneInString(name)
	if module.CheckFilePath(name) != nil || strings.Contains(name, "[") || !unicode.IsLetter(first) && !unicode.IsDigit(first) {
		return false
	}
	info, err := os.Lstat(filepath.Join(dir, name))
	return err == nil && info.Mode().IsRegular()
}

func relativeDir(from, to string) (string, error) {
	from, fromErr := filepath.Abs(from)
	to, toErr := filepath.Abs(to)
	dir, err := filepath.Rel(from, to)
	return filepath.ToSlash(dir), errors.Join(fromErr, toErr, err)
}

// declareSources prints Sources as static data, so that the linker drops it from a program that does not use it.
func (g *generator) declareSources(out *source, d digests) {
	plan, err := g.planSources()
	if err := errors.Join(d.err, err); err != nil {
		g.fail(err)
		return
	}

	// Each file is named, since a pattern would also match drafts, and the links that editors leave as locks.
	embedded := g.privateName("sourceFiles")
	out.write("\n")
	for _, name := range plan.embedded {
		if strings.Contains(name, " ") {
			name = strconv.Quote(name)
		}
		out.write("//go:embed ", name, "\n")
	}
	out.write("var ", embedded, " ", g.qualified(out, "embed", "FS"), "\n")

	out.write("\n", docComment("Sources holds the source of this package and its imports, for compiling at run time. It is linked only if used."))
	out.write("var Sources = ", g.qualified(out, tablePath, "SourceFolder"), "{\n")
	out.write("\tDigest:   ", strconv.Quote(d.sources), ",\n\tEmbedded: &", embedded, ",\n")
	if len(plan.copies) > 0 {
		out.write("\tCopies: ")
		(&printer{generator: g, out: out, indent: 1}).value(reflect.ValueOf(plan.copies), true)
		out.write(",\n")
	}
	out.write("}\n")
}
