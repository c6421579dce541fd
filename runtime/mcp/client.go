package mcp

import (
	"context"
	"crypto/rand"
	"slices"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// This file finds out what a client can do, from what it says of itself. An older client on HTTP says it only in the
// handshake, so the answers are written into its session id.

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
	if older := olderRequestIn(ctx); older != nil {
		return strings.Contains(older.session, canAskMark)
	}
	return canAsk(c.message.ClientCapabilities())
}

func (c *call) clientHidesText(ctx context.Context) bool {
	if older := olderRequestIn(ctx); older != nil {
		return strings.Contains(older.session, hidesTextMark)
	}
	// ClientInfo would encode and decode this again, at every call.
	if info, ok := c.message.Params.Meta[sdk.MetaKeyClientInfo].(map[string]any); ok {
		name, _ := info["name"].(string)
		return hidesText(name)
	}
	info := c.message.ClientInfo()
	return info != nil && hidesText(info.Name)
}
