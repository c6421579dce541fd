// Package pattern checks strings against @pattern. It is linked only into programs that use one.
//
// A pattern is an ECMA-262 regular expression, as in JSON Schema, less the features that RE2 lacks. So it is not
// anchored unless it says so, and it runs in time linear in the string.
package pattern

import (
	"errors"
	"fmt"
	"regexp"
	"regexp/syntax"
	"strings"
	"sync"

	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/pattern/simple"
	"github.com/dendronc/dendron/runtime/table"
)

// Rule is a pattern that is compiled on first use.
type Rule struct {
	Source string

	once     sync.Once
	match    func(string) bool
	mismatch error
}

// Check returns an error if v is a string that does not match.
func (r *Rule) Check(v jsonv.Value) error {
	r.once.Do(func() {
		var err error
		r.match, err = Compile(r.Source)
		if err != nil {
			r.mismatch = fmt.Errorf("cannot be checked against the pattern %s: %w", r.Source, err)
			return
		}
		r.mismatch = simple.Mismatch(r.Source)
	})
	if !strings.HasPrefix(string(v), `"`) || r.match != nil && r.match(v.Text()) {
		return nil
	}
	return r.mismatch
}

// New returns the lightest rule for source. A program whose patterns are all simple links no regexp engine.
func New(source string) table.Rule {
	if tree, err := parse(toRE2(source)); err == nil {
		if rule := simplify(source, tree); rule != nil {
			return rule
		}
	}
	return &Rule{Source: source}
}

// Valid returns an error that says why source cannot be a Rule.
func Valid(source string) error {
	_, err := parse(toRE2(source))
	return err
}

// Compile returns a function that reports whether a string holds a match of source.
func Compile(source string) (func(string) bool, error) {
	translated := toRE2(source)
	tree, err := parse(translated)
	if err != nil {
		return nil, err
	}
	if rule := simplify(source, tree); rule != nil {
		return rule.Match, nil
	}
	re, err := regexp.Compile(translated)
	if err != nil {
		return nil, err
	}
	return re.MatchString, nil
}

func parse(translated string) (*syntax.Regexp, error) {
	tree, err := syntax.Parse(translated, syntax.Perl)
	bad, ok := errors.AsType[*syntax.Error](err)
	if !ok {
		return tree, err
	}
	const elsewhere = `; @schema({"pattern": ...}) can carry it`
	switch at := bad.Expr; {
	case strings.HasPrefix(at, "(?=") || strings.HasPrefix(at, "(?!") ||
		strings.HasPrefix(at, "(?<=") || strings.HasPrefix(at, "(?<!"):
		return nil, errors.New("lookaround is not supported" + elsewhere)
	case bad.Code == syntax.ErrInvalidEscape && len(at) >= 2 && strings.ContainsAny(at[1:2], "123456789k"):
		return nil, errors.New("backreferences are not supported" + elsewhere)
	case bad.Code == syntax.ErrInvalidRepeatSize:
		return nil, fmt.Errorf("invalid repeat count %s: counts must be in order, and at most 1000", at)
	case at == translated:
		return nil, errors.New(bad.Code.String())
	default:
		return nil, fmt.Errorf("%s: %s", bad.Code, at)
	}
}
