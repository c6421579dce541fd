package table

import (
	"embed"
	"maps"
	"strings"
)

// AnySources is the Sources variable of a generated package, from which package learn compiles the package again.
// It is a SourceFolder, or a Sources if the package was generated for contract 1.
type AnySources interface {
	// Files returns the text of every file of the package and of all that it imports. A path has slashes and starts
	// from the package's folder, as "../billing/a.dendron" does.
	Files() map[string]string
	// Fits reports whether the package was generated from files with this digest.
	Fits(digest string) bool
}

// SourceFolder gives a generated package's source files as they were when the Go program was built.
// They may have been edited since the package was generated, which Digest shows.
type SourceFolder struct {
	Digest   string
	Embedded *embed.FS    // the folder's own files
	Copies   []SourceCopy // those of imported packages, and any that go:embed refuses
}

// SourceCopy is a file that go:embed cannot reach, written out in generated code.
type SourceCopy struct {
	Path  string
	Lines []string
}

// Files implements AnySources.
func (f SourceFolder) Files() map[string]string {
	files := map[string]string{}
	// An embed.FS is in memory, and cannot fail to read what it lists.
	entries, _ := f.Embedded.ReadDir(".")
	for _, entry := range entries {
		text, _ := f.Embedded.ReadFile(entry.Name())
		files[entry.Name()] = string(text)
	}
	for _, file := range f.Copies {
		files[file.Path] = strings.Join(file.Lines, "\n")
	}
	return files
}

// Fits implements AnySources.
func (f SourceFolder) Fits(digest string) bool { return digest == f.Digest }

// Sources is the file dendron_sources.bin, which code generated for contract 1 embeds: an Index from path to text.
type Sources string

// Files implements AnySources.
func (s Sources) Files() map[string]string {
	body, hasHeader := strings.CutPrefix(string(s), PackedHeader)
	if !hasHeader {
		return nil
	}
	return maps.Collect(Index(body).All())
}

// Fits is always true, since the file was written together with the code.
func (Sources) Fits(string) bool { return true }
