package runtime

import (
	"errors"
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
	Strays  bool     `json:"strays,omitempty"`
	Labels  []string `json:"labels,omitempty"`
	Cause   string   `json:"cause,omitempty"`
	Running bool     `json:"running,omitempty"` // the call has been set aside, and this holds its place
}

type savedAnswer struct {
	ID     string `json:"id"`
	Digest uint32 `json:"digest"`
	answer
	TooLarge bool `json:"too_large,omitempty"` // so only its id is remembered
	Replaces bool `json:"replaces,omitempty"`  // the answer that has held its place
}

type answers struct {
	once.Log[uint32, answer]
	added []savedAnswer // since the walk's changes were last taken, if they are wanted
}

// digest tells a repeat of a call from another call that reuses its id.
func digest(tool Tool, args []byte) uint32 {
	return crc32.Update(crc32.ChecksumIEEE(args), crc32.IEEETable, []byte(tool.Name()))
}

func (as *answers) record(p *Pending, a answer) {
	if p.id == "" || p.walk.noAnswers {
		return
	}
	saved := savedAnswer{ID: p.id, Digest: p.digest, answer: a}
	if len(p.id)+a.size() > maxAnswerBytes {
		saved = savedAnswer{ID: p.id, TooLarge: true}
	}
	saved.Replaces = p.aside != nil
	as.add(saved)
	if p.walk.journaling {
		as.added = append(as.added, saved)
	}
}

func (a *answer) size() int { return len(a.Text) + len(a.Cause) }

func (as *answers) add(a savedAnswer) {
	entry := once.Entry[uint32, answer]{ID: a.ID, Digest: a.Digest, Answer: a.answer, Size: a.size()}
	if a.TooLarge {
		entry.Size = maxAnswerBytes + 1
	}
	if a.Replaces {
		as.Remove(a.ID)
	}
	as.Add(entry, once.Limits{MaxAnswers: maxAnswers, MaxBytes: maxAnswerBytes})
}

// save returns answers, and the marks of older ids. Changes need no marks, since adding the answers makes them.
func (as *answers) save(what saving) (saved []savedAnswer, forgotten []byte) {
	added := as.added
	if what != copyAll {
		as.added = nil
	}
	if what == takeChanges {
		return added, nil
	}
	saved = make([]savedAnswer, len(as.Kept()))
	for i, e := range as.Kept() {
		saved[i] = savedAnswer{ID: e.ID, Digest: e.Digest, answer: e.Answer}
	}
	return saved, as.Forgotten.Encode()
}

func (as *answers) restore(saved []savedAnswer, forgotten []byte) error {
	if len(forgotten) > 0 {
		if err := as.Forgotten.Decode(forgotten); err != nil {
			return err
		}
	}
	for _, a := range saved {
		if a.Outcome > Unknown {
			return errors.New("an answer has no known outcome")
		}
		as.add(a)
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
	if a.Running {
		return w.callError(name, Refused, errStillRunning)
	}
	repeated := &Repeated{}
	if a.Outcome == Succeeded {
		repeated.Result = Result{Text: a.Text, JSON: a.JSON, Strays: a.Strays, Labels: slices.Clone(a.Labels), Repeated: true}
	}
	if a.Outcome != Succeeded || a.Cause != "" {
		err := w.callError(name, a.Outcome, errors.New(a.Cause))
		err.result = a.Text
		repeated.Err = err
	}
	return repeated
}
