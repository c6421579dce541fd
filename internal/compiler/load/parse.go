package load

import (
	"cmp"
	"slices"
	"sync"

	"github.com/dendronc/dendron/grammar"
	"github.com/dendronc/dendron/internal/compiler/diag"
	"github.com/dendronc/dendron/internal/lists"
)

// Cache keeps the latest syntax tree of each file. Its zero value is ready, and it is safe for concurrent use.
type Cache struct {
	// Editing reuses the unchanged declarations of a changed file too. Then only the latest load's syntax trees
	// are valid, and loads must not overlap.
	Editing bool

	byPath sync.Map // of parsed
}

type parsed struct {
	file    *grammar.File
	errors  []grammar.Error
	editing *grammar.Editing
}

func (c *Cache) parse(path, text string) parsed {
	var p parsed
	if c != nil {
		if last, ok := c.byPath.Load(path); ok {
			p = last.(parsed)
			if p.file.Source.Text == text {
				return p
			}
		}
	}
	parse := grammar.Parse
	if c != nil && c.Editing {
		p.editing = cmp.Or(p.editing, &grammar.Editing{})
		parse = p.editing.Parse
	}
	p.file, p.errors = parse(&grammar.Source{Name: path, Text: text})
	if c != nil {
		c.byPath.Store(path, p)
	}
	return p
}

// parse reads the files in parallel, and reports their mistakes in order.
func (l *loader) parse(pkg *Package, paths []string) {
	type outcome struct {
		parsed
		unreadable error
	}
	results := lists.MapInParallel(paths, func(path string) outcome {
		text, err := l.files.read(path, grammar.MaxFileSize)
		if err != nil {
			return outcome{unreadable: err}
		}
		return outcome{parsed: l.cache.parse(path, text)}
	})
	for i, result := range results {
		if err := result.unreadable; err != nil {
			l.diags.Errorf(diag.UnreadableFile, grammar.Span{Source: &grammar.Source{Name: paths[i]}}, "cannot read the file: %v", cause(err))
			pkg.Partial = true
			continue
		}
		pkg.Files = append(pkg.Files, result.file)
		l.diags.AddSyntax(result.errors)
		if slices.ContainsFunc(result.errors, func(e grammar.Error) bool { return e.Limit }) {
			pkg.Partial = true
		}
	}
}
