package check

import (
	"github.com/dendronc/dendron/internal/rawjson"
	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/table"
)

// IndexedCall is Call for arguments that many expressions will read. It also fills an index of them, unless that is nil.
func IndexedCall(tool *table.Tool, raw []byte, pins []jsonv.Member, policy PinPolicy, index *table.ArgIndex) (checked, sent jsonv.Value, err error) {
	return args(tool.Params, rawjson.Borrow(raw), pins, policy, tool.Via != nil, index)
}

// fillIndex takes the places from the outline, unless edits have moved them.
func (c *checker) fillIndex(index *table.ArgIndex, checked jsonv.Value) {
	members := index.Members[:0]
	if len(c.edits) == 0 {
		for child := range c.children(0) {
			at := &c.nodes[child]
			members = append(members, table.MemberAt{Key: at.key + 1, KeyEnd: at.start - 2, Value: at.start, End: at.end, Escaped: at.escapedKey})
		}
	} else {
		for in := rawjson.NewCursor(string(checked)); in.More(); {
			key := int32(in.Offset())
			keyLength := int32(len(in.Key()))
			value := int32(in.Offset())
			in.Value()
			members = append(members, table.MemberAt{Key: key + 1, KeyEnd: value - 2, Value: value, End: int32(in.Offset()), Escaped: value-key != keyLength+3})
		}
	}
	index.Args, index.Members = checked, members
}

// MayRound reports whether AsWritten could give anything for some arguments. With an index of them it skips their strings.
func MayRound(args jsonv.Value, index *table.ArgIndex) bool {
	if index.Args != args {
		return true
	}
	for _, m := range index.Members {
		if args[m.Value] != '"' && hasLongNumber(args[m.Value:m.End]) {
			return true
		}
	}
	return false
}
