package wire

import (
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/dendronc/dendron/internal/texts"
	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/model"
)

// Blank stands in for a message with nothing in it, which most APIs refuse.
const Blank = "(nothing)"

// Turn is one message, as a provider's encoder is given it.
type Turn struct {
	*model.Message
	Index int
	// IDs pair the message's calls, or its results, and are unique in the conversation.
	IDs []string
	// Interim means that more of the same message follows.
	Interim bool
}

// memo holds the encoded messages that no later request will write differently.
type memo struct {
	model   string
	encoded List
	count   int // of the messages in encoded
	// apart is the number of first messages that the first release sent this model, with text apart from results.
	// They stay so, since signatures cover them.
	apart int
	ids   map[string]int // for each call id, the place of the first call that had it
}

// unsettled is the number of last messages that are encoded anew each time. The very last may be replaced after a
// failure, and the one of that role before it may carry a cache mark.
const unsettled = 3

// History returns the items in first, followed by the request's messages as encode writes them. It keeps its work in
// the request's Memo, so the list is valid only until the request is used again.
func (c *Config) History(request *Request, first List, encode func(*List, Turn)) List {
	m, _ := request.Memo.(*memo)
	messages, name := request.Messages, c.fullName()
	if m == nil || m.model != name || m.count > max(len(messages)-unsettled, 0) {
		m = &memo{model: name, encoded: first, ids: map[string]int{}}
		for i := range messages {
			if c.Native(&messages[i]) != nil && Form(messages[i].Native.Form)&textInResults == 0 {
				m.apart = i
			}
		}
		request.Memo = m
	}
	list, settled := m.encoded, len(m.encoded)
	for i := m.count; i < len(messages); i++ {
		turn := Turn{Message: &messages[i], Index: i}
		if turn.Role == model.Assistant {
			turn.IDs = m.callIDs(i, turn.Calls)
		} else if i > 0 {
			turn.IDs = m.callIDs(i-1, messages[i-1].Calls)
		}
		if i >= m.apart && len(turn.Results) > 0 && strings.TrimSpace(turn.Text) != "" {
			encodeResultsAndText(&list, turn, encode)
		} else {
			encode(&list, turn)
		}
		if i < len(messages)-unsettled {
			m.count, settled = i+1, len(list)
		}
	}
	m.encoded = list[:settled]
	return list
}

// acknowledgment stands between results and a person's words.
const acknowledgment = "Noted."

// encodeResultsAndText writes a message so that no text directly follows a result. Gemini and Mistral refuse that,
// and Claude learns from it to answer results with nothing.
func encodeResultsAndText(list *List, turn Turn, encode func(*List, Turn)) {
	message := *turn.Message
	if message.FromPerson {
		encode(list, Turn{Message: &model.Message{Role: model.User, Results: message.Results}, Index: turn.Index, IDs: turn.IDs, Interim: true})
		encode(list, Turn{Message: &model.Message{Role: model.Assistant, Text: acknowledgment}, Index: turn.Index, Interim: true})
		message.Results = nil
	} else {
		message.Results = slices.Clone(message.Results)
		last := &message.Results[len(message.Results)-1]
		last.Text, message.Text = texts.Paragraphs(last.Text, message.Text), ""
	}
	turn.Message = &message
	encode(list, turn)
}

// callIDs returns an id for each call of a message: the provider's own if it is unique and every API takes it, and
// otherwise one made from the call's place.
func (m *memo) callIDs(message int, calls []model.Call) []string {
	const perMessage, maxIDLength = 1 << 16, 40
	ids := make([]string, len(calls))
	for i, call := range calls {
		place := message*perMessage + i
		if first, used := m.ids[call.ID]; used && first != place || call.ID != portable(call.ID) || len(call.ID) > maxIDLength {
			ids[i] = fmt.Sprintf("dendron_%d_%d", message, i)
		} else {
			ids[i], m.ids[call.ID] = call.ID, place
		}
	}
	return ids
}

// portable returns a name or id that every API takes in a history.
func portable(text string) string {
	text = strings.Map(func(r rune) rune {
		if r == '-' || '0' <= r && r <= '9' || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' {
			return r
		}
		return '_'
	}, text)
	if text == "" {
		return "_"
	}
	return text[:min(len(text), 64)]
}

// ToolName returns a call's tool as a JSON string. A model may invent a name that its API would refuse in a history.
func ToolName(name string) string { return `"` + portable(name) + `"` }

// Arguments returns a call's arguments if they are an object, and an empty one if not: servers parse the history,
// and one bad call would fail every later request. The call's result says what was wrong.
func Arguments(args string) string {
	if value, err := jsonv.Parse([]byte(args)); err != nil || value.Kind() != jsonv.ObjectKind {
		return "{}"
	}
	return args
}

// UserText returns a user message's text, and false if there is none to send.
func (t Turn) UserText() (string, bool) {
	if strings.TrimSpace(t.Text) == "" {
		return Blank, len(t.Results) == 0
	}
	return t.Text, true
}

// ResultText is a result for an API that has no mark for failures.
func ResultText(result model.Result) string {
	if result.Failed {
		return "Error: " + result.Text
	}
	return result.Text
}

// Native returns what a message keeps for this model, or nil. Signatures hold only for the model that made them, so a
// fallback model gets nil, and builds the message from Text and Calls alone.
func (c *Config) Native(message *model.Message) []byte {
	if native := message.Native; native != nil && native.Provider == c.Provider.String() && native.Model == c.Name {
		return native.Data
	}
	return nil
}

// NativeItems yields the objects in the list that a message keeps for this model.
func (c *Config) NativeItems(message *model.Message) iter.Seq[Object] {
	return func(yield func(Object) bool) {
		data, err := jsonv.Parse(c.Native(message))
		if err != nil || data.Kind() != jsonv.ListKind {
			return
		}
		for item := range data.Items() {
			if !yield(ObjectOf(item)) {
				return
			}
		}
	}
}

// checkTurns returns an error unless the roles alternate and every call has a result.
func checkTurns(messages []model.Message) error {
	if len(messages)%2 == 0 {
		return errors.New("a request's messages must begin and end with the user's")
	}
	calls := 0
	for i := range messages {
		message := &messages[i]
		if want := [...]model.Role{model.User, model.Assistant}[i%2]; message.Role != want {
			return fmt.Errorf("message %d has the role %q, where the roles alternate and %q is next", i, message.Role, want)
		}
		if message.Role == model.User && len(message.Results) != calls {
			return fmt.Errorf("message %d has %d results for %d calls", i, len(message.Results), calls)
		}
		calls = len(message.Calls)
	}
	return nil
}
