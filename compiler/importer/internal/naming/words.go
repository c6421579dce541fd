// Package naming gives imported things names that are legal, distinct in Go too, and pleasant to read.
//
// [Share] merges the declarations that say the same, [Types] names those that are left, and a [Set] keeps names apart.
package naming

import (
	"cmp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/dendronc/dendron/grammar"
	"github.com/dendronc/dendron/internal/goname"
	"github.com/dendronc/dendron/internal/words"
)

// maxName is the number of characters past which a name that is made up is cut.
const maxName = 80

// Fold is equal for texts that differ only in case and punctuation.
func Fold(text string) string { return strings.ToLower(strings.Join(words.Runs(text), "")) }

// Identifier returns text if it is an identifier, and otherwise the nearest one. Text with no words gives fallback.
func Identifier(text, fallback string) string {
	if grammar.IsIdentifier(text) && (unicode.IsLetter(rune(text[0])) && text[0] < utf8.RuneSelf || goname.Join(text) != "") {
		return text
	}
	name := clip(strings.Join(words.Runs(text), "_"))
	switch {
	case goname.Join(name) == "":
		return fallback
	case text[0] == '+':
		return "plus_" + name
	case text[0] == '-' && unicode.IsDigit(rune(name[0])):
		return "minus_" + name
	case !grammar.IsIdentifier(name):
		return "_" + name
	}
	return name
}

// Snake returns an identifier in small letters, with an underscore between words.
func Snake(text, fallback string) string {
	return Identifier(strings.Join(words.Lower(text), "_"), fallback)
}

func clip(name string) string {
	if len(name) <= maxName {
		return name
	}
	runes := []rune(name)
	return string(runes[:min(len(runes), maxName)])
}

// Singular guesses what one item of a list is called.
func Singular(name string) string {
	ends := func(suffix string) bool { return len(name) > len(suffix)+1 && strings.HasSuffix(name, suffix) }
	switch {
	case ends("children"), name == "children":
		return strings.TrimSuffix(name, "ren")
	case ends("ies") && !strings.HasSuffix(name, "ookies") && !strings.HasSuffix(name, "ovies"):
		return strings.TrimSuffix(name, "ies") + "y"
	case ends("sses"), ends("ches"), ends("shes"), ends("xes"), ends("tuses"):
		return strings.TrimSuffix(name, "es")
	case ends("s") && !ends("ss") && !ends("us") && !ends("is"):
		return strings.TrimSuffix(name, "s")
	case strings.HasSuffix(name, " item"):
		return name
	}
	return name + " item"
}

// Set hands out identifiers whose Go names differ.
type Set map[string]int // by Go name: the last number tried after it

// Has reports whether the name would collide.
func (s Set) Has(name string) bool { return s[goname.Exported(name)] != 0 }

// Reserve keeps a name from being handed out.
func (s Set) Reserve(name string) { s[goname.Exported(name)] = cmp.Or(s[goname.Exported(name)], 1) }

// Claim takes name if it is free, and otherwise the first free of name_2, name_3 and so on.
func (s Set) Claim(name string) string { return s.claim(name, "_") }

func (s Set) claim(name, separator string) string {
	base := goname.Exported(name)
	key, claimed := base, name
	for s[key] != 0 {
		s[base]++
		claimed = name + separator + strconv.Itoa(s[base])
		key = goname.Exported(claimed)
	}
	s[key] = 1
	return claimed
}

// ClaimAll returns an identifier for each outside name. Those that are identifiers already choose first.
func (s Set) ClaimAll(count int, outside func(i int) string, fallback string) []string {
	names := make([]string, count)
	for i := range names {
		if name := outside(i); Identifier(name, fallback) == name {
			if key := goname.Exported(name); s[key] == 0 {
				names[i], s[key] = name, 1
			}
		}
	}
	for i, name := range names {
		if name == "" {
			names[i] = s.Claim(Identifier(outside(i), fallback))
		}
	}
	return names
}
