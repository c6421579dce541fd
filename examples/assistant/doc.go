// Package assistant puts agents on the support desk: one that walks its tree, one that classifies in a single turn,
// and one that delegates to both. Its tests run them on a scripted model. With a real one, and no Go code:
//
//	MODEL=anthropic/claude-sonnet-5-5 dendron run examples/assistant classify --input '{"ticket": "I was charged twice"}'
package assistant

//go:generate go tool dendronc gen .
