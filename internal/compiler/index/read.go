package index

import (
	"errors"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/dendronc/dendron/grammar"
	"github.com/dendronc/dendron/internal/compiler/diag"
	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/internal/compiler/load"
	"github.com/dendronc/dendron/internal/gitmarks"
)

// ReadVectors returns the embeddings in a package's folder, or nil if there are none. It warns if they are not of
// exactly these tools.
func ReadVectors(dir string, options load.Options, tools []*ir.Tool, diags *diag.List) *Vectors {
	source := &grammar.Source{Name: filepath.Join(dir, FileName)}
	text, err := load.Read(source.Name, options)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	var vectors *Vectors
	line := 1
	if err == nil {
		vectors, line, err = Decode(text)
	}
	if err != nil {
		// The lines are far too long to show, so the source keeps only their number.
		source.Text = strings.Repeat("\n", line-1)
		diags.Errorf(diag.BadEmbeddings, source.Line(line), "cannot read the embeddings: %v", err).
			Helpf("%s", remedy(text, dir))
		return nil
	}
	if !diags.HasErrors() {
		vectors.warnOfStale(tools, source, diags)
	}
	return vectors
}

// remedy says what to do about a file that cannot be decoded.
func remedy(text, dir string) string {
	switch {
	case gitmarks.IsLFSPointer(text):
		return "fetch the file with: git lfs pull"
	case !IsOurs(text):
		return "Dendron needs this name for its own file, so rename or move this one"
	}
	return "write the file again with: dendron embed " + dir + " --model NAME"
}

func (v *Vectors) warnOfStale(tools []*ir.Tool, file *grammar.Source, diags *diag.List) {
	const maxListed = 5
	var notes []diag.Note
	splitter, gone := NewSplitter(), len(v.Tools)
	for i, entry := range v.ByTool(tools) {
		if entry == nil {
			notes = append(notes, diag.Note{Span: tools[i].Span, Message: tools[i].Name + " is new, so only its own words find it"})
			continue
		}
		gone--
		if entry.Digest != Digest(Text(tools[i], &splitter)) {
			notes = append(notes, diag.Note{Span: tools[i].Span, Message: tools[i].Name + " has changed since it was embedded"})
		}
	}
	if len(notes)+gone <= 0 {
		return
	}
	d := diags.Warnf(diag.StaleEmbeddings, grammar.Span{Source: file}, "the embeddings are out of date: %d new or changed, %d removed", len(notes), gone).
		Helpf("run: dendron embed %s", filepath.Dir(file.Name))
	d.Notes = notes[:min(len(notes), maxListed)]
}
