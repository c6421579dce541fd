package runtime

import (
	"bytes"
	"errors"
	"hash/crc32"
	"hash/fnv"
	"slices"
)

// A walk remembers every call id, so that none runs twice, but only the latest answers.
const (
	maxAnswers     = 64
	maxAnswerBytes = 256 << 10
)

// answer is how a call with an id ended.
type answer struct {
	ID      string   `json:"id"`
	Digest  uint32   `json:"digest"`
	Outcome Outcome  `json:"outcome,omitempty"`
	Text    string   `json:"text,omitempty"`
	JSON    bool     `json:"json,omitempty"`
	Labels  []string `json:"labels,omitempty"`
	Cause   string   `json:"cause,omitempty"`
}

func (a *answer) size() int { return len(a.Text) + len(a.Cause) }

type answers struct {
	latest    []answer
	bytes     int
	forgotten []byte // the mark of each older id, which keeps a long walk cheap to save
}

// digest tells a repeat of a call from another call that reuses its id.
func digest(tool Tool, args []byte) uint32 {
	return crc32.Update(crc32.ChecksumIEEE(args), crc32.IEEETable, []byte(tool.Name()))
}

// mark stands for an id in eight bytes. A chance match would refuse a call, and never repeat one.
func mark(id string) []byte {
	h := fnv.New64a()
	h.Write([]byte(id))
	return h.Sum(make([]byte, 0, 8))
}

func (as *answers) record(p *Pending, a answer) {
	if p.id != "" && !p.walk.noAnswers {
		a.ID, a.Digest = p.id, p.digest
		as.add(a)
	}
}

func (as *answers) add(a answer) {
	as.latest = append(as.latest, a)
	as.bytes += a.size()
	for len(as.latest) > maxAnswers || len(as.latest) > 1 && as.bytes > maxAnswerBytes {
		as.bytes -= as.latest[0].size()
		as.forgotten = append(as.forgotten, mark(as.latest[0].ID)...)
		as.latest[0] = answer{}
		as.latest = as.latest[1:]
	}
}

// recall returns an error if the call's id has been used. The walk is locked.
func (w *Walk) recall(p *Pending) error {
	name := p.tool.Alias()
	i := slices.IndexFunc(w.answers.latest, func(a answer) bool { return a.ID == p.id })
	switch {
	case i < 0 && bytes.Contains(w.answers.forgotten, mark(p.id)):
		return w.callError(name, Refused, errors.New("a call with its id was made before, and the answer is no longer kept"))
	case i < 0:
		return nil
	case w.answers.latest[i].Digest != p.digest:
		return w.callError(name, Refused, errors.New("its call id was used for a different call"))
	}
	a, repeated := &w.answers.latest[i], &Repeated{}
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
