// Package pattern reads the patterns of JSON Schema as Go's regular expressions.
//
// A pattern is an ECMA-262 regular expression, less the features that RE2 lacks. So it is not anchored unless it says
// so, and it runs in time linear in the string.
package pattern

import (
	"errors"
	"fmt"
	"regexp"
	"regexp/syntax"
	"strings"
)

// Parse returns the syntax tree of a pattern, or an error that says why Compile would refuse it.
func Parse(source string) (*syntax.Regexp, error) {
	translated := toRE2(source)
	tree, err := syntax.Parse(translated, syntax.Perl)
	return tree, explain(err, translated)
}

// Valid is Parse for a caller that wants only the error.
func Valid(source string) error {
	_, err := Parse(source)
	return err
}

// Compile returns the regular expression that means what source does.
func Compile(source string) (*regexp.Regexp, error) {
	translated := toRE2(source)
	compiled, err := regexp.Compile(translated)
	return compiled, explain(err, translated)
}

// explain words an error of RE2 for someone who wrote ECMA-262, and has not seen the translation.
func explain(err error, translated string) error {
	bad, ok := errors.AsType[*syntax.Error](err)
	if !ok {
		return err
	}
	const elsewhere = `; @schema({"pattern": ...}) can carry it`
	switch at := bad.Expr; {
	case strings.HasPrefix(at, "(?=") || strings.HasPrefix(at, "(?!") ||
		strings.HasPrefix(at, "(?<=") || strings.HasPrefix(at, "(?<!"):
		return errors.New("lookaround is not supported" + elsewhere)
	case bad.Code == syntax.ErrInvalidEscape && len(at) >= 2 && strings.ContainsAny(at[1:2], "123456789k"):
		return errors.New("backreferences are not supported" + elsewhere)
	case bad.Code == syntax.ErrInvalidRepeatSize:
		return fmt.Errorf("invalid repeat count %s: counts must be in order, and at most 1000", at)
	case at == translated:
		return errors.New(bad.Code.String())
	default:
		return fmt.Errorf("%s: %s", bad.Code, at)
	}
}
