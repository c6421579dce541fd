package schema

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"

	"github.com/dendronc/dendron/internal/compiler/ir"
)

const (
	maxName     = 64
	shortDigest = 6
	longDigest  = 24
)

// AssignAliases gives an alias to each tool and field of pkg whose outside name some provider would refuse.
//
// A tool's alias ends in a digest of its name, so it depends on no other tool, in this package or another, and a
// call from an old conversation cannot reach a different one. A field's has a digest only if it needs one to
// differ from the other fields of its record.
func AssignAliases(pkg *ir.Package) {
	assign(pkg.Tools, "-", shortDigest, func(t *ir.Tool) (string, *string, bool) {
		return t.Outside, &t.Alias, isPortableTool(t.Outside)
	})
	for _, decl := range pkg.Types {
		aliasFields(decl.Type)
	}
	for _, tool := range pkg.Tools {
		aliasFields(tool.Params)
		aliasFields(tool.Result)
	}
}

func aliasFields(t *ir.Type) {
	if t == nil {
		return
	}
	assign(t.Fields, "", 0, func(f *ir.Field) (string, *string, bool) {
		return f.Outside, &f.Alias, isPortableProperty(f.Outside)
	})
	aliasFields(t.Elem)
	for _, f := range t.Fields {
		aliasFields(f.Type)
	}
	for _, variant := range t.Variants {
		aliasFields(variant)
	}
}

// assign lengthens the digest of every alias in a clash, so that the order of the items does not matter.
func assign[T any](items []T, punctuation string, digits int, parts func(T) (name string, alias *string, legal bool)) {
	var pending []T
	for _, item := range items {
		if _, _, legal := parts(item); !legal {
			pending = append(pending, item)
		}
	}
	for ; len(pending) > 0 && digits <= longDigest; digits += shortDigest {
		for _, item := range pending {
			name, alias, _ := parts(item)
			*alias = aliasOf(name, punctuation, digits)
		}
		uses := make(map[string]int, len(items))
		for _, item := range items {
			name, alias, _ := parts(item)
			uses[name]++
			uses[*alias]++
		}
		clashing := pending[:0]
		for _, item := range pending {
			if _, alias, _ := parts(item); uses[*alias] > 1 {
				clashing = append(clashing, item)
			}
		}
		pending = clashing
	}
}

func aliasOf(name, punctuation string, digits int) string {
	words := strings.FieldsFunc(name, func(r rune) bool { return r > 'z' || !isNameByte(byte(r), punctuation) })
	stem := strings.Join(words, "_")
	if stem != "" && !startsName(stem[0]) {
		stem = "_" + stem
	}
	if digits == 0 && stem != "" && len(stem) <= maxName {
		return stem
	}
	digits = max(digits, shortDigest)
	stem = strings.TrimRight(stem[:min(len(stem), maxName-1-digits)], "_")
	return stem + "_" + digest(name, digits)
}

func digest(text string, digits int) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:digits/2])
}

func isPortableTool(name string) bool     { return isName(name, "-", maxName) && startsName(name[0]) }
func isPortableProperty(name string) bool { return isName(name, "", maxName) && startsName(name[0]) }
func isDottedName(name string) bool       { return isName(name, ".-", maxName) }
func isMCPTool(name string) bool          { return isName(name, ".-", 128) }

func isName(name, punctuation string, maxLength int) bool {
	for i := range len(name) {
		if !isNameByte(name[i], punctuation) {
			return false
		}
	}
	return name != "" && len(name) <= maxLength
}

func startsName(c byte) bool { return c == '_' || c|0x20-'a' < 26 }

func isNameByte(c byte, punctuation string) bool {
	return startsName(c) || c-'0' <= 9 || strings.IndexByte(punctuation, c) >= 0
}

// shown returns the alias where there is one and the name is not legal.
func shown(name, alias string, legal func(string) bool) string {
	if alias == "" || legal(name) {
		return name
	}
	return alias
}
