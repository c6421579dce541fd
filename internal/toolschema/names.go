package toolschema

import "strings"

// MaxName is the length of the longest name that every provider takes.
const MaxName = 64

// IsPortableTool reports whether every provider takes a tool's name.
func IsPortableTool(name string) bool { return isName(name, "-", MaxName) && StartsName(name[0]) }

// IsPortableProperty reports whether every provider takes a field's name.
func IsPortableProperty(name string) bool { return isName(name, "", MaxName) && StartsName(name[0]) }

func isDottedName(name string) bool { return isName(name, ".-", MaxName) }
func isMCPTool(name string) bool    { return isName(name, ".-", 128) }

func isName(name, punctuation string, maxLength int) bool {
	for i := range len(name) {
		if !IsNameByte(name[i], punctuation) {
			return false
		}
	}
	return name != "" && len(name) <= maxLength
}

// StartsName reports whether c is an ASCII letter or an underscore.
func StartsName(c byte) bool { return c == '_' || c|0x20-'a' < 26 }

// IsNameByte reports whether c can start a name, or is a digit or among the punctuation.
func IsNameByte(c byte, punctuation string) bool {
	return StartsName(c) || c-'0' <= 9 || strings.IndexByte(punctuation, c) >= 0
}

// shown returns the alias where there is one and the name is not legal.
func shown(name, alias string, legal func(string) bool) string {
	if alias == "" || legal(name) {
		return name
	}
	return alias
}
