package rawjson

import (
	"iter"
	"strings"
)

// Literals yields each number and each quoted string in valid JSON, keys included, with its offset.
func Literals(valid string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		for start, end := 0, 0; start < len(valid); start = end {
			switch first := valid[start]; {
			case first == '"':
				end = stringEnd(valid, start)
			case first == '-' || '0' <= first && first <= '9':
				end = wordEnd(valid, start)
			default:
				end++
				continue
			}
			if !yield(start, valid[start:end]) {
				return
			}
		}
	}
}

// ReplaceLiterals returns valid JSON with each of its Literals put through replace. Every other byte stays as it was.
func ReplaceLiterals(valid string, replace func(literal string) string) string {
	var out strings.Builder
	copied := 0
	for start, literal := range Literals(valid) {
		if replacement := replace(literal); replacement != literal {
			out.WriteString(valid[copied:start])
			out.WriteString(replacement)
			copied = start + len(literal)
		}
	}
	if copied == 0 {
		return valid
	}
	out.WriteString(valid[copied:])
	return out.String()
}

// Compact returns a copy of valid JSON without its white space.
func Compact(valid string) string {
	var out strings.Builder
	copied := 0
	for i := 0; i < len(valid); i++ {
		if valid[i] == '"' {
			i = stringEnd(valid, i) - 1
		} else if valid[i] <= ' ' {
			out.WriteString(valid[copied:i])
			copied = i + 1
		}
	}
	out.WriteString(valid[copied:])
	return out.String()
}
