package codegen

import (
	"crypto/sha256"
	"fmt"

	"github.com/dave/jennifer/jen"

	full "github.com/dendronc/dendron/internal/compiler"
	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/internal/compiler/strip"
	"github.com/dendronc/dendron/runtime/table"
)

// digests stand for what a package was generated from.
type digests struct {
	sources string
	err     error // from working out that of the sources
	types   map[*ir.Package]string
}

func digestAll(p *full.Program) digests {
	d := digests{types: map[*ir.Package]string{}}
	d.sources, d.err = strip.Digest(p.Syntax, p.Vectors)
	for _, pkg := range withImports(p.Package) {
		d.types[pkg] = typesDigest(pkg, d.types)
	}
	return d
}

// declareGuards prints constants that fail to compile when the package is built with code that it does not fit.
//
// The runtime fills in structs by position, and a package has its own tables for the structs that it imports. If
// only the imported package were generated again, a value could go to the wrong field.
func (g *generator) declareGuards(out *source, digests map[*ir.Package]string) {
	root := g.program.Package
	guards := []jen.Code{
		guard(jen.Lit(table.Contract).Op("-").Qual(tablePath, "OldestContract"), "too old for the runtime: run go generate"),
		guard(jen.Qual(tablePath, "Contract").Op("-").Lit(table.Contract), "too new for the runtime: upgrade it"),
	}
	for _, pkg := range withImports(root) {
		if path, used := g.importPaths[pkg]; used {
			difference := jen.Qual(path, "TypesDigest").Op("^").Id(digests[pkg])
			guards = append(guards, guard(jen.Op("-").Parens(difference), pkg.Name+" has changed: run go generate in both packages"))
		}
	}
	out.declare(jen.Const().Id("TypesDigest").Op("=").Id(digests[root]),
		"TypesDigest changes with this package's types. Generated packages that import it check that they still fit.")
	out.declare(jen.Const().Defs(guards...), "One of these overflows if this code does not fit what it is built with.")
}

func guard(notNegative jen.Code, remedy string) jen.Code {
	return jen.Id("_").Uint().Op("=").Add(notNegative).Comment(remedy)
}

// withImports returns each package that root imports, however indirectly, before those that import it, and root last.
func withImports(root *ir.Package) []*ir.Package {
	var order []*ir.Package
	seen := map[*ir.Package]bool{}
	var visit func(*ir.Package)
	visit = func(pkg *ir.Package) {
		if seen[pkg] {
			return
		}
		seen[pkg] = true
		for _, imported := range pkg.Imports {
			visit(imported)
		}
		order = append(order, pkg)
	}
	visit(root)
	return order
}

// typesDigest returns a Go literal that stands for the types of pkg, given those of its imports.
func typesDigest(pkg *ir.Package, digests map[*ir.Package]string) string {
	hash := sha256.New()
	for _, imported := range pkg.Imports {
		fmt.Fprintln(hash, digests[imported])
	}
	for _, decl := range pkg.Types {
		fmt.Fprintln(hash, decl.Name, decl.Type)
	}
	for _, tool := range pkg.Tools {
		if tool.Via != nil {
			continue
		}
		fmt.Fprintln(hash, tool.Name, tool.Params)
		if tool.Result != nil {
			fmt.Fprintln(hash, tool.Result)
		}
	}
	return fmt.Sprintf("%#x", hash.Sum(nil)[:8])
}
