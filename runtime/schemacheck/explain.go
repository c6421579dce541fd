package schemacheck

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"github.com/dendronc/dendron/internal/texts"
)

// A reason may quote the value, which can be of any size.
const (
	maxReasons = 5
	maxLength  = 600
	maxNesting = 4
)

// explain turns the library's tree of failures into one line.
func explain(err error) error {
	if failure, ok := errors.AsType[*jsonschema.ValidationError](err); ok {
		return errors.New("must meet its schema: " + line(failure))
	}
	return err
}

func explainSchema(err error) error {
	if load, ok := errors.AsType[*jsonschema.LoadURLError](err); ok {
		return fmt.Errorf("it refers to another document, %s, and none is ever loaded", strings.TrimPrefix(load.URL, "dendron:///"))
	}
	if invalid, ok := errors.AsType[*jsonschema.SchemaValidationError](err); ok {
		if failure, ok := errors.AsType[*jsonschema.ValidationError](invalid.Err); ok {
			return errors.New(line(failure))
		}
	}
	return errors.New(strings.ReplaceAll(err.Error(), location, ""))
}

func line(failure *jsonschema.ValidationError) string {
	return texts.Truncate(reason(failure, message.NewPrinter(language.English), 0), maxLength)
}

func reason(failure *jsonschema.ValidationError, p *message.Printer, nesting int) string {
	causes := func(nesting int) []string {
		var texts []string
		for _, cause := range failure.Causes[:min(len(failure.Causes), maxReasons)] {
			texts = append(texts, reason(cause, p, nesting))
		}
		return texts
	}
	var text string
	switch k := failure.ErrorKind.(type) {
	case *kind.Schema, *kind.Group, *kind.Reference, *kind.AllOf:
		return strings.Join(slices.Compact(slices.Sorted(slices.Values(causes(nesting)))), "; ")
	case *kind.OneOf:
		text = "exactly one alternative must hold"
		if len(k.Subschemas) > 0 {
			text += ", but more than one does"
		}
	case *kind.AnyOf:
		text = "at least one alternative must hold"
	case *kind.Not:
		text = `what "not" forbids is present`
	case *kind.FalseSchema:
		text = "no value is allowed"
	default:
		text = strings.ReplaceAll(k.LocalizedString(p), location, "")
	}
	if len(failure.InstanceLocation) > 0 {
		text = "at " + strings.Join(failure.InstanceLocation, ".") + ", " + text
	}
	if len(failure.Causes) > 0 && nesting < maxNesting {
		text += " (" + strings.Join(causes(nesting+1), ", or ") + ")"
	}
	return text
}
