package runtime

import (
	"errors"
	"hash/crc32"
	"slices"
)

// A walk remembers every call id, so that none runs twice, but only the latest answers.
const (
	mostAnswers     = 64
	mostAnswerBytes = 256 << 10
)

// answer is how a call with an id ended.
type answer struct {
	ID        string   `json:"id"`
	Digest    uint32   `json:"digest"`
	Outcome   Outcome  `json:"outcome,omitempty"`
	Text      string   `json:"text,omitempty"`
	JSON      bool     `json:"json,omitempty"`
	Labels    []string `json:"labels,omitempty"`
	Cause     string   `json:"cause,omitempty"`
	Forgotten bool     `json:"forgotten,omitempty"`
}

func (a *answer) size() int { return len(a.Text) + len(a.Cause) }

type answers struct {
	list      []answer
	byID      map[string]int
	forgotten int // the length of the list's forgotten start
	bytes     int
}

// digest tells a repeat of a call from another call that reuses its id.
func digest(tool Tool, args []byte) uint32 {
	return crc32.Update(crc32.ChecksumIEEE(args), crc32.IEEETable, []byte(tool.Name()))
}

func (as *answers) record(p *Pending, a answer) {
	if p.id != "" {
		a.ID, a.Digest = p.id, p.digest
		as.add(a)
	}
}

func (as *answers) add(a answer) {
	if as.byID == nil {
		as.byID = map[string]int{}
	}
	as.byID[a.ID] = len(as.list)
	as.list = append(as.list, a)
	as.bytes += a.size()
	for kept := len(as.list) - as.forgotten; kept > mostAnswers || kept > 1 && as.bytes > mostAnswerBytes; kept-- {
		old := &as.list[as.forgotten]
		as.bytes -= old.size()
		*old = answer{ID: old.ID, Digest: old.Digest, Outcome: old.Outcome, Forgotten: true}
		as.forgotten++
	}
}

// recall returns an error if the call's id has been used. The walk is locked.
func (w *Walk) recall(p *Pending) error {
	i, used := w.answers.byID[p.id]
	if !used {
		return nil
	}
	a, name := &w.answers.list[i], p.tool.Alias()
	switch {
	case a.Digest != p.digest:
		return w.callError(name, Refused, errors.New("its call id was used for a different call"))
	case a.Forgotten:
		return w.callError(name, Refused, errors.New("this call was made before ("+a.Outcome.String()+"), and its answer is no longer kept"))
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
