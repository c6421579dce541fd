package decls

import (
	"slices"
	"strconv"
	"strings"

	"github.com/dendronc/dendron/grammar"
	"github.com/dendronc/dendron/internal/compiler/diag"
	"github.com/dendronc/dendron/internal/nearmiss"
	"github.com/dendronc/dendron/internal/pattern"
	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/schemacheck"
)

// attribute is a known attribute with a value of the right kind.
type attribute struct {
	*grammar.Attr
	value jsonv.Value
}

type attributeForm struct {
	name    string
	kind    jsonv.Kind // NullKind if it takes no value
	example string
	others  string // what other languages call it
}

var attributeForms = [...]attributeForm{
	{"min", jsonv.NumberKind, "0", "minimum ge gte"},
	{"max", jsonv.NumberKind, "100", "maximum le lte"},
	{"above", jsonv.NumberKind, "0", "exclusiveminimum gt"},
	{"below", jsonv.NumberKind, "1", "exclusivemaximum lt"},
	{"min_len", jsonv.NumberKind, "1", "minlength minitems minproperties"},
	{"max_len", jsonv.NumberKind, "80", "maxlength maxitems maxproperties"},
	{"pattern", jsonv.StringKind, `"^[a-z]+$"`, "regex regexp matches"},
	{"format", jsonv.StringKind, `"date"`, ""},
	{"format_hint", jsonv.StringKind, `"date"`, ""},
	{"schema", jsonv.ObjectKind, `{"multipleOf": 5}`, ""},
	{"open", jsonv.NullKind, "", "additionalproperties"},
	{"extensible", jsonv.NullKind, "", ""},
	{"loose", jsonv.NullKind, "", ""},
	{"name", jsonv.StringKind, `"outside-name"`, "alias json rename"},
	{"in", jsonv.StringKind, `"query"`, ""},
	{"as", jsonv.StringKind, `"commas"`, "style explode encoding"},
}

// attributes returns those that are well formed, and reports the rest.
func (s *Scope) attributes(attrs []*grammar.Attr) (valid []attribute) {
	for _, attr := range attrs {
		name := attr.Name.Text
		form := slices.IndexFunc(attributeForms[:], func(form attributeForm) bool { return form.name == name })
		if form < 0 {
			s.unknownAttribute(attr.Name)
		} else if i := slices.IndexFunc(valid, func(earlier attribute) bool { return earlier.Name.Text == name }); i >= 0 {
			s.diags.Errorf(diag.BadAttribute, attr.Span, "@%s is given twice", name).Notef(valid[i].Span, "first given here")
		} else if value, ok := s.attributeValue(attr, attributeForms[form]); ok {
			valid = append(valid, attribute{attr, value})
		}
	}
	return valid
}

func (s *Scope) unknownAttribute(name grammar.Name) {
	d := s.diags.Errorf(diag.UnknownAttribute, name.Span, "unknown attribute @%s", name.Text)
	folded := strings.ToLower(strings.ReplaceAll(name.Text, "_", ""))
	var names []string
	for _, form := range attributeForms {
		if slices.Contains(strings.Fields(form.others), folded) {
			d.Replace(name.Text, form.name)
			return
		}
		names = append(names, form.name)
	}
	switch folded {
	case "description", "doc":
		d.Helpf("a description is a /// comment on the line above")
	case "default":
		d.Helpf(`a default follows the type, as in: limit: int = 5`)
	case "optional", "required":
		d.Helpf(`a field is required unless it has a default or a "?" after its name`)
	default:
		d.Helpf("the attributes are @%s; @schema carries any other JSON Schema keyword", strings.Join(names, ", @")).
			Suggest(name.Text, slices.Values(names))
	}
}

func (s *Scope) attributeValue(attr *grammar.Attr, form attributeForm) (jsonv.Value, bool) {
	if form.kind == jsonv.NullKind {
		return "", true
	}
	var value jsonv.Value
	if attr.Value != nil && attr.Value.Word == "" {
		var ok bool
		value, ok = s.Literal(attr.Value, nil)
		if !ok {
			return "", false
		}
	}
	byField := form.name == "as" && value.Kind() == jsonv.ObjectKind
	if value.Kind() != form.kind && !byField {
		wanted := [...]string{jsonv.NumberKind: "a number", jsonv.StringKind: "a string", jsonv.ObjectKind: "an object"}[form.kind]
		s.diags.Errorf(diag.BadAttribute, attr.Span, "@%s needs %s", form.name, wanted).Helpf("write it like @%s(%s)", form.name, form.example)
		return "", false
	}
	switch form.name {
	case "min_len", "max_len":
		if _, err := strconv.ParseUint(string(value), 10, strconv.IntSize-1); err != nil {
			s.diags.Errorf(diag.BadAttribute, attr.Value.Span, "@%s needs a whole number that is not negative", form.name)
			return "", false
		}
	case "format":
		s.checkFormat(attr.Value.Span, value.Text())
	case "pattern", "schema":
		if err := s.validRule(value); err != nil {
			s.diags.Errorf(diag.BadAttribute, attr.Value.Span, "invalid %s: %v", form.name, err)
			return "", false
		}
	}
	return value, true
}

// checkFormat warns of a slip in the name of a checked format, since any other name is allowed and checks nothing.
func (s *Scope) checkFormat(span grammar.Span, format string) {
	if meant, ok := MeantFormat(format); ok {
		s.diags.Warnf(diag.UncheckedFormat, span, "the format %q is only a hint to the model, and checks nothing", format).Replace(format, meant)
	}
}

// MeantFormat returns the checked format whose name another one looks like a slip for.
func MeantFormat(format string) (string, bool) {
	checked := []string{"date-time", "date", "time", "duration", "email", "hostname", "ipv4", "ipv6", "uuid", "uri"}
	// Short names are too alike: "url", "iri" and "uint" are all in use.
	if slices.Contains(checked, format) || strings.HasPrefix(format, "idn-") || len(format) <= 4 && !slices.Contains(checked, strings.ToLower(format)) {
		return "", false
	}
	return nearmiss.Nearest(format, slices.Values(checked))
}

// validRule checks a pattern, which is a string, or a schema. Catalogs repeat these, so it checks each only once.
func (s *Scope) validRule(rule jsonv.Value) error {
	err, checked := s.rules[rule]
	if checked {
		return err
	}
	if rule.Kind() == jsonv.StringKind {
		err = pattern.Valid(rule.Text())
	} else {
		err = schemacheck.Valid(string(rule))
	}
	s.rules[rule] = err
	return err
}

func (s *Scope) misplaced(attr attribute, on string) *diag.Diagnostic {
	d := s.diags.Errorf(diag.MisplacedAttribute, attr.Span, "@%s does not apply to %s", attr.Name.Text, on)
	switch attr.Name.Text {
	case "min", "max", "above", "below":
		return d.Helpf("it applies to int and float")
	case "min_len", "max_len":
		return d.Helpf("it applies to strings, lists and maps")
	case "pattern", "format", "format_hint":
		return d.Helpf("it applies to strings")
	case "open", "extensible":
		return d.Helpf("it applies to a record, or to a tool's parameter list")
	case "loose":
		return d.Helpf("it applies to a tool")
	case "name":
		return d.Helpf("it applies to a field, a parameter, an enum's member or a tool's declaration")
	case "in", "as":
		return d.Helpf("it applies to a parameter of a tool that goes via an api")
	}
	return d
}
