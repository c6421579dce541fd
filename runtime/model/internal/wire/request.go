package wire

import (
	"fmt"
	"slices"

	"github.com/dendronc/dendron/internal/modelfields"
	"github.com/dendronc/dendron/internal/rawjson"
	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/model"
)

// Request is a copy of the caller's request, with all else that decides how it is written.
type Request struct {
	model.Request
	Streamed bool
	form     Form
	fields   Object // the user's, in the order in which they are merged
}

func (c *Config) newRequest(request *model.Request, streamed bool) (*Request, error) {
	if err := checkTurns(request.Messages); err != nil {
		return nil, err
	}
	r := &Request{Request: *request, Streamed: streamed, form: textInResults, fields: c.fields}
	if request.Fields == "" {
		return r, nil
	}
	fields, err := jsonv.Parse([]byte(request.Fields))
	if err != nil || fields.Kind() != jsonv.ObjectKind {
		return nil, fmt.Errorf("a request's fields must be a JSON object, and they are %q", request.Fields)
	}
	r.fields = slices.Concat(c.fields, ObjectOf(fields))
	return r, checkFields(r.fields)
}

func checkFields(fields Object) error {
	for _, field := range fields {
		if modelfields.IsReserved(field.Key) {
			return fmt.Errorf("the field %q comes from each request, so WithField cannot set it", field.Key)
		}
	}
	return nil
}

// Field returns a member of the head as the user's fields leave it, or "" if it is not there.
func (r *Request) Field(head Object, key string) jsonv.Value {
	one := Object{{Key: key, Value: head.Get(key)}}
	one.merge(r.fields)
	return one.Get(key)
}

// Body returns the request's text: the head with the user's fields, then any tools, then the messages under their key.
func (r *Request) Body(head Object, tools List, key string, messages List) []byte {
	head.merge(r.fields)
	if r.Is(MarksInBlocks) {
		head.Set("cache_control", "")
	}
	start := head.String()
	body := make(rawjson.Writer, 0, len(start)+len(tools)+len(messages)+32)
	body.Raw(start)
	body.Reopen()
	if len(tools) > 0 {
		tools.writeMember(&body, "tools")
	}
	messages.writeMember(&body, key)
	body.Close('}')
	return body
}
