package mcp

import (
	"context"
	"crypto/rand"
	"slices"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// client is what the gateway must know of the program at the other end. It is all the client's own claim.
type client struct {
	canAsk    bool // it can put a form before its user
	hidesText bool // when a result is structured, it shows the model nothing else
}

func newClient(info *sdk.Implementation, can *sdk.ClientCapabilities) (c client) {
	c.canAsk = can != nil && can.Elicitation != nil && (can.Elicitation.Form != nil || can.Elicitation.URL == nil)
	if info != nil {
		name := strings.ToLower(info.Name)
		c.hidesText = slices.ContainsFunc([]string{"claude-code", "codex", "visual studio code", "opencode"}, func(known string) bool {
			return strings.HasPrefix(name, known)
		})
	}
	return c
}

const (
	canAskMark    = "asks."
	hidesTextMark = "structured."
)

// sessionID returns a new id from which any replica can tell what the client said in its handshake.
func (c client) sessionID() string {
	id := rand.Text()
	if c.canAsk {
		id = canAskMark + id
	}
	if c.hidesText {
		id = hidesTextMark + id
	}
	return id
}

func (c *call) client(ctx context.Context) client {
	if e := exchangeOf(ctx); e != nil {
		return client{canAsk: strings.Contains(e.session, canAskMark), hidesText: strings.Contains(e.session, hidesTextMark)}
	}
	return newClient(c.message.ClientInfo(), c.message.ClientCapabilities())
}
