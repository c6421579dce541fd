// Package headername lets the compiler and the runtime agree on which names mean one HTTP header.
package headername

import (
	"slices"
	"strings"
)

// Same reports whether a server may take two names for one header. Those that pass headers on as variables cannot
// tell "_" from "-".
func Same(a, b string) bool {
	return strings.EqualFold(strings.ReplaceAll(a, "_", "-"), strings.ReplaceAll(b, "_", "-"))
}

// IsProtocol reports whether HTTP itself uses a header, so that no argument may set it.
func IsProtocol(name string) bool {
	return slices.ContainsFunc([]string{"Host", "Content-Length", "Transfer-Encoding", "Connection", "Upgrade"},
		func(other string) bool { return Same(name, other) })
}
