package via

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/dendronc/dendron/internal/check"
	"github.com/dendronc/dendron/internal/rawjson"
	"github.com/dendronc/dendron/internal/texts"
	"github.com/dendronc/dendron/runtime/internal/mcpblock"
	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/table"
)

const (
	maxResponseBytes = 32 << 20
	maxErrorBytes    = 4 << 10 // that an error quotes
)

// emptyIsNull reports whether an empty response is read as null. Otherwise it is its status line, which says
// more than a null that strays, but must not pass for a string that the API sent.
func emptyIsNull(tool *table.Tool) bool {
	return tool.Result != nil && (!tool.Loose || check.Takes(tool.Result, jsonv.NullKind) || check.Takes(tool.Result, jsonv.StringKind))
}

// readResponse returns a successful response as an MCP result.
func readResponse(response *http.Response, emptyIsNull bool) (jsonv.Value, error) {
	body, err := io.ReadAll(io.LimitReader(response.Body, maxResponseBytes+1))
	if err != nil {
		return "", fmt.Errorf("reading the response: %w", err)
	}
	if len(body) > maxResponseBytes {
		return "", fmt.Errorf("the response is larger than the limit of %d MiB", maxResponseBytes>>20)
	}
	var block jsonv.Value
	switch text, media, ok := asText(response.Header, body); {
	case len(body) == 0 && emptyIsNull:
		block = mcpblock.Text("null")
	case len(body) == 0:
		block = mcpblock.Text(response.Status)
	case ok:
		block = mcpblock.Text(text)
	default:
		block = mcpblock.Binary(media, body)
	}
	return rawjson.Object("content", jsonv.List(block)), nil
}

func (a *api) statusError(response *http.Response) error {
	// More is read than is quoted, so that the cut cannot leave half of a secret.
	body, _ := io.ReadAll(io.LimitReader(response.Body, 16*maxErrorBytes)) // the status says enough without it
	message := response.Status
	if wait := response.Header.Get("Retry-After"); wait != "" {
		message += " (Retry-After: " + wait + ")"
	}
	if text, _, ok := asText(response.Header, body); ok {
		text = texts.Truncate(a.Secrets.Hide(strings.TrimSpace(text)), maxErrorBytes)
		message = texts.Join(": ", message, text)
	}
	return errors.New(message)
}

// asText decodes a body by its byte-order mark or its declared character set, unless it is binary.
func asText(header http.Header, body []byte) (text, media string, ok bool) {
	media, params, _ := mime.ParseMediaType(cmp.Or(header.Get("Content-Type"), http.DetectContentType(body)))
	kind, _, _ := strings.Cut(media, "/")
	declared := kind == "text" || strings.HasSuffix(media, "json") || strings.HasSuffix(media, "+xml") || media == "application/xml"
	if !declared && (kind == "image" || kind == "audio" || media == "application/pdf" || !utf8.Valid(body) || bytes.IndexByte(body, 0) >= 0) {
		return "", media, false
	}
	charset, err := htmlindex.Get(params["charset"])
	if err != nil {
		charset = encoding.Nop
	}
	decoded, _, err := transform.Bytes(unicode.BOMOverride(charset.NewDecoder()), body)
	return string(decoded), media, err == nil
}
