package mcpclient

import (
	"net/http"
	"strings"
)

// RoundTrip adds the protocol's version, which the SDK tells only to a connection that is not wrapped. It also bounds
// the responses that the SDK reads whole.
func (t *tap) RoundTrip(request *http.Request) (*http.Response, error) {
	const header = "Mcp-Protocol-Version"
	if version := t.version.Load(); version != nil && request.Header.Get(header) == "" {
		request = request.Clone(request.Context())
		request.Header.Set(header, *version)
	}
	response, err := t.http.RoundTrip(request)
	if err == nil && (response.StatusCode != http.StatusOK || !strings.HasPrefix(response.Header.Get("Content-Type"), "text/event-stream")) {
		response.Body = http.MaxBytesReader(nil, response.Body, maxMessageBytes)
	}
	return response, err
}
