package wire

import (
	"cmp"
	"crypto/tls"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/dendronc/dendron/internal/texts"
	"github.com/dendronc/dendron/runtime/internal/setting"
	"github.com/dendronc/dendron/runtime/model"
)

// ErrUnfinished is a reply that ended before the provider said that it had.
var ErrUnfinished = errors.New("it ends too soon")

// Failure is an error as any of the providers writes it, in a body or in a stream.
type Failure struct {
	Message string
	Code    Text // a word, or a status of HTTP
	Type    string
	Status  Text
	Details json.RawMessage
	// Metadata is where OpenRouter passes on the error of the provider behind it.
	Metadata json.RawMessage
}

// UnmarshalJSON also takes a bare message, which is what local servers send.
func (f *Failure) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		return json.Unmarshal(data, &f.Message)
	}
	type plain Failure
	return json.Unmarshal(data, (*plain)(f))
}

// Err returns the error for a failure that came inside a successful HTTP response.
// It is transient unless it blames the request.
func (f *Failure) Err() error {
	e := f.asError()
	if status, err := strconv.Atoi(string(f.Code)); err == nil {
		e.Transient = e.Transient && transientStatus(status)
	}
	for _, blame := range []string{"invalid", "authentication", "permission", "not_found", "context_length", "too_large", "policy", "image", "residency"} {
		e.Transient = e.Transient && !strings.Contains(f.Type+e.Code, blame)
	}
	return e
}

func (f *Failure) asError() *model.Error {
	e := &model.Error{Message: f.Message, Code: string(f.Code)}
	if _, err := strconv.Atoi(e.Code); err == nil || e.Code == "" {
		e.Code = cmp.Or(string(f.Status), f.Type)
	}
	var metadata struct{ Raw Text }
	if json.Unmarshal(f.Metadata, &metadata) == nil {
		e.Message = texts.Join(": ", e.Message, string(metadata.Raw))
	}
	e.Transient = !isOutOfCredit(e.Code) && !isOutOfCredit(f.Type)
	var details []struct{ RetryDelay string }
	_ = json.Unmarshal(f.Details, &details) // only Gemini's details are a list
	for _, detail := range details {
		if delay, err := time.ParseDuration(detail.RetryDelay); err == nil {
			e.RetryAfter = max(delay, 0)
		}
	}
	return e
}

// isOutOfCredit knows the codes of a 429 that does not pass with time.
func isOutOfCredit(code string) bool {
	return code == "insufficient_quota" || code == "credit_balance_exhausted" || strings.HasPrefix(code, "billing_")
}

func statusError(response *http.Response) *model.Error {
	body, _ := io.ReadAll(io.LimitReader(response.Body, 1<<20))
	var envelope struct{ Error Failure }
	if json.Unmarshal(body, &envelope) != nil || envelope.Error.Message == "" {
		envelope.Error.Message = string(body)
	}
	e := envelope.Error.asError()
	e.Status = response.StatusCode
	e.RetryAfter = cmp.Or(retryAfter(response.Header), e.RetryAfter)
	e.Transient = e.Transient && transientStatus(e.Status)
	if should, err := strconv.ParseBool(response.Header.Get("X-Should-Retry")); err == nil {
		e.Transient = should
	}
	if e.Status < http.StatusBadRequest {
		e.Message = "the server redirects the request; set the base URL to where it leads"
	}
	return e
}

func transientStatus(status int) bool {
	return status == http.StatusRequestTimeout || status == http.StatusConflict ||
		status == http.StatusTooManyRequests || status >= http.StatusInternalServerError
}

func retryAfter(header http.Header) time.Duration {
	const maxDelay = 1000 * time.Hour // keeps the product from overflowing
	text, unit := header.Get("Retry-After-Ms"), time.Millisecond
	if text == "" {
		text, unit = header.Get("Retry-After"), time.Second
	}
	if n, err := strconv.ParseFloat(text, 64); err == nil && n > 0 {
		return time.Duration(min(n*float64(unit), float64(maxDelay)))
	}
	if at, err := http.ParseTime(text); err == nil {
		return max(time.Until(at), 0)
	}
	return 0
}

const badBaseURL = "the base URL is not of the form http://host:port/path"

// describe turns any error of an attempt into one that is safe to show.
func (c *Config) describe(err error, response *http.Response) *model.Error {
	e, ok := errors.AsType[*model.Error](err)
	if !ok {
		e = &model.Error{Message: err.Error()}
		if strings.Contains(e.Message, "WithBaseURL failed") {
			e.Message = badBaseURL
		}
	}
	if failed, ok := errors.AsType[*url.Error](err); ok {
		for inner := failed; ok; inner, ok = errors.AsType[*url.Error](inner.Err) {
			failed = inner
		}
		e.Message = failed.Err.Error() // without the URL, which may hold a key
		if address, err := url.Parse(failed.URL); err == nil && address.Host != "" {
			_, untrusted := errors.AsType[*tls.CertificateVerificationError](failed)
			e.Message, e.Transient = "cannot reach "+address.Host+": "+e.Message, !untrusted
		} else {
			e.Message = badBaseURL + ": " + e.Message
		}
	}
	if response != nil {
		e.RequestID = cmp.Or(response.Header.Get("Request-Id"), response.Header.Get("X-Request-Id"))
	}
	hide := c.keyHider(response)
	e.Message, e.Code, e.RequestID = hide(e.Message), hide(e.Code), hide(e.RequestID)
	const maxMessageBytes = 2000 // the cut comes after the masking, or it could leave part of a key
	e.Message = texts.Truncate(strings.Join(strings.Fields(e.Message), " "), maxMessageBytes)
	return e
}

// minKeyBytes leaves out the stand-ins that local servers take for a key, since masking one would garble the message.
const minKeyBytes = 6

// keyHider returns a function that masks every credential that a server or an SDK could quote.
func (c *Config) keyHider(response *http.Response) func(string) string {
	values := []string{c.APIKey, c.BaseURL}
	for _, name := range c.secretVariables {
		values = append(values, os.Getenv(name))
	}
	var header http.Header
	if response != nil && response.Request != nil {
		header = response.Request.Header
	}
	return setting.HideKeys("[redacted]", minKeyBytes, values, header)
}
