package model

import "encoding/json"

// Role says whose turn a message is.
type Role string

// The roles. A conversation begins with a user message, and the roles then alternate.
const (
	User      Role = "user" // a person's words, tool results, and whatever the program has to say
	Assistant Role = "assistant"
)

// Message is one turn. Its JSON form is stored with conversations.
//
// A provider sends the parts of a user message in the order Results, Text, then Added and Removed. Some APIs refuse
// text that follows results, so the text is sent as the end of the last result, unless FromPerson is set.
type Message struct {
	Role Role   `json:"role"`
	Text string `json:"text,omitempty"`

	// Results answers every call of the message before, in the same order.
	Results []Result `json:"results,omitempty"`
	// FromPerson keeps Text out of the results, where a model would not take it for the user's words.
	// It gets a turn of its own instead.
	FromPerson bool `json:"from_person,omitempty"`
	// Added and Removed name tools of the request that come into view or leave it here.
	Added   []string `json:"added,omitempty"`
	Removed []string `json:"removed,omitempty"`

	Calls  []Call  `json:"calls,omitempty"`
	Native *Native `json:"native,omitempty"`
}

// Call is a model's call of a tool.
type Call struct {
	// ID is the provider's. It may be empty or repeated, as some servers have it; a provider that needs an id
	// to pair a call with its result makes one from the call's place in the conversation.
	ID   string `json:"id,omitempty"`
	Name string `json:"name"`
	Args string `json:"args"` // as the model wrote them, so perhaps not JSON
}

// Result answers a call.
type Result struct {
	ID     string `json:"id,omitempty"` // the call's
	Name   string `json:"name"`
	Text   string `json:"text"`
	Failed bool   `json:"failed,omitempty"`
}

// Native is an assistant message as its provider sent it, with thinking blocks and signatures.
// It is sent back in place of Text and Calls, but only to the model that wrote it.
type Native struct {
	Provider string          `json:"provider"`
	Model    string          `json:"model"`
	Data     json.RawMessage `json:"data"`
	// Form is the provider's note of how it wrote the request. Signatures cover that, so later requests follow it.
	Form uint8 `json:"form,omitempty"`
}
