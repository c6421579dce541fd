package via

// This file keeps one argument from setting another's place in a request.
//
// Most names in a request come from the source. The rest come from values: the keys of an object in a query or a
// cookie, the keys of a payload, those in brackets, and the extra arguments of an open tool. Such a key must not be one that a server
// could read as a different parameter, or it would get round that parameter's pin, bounds and approval. It makes no
// difference whether the call gives that parameter, or in which place, since many servers merge all places into one map.

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/dendronc/dendron/internal/mediatype"
	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/table"
	"github.com/dendronc/dendron/runtime/via/internal/backend"
)

// role says what gives a name its meaning.
type role uint8

const (
	setBySource   role = iota // the api or the route sends it, with a value of its own
	parameterName             // the tool declares it
	declaredKey               // the type of an object declares it
	freeKey                   // only a value has it
	keyInBrackets             // it is sent under its argument's own name, as in filter[owner]
)

// claim is one use of a name in a request.
type claim struct {
	name     string
	role     role
	place    table.Place
	argument string      // whose name or key it is; empty for the source, and for the extra arguments of an open tool
	value    jsonv.Value // of a parameter or of a payload's key, if it is known
}

// names holds the claims of one request.
type names struct {
	body   mediatype.Kind
	claims map[string][]claim // by folded name
	nested map[string][]claim // by each folded name that they lie under, as page[size] lies under page
	sent   []claim            // those that this call's arguments make
	fields map[[2]string]bool // the declared keys, as pairs of an argument and a key
}

// declaredNames returns the claims that a tool makes in every call, whichever arguments are given.
func declaredNames(call backend.Call, body mediatype.Kind) *names {
	n := &names{body: body, claims: map[string][]claim{}, nested: map[string][]claim{}, fields: map[[2]string]bool{}}
	given := map[string]jsonv.Value{}
	for name, value := range call.Args.Members() {
		given[name] = value
	}
	for i, parameter := range call.Tool.Fields() {
		place := call.Tool.Via.Places[i]
		if !isWhole(place) {
			n.add(claim{parameter.Name, parameterName, place, parameter.Name, given[parameter.Name]})
		}
		style := call.Tool.Via.StyleOf(parameter.Name, "")
		if isWhole(place) && style.Layout != table.AsFile || givesWayToKeys(place, style) {
			n.declareKeys(parameter.Name, place, parameter.Type)
		}
	}
	return n
}

func isWhole(place table.Place) bool { return place == table.AsBody || place == table.AsQuery }

func (n *names) declareKeys(argument string, place table.Place, t *table.Type) {
	for field := range shapesOf(t).fields() {
		n.fields[[2]string{argument, field.Name}] = true
		n.add(claim{name: field.Name, role: declaredKey, place: place, argument: argument})
	}
}

// reserve notes a name that the source sets.
func (n *names) reserve(name string, place table.Place) {
	n.add(claim{name: name, role: setBySource, place: place})
}

// send notes that an argument goes out under its own name.
func (n *names) send(a argument) {
	switch {
	case a.whole != nil:
		n.sendKey(*a.whole, a.name, a.value)
	case a.declared:
		n.sent = append(n.sent, claim{name: a.name, role: parameterName, place: a.place, argument: a.name})
	default:
		n.sendKey(a, a.name, "")
	}
}

// sendInBrackets notes a name such as filter[owner]. Its argument's own name already keeps other keys away from it.
func (n *names) sendInBrackets(a argument, name string) {
	n.sent = append(n.sent, claim{name: name, role: keyInBrackets, place: a.place, argument: a.parameter()})
}

// sendKey notes a name that comes from the value of an argument.
func (n *names) sendKey(a argument, key string, value jsonv.Value) {
	c := claim{name: key, role: freeKey, place: a.place, argument: a.parameter(), value: value}
	// The keys of a payload's field are not those that the payload's type declares.
	if a.whole == nil && n.fields[[2]string{c.argument, key}] {
		c.role = declaredKey
	}
	n.add(c)
	n.sent = append(n.sent, c)
}

func (n *names) add(c claim) {
	folded, parents := fold(c.name)
	if folded == "" {
		return
	}
	n.claims[folded] = addClaim(n.claims[folded], c)
	for _, parent := range parents {
		n.nested[parent] = addClaim(n.nested[parent], c)
	}
}

// addClaim keeps one of the claims that clash alike, so that a map of many keys is checked in linear time.
func addClaim(claims []claim, c claim) []claim {
	alike := func(other claim) bool {
		return other.role == c.role && other.place == c.place && other.argument == c.argument
	}
	if slices.ContainsFunc(claims, alike) {
		return claims
	}
	return append(claims, c)
}

// check returns an error, written for the model, if a name that is sent could be read as another.
func (n *names) check() error {
	for _, c := range n.sent {
		if c.role == freeKey && strings.EqualFold(c.name, "_method") {
			return c.refusal("the method of the request")
		}
		if c.role == freeKey && n.body == mediatype.Multipart && strings.EqualFold(c.name, "_charset_") {
			return c.refusal("the character set of the other parts")
		}
		folded, parents := fold(c.name)
		rivals := slices.Concat(n.claims[folded], n.nested[folded])
		for _, parent := range parents {
			rivals = append(rivals, n.claims[parent]...)
		}
		for _, rival := range rivals {
			if !n.clashes(c, rival) {
				continue
			}
			if c.mayRepeat(rival) {
				return fmt.Errorf("%w, or give that parameter the same value", c.refusal(rival.describe()))
			}
			return c.refusal(rival.describe())
		}
	}
	return nil
}

// clashes reports whether c may not be sent beside a claim to a name that folds into its own.
func (n *names) clashes(c, rival claim) bool {
	inDocument := c.place == table.AsBody && !n.body.HasFields()
	switch {
	case c.role == parameterName:
		// A source that declares two like names knows that its API tells them apart.
		return rival.role == setBySource && rival.place == c.place
	case c.role == keyInBrackets:
		// No server takes card[number] for card_number, and an API may well have both.
		return (rival.role == setBySource || rival.argument != c.argument) && strings.ContainsAny(rival.name, "[.")
	case rival.role == setBySource:
		return rival.place == c.place || rival.place == table.InQuery && !inDocument
	case rival.argument == c.argument:
		return c.role == freeKey && rival.role == declaredKey && !inDocument
	case c.place == table.AsBody && rival.role == parameterName:
		// A record often repeats the id that is in its address, and its type may declare a field that renames it.
		repeats := c.mayRepeat(rival) && !rival.value.IsNull() && c.value.Plain() == rival.value.Plain()
		return !repeats && (c.role == freeKey || rival.place == table.InQuery)
	}
	return true
}

// mayRepeat reports whether c is a payload's key that has exactly the name of a parameter.
func (c claim) mayRepeat(rival claim) bool {
	return c.place == table.AsBody && rival.role == parameterName && c.name == rival.name
}

func (c claim) refusal(readAs string) error {
	name := jsonv.Text(c.name).Brief()
	switch {
	case c.role == parameterName:
		return fmt.Errorf("%s would set %s; leave it out", c.name, readAs)
	case c.argument == "":
		return fmt.Errorf("the extra field %s could be read as %s; leave it out", name, readAs)
	}
	return fmt.Errorf("the key %s of %s could be read as %s; leave that key out", name, c.argument, readAs)
}

func (c claim) describe() string {
	name := jsonv.Text(c.name).Brief()
	switch {
	case c.role == setBySource && c.place == table.InCookie:
		return fmt.Sprintf("the cookie %s, which the source sets", name)
	case c.role == setBySource && c.place != table.InQuery:
		return fmt.Sprintf("the field %s, which the source sets", name)
	case c.role == setBySource:
		return fmt.Sprintf("the query parameter %s, which the source sets", name)
	case c.role == parameterName:
		return "the parameter " + c.name
	case c.argument == "":
		return "the extra field " + name
	}
	return fmt.Sprintf("the key %s of %s", name, c.argument)
}

// maxNameDepth bounds the work for one name. No API nests its parameters deeper.
const maxNameDepth = 16

// fold returns what is left of a name without the differences that some server ignores, and the same for each name
// that it is nested under. Servers ignore case, take owner_id for ownerId or owner.id, stop at a zero byte, and
// read owner[], owner[x] and owner.x as parts of owner.
func fold(name string) (folded string, parents []string) {
	name, _, _ = strings.Cut(name, "\x00")
	var text strings.Builder
	for _, r := range name {
		switch {
		case r == '[' || r == ']' || r == '.':
			if text.Len() > 0 && len(parents) < maxNameDepth && !slices.Contains(parents, text.String()) {
				parents = append(parents, text.String())
			}
		case r != '_' && r != '-' && r != '!' && !unicode.IsSpace(r):
			text.WriteRune(unicode.ToLower(unicode.ToUpper(r)))
		}
	}
	return text.String(), parents
}
