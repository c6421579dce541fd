package mcp

import (
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode"
	"unicode/utf16"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/audit"
	"github.com/dendronc/dendron/runtime/internal/callname"
	"github.com/dendronc/dendron/runtime/store"
)

const (
	approvalTTL = 10 * time.Minute
	questionKey = "approval"
	signingKey  = "gateway/signing-key"
)

var (
	errCannotAsk  = errors.New("this client cannot ask its user, since it does not support elicitation")
	errCannotWait = errors.New("this client cannot ask its user while another tool is running")
	errAsked      = errors.New("the user is being asked")
	errDismissed  = errors.New("the user gave no answer")
	errSpent      = errors.New("that approval has been used already")
	errBadState   = &refusal{"bad request state", "The requestState is not one that this server gave for this call, so nothing ran. Call again without it."}
)

// approval is a call's part in the round trip by which a sessionless client asks its user.
type approval struct {
	answered *ticket             // the ticket that came back with the repeated call
	action   string              // the user's answer: accept, decline or cancel
	question *sdk.CallToolResult // to send in place of a result
	granted  bool                // a person has said yes to something about this call
}

// question is one thing that the gateway asks a person.
type question struct {
	tool    string
	warning string // what to know first, one thing to a line
	request string
	args    string
	digest  string // in hex; an answer is for the question with this digest alone
}

// ticket binds a question to one call. It goes to the client signed, so any replica can take the answer.
type ticket struct {
	Version int    `json:"v"`
	Nonce   string `json:"nonce"`
	Walk    string `json:"walk,omitempty"`
	Session string `json:"session,omitempty"` // from audit.WalkName
	Call    []byte `json:"call"`              // a digest of the tool, its final arguments and what rules ask
	Expires int64  `json:"expires"`
}

// Approve is the runtime.Approver that asks the user of the client whose call ctx comes from.
// A Server's walks have it already. Give it to the agents and flows that run behind one.
func Approve(ctx context.Context, pending runtime.Approval) (bool, error) {
	c, _ := ctx.Value(callKey{}).(*call)
	if c == nil {
		return false, runtime.ErrNoApprover
	}
	name, warning := pending.Tool.Name(), pending.Question
	if doubted, err := c.isDoubted(ctx, pending); err != nil {
		return false, err
	} else if doubted {
		warning = strings.TrimSpace(doubtAbout(name) + "\n" + warning)
	}
	return c.confirm(ctx, question{
		tool: name, warning: warning, request: "Allow " + name + " with these arguments?", args: string(pending.Args),
		digest: callname.Asked(warning, pending.Args, name),
	})
}

// confirm puts a question to the client's user.
func (c *call) confirm(ctx context.Context, q question) (bool, error) {
	action, err := c.ask(ctx, q)
	switch {
	case err != nil:
		return false, err
	case action == "accept":
		c.approval.granted = true
		return true, c.logApproval(q, "granted")
	case action == "decline":
		return false, c.logApproval(q, "denied")
	}
	return false, errDismissed
}

func (c *call) ask(ctx context.Context, q question) (action string, err error) {
	if !c.clientCanAsk(ctx) {
		return "", errCannotAsk
	}
	if isSessionless(c.message.Params.Meta) {
		return c.askByRoundTrip(ctx, q)
	}
	if err := c.logApproval(q, "asked"); err != nil {
		return "", err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, approvalTTL, errDismissed)
	defer cancel()
	if older := olderRequestIn(ctx); older != nil {
		return older.ask(ctx, q.form())
	}
	answer, err := c.message.Session.Elicit(ctx, q.form())
	if err != nil {
		return "", err
	}
	return answer.Action, nil
}

// form has no fields to fill in: accepting it is the approval.
func (q question) form() *sdk.ElicitParams {
	var message strings.Builder
	for line := range strings.Lines(q.warning) {
		message.WriteString(escapeHidden(strings.TrimSuffix(line, "\n")) + "\n")
	}
	message.WriteString(escapeHidden(q.request))
	if q.args != "" {
		message.WriteString("\n" + escapeHidden(q.args))
	}
	return &sdk.ElicitParams{
		Mode:            "form",
		Message:         message.String(),
		RequestedSchema: json.RawMessage(`{"type":"object","properties":{}}`),
	}
}

// escapeHidden escapes the characters that could hide or reorder what a person is asked to approve.
func escapeHidden(text string) string {
	var b strings.Builder
	for _, r := range text {
		if unicode.IsGraphic(r) {
			b.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&b, `\u%04x`, unit)
		}
	}
	return b.String()
}

// askByRoundTrip answers the first try of a call with a question and a ticket. The client repeats the call with the
// ticket and its user's answer.
func (c *call) askByRoundTrip(ctx context.Context, q question) (action string, err error) {
	if runtime.Calling(ctx) != nil {
		return "", errCannotWait // the client would repeat the outer call
	}
	s := c.server
	digest, _ := hex.DecodeString(q.digest) // it is hex
	if t := c.approval.answered; t != nil && hmac.Equal(t.Call, digest) && time.Now().Unix() < t.Expires {
		if c.approval.action != "accept" {
			return c.approval.action, nil
		}
		// The mark outlasts the ticket even if the replicas' clocks differ.
		_, err := s.config.Store.Put(ctx, s.keyFor("spent", t.Nonce), nil, store.Absent, 6*approvalTTL)
		if errors.Is(err, store.ErrConflict) {
			return "", errSpent
		}
		return c.approval.action, s.storeFailure(err)
	}
	t := ticket{Version: 1, Nonce: rand.Text(), Session: audit.WalkName(c.session), Call: digest, Expires: time.Now().Add(approvalTTL).Unix()}
	if !c.isFirstWithID { // its handle is not yet that of any walk
		t.Walk = c.handle
	}
	state, err := s.sign(ctx, t)
	if err != nil {
		return "", s.storeFailure(err)
	}
	if err := c.logApproval(q, "asked"); err != nil {
		return "", err
	}
	c.approval.question = &sdk.CallToolResult{InputRequests: sdk.InputRequestMap{questionKey: q.form()}, RequestState: state}
	return "", errAsked
}

// readApproval takes in the answer that a repeated call brings.
func (c *call) readApproval(ctx context.Context) error {
	params := c.message.Params
	if params.RequestState == "" {
		return nil
	}
	t, err := c.server.verify(ctx, params.RequestState)
	if err != nil {
		return err
	}
	if t.Session != "" && t.Session != audit.WalkName(c.session) || t.Session == "" && c.handle != "" && c.handle != t.Walk {
		return errBadState
	}
	c.handle = t.Walk // the first try may have started it
	if answer, _ := params.InputResponses[questionKey].(*sdk.ElicitResult); answer != nil {
		c.approval.answered, c.approval.action = t, answer.Action
		if c.request.ID == "" {
			c.request.ID = "approval-" + t.Nonce // so that a client which lost the result gets it again
		}
	}
	return nil
}

func (s *Server) sign(ctx context.Context, t ticket) (string, error) {
	body, _ := json.Marshal(t) // strings and numbers cannot fail
	mac, err := s.mac(ctx, body)
	return base64.RawURLEncoding.EncodeToString(append(mac, body...)), err
}

func (s *Server) verify(ctx context.Context, state string) (*ticket, error) {
	signed, err := base64.RawURLEncoding.Strict().DecodeString(state)
	if err != nil || len(signed) < sha256.Size {
		return nil, errBadState
	}
	mac, err := s.mac(ctx, signed[sha256.Size:])
	if err != nil {
		return nil, err
	}
	t := new(ticket)
	if !hmac.Equal(mac, signed[:sha256.Size]) || json.Unmarshal(signed[sha256.Size:], t) != nil || t.Version != 1 {
		return nil, errBadState
	}
	return t, nil
}

// mac signs with the store's key, which the first replica to need it makes.
func (s *Server) mac(ctx context.Context, body []byte) ([]byte, error) {
	if s.key.Load() == nil {
		_, err := s.config.Store.Put(ctx, signingKey, []byte(rand.Text()+rand.Text()), store.Absent, 0)
		if err != nil && !errors.Is(err, store.ErrConflict) {
			return nil, err
		}
		entry, err := s.config.Store.Get(ctx, signingKey)
		if err != nil {
			return nil, err
		}
		s.key.Store(&entry.Value)
	}
	mac := hmac.New(sha256.New, *s.key.Load())
	mac.Write([]byte(s.scope))
	mac.Write(body)
	return mac.Sum(nil), nil
}

// storeFailure logs a store's error, and returns one that the model may see.
func (s *Server) storeFailure(err error) error {
	if err == nil {
		return nil
	}
	s.config.Logger.Error("the store failed", "error", err)
	return errServerFailed
}
