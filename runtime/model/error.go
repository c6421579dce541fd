package model

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"
	"time"
)

// Error is a request that gave no reply. It wraps nothing, since an SDK's error holds the request and its key.
type Error struct {
	Model      string // with its prefix
	Status     int    // of HTTP; 0 if no response came or it broke off
	Code       string // the provider's word for the cause
	Message    string
	RequestID  string
	RetryAfter time.Duration // the wait that the server asked for
	Transient  bool          // the same request may succeed later
	Attempts   int
}

func (e *Error) Error() string {
	text := e.Model + ": "
	if e.Status != 0 {
		text += fmt.Sprintf("status %d: ", e.Status)
	}
	text += cmp.Or(e.Message, http.StatusText(e.Status))
	var notes []string
	if e.Code != "" {
		notes = append(notes, e.Code)
	}
	if e.RequestID != "" {
		notes = append(notes, "request "+e.RequestID)
	}
	if e.RetryAfter > 0 {
		notes = append(notes, "retry after "+e.RetryAfter.String())
	}
	if e.Attempts > 1 {
		notes = append(notes, fmt.Sprint(e.Attempts, " attempts"))
	}
	if notes == nil {
		return text
	}
	return text + " (" + strings.Join(notes, "; ") + ")"
}
