package recording

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/dendronc/dendron/internal/rawjson"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/audit"
	"github.com/dendronc/dendron/runtime/jsonv"
)

// isAuditLog reports whether the file's first object has the keys of an audit record.
func (f *file) isAuditLog() bool {
	first := strings.TrimLeft(f.text, betweenValues+"[")
	length, ok := rawjson.ValidPrefix(first)
	if !ok || first[0] != '{' {
		return false
	}
	object := jsonv.Value(rawjson.Compact(first[:length]))
	return object.Field("v") != "" && object.Field("kind") != ""
}

// readAuditLog holds the whole log first, since the records of its conversations are interleaved.
func (f *file) readAuditLog(visit func(*Conversation) error) error {
	if last := strings.LastIndexByte(f.text, '\n') + 1; strings.HasPrefix(f.text[last:], "{") && !rawjson.Valid(f.text[last:]) {
		f.text = f.text[:last] // a crash cut it short
	}
	log := auditLog{byName: map[string]*Conversation{}}
	err := f.eachObject(func(c *rawjson.Cursor, line int) error {
		record, err := audit.Parse([]byte(c.Value()))
		if err != nil {
			return f.errorAt(line, "%w", err)
		}
		log.add(&record, line)
		return nil
	})
	if err != nil {
		return err
	}
	if log.hasCalls && !log.hasTexts {
		return fmt.Errorf("%s: this audit log holds no arguments or results; write it with --audit-texts", f.path)
	}
	for _, conversation := range log.conversations {
		conversation.File = f.path
		if err := visit(conversation); err != nil {
			return err
		}
	}
	return nil
}

type auditLog struct {
	conversations      []*Conversation
	byName             map[string]*Conversation
	hasCalls, hasTexts bool
}

func (l *auditLog) conversationOf(record *audit.Record) *Conversation {
	name := cmp.Or(record.Session, record.Walk)
	if record.Caller != "" {
		name = record.Caller + "/" + name // two callers may give their sessions one name
	}
	if l.byName[name] == nil {
		l.byName[name] = &Conversation{ID: name}
		l.conversations = append(l.conversations, l.byName[name])
	}
	return l.byName[name]
}

func (l *auditLog) add(record *audit.Record, line int) {
	call := Call{Line: line, Time: record.Time, Name: record.Tool, Args: string(record.Args), Result: record.Result + record.Error}
	for outcome := range runtime.Unknown + 1 {
		if outcome.String() == record.Outcome {
			call.Outcome = outcome
		}
	}
	if record.Whole != "" { // the rules of that time kept some or all of it from the model
		call.Outcome, call.Result = runtime.Succeeded, record.Whole.Plain()
	}
	switch {
	case record.Kind == audit.Start || record.Kind == audit.StartOver:
		call.Role = Start
	case record.Kind == audit.Settle:
		call.Role = Settle
	case record.Kind == audit.Fetch:
		call.Role = Fetch
	case record.Kind == audit.Inner:
		call.Role = Inner
	case record.Kind == audit.Call && !record.Repeated:
		l.hasCalls = true
		l.hasTexts = l.hasTexts || call.Args != "" || call.Result != ""
	case record.Kind == audit.Search && record.Walk != "" && strings.HasSuffix(record.Tool, "find_tools"): // it can reveal tools
	default:
		return
	}
	conversation := l.conversationOf(record)
	conversation.Calls = append(conversation.Calls, call)
}
