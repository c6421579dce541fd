package codegen

import (
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/internal/goname"
)

// folder is what the user's own Go files say about the package that the generated ones join.
type folder struct {
	name     string
	declared []string // at package level
	imported []string // the names under which its files import packages
}

func readFolder(pkg *ir.Package) (*folder, error) {
	entries, err := os.ReadDir(pkg.Dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var files []*ast.File
	var packageNames []string
	for _, entry := range entries {
		name := entry.Name()
		if entry.IsDir() || filepath.Ext(name) != ".go" || name[0] == '.' || name[0] == '_' {
			continue
		}
		text, err := os.ReadFile(filepath.Join(pkg.Dir, name))
		if err != nil {
			return nil, err
		}
		if isGenerated(name, text) {
			continue
		}
		// A file that is being edited still gives its names up to the mistake, which is for go build to report.
		file, _ := parser.ParseFile(token.NewFileSet(), name, text, parser.ParseComments|parser.SkipObjectResolution)
		files = append(files, file)
		if file.Name.Name != "" && !strings.HasSuffix(name, "_test.go") && !hasBuildConstraint(file) {
			packageNames = append(packageNames, file.Name.Name)
		}
	}

	f := &folder{name: goname.Package(pkg.Name)}
	if len(packageNames) > 0 && !slices.Contains(packageNames, f.name) {
		f.name = packageNames[0]
	}
	for _, file := range files {
		if file.Name.Name == f.name {
			f.addNames(file)
		}
	}
	return f, nil
}

// hasBuildConstraint tells a file that may belong to another package, as a script marked "ignore" does.
func hasBuildConstraint(file *ast.File) bool {
	return slices.ContainsFunc(file.Comments, func(group *ast.CommentGroup) bool {
		return group.Pos() < file.Package &&
			slices.ContainsFunc(group.List, func(c *ast.Comment) bool { return strings.HasPrefix(c.Text, "//go:build ") })
	})
}

func (f *folder) addNames(file *ast.File) {
	ast.Inspect(file, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.File, *ast.GenDecl:
			return true
		case *ast.FuncDecl:
			if node.Recv == nil {
				f.declared = append(f.declared, node.Name.Name)
			}
		case *ast.TypeSpec:
			f.declared = append(f.declared, node.Name.Name)
		case *ast.ValueSpec:
			for _, name := range node.Names {
				f.declared = append(f.declared, name.Name)
			}
		case *ast.ImportSpec:
			if node.Name != nil {
				f.imported = append(f.imported, node.Name.Name)
			} else {
				f.imported = append(f.imported, path.Base(strings.Trim(node.Path.Value, "\"`")))
			}
		}
		return false
	})
}

// importPath returns the path by which Go imports dir, from the nearest go.mod at or above it.
func importPath(dir string) (string, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	for below := ""; ; dir, below = filepath.Dir(dir), path.Join(filepath.Base(dir), below) {
		name := filepath.Join(dir, "go.mod")
		text, err := os.ReadFile(name)
		switch module := modfile.ModulePath(text); {
		case module != "":
			return path.Join(module, below), nil
		case err == nil:
			return "", fmt.Errorf("%s has no module line", name)
		case !errors.Is(err, fs.ErrNotExist):
			return "", err
		case dir == filepath.Dir(dir):
			return "", errors.New("there is no go.mod in its folder or above")
		}
	}
}
