package table

import (
	"cmp"
	"errors"
	"strconv"
	"strings"

	"github.com/dendronc/dendron/runtime/jsonv"
)

// Stray stands for each part of a @loose result that is off its type, in the copy that expressions get. Being plain
// JSON, it goes wherever that copy is kept, and an expression fails if it reads one.
const Stray jsonv.Value = `"[dendron: not as described]"`

// HasStray reports whether a value has a Stray anywhere in it.
func HasStray(v jsonv.Value) bool { return strings.Contains(string(v), string(Stray)) }

// Described returns v, and fails the running expression if a part that it reads is a Stray. Read is a Projection.
func (*Scope) Described(v jsonv.Value, read string) jsonv.Value {
	if path, found := Projection(read).FindStray(v); found {
		panic(errors.New(cmp.Or(strings.TrimPrefix(path, "."), "the result") + " is missing from the reply, or is not of the type that was described"))
	}
	return v
}

// FindStray returns the path, such as ".items[2].id", of the first Stray among the parts of v that p reads.
func (p Projection) FindStray(v jsonv.Value) (path string, found bool) {
	if !HasStray(v) {
		return "", false
	}
	switch v.Kind() {
	case jsonv.ListKind:
		index := 0
		for item := range v.Items() {
			if path, found := p.FindStray(item); found {
				return "[" + strconv.Itoa(index) + "]" + path, true
			}
			index++
		}
	case jsonv.ObjectKind:
		for name, member := range v.Members() {
			if inner, read := p.Field(name); read {
				if path, found := inner.FindStray(member); found {
					return "." + name + path, true
				}
			}
		}
	}
	return "", v == Stray
}
