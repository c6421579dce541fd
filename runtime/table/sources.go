package table

import "iter"

// Sources is the embedded file that holds the source of a package and of every package that it imports.
type Sources string

// PackSources builds a Sources. Each path has slashes and starts from the package's folder, as "../billing/a.dendron" does.
func PackSources(files map[string]string) Sources { return Sources(PackedHeader + PackIndex(files)) }

// All yields the path and the text of every file, in the order of the paths.
func (s Sources) All() iter.Seq2[string, string] { return Index(s[len(PackedHeader):]).All() }
