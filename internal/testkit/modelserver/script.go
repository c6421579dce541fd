package modelserver

import (
	"net/http"

	"github.com/dendronc/dendron/runtime/model"
)

// Request is a request of any API, in one form.
type Request struct {
	Provider, Model string
	Streamed        bool
	Header          http.Header
	Body            []byte

	System  string
	Turns   []Turn
	InView  []string // the tools whose definitions the model can see
	Allowed []string // nil if there is no allow-list
	Forced  string
	Usage   model.Usage // as the reply reports it

	number      int
	version     string       // of Gemini's API, as the path has it
	definitions []definition // declared up front, whether deferred or not
	prompt      []string     // what follows the tools and the system prompt, piece by piece
	caches      bool
	unsigned    bool // the model gives no signatures
}

// Turn is all that one side says before the other speaks.
type Turn struct {
	Assistant bool
	Text      string
	Calls     []model.Call
	Results   []model.Result

	signature string
	start     int // in the prompt
}

// Last returns the turn that is to be answered.
func (r *Request) Last() Turn { return r.Turns[len(r.Turns)-1] }

// Reply is what the server is to answer.
type Reply struct {
	Text, Thinking string
	Calls          []model.Call // those with no id are given one; Gemini's arguments must be JSON
	Stop           model.Stop

	Status     int // if not zero, the reply is an error, with Text as its message
	RetryAfter string
	Fault      Fault

	signature string
}

// Fault is a way for a reply to go wrong.
type Fault int

// The faults.
const (
	NoFault    Fault = iota
	Silence          // not even headers come
	Stall            // part of the body comes, and then nothing
	Reset            // part of the body comes, and the connection is dropped
	Truncate         // part of the body comes, and it ends as if it were whole
	ErrorEvent       // part of a stream comes, and then an error
)

// Say is a reply of text.
func Say(text string) Reply { return Reply{Text: text} }

// Call is a reply of calls, each given as a name and then its arguments.
func Call(namesAndArgs ...string) (reply Reply) {
	for i := 0; i < len(namesAndArgs); i += 2 {
		reply.Calls = append(reply.Calls, model.Call{Name: namesAndArgs[i], Args: namesAndArgs[i+1]})
	}
	return reply
}

// Script gives the replies in order, and then errors.
func Script(replies ...Reply) func(*Request) Reply {
	return func(*Request) (next Reply) {
		if len(replies) == 0 {
			return Reply{Status: http.StatusBadRequest, Text: "the script has no more replies"}
		}
		next, replies = replies[0], replies[1:]
		return next
	}
}
