package mcpclient

import (
	"testing"
	"time"
)

// Hurry shortens some kinds of patience until the test ends.
func Hurry(t *testing.T, to time.Duration, kinds ...string) {
	before := patience
	t.Cleanup(func() { patience = before })
	for _, kind := range kinds {
		*map[string]*time.Duration{
			"probe": &patience.probe, "handshake": &patience.handshake, "report": &patience.report,
			"page": &patience.page, "afterTimeout": &patience.afterTimeout,
		}[kind] = to
	}
}
