package agent

import (
	"encoding/json"
	"strconv"

	"github.com/dendronc/dendron/internal/sibling"
	"github.com/dendronc/dendron/internal/texts"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/internal/once"
	"github.com/dendronc/dendron/runtime/model"
)

// state is all that one agent's loop knows. Its JSON is part of a stored conversation.
//
// JSON values are held as strings, so that nothing can reorder their keys or round their numbers.
type state struct {
	ID     string        `json:"id"`
	Agent  string        `json:"agent"`
	Args   string        `json:"args"`
	Talks  bool          `json:"talks,omitempty"` // plain text goes to the user, and ends the turn
	Mode   string        `json:"mode,omitempty"`
	System string        `json:"system,omitempty"`
	Told   *runtime.Told `json:"told"`
	InView []string      `json:"in_view,omitempty"` // in native mode

	// Messages ends with the model's latest reply, and Next is the answer to it as far as that is known.
	Messages  []model.Message `json:"-"`
	Next      model.Message   `json:"next"`
	Said      string          `json:"said,omitempty"`      // what the user adds to Next
	Answering bool            `json:"answering,omitempty"` // that reply has not been dealt with in full
	CutOff    bool            `json:"cut_off,omitempty"`
	Delegate  *state          `json:"delegate,omitempty"` // the agent that its current call is running
	Effects   bool            `json:"effects,omitempty"`  // it has tried a tool that is not safe to repeat

	turn

	// What only a stored state has: its walk, the key of its latest chunk of messages, and the messages after that.
	Walk    string            `json:"walk,omitempty"`
	Chunk   string            `json:"chunk,omitempty"`
	Recent  []json.RawMessage `json:"recent,omitempty"`
	encoded int               // the messages that are in a chunk or in Recent

	// While it runs.
	walk   *runtime.Walk
	budget *budget
}

// turn is what starts afresh with each message from the user.
type turn struct {
	Steps   int      `json:"steps,omitempty"`
	Misses  int      `json:"misses,omitempty"` // replies in a row that neither used a tool nor gave a result
	Spent   spending `json:"spent,omitzero"`
	Result  string   `json:"result,omitempty"`
	Replied bool     `json:"replied,omitempty"` // with text for the user
	Refused bool     `json:"refused,omitempty"`
}

func (s *state) ended() bool { return !s.Answering && (s.Result != "" || s.Replied) }

func (s *state) reply() *model.Message { return &s.Messages[len(s.Messages)-1] }

// callID names the current call by its place, since a model's own ids may be missing or repeated.
func (s *state) callID() string {
	return s.ID + "/" + strconv.Itoa(len(s.Messages)/2) + "." + strconv.Itoa(len(s.Next.Results)+1)
}

// suspend lets other walks of the session go on, if the run has stopped with a call still open.
func (s *state) suspend() {
	if s.walk == nil {
		return
	}
	if open := s.walk.Running(); open != nil {
		sibling.Runtime.Suspend(open)
	}
}

// tell adds a paragraph to the next message.
func (s *state) tell(text string) { s.Next.Text = texts.Paragraphs(s.Next.Text, text) }

// doubtIfEffects gives the failure of an agent that has had effects an unknown outcome, so that it is not called again.
func (s *state) doubtIfEffects(err error) error {
	if s != nil && s.Effects {
		return once.InDoubt(err)
	}
	return err
}
