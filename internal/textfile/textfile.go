// Package textfile reads text as editors and shells save it.
package textfile

import (
	"bytes"
	"fmt"
	"os"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Read returns a file's text, as Decode does.
func Read(path string) (string, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	text, err := Decode(data)
	if err != nil {
		return "", fmt.Errorf("%s: %w", path, err)
	}
	return text, nil
}

// Decode returns UTF-8, or UTF-16 with a byte-order mark, as UTF-8 with no mark and "\n" for every line end.
func Decode(data []byte) (string, error) {
	decoded, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil || !utf8.Valid(decoded) {
		line := 1 + slices.IndexFunc(bytes.Split(decoded, []byte("\n")), func(line []byte) bool { return !utf8.Valid(line) })
		return "", fmt.Errorf("the text is not valid UTF-8 on line %d; save it as UTF-8", max(line, 1))
	}
	return strings.ReplaceAll(strings.ReplaceAll(string(decoded), "\r\n", "\n"), "\r", "\n"), nil
}
