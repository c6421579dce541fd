package load

import "github.com/dendronc/dendron/internal/textfile"

// Read returns the text of a file that is not a source, from where the sources come from.
func Read(path string, options Options) (string, error) {
	return newFiles(options).read(path, textfile.NoLimit)
}
