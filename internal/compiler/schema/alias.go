package schema

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"

	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/internal/toolschema"
)

const (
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
		return t.Outside, &t.Alias, toolschema.IsPortableTool(t.Outside)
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
		return f.Outside, &f.Alias, toolschema.IsPortableProperty(f.Outside)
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
	words := strings.FieldsFunc(name, func(r rune) bool { return r > 'z' || !toolschema.IsNameByte(byte(r), punctuation) })
	stem := strings.Join(words, "_")
	if stem != "" && !toolschema.StartsName(stem[0]) {
		stem = "_" + stem
	}
	if digits == 0 && stem != "" && len(stem) <= toolschema.MaxName {
		return stem
	}
	digits = max(digits, shortDigest)
	stem = strings.TrimRight(stem[:min(len(stem), toolschema.MaxName-1-digits)], "_")
	return stem + "_" + digest(name, digits)
}

func digest(text string, digits int) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:digits/2])
}
