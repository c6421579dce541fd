package codegen

import (
	"errors"
	"path/filepath"

	"github.com/dendronc/dendron/internal/compiler/index"
	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/runtime/table"
)

// packSources gathers the source of root and of everything that it imports, and root's embeddings,
// without which search would get worse once a program has learned something.
func packSources(root *ir.Package, vectors *index.Vectors) (table.Sources, error) {
	files := map[string]string{}
	if vectors != nil {
		text, err := vectors.Encode()
		if err != nil {
			return "", err
		}
		files[index.FileName] = string(text)
	}
	for _, pkg := range withImports(root) {
		from, fromErr := filepath.Abs(root.Dir)
		to, toErr := filepath.Abs(pkg.Dir)
		dir, err := filepath.Rel(from, to)
		if err := errors.Join(fromErr, toErr, err); err != nil {
			return "", err
		}
		for _, s := range pkg.Sources {
			files[filepath.ToSlash(filepath.Join(dir, filepath.Base(s.Name)))] = s.Text
		}
	}
	return table.PackSources(files), nil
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
