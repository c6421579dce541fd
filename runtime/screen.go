package runtime

import (
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/table"
)

// This file puts a call's result to ensure and hide.

// screen returns an error if the result is withheld, and otherwise takes the hidden fields out of it. Out stays whole,
// for expressions. The walk is locked on entry and on return.
func (r *ruling) screen(result *Result, out jsonv.Value) error {
	defer r.unlock()
	waivedBefore := len(r.waived)
	shown := out
	err := r.untilFetched(func() error {
		shown, r.scope.Out, r.waived = out, out, r.waived[:waivedBefore]
		return r.pass(r.call.args, func(clause table.BoundClause) (err error) {
			switch {
			case clause.Kind == table.ClauseHide:
				shown, err = withoutFields(shown, clause.Paths, true)
				if err != nil {
					return &RuleError{Rule: clause.Within.Name, Clause: clause.Source, Reason: "its result is withheld, because it is not in the form that was expected", cause: err}
				}
			case r.call.entry != nil && r.call.entry.replayed:
			case clause.Kind == table.ClauseEnsure:
				return r.require(clause)
			case (clause.Kind == table.ClauseLet || clause.Kind == table.ClauseFetch) && isEnsured(r.by.binding, clause):
				return r.define(clause) // from the answers that were fetched before the call
			}
			return nil
		})
	})
	if err != nil {
		return err
	}
	r.logWaived(r.waived[waivedBefore:])
	if r.hides() {
		// What the handler returned may hold the fields in any form, such as content blocks.
		result.Text, result.Value = shown.Plain(), json.RawMessage(shown)
		result.JSON, result.Strays = shown.Kind() != jsonv.StringKind, result.Strays && table.HasStray(shown)
		r.unscreened = out
	}
	return nil
}

func (lender) Unscreened(p *Pending) jsonv.Value {
	if p.ruling == nil {
		return ""
	}
	return p.ruling.unscreened
}

func (r *ruling) hides() bool {
	return r.screens && r.anyBinding(func(b *table.Binding) bool {
		return slices.ContainsFunc(b.Clauses, func(clause table.BoundClause) bool { return clause.Kind == table.ClauseHide })
	})
}

// isEnsured reports whether a let or a fetch has an ensure in its rule that could read it.
func isEnsured(binding *table.Binding, clause table.BoundClause) bool {
	return slices.ContainsFunc(binding.Clauses, func(other table.BoundClause) bool {
		return other.Kind == table.ClauseEnsure && other.Outermost == clause.Outermost
	})
}

var errTextInPlaceOfRecord = errors.New("it has text where a field is to be hidden")

// withoutFields takes fields out of a value. Text on the way to one could hold it in any form, so that is an error.
// But a path that goes through every entry of a map meets their ordinary text too. Where no path has named the value,
// text is an error only if it mentions the next key, or has an escape that could spell it.
func withoutFields(v jsonv.Value, paths [][]string, named bool) (jsonv.Value, error) {
	switch v.Kind() {
	case jsonv.StringKind:
		if v == table.Stray {
			break // whatever stood here is gone
		}
		text := strings.ToLower(v.Text())
		mentions := func(path []string) bool { return strings.Contains(text, strings.ToLower(cmp.Or(path...))) }
		if named || strings.Contains(text, `\u`) || slices.ContainsFunc(paths, mentions) {
			return "", errTextInPlaceOfRecord
		}
	case jsonv.ListKind:
		var items []jsonv.Value
		for item := range v.Items() {
			shown, err := withoutFields(item, paths, named)
			if err != nil {
				return "", err
			}
			items = append(items, shown)
		}
		return jsonv.List(items...), nil
	case jsonv.ObjectKind:
		return withoutMembers(v, paths)
	}
	return v, nil
}

func withoutMembers(object jsonv.Value, paths [][]string) (_ jsonv.Value, err error) {
	var members []jsonv.Member
	for key, value := range object.Members() {
		var deeper [][]string
		hidden, named := false, false
		for _, path := range paths {
			// Go's decoders match keys in any case, so a back end may well write them in any.
			if path[0] == "" || strings.EqualFold(path[0], key) {
				hidden, named = hidden || len(path) == 1, named || path[0] != ""
				deeper = append(deeper, path[1:])
			}
		}
		if hidden {
			continue
		}
		if deeper != nil {
			value, err = withoutFields(value, deeper, named)
			if err != nil {
				return "", err
			}
		}
		members = append(members, jsonv.Member{Key: key, Value: value})
	}
	return jsonv.Object(members...), nil
}

// screened returns how a call ends once ensure and hide have seen its result.
func (p *Pending) screened(result *Result, out jsonv.Value, cause error) (Outcome, error) {
	if errors.Is(cause, errWrongType) {
		return Unknown, table.Withheld{Text: errWrongType.Error(), Cause: cause} // its text quotes the result
	}
	if cause != nil && p.tool.isComposite() && p.ruling.hides() {
		return outcomeOf(cause), table.Withheld{Text: "the cause is withheld, because it may quote a hidden field", Cause: cause}
	}
	if cause != nil {
		return outcomeOf(cause), cause
	}
	err := p.ruling.screen(result, resultValue(out, *result))
	if err == nil {
		return Succeeded, nil
	}
	*result = Result{}
	if !p.tool.row().ReadOnly {
		return Unknown, err // it has run, so it must not look as if it had not
	}
	return Failed, err
}
