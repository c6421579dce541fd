package recording

import (
	"cmp"
	"slices"
	"strings"

	"github.com/dendronc/dendron/internal/rawjson"
	"github.com/dendronc/dendron/runtime"
)

// The providers' formats differ in where a call and its result stand, but their keys hardly clash. So one reader takes
// them all, also mixed, and need not guess a file's format first.

// thread gathers one conversation, and pairs its calls with their results.
type thread struct {
	Conversation
	waiting map[string][]int // the calls that have no result yet, by id, or by name if they have no id
}

func (t *thread) addCall(id string, call Call) {
	if t.waiting == nil {
		t.waiting = map[string][]int{}
	}
	id = cmp.Or(id, call.Name)
	call.Outcome = runtime.Unknown
	t.waiting[id] = append(t.waiting[id], len(t.Calls))
	t.Calls = append(t.Calls, call)
}

// addResult passes over a result with no call, as at the start of a history that was trimmed.
func (t *thread) addResult(id, result string, failed bool) {
	waiting := t.waiting[id]
	if len(waiting) == 0 {
		return
	}
	call := &t.Calls[waiting[0]]
	t.waiting[id] = waiting[1:]
	call.Result, call.Outcome = result, runtime.Succeeded
	if failed {
		call.Outcome = runtime.Failed
	}
}

// item is a message, a block of its content, a tool call, or an object around some of those. Its strings are JSON.
type item struct {
	line int

	role, kind, id, callID, name   string
	args, content, output, failure string
	isError, now, params           string
	function, foreign              string
	wrapsMessage                   bool
	inner                          []rawjson.Cursor // where more items may be
	answer                         []rawjson.Cursor // likewise, but they come last, whatever the order of the keys
	entries                        *rawjson.Cursor  // a list of conversations, or of one's messages
	nested                         *thread          // its messages
}

type messageReader struct {
	*file
	visit func(*Conversation) error
}

func (f *file) readMessages(visit func(*Conversation) error) error {
	r := messageReader{f, visit}
	var loose *thread // messages that stand in no list form one conversation
	if err := f.eachValue(func(c *rawjson.Cursor) error { return r.readEntry(c, &loose) }); err != nil {
		return err
	}
	return r.finish(loose)
}

func (r messageReader) finish(t *thread) error {
	if t == nil {
		return nil
	}
	t.File = r.path
	return r.visit(&t.Conversation)
}

// readEntry reads what may be one conversation, a list of them, or a message of the conversation around it.
func (r messageReader) readEntry(c *rawjson.Cursor, around **thread) error {
	if c.Peek() == '[' {
		var own *thread
		for c.More() {
			if err := r.readEntry(c, &own); err != nil {
				return err
			}
		}
		return r.finish(own)
	}
	if c.Peek() != '{' {
		return r.errorAt(r.lineOf(c), "expected a conversation or a message, which is a JSON object or a list")
	}
	it, err := r.readItem(c)
	switch {
	case err != nil:
		return err
	case it.nested != nil:
		return r.finishConversation(&it, it.nested)
	case it.role != "" || it.kind != "" || it.wrapsMessage:
		if *around == nil {
			*around = &thread{}
		}
		return r.add(*around, &it)
	case len(it.inner) == 0 && it.entries != nil:
		return r.readEntry(it.entries, around)
	case len(it.inner) == 0:
		return r.errorAt(it.line, `this is neither a conversation, which has "messages" or "input", nor a message, which has "role" or "type"`)
	}
	t := &thread{}
	if err := r.add(t, &it); err != nil {
		return err
	}
	return r.finishConversation(&it, t)
}

func (r messageReader) finishConversation(it *item, t *thread) error {
	t.ID, t.Params = plain(it.id), plain(it.params)
	if text := plain(it.now); text != "" {
		now, err := ParseTime(text)
		if err != nil {
			return r.errorAt(it.line, `"now": %w`, err)
		}
		for i := range t.Calls {
			t.Calls[i].Time = now
		}
	}
	return r.finish(t)
}

func (r messageReader) readItem(c *rawjson.Cursor) (it item, err error) {
	it.line = r.lineOf(c)
	for c.More() {
		key := c.Key()
		start, first := *c, c.Peek()
		if key == "messages" && first == '[' { // read at once, since it is most of a file
			it.nested = &thread{}
			if err := r.addAll(it.nested, c); err != nil {
				return it, err
			}
			continue
		}
		switch holdsItems := it.set(key, c.Value()); {
		case !holdsItems || first != '[' && first != '{':
		case key == "data" || key == "conversations":
			it.entries = new(start)
		case key == "output" || key == "choices":
			it.answer = append(it.answer, start)
		default:
			it.inner = append(it.inner, start)
		}
	}
	if it.nested != nil {
		return it, r.addEach(it.nested, it.answer)
	}
	it.inner = append(it.inner, it.answer...)
	return it, nil
}

// set reports whether the member is one that can hold other items.
func (it *item) set(key, value string) (holdsItems bool) {
	switch key {
	case "role":
		it.role = value
	case "type":
		it.kind = value
	case "id":
		it.id = value
	case "call_id", "tool_call_id", "tool_use_id":
		it.callID = plain(value)
	case "name":
		it.name = value
	case "function":
		it.function = value
	case "arguments", "args":
		it.args = value
	case "is_error":
		it.isError = value
	case "error":
		it.failure = value
	case "now":
		it.now = value
	case "tree_params":
		it.params = value
	case "parts", "toolName", "toolUse", "toolCalls": // to pass over these would be to miss their calls
		it.foreign = key
	case "input":
		it.args = value
		return true
	case "output":
		it.output = value
		return true
	case "content":
		it.content = value
		return true
	case "message":
		it.wrapsMessage = true
		return true
	case "tool_calls", "function_call", "choices", "items", "data", "conversations":
		return true
	}
	return false
}

// addAll reads an item, or a list of them.
func (r messageReader) addAll(t *thread, c *rawjson.Cursor) error {
	switch c.Peek() {
	case '[':
		for c.More() {
			if err := r.addAll(t, c); err != nil {
				return err
			}
		}
	case '{':
		it, err := r.readItem(c)
		if err != nil {
			return err
		}
		return r.add(t, &it)
	default:
		c.Value()
	}
	return nil
}

var (
	callKinds   = []string{"function", "function_call", "custom_tool_call", "mcp_call", "tool_use", "mcp_tool_use", "tool_call"}
	resultKinds = []string{"function_call_output", "custom_tool_call_output", "tool_result", "mcp_tool_result"}
)

func (r messageReader) add(t *thread, it *item) error {
	role, kind := plain(it.role), plain(it.kind)
	switch {
	case it.foreign != "":
		return r.errorAt(it.line, `this message has %q, so it is in neither OpenAI's format nor Anthropic's`, it.foreign)
	case role == "tool" || role == "function" || kind == "tool" || slices.Contains(resultKinds, kind):
		t.addResult(cmp.Or(it.callID, plain(it.name)), textOf(cmp.Or(it.content, it.output)), it.isError == "true")
		return nil
	case slices.Contains(callKinds, kind), role == "" && kind == "" && (it.function != "" || it.name != "" && it.args != "" && it.output == ""):
		return r.addCall(t, it, kind)
	}
	return r.addEach(t, it.inner)
}

func (r messageReader) addEach(t *thread, cursors []rawjson.Cursor) error {
	for i := range cursors {
		if err := r.addAll(t, &cursors[i]); err != nil {
			return err
		}
	}
	return nil
}

func (r messageReader) addCall(t *thread, it *item, kind string) error {
	if strings.HasPrefix(it.function, "{") {
		for c := rawjson.NewCursor(it.function); c.More(); {
			it.set(c.Key(), c.Value())
		}
	}
	call := Call{Line: it.line, Name: plain(it.name), Args: plain(it.args)}
	if call.Name == "" {
		return r.errorAt(it.line, `this tool call has no "name"`)
	}
	id := cmp.Or(it.callID, plain(it.id))
	t.addCall(id, call)
	if failure := plain(it.failure); kind == "mcp_call" && (failure != "" || plain(it.output) != "") { // it holds its own result
		t.addResult(cmp.Or(id, call.Name), cmp.Or(failure, plain(it.output)), failure != "")
	}
	return nil
}

var blockKinds = []string{"text", "input_text", "output_text", "image", "image_url", "input_image", "document", "file", "input_file"}

// textOf returns the text of a result: a string, content blocks, or JSON that was saved as it is.
func textOf(content string) string {
	if !strings.HasPrefix(content, "[") {
		return plain(content)
	}
	var texts []string
	blocks := 0
	for c := rawjson.NewCursor(content); c.More(); blocks++ {
		if c.Peek() != '{' {
			return content
		}
		isBlock := false
		for c.More() {
			switch key, value := c.Key(), c.Value(); key {
			case "type":
				isBlock = slices.Contains(blockKinds, plain(value))
			case "text":
				texts = append(texts, plain(value))
			}
		}
		if !isBlock {
			return content
		}
	}
	if blocks == 0 {
		return content
	}
	return strings.Join(texts, "\n")
}
