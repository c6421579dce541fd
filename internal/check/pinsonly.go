package check

import (
	"slices"
	"strings"

	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/table"
)

// maxPinsOnlyFields keeps the search for each field's pin short.
const maxPinsOnlyFields = 16

// pinsOnly writes the arguments of a call that has only pins, as each call in a flow does, if each plainly
// fits its field. That spares the outline. It refuses nothing: whatever it is unsure of is left to the checker.
func pinsOnly(t *table.Type, pins []jsonv.Member) (jsonv.Value, bool) {
	if t.Kind != table.Record || t.Limits != nil || len(t.Fields) > maxPinsOnlyFields {
		return "", false
	}
	members := make([]jsonv.Member, 0, maxPinsOnlyFields)
	for i := range t.Fields {
		f := &t.Fields[i]
		at := slices.IndexFunc(pins, func(pin jsonv.Member) bool { return pin.Key == f.Name })
		switch {
		case at < 0 && f.Optional && f.Default == "":
			continue
		case at < 0 || !plainlyFits(f.Type, pins[at].Value):
			return "", false
		}
		members = append(members, pins[at])
	}
	text := jsonv.Object(members...)
	return text, len(members) == len(pins) && len(text) <= MaxArgsSize
}

func plainlyFits(t *table.Type, v jsonv.Value) bool {
	switch {
	case t.Limits != nil:
		return false
	case t.Kind == table.Int: // short enough for 64 bits
		return v != "" && len(v) <= 18 && !strings.ContainsFunc(string(v), func(r rune) bool { return r < '0' || r > '9' })
	default:
		return t.Kind == table.String && v.Kind() == jsonv.StringKind || t.Kind == table.Bool && v.Kind() == jsonv.BoolKind
	}
}
