// Package denden holds the messages and gRPC stubs of the Den Den protocol, generated from ../proto.
package denden

// Version is the protocol's version, which every response bears.
const Version = "1.0"

// DefaultAddress is where a hub listens, and a client looks, unless told otherwise.
const DefaultAddress = "127.0.0.1:9700"

// The error codes. The denial codes are in package agent.
const (
	InvalidRequest  = "INVALID_REQUEST"
	SubagentFailure = "ERR_SUBAGENT_FAILURE"
	SubagentTimeout = "ERR_SUBAGENT_TIMEOUT"
	HubBusy         = "ERR_HUB_BUSY" // Dendron's own, and the only one that is retryable
)

// The environment variables that a hub gives to a command, and a client reads.
const (
	AddressVariable  = "DENDEN_ADDR"
	AgentIDVariable  = "DENDEN_AGENT_ID"
	ParentIDVariable = "DENDEN_PARENT_AGENT_ID"
	RunIDVariable    = "DENDEN_RUN_ID"
	TimeoutVariable  = "DENDEN_TIMEOUT"
)
