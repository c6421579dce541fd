// Package callname names a call by its arguments. It stands apart from package once, which every program links,
// because SHA-256 brings a large part of the crypto packages with it.
package callname

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strconv"
)

// Of returns 64 hex digits that stand for one call with exactly these arguments, so that what a person or a hook
// has said of it cannot pass to another. The parts say which call it is. Names are stored, so they must never change.
func Of(args []byte, parts ...string) string {
	var text []byte
	for _, part := range parts {
		text = append(strconv.AppendQuote(text, part), ' ')
	}
	sum := sha256.Sum256(append(text, args...))
	return hex.EncodeToString(sum[:])
}

// Asked is Of for an approval, which stands only for the question that was put. With no question it is Of.
func Asked(question string, args []byte, parts ...string) string {
	if question != "" {
		parts = append(slices.Clip(parts), question)
	}
	return Of(args, parts...)
}
