package check

import (
	"slices"
	"strconv"
	"strings"

	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/table"
)

// describe says in a few words what a value of type t is, to follow "must be".
func describe(t *table.Type) string {
	t = t.Resolved()
	l := t.Limits
	if l == nil {
		l = &table.Limits{}
	}
	switch t.Kind {
	case table.String:
		text := "a string" + prefixed(" of ", describeLength(l, jsonv.StringKind)) + prefixed(" in the format ", l.Format)
		if l.Pattern != nil {
			text += " that matches its pattern"
		}
		return text
	case table.Int:
		return "an integer" + prefixed(" that is ", describeBounds(l))
	case table.Float:
		return "a number" + prefixed(" that is ", describeBounds(l))
	case table.Bool:
		return "a boolean"
	case table.Null:
		return "null"
	case table.Enum:
		return describeEnum(t)
	case table.List:
		return "an array" + prefixed(" of ", plural(t.Elem)) + prefixed(" with ", describeLength(l, jsonv.ListKind))
	case table.Map:
		return "an object" + prefixed(" of ", plural(t.Elem)) + prefixed(" with ", describeLength(l, jsonv.ObjectKind))
	case table.Record:
		return "an object" + prefixed(" with ", describeFields(t))
	case table.Union:
		return describeUnion(t)
	default:
		return "a JSON value"
	}
}

func describeEnum(t *table.Type) string {
	if len(t.Values) == 1 {
		return t.Values[0].Brief()
	}
	values := make([]string, len(t.Values))
	for i, v := range t.Values {
		values[i] = v.Brief()
	}
	return "one of " + listed(values, "or")
}

func describeFields(t *table.Type) string {
	var required []string
	for i := range t.Fields {
		switch f := &t.Fields[i]; {
		case f == tagOf(t):
			required = append(required, f.Name+" "+describeEnum(f.Type))
		case f.Required():
			required = append(required, f.Name)
		}
	}
	return listed(required, "and")
}

func describeUnion(t *table.Type) string {
	const maxListed = 8
	var texts []string
	for _, variant := range t.Variants {
		if text := describe(variant); !slices.Contains(texts, text) {
			texts = append(texts, text)
		}
	}
	if len(texts) > maxListed {
		texts = append(texts[:maxListed], "one of "+strconv.Itoa(len(texts)-maxListed)+" others")
	}
	return strings.Join(texts, ", or ")
}

func plural(t *table.Type) string {
	switch t.Resolved().Kind {
	case table.String:
		return "strings"
	case table.Int:
		return "integers"
	case table.Float:
		return "numbers"
	case table.Bool:
		return "booleans"
	case table.List:
		return "arrays"
	case table.Map, table.Record:
		return "objects"
	default:
		return ""
	}
}

func describeBounds(l *table.Limits) string {
	return listed(slices.DeleteFunc([]string{
		prefixed("at least ", string(l.Min)), prefixed("greater than ", string(l.Above)),
		prefixed("at most ", string(l.Max)), prefixed("less than ", string(l.Below)),
	}, func(s string) bool { return s == "" }), "and")
}

func describeLength(l *table.Limits, of jsonv.Kind) string {
	var text string
	count := l.MaxLen
	switch {
	case !l.HasMaxLen && l.MinLen == 0:
		return ""
	case !l.HasMaxLen:
		text, count = "at least ", l.MinLen
	case l.MinLen == 0:
		text = "at most "
	case l.MinLen == l.MaxLen:
		text = "exactly "
	default:
		text = strconv.Itoa(l.MinLen) + " to "
	}
	unit := " key"
	switch of {
	case jsonv.StringKind:
		unit = " character"
	case jsonv.ListKind:
		unit = " item"
	}
	if count != 1 {
		unit += "s"
	}
	return text + strconv.Itoa(count) + unit
}

// prefixed puts prefix before text, unless there is no text.
func prefixed(prefix, text string) string {
	if text == "" {
		return ""
	}
	return prefix + text
}

// listed joins words as a sentence would, and counts those that it has no room for.
func listed(words []string, conjunction string) string {
	const maxListed = 24
	if len(words) > maxListed {
		words = append(words[:maxListed-1:maxListed-1], strconv.Itoa(len(words)-maxListed+1)+" more")
	}
	if last := len(words) - 1; last > 0 {
		return strings.Join(words[:last], ", ") + " " + conjunction + " " + words[last]
	}
	return strings.Join(words, "")
}
