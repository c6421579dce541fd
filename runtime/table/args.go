package table

import "github.com/dendronc/dendron/runtime/jsonv"

// ArgIndex says where each of a call's arguments lies, so that reading one takes no pass over the others.
type ArgIndex struct {
	Args    jsonv.Value
	Members []MemberAt // offsets, and not strings, so that the collector has nothing to follow
}

// MemberAt says where a member's key, less its quotes, and its value start and end.
type MemberAt struct {
	Key, KeyEnd, Value, End int32
	Escaped                 bool // the key's text is not its content
}

// Arg returns one of Args, or nothing if it is absent.
func (s *Scope) Arg(name string) jsonv.Value {
	if x := s.Index; x != nil && x.Args == s.Args {
		for _, m := range x.Members {
			if !m.Escaped && string(x.Args[m.Key:m.KeyEnd]) == name {
				return x.Args[m.Value:m.End]
			}
		}
	}
	return s.Args.Field(name)
}
