// Package gitmarks recognises what git can leave in the place of a file's content.
package gitmarks

import "strings"

// IsLFSPointer reports whether text is the note that stands for a file which Git LFS has not fetched.
func IsLFSPointer(text string) bool { return strings.HasPrefix(text, "version https://git-lfs") }

// HasConflict reports whether a line of text starts a merge conflict.
func HasConflict(text string) bool {
	const marker = "<<<<<<<"
	return strings.HasPrefix(text, marker) || strings.Contains(text, "\n"+marker)
}
