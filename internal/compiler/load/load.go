// Package load reads and parses a folder of .dendron files, and the folders that it imports.
//
// Files come from the disk or an fs.FS, with an overlay on top for an editor's unsaved text or for sources in memory.
// They are parsed in parallel, and a mistake in one does not stop the others, so that a run reports all that it can.
package load

import (
	"embed"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dendronc/dendron/grammar"
	"github.com/dendronc/dendron/internal/compiler/diag"
	"github.com/dendronc/dendron/internal/lists"
)

// Options say where sources come from. The zero value reads the disk.
type Options struct {
	// FS stands in for the disk.
	FS fs.FS
	// Overlay adds or replaces files, by path. A folder may exist only here.
	Overlay map[string]string
	// Cache spares parsing a file that has not changed. It may be nil.
	Cache *Cache
	// Uses has the checkers record where each name is used.
	Uses bool
	// Untrusted keeps the compiler from running the constant expressions of flows, each of which can take seconds.
	Untrusted bool
}

// InMemory returns options that read only these sources, by path, and never the disk.
func InMemory(sources map[string]string) Options {
	return Options{FS: embed.FS{}, Overlay: sources} // the zero embed.FS is an empty file system
}

// Package is a parsed folder.
type Package struct {
	Name    string
	Dir     string
	Files   []*grammar.File // in the order of their names; never to be changed, as a Cache shares them
	Imports []Import
	// Partial means that some file could not be read to its end, so a name that seems unknown may not be.
	Partial         bool
	Uses, Untrusted bool // as in Options
}

// Import is one import line.
type Import struct {
	Syntax  *grammar.Import
	Package *Package // nil if it could not be loaded, which has been reported
}

// Packages returns the package in dir and all that it imports, each after its own imports, so that dir's is the last.
// Mistakes in the sources go to diags. The error is for a dir that cannot be read or holds no source.
func Packages(dir string, options Options, diags *diag.List) ([]*Package, error) {
	l := &loader{files: newFiles(options), cache: options.Cache, diags: diags, byFolder: map[string]*Package{}}
	if _, err := l.load(filepath.Clean(dir)); err != nil {
		return nil, err
	}
	for _, pkg := range l.loaded {
		pkg.Uses, pkg.Untrusted = options.Uses, options.Untrusted
	}
	return l.loaded, nil
}

type loader struct {
	files    files
	cache    *Cache
	diags    *diag.List
	byFolder map[string]*Package
	loading  []*Package // each imports the next
	loaded   []*Package
}

func (l *loader) load(dir string) (*Package, error) {
	folder := l.files.identity(dir)
	if pkg := l.byFolder[folder]; pkg != nil {
		return pkg, nil
	}
	paths, err := l.files.list(dir)
	if err != nil {
		return nil, err
	}
	pkg := &Package{Dir: dir}
	l.byFolder[folder] = pkg
	l.parse(pkg, paths)
	imports := l.readHeaders(pkg)

	l.loading = append(l.loading, pkg)
	for _, line := range imports {
		pkg.Imports = append(pkg.Imports, Import{line, l.imported(pkg, line.Path)})
	}
	l.loading = l.loading[:len(l.loading)-1]
	l.loaded = append(l.loaded, pkg)
	return pkg, nil
}

// readHeaders sets the package's name and returns its import lines. One file's package line is enough for all.
func (l *loader) readHeaders(pkg *Package) (imports []*grammar.Import) {
	var first grammar.Name
	unsure := pkg.Partial
	for _, file := range pkg.Files {
		for _, decl := range file.Decls {
			switch {
			case decl.Import != nil && decl.Broken:
				pkg.Partial = true
			case decl.Import != nil:
				imports = append(imports, decl.Import)
			case decl.Broken:
				unsure = true
			case decl.Package != nil && first.Text == "":
				first = decl.Package.Name
			case decl.Package != nil && decl.Package.Name.Text != first.Text:
				name := decl.Package.Name
				l.diags.Errorf(diag.PackageMismatch, name.Span, "package %s is in the same folder as package %s", name.Text, first.Text).
					Notef(first.Span, "the folder's package is named here").
					Helpf("use one name, or give each package a folder of its own")
			}
		}
	}
	pkg.Name = first.Text
	if pkg.Name == "" {
		pkg.Name = nameAfter(l.files.identity(pkg.Dir))
		if !unsure {
			top := grammar.Span{Source: pkg.Files[0].Source}
			d := l.diags.Errorf(diag.MissingPackage, top, "the package has no name").Helpf("begin the file with: package %s", pkg.Name)
			d.Fix = &diag.Fix{Span: top, Text: "package " + pkg.Name + "\n\n"}
		}
	}
	return imports
}

func nameAfter(dir string) string {
	if name := strings.ToLower(strings.ReplaceAll(filepath.Base(dir), "-", "")); grammar.IsIdentifier(name) {
		return name
	}
	return "tools"
}

func (l *loader) imported(from *Package, path grammar.String) *Package {
	// These would tie the sources to one machine or one system.
	if path.Text == "" || strings.HasPrefix(path.Text, "/") || strings.ContainsAny(path.Text, `\:`) {
		l.diags.Errorf(diag.BadImport, path.Span, "an import is a path from this folder, with forward slashes").
			Helpf(`write it like "../billing"`)
		return nil
	}
	dir := l.files.join(from.Dir, path.Text)
	pkg, err := l.load(dir)
	if err != nil {
		l.diags.Errorf(diag.BadImport, path.Span, "cannot import %q: %v", path.Text, err).
			Suggest(filepath.Base(dir), slices.Values(l.files.foldersBeside(dir)))
		return nil
	}
	if i := slices.Index(l.loading, pkg); i >= 0 {
		var cycle strings.Builder
		for _, member := range l.loading[i:] {
			fmt.Fprintf(&cycle, "%s -> ", member.Name)
		}
		l.diags.Errorf(diag.ImportCycle, path.Span, "import cycle: %s%s", cycle.String(), pkg.Name).
			Helpf("move what the packages share into one that imports none of them")
		return nil
	}
	return pkg
}

// WithImports returns the package, and then each that it imports and that could be loaded, however indirectly.
func (p *Package) WithImports() []*Package {
	return lists.Reachable([]*Package{p}, func(pkg *Package) []*Package {
		imported := lists.Map(pkg.Imports, func(line Import) *Package { return line.Package })
		return lists.Filter(imported, func(pkg *Package) bool { return pkg != nil })
	})
}
