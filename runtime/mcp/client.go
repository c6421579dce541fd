package mcp

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/dendronc/dendron/internal/relay"
)

// This file finds out what a client can do, from what it says of itself. An older client on HTTP says it only in the
// handshake, so the answers are written into its session id.

// abilitiesOf returns what the sender of a request can be asked for.
func abilitiesOf(ctx context.Context, session *sdk.ServerSession, meta sdk.Meta) relay.Abilities {
	if older := olderRequestIn(ctx); older != nil {
		return abilitiesInID(older.session)
	}
	if isSessionless(meta) {
		declared, _ := meta[sdk.MetaKeyClientCapabilities].(map[string]any)
		return abilitiesInMeta(declared)
	}
	if handshake := session.InitializeParams(); handshake != nil {
		return abilitiesIn(handshake.Capabilities)
	}
	return 0
}

func abilitiesIn(client *sdk.ClientCapabilities) relay.Abilities {
	if client == nil {
		return 0
	}
	can := onlyIf(client.RootsV2 != nil, relay.Roots)
	if sampling := client.Sampling; sampling != nil {
		can |= relay.Sampling | onlyIf(sampling.Tools != nil, relay.SamplingWithTools) | onlyIf(sampling.Context != nil, relay.SamplingWithContext)
	}
	if modes := client.Elicitation; modes != nil {
		can |= onlyIf(modes.Form != nil || modes.URL == nil, relay.Forms) | onlyIf(modes.URL != nil, relay.URLs)
	}
	return can
}

// abilitiesInMeta reads capabilities as the SDK has decoded them. Its own method would encode them again, at every call.
func abilitiesInMeta(client map[string]any) relay.Abilities {
	can := onlyIf(client["roots"] != nil, relay.Roots)
	if sampling, ok := client["sampling"].(map[string]any); ok {
		can |= relay.Sampling | onlyIf(sampling["tools"] != nil, relay.SamplingWithTools) | onlyIf(sampling["context"] != nil, relay.SamplingWithContext)
	}
	if modes, ok := client["elicitation"].(map[string]any); ok {
		can |= onlyIf(modes["form"] != nil || modes["url"] == nil, relay.Forms) | onlyIf(modes["url"] != nil, relay.URLs)
	}
	return can
}

func onlyIf(has bool, ability relay.Abilities) relay.Abilities {
	if has {
		return ability
	}
	return 0
}

// hidesText reports whether a client shows the model nothing else when a result is structured.
func hidesText(client string) bool {
	client = strings.ToLower(client)
	return slices.ContainsFunc([]string{"claude-code", "codex", "visual studio code", "opencode"}, func(known string) bool {
		return strings.HasPrefix(client, known)
	})
}

const (
	abilitiesMark = "can-"  // two hexadecimal digits follow
	canAskMark    = "asks." // in the ids of the release before, whose clients may still be connected
	hidesTextMark = "structured."
)

// newSessionID returns an id from which any replica can tell what the client said in its handshake.
func newSessionID(handshake json.RawMessage) string {
	var said struct {
		Capabilities map[string]any
		ClientInfo   struct{ Name string }
	}
	_ = json.Unmarshal(handshake, &said) // the SDK reports a mistake
	id := fmt.Sprintf("%s%02x.%s", abilitiesMark, uint8(abilitiesInMeta(said.Capabilities)), rand.Text())
	if hidesText(said.ClientInfo.Name) {
		id = hidesTextMark + id
	}
	return id
}

func abilitiesInID(session string) relay.Abilities {
	_, rest, ok := strings.Cut(session, abilitiesMark)
	if !ok {
		return onlyIf(strings.Contains(session, canAskMark), relay.Forms)
	}
	digits, _, _ := strings.Cut(rest, ".")
	can, _ := strconv.ParseUint(digits, 16, 8) // a client that has changed its id misleads only itself
	return relay.Abilities(can) & relay.Everything
}

func (c *call) clientCanAsk(ctx context.Context) bool {
	return abilitiesOf(ctx, c.message.Session, c.message.Params.Meta)&relay.Forms != 0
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
