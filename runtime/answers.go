package runtime

import (
	"errors"
	"fmt"
	"hash/crc32"
	"slices"

	"github.com/dendronc/dendron/runtime/internal/once"
)

// A walk remembers every call id, so that none runs twice, but only the latest answers.
const (
	maxAnswers     = 64
	maxAnswerBytes = 256 << 10
)

// answer is how a call with an id ended.
type answer struct {
	Outcome Outcome  `json:"outcome,omitempty"`
	Text    string   `json:"text,omitempty"`
	JSON    bool     `json:"json,omitempty"`
	Labels  []string `json:"labels,omitempty"`
	Cause   string   `json:"cause,omitempty"`
}

type savedAnswer struct {
	ID     string `json:"id"`
	Digest uint32 `json:"digest"`
	answer
}

type answers struct{ once.Log[uint32, answer] }

// digest tells a repeat of a call from another call that reuses its id.
func digest(tool Tool, args []byte) uint32 {
	return crc32.Update(crc32.ChecksumIEEE(args), crc32.IEEETable, []byte(tool.Name()))
}

func (as *answers) record(p *Pending, a answer) {
	if p.id != "" && !p.walk.noAnswers {
		as.add(p.id, p.digest, a)
	}
}

func (as *answers) add(id string, digest uint32, a answer) {
	entry := once.Entry[uint32, answer]{ID: id, Digest: digest, Answer: a, Size: len(a.Text) + len(a.Cause)}
	as.Add(entry, once.Limits{MaxAnswers: maxAnswers, MaxBytes: maxAnswerBytes})
}

func (as *answers) save() []savedAnswer {
	saved := make([]savedAnswer, len(as.Kept()))
	for i, e := range as.Kept() {
		saved[i] = savedAnswer{e.ID, e.Digest, e.Answer}
	}
	return saved
}

func (as *answers) restore(s *savedWalk) error {
	if err := as.Forgotten.Decode(s.Forgotten); err != nil {
		return fmt.Errorf("%w: %w", errDamaged, err)
	}
	for _, a := range s.Answers {
		if a.Outcome > Unknown {
			return errDamaged
		}
		as.add(a.ID, a.Digest, a.answer)
	}
	return nil
}

// recall returns an error if the call's id has been used. The walk is locked.
func (w *Walk) recall(p *Pending) error {
	name := p.tool.Alias()
	a, err := w.answers.Find(p.id, p.digest)
	if err != nil {
		return w.callError(name, Refused, err)
	}
	if a == nil {
		return nil
	}
	repeated := &Repeated{}
	if a.Outcome == Succeeded {
		repeated.Result = Result{Text: a.Text, JSON: a.JSON, Labels: slices.Clone(a.Labels), Repeated: true}
	}
	if a.Outcome != Succeeded || a.Cause != "" {
		err := w.callError(name, a.Outcome, errors.New(a.Cause))
		err.result = a.Text
		repeated.Err = err
	}
	return repeated
}
