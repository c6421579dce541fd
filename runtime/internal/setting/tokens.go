package setting

import (
	"slices"
	"sync"
)

// loginMask stands for any token of an OAuth login.
const loginMask = maskStart + "OAuth token]"

// maxTokens is how many are remembered for each login: its access and refresh tokens, and the two pairs before them.
const maxTokens = 6

// tokens are the credentials that a back end gets while it runs.
type tokens struct {
	mu      sync.RWMutex
	byOwner map[string][]string
	masker  masker
}

// AddToken makes every copy of s mask a token of the login that belongs to owner.
func (s Secrets) AddToken(owner, token string) {
	t := s.tokens
	t.mu.Lock()
	defer t.mu.Unlock()
	known := t.byOwner[owner]
	if len(token) < minBytesInErrors || slices.Contains(known, token) {
		return
	}
	t.byOwner[owner] = append(known[max(len(known)+1-maxTokens, 0):], token)
	var all []secret
	for _, texts := range t.byOwner {
		for _, text := range texts {
			all = append(all, secret{text, loginMask, true})
		}
	}
	t.masker = newMasker(all, func(secret) bool { return true })
}

func (t *tokens) hide(text string) string {
	if t == nil {
		return text
	}
	t.mu.RLock()
	current := t.masker
	t.mu.RUnlock()
	return current.hide(text)
}
