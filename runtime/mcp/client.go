package mcp

import (
	"context"
	"crypto/rand"
	"slices"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// What the gateway knows of a client is all the client's own claim. For an older one on HTTP, it is in the session id.

func canAsk(client *sdk.ClientCapabilities) bool {
	return client != nil && client.Elicitation != nil && (client.Elicitation.Form != nil || client.Elicitation.URL == nil)
}

// hidesText reports whether a client shows the model nothing else when a result is structured.
func hidesText(client string) bool {
	client = strings.ToLower(client)
	return slices.ContainsFunc([]string{"claude-code", "codex", "visual studio code", "opencode"}, func(known string) bool {
		return strings.HasPrefix(client, known)
	})
}

const (
	canAskMark    = "asks."
	hidesTextMark = "structured."
)

// newSessionID returns an id from which any replica can tell what the client said in its handshake.
func newSessionID(handshake *sdk.InitializeParams) string {
	id := rand.Text()
	if canAsk(handshake.Capabilities) {
		id = canAskMark + id
	}
	if handshake.ClientInfo != nil && hidesText(handshake.ClientInfo.Name) {
		id = hidesTextMark + id
	}
	return id
}

func (c *call) clientCanAsk(ctx context.Context) bool {
	if e := exchangeOf(ctx); e != nil {
		return strings.Contains(e.session, canAskMark)
	}
	return canAsk(c.message.ClientCapabilities())
}

func (c *call) clientHidesText(ctx context.Context) bool {
	if e := exchangeOf(ctx); e != nil {
		return strings.Contains(e.session, hidesTextMark)
	}
	// ClientInfo would encode and decode this again, at every call.
	if info, ok := c.message.Params.Meta[sdk.MetaKeyClientInfo].(map[string]any); ok {
		name, _ := info["name"].(string)
		return hidesText(name)
	}
	info := c.message.ClientInfo()
	return info != nil && hidesText(info.Name)
}
