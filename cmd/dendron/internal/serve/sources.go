package serve

import (
	"fmt"
	"maps"
	"slices"

	"github.com/dendronc/dendron/grammar"
	"github.com/dendronc/dendron/internal/compiler/diag"
	"github.com/dendronc/dendron/internal/compiler/load"
)

// sources holds the files of a package and of those that it imports, by their paths.
type sources map[string]*grammar.File

func readSources(dir string, options load.Options) sources {
	packages, err := load.Packages(dir, options, new(diag.List))
	if err != nil {
		return nil // the compile says why
	}
	return sourcesOf(packages[len(packages)-1])
}

func sourcesOf(pkg *load.Package) sources {
	all := sources{}
	for seen, queue := map[*load.Package]bool{}, []*load.Package{pkg}; len(queue) > 0; queue = queue[1:] {
		if queue[0] == nil || seen[queue[0]] {
			continue
		}
		seen[queue[0]] = true
		for _, file := range queue[0].Files {
			all[file.Source.Name] = file
		}
		for _, line := range queue[0].Imports {
			queue = append(queue, line.Package)
		}
	}
	return all
}

// differences returns the paths of the files that are not the same in both.
func (s sources) differences(other sources) (paths []string) {
	either := sources{}
	maps.Copy(either, s)
	maps.Copy(either, other)
	for _, path := range slices.Sorted(maps.Keys(either)) {
		if s[path] == nil || other[path] == nil || s[path].Source.Text != other[path].Source.Text {
			paths = append(paths, path)
		}
	}
	return paths
}

// checkNoneLost fails if a file has gone or been emptied, unless each thing that it declared is now in another.
// What is left of a folder that is being copied or cleared may well compile, without its rules.
func (s sources) checkNoneLost(next sources) error {
	kept := map[string]bool{}
	for _, file := range next {
		for _, text := range declarationsIn(file) {
			kept[text] = true
		}
	}
	for _, path := range s.differences(next) {
		if len(declarationsIn(next[path])) == 0 && slices.ContainsFunc(declarationsIn(s[path]), func(text string) bool { return !kept[text] }) {
			return fmt.Errorf("%s is gone or empty; if that is meant, restart", path)
		}
	}
	return nil
}

// declarationsIn returns the text of each declaration but the package line and the imports. The file may be nil.
func declarationsIn(file *grammar.File) (texts []string) {
	if file == nil {
		return nil
	}
	for _, decl := range file.Decls {
		if decl.Package == nil && decl.Import == nil {
			texts = append(texts, decl.Span.Text())
		}
	}
	return texts
}
