package codegen

import (
	"bytes"
	"go/parser"
	"go/token"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/dendronc/dendron/internal/goname"
)

const (
	runtimePath = "github.com/dendronc/dendron/runtime"
	tablePath   = runtimePath + "/table"
	gojsonPath  = runtimePath + "/gojson"
	agentPath   = runtimePath + "/agent"
	flowPath    = runtimePath + "/flow"
)

// supportPackages are those that generated code, lowered expressions included, may import.
func supportPackages() []string {
	return []string{
		"context", "embed", "encoding/json", "maps", "math", "slices", "strconv", "strings", "sync", "time",
		runtimePath, tablePath, gojsonPath,
		runtimePath + "/eval", runtimePath + "/jsonv", runtimePath + "/pattern/simple", runtimePath + "/schemacheck",
	}
}

// imports gives each imported package one name for all files, which nothing at package level has.
type imports struct {
	names   map[string]string // by import path
	renamed map[string]bool   // the import line has to give the name
	taken   goname.Set        // the names that no import may have
	private goname.Set        // the generator's, so that it keeps clear of the imports
}

func newImports(declared []string, private goname.Set) *imports {
	im := &imports{names: map[string]string{}, renamed: map[string]bool{}, taken: goname.Set{}, private: private}
	im.taken.Reserve(declared...)
	// Generated code has these names too, at package level or inside functions.
	im.taken.Reserve("program", "sections", "ctx", "in", "handlers", "args", "params", "opts", "saved", "data", "v")
	for _, importPath := range supportPackages() {
		im.name(importPath)
	}
	return im
}

// name returns the name of a package. One that has not been added is taken to be named after its folder.
func (im *imports) name(importPath string) string {
	if im.names[importPath] == "" {
		im.add(importPath, path.Base(importPath))
	}
	return im.names[importPath]
}

func (im *imports) add(importPath, name string) {
	// In lower case it cannot meet an exported name.
	local := goname.Package(strings.ToLower(name))
	if jen.IsReservedWord(local) {
		local += "pkg"
	}
	im.names[importPath] = im.taken.Claim(local)
	im.private.Reserve(im.names[importPath])
	im.renamed[importPath] = im.names[importPath] != name || name != path.Base(importPath)
}

// newFile returns a file for jennifer to note the imports in. It cannot be shared between goroutines.
func (im *imports) newFile() *jen.File {
	file := jen.NewFile("p")
	file.NoFormat = true
	file.ImportNames(im.names)
	return file
}

// importsOf returns the paths that code rendered with file has used. Jennifer tells only by printing them.
func importsOf(file *jen.File) ([]string, error) {
	var text bytes.Buffer
	if err := file.Render(&text); err != nil {
		return nil, err
	}
	parsed, err := parser.ParseFile(token.NewFileSet(), "", text.Bytes(), parser.ImportsOnly)
	if err != nil {
		return nil, err
	}
	paths := make([]string, len(parsed.Imports))
	for i, spec := range parsed.Imports {
		paths[i] = strings.Trim(spec.Path.Value, `"`)
	}
	return paths, nil
}

// block prints the import declaration as goimports would, with the standard library first.
func (im *imports) block(paths []string) string {
	slices.Sort(paths)
	var standard, others string
	for _, importPath := range slices.Compact(paths) {
		line := strconv.Quote(importPath) + "\n"
		if im.renamed[importPath] {
			line = im.names[importPath] + " " + line
		}
		if first, _, _ := strings.Cut(importPath, "/"); strings.Contains(first, ".") {
			others += "\t" + line
		} else {
			standard += "\t" + line
		}
	}
	if standard != "" && others != "" {
		standard += "\n"
	}
	if standard+others == "" {
		return ""
	}
	return "\nimport (\n" + standard + others + ")\n"
}
