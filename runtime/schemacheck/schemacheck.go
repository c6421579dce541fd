// Package schemacheck checks values against @schema. It is linked only into programs that use one.
// It is for generated code, not for programs to call.
//
// The work is done by the library santhosh-tekuri/jsonschema. This package bounds its effort, and words its errors.
package schemacheck

import (
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"sync"

	"github.com/dlclark/regexp2/v2"
	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/dendronc/dendron/internal/pattern"
	"github.com/dendronc/dendron/runtime/jsonv"
)

const (
	// location is the made-up address under which the library knows the schema.
	location = "dendron:///schema"

	// maxDigits bounds a number's length and its exponent, since the library expands every number to a fraction.
	maxDigits = 1000
)

// Rule is a JSON Schema 2020-12 that is compiled on first use. It never loads another document.
type Rule struct {
	Source string

	once   sync.Once
	schema *jsonschema.Schema
	err    error
	effort effort
}

// Valid returns an error that says why source cannot be a Rule.
func Valid(source string) error {
	r := Rule{Source: source}
	r.compile()
	return r.err
}

// Check returns an error that says how v breaks the schema.
func (r *Rule) Check(v jsonv.Value) error {
	r.once.Do(r.compile)
	if r.err != nil {
		return fmt.Errorf("cannot be checked against its schema: %w", r.err)
	}
	value, err := decode(v.String())
	if err != nil {
		return err
	}
	return r.effort.bound(len(v), func() error { return explain(r.schema.Validate(value)) })
}

func (r *Rule) compile() {
	document, err := decode(r.Source)
	if err != nil {
		r.err = err
		return
	}
	compiler := jsonschema.NewCompiler()
	compiler.DefaultDraft(jsonschema.Draft2020)
	compiler.UseLoader(jsonschema.SchemeURLLoader{}) // the default one reads files
	compiler.UseRegexpEngine(r.compilePattern)
	r.effort.watchReferences(compiler)
	r.err = compiler.AddResource(location, document)
	if r.err != nil {
		return
	}
	r.schema, err = compiler.Compile(location)
	if err != nil {
		r.err = explainSchema(err)
	}
}

func decode(text string) (any, error) {
	value, err := jsonschema.UnmarshalJSON(strings.NewReader(text))
	if err == nil && hasHugeNumber(value) {
		err = errors.New("must hold no number of more than " + strconv.Itoa(maxDigits) + " digits")
	}
	return value, err
}

func hasHugeNumber(value any) bool {
	switch value := value.(type) {
	case json.Number:
		exponent := 0
		if e := strings.IndexAny(string(value), "eE"); e >= 0 {
			exponent, _ = strconv.Atoi(string(value[e+1:])) // out of range, it gives the nearest value
		}
		return len(value) > maxDigits || exponent > maxDigits || exponent < -maxDigits
	case []any:
		for _, item := range value {
			if hasHugeNumber(item) {
				return true
			}
		}
	case map[string]any:
		for _, member := range value {
			if hasHugeNumber(member) {
				return true
			}
		}
	}
	return false
}

// compilePattern prefers RE2, which needs no time limit.
func (r *Rule) compilePattern(source string) (jsonschema.Regexp, error) {
	if compiled, err := pattern.Compile(source); err == nil {
		return &matcher{source, compiled.MatchString}, nil
	}
	re, err := regexp2.Compile(source, regexp2.ECMAScript|regexp2.Unicode)
	if err != nil {
		// Many real patterns have escapes such as \- that only the older mode allows.
		re, err = regexp2.Compile(source, regexp2.ECMAScript)
		if err != nil {
			return nil, err
		}
	}
	re.MatchTimeout, r.effort.backtracks = checkTime, true
	return &matcher{source, func(s string) bool {
		matched, err := re.MatchString(s)
		if err != nil || r.effort.late() {
			panic(tooSlow("takes too long to match against the pattern " + source)) // false would let the value through under "not"
		}
		return matched
	}}, nil
}

// matcher is used by pointer, since the library keys a map with it.
type matcher struct {
	source string
	match  func(string) bool
}

func (m *matcher) MatchString(s string) bool { return m.match(s) }
func (m *matcher) String() string            { return m.source }
