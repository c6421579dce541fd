// Package mcpblock writes the content blocks of an MCP result. Anthropic's API takes text in the same form.
package mcpblock

import (
	"cmp"
	"encoding/base64"
	"strings"

	"github.com/dendronc/dendron/internal/rawjson"
	"github.com/dendronc/dendron/runtime/jsonv"
)

// Text returns a block of text.
func Text(text string) jsonv.Value { return rawjson.Object("type", `"text"`, "text", jsonv.Text(text)) }

// Binary returns the body of a response as an image, as audio, or else as a resource, by its media type.
func Binary(media string, body []byte) jsonv.Value {
	data := jsonv.Text(base64.StdEncoding.EncodeToString(body))
	mimeType := jsonv.Text(cmp.Or(media, "application/octet-stream"))
	if kind, _, _ := strings.Cut(media, "/"); kind == "image" || kind == "audio" {
		return rawjson.Object("type", jsonv.Text(kind), "mimeType", mimeType, "data", data)
	}
	// The request's own address may hold a secret.
	resource := rawjson.Object("uri", `"dendron:response"`, "mimeType", mimeType, "blob", data)
	return rawjson.Object("type", `"resource"`, "resource", resource)
}
