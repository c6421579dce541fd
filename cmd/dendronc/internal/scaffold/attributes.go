package scaffold

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/dendronc/dendron/runtime/table"
)

const attributes = "# Dendron's generated tables break if their line ends are converted.\n" + table.PackedAttributes + "\n"

// protectTables tells git that the generated tables are binary. The rule goes at the end of the project's own
// .gitattributes, where it overrides those before it and those of the folders above.
func (r *Report) protectTables(dir string) error {
	path := filepath.Join(dir, ".gitattributes")
	data, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	old, added := string(data), attributes
	if strings.HasSuffix(strings.TrimSpace(old), "\n"+table.PackedAttributes) {
		return nil
	}
	if old != "" && !strings.HasSuffix(old, "\n") {
		added = "\n" + added
	}
	if strings.Contains(old, "\r\n") {
		added = strings.ReplaceAll(added, "\n", "\r\n")
	}
	return r.write(path, []byte(old+added))
}
