// Package loopback keeps servers on this machine unless they are told otherwise.
package loopback

import (
	"net/netip"
	"net/url"
	"strings"
)

// ByDefault puts an address with no host, such as ":8080" or "8080", on loopback.
func ByDefault(address string) string {
	if !strings.Contains(address, ":") {
		address = ":" + address
	}
	if strings.HasPrefix(address, ":") {
		address = "127.0.0.1" + address
	}
	return address
}

// Is reports whether a host, with or without a port, is loopback. It looks up no name.
func Is(hostPort string) bool {
	host := (&url.URL{Host: hostPort}).Hostname()
	address, err := netip.ParseAddr(host)
	return err == nil && address.IsLoopback() || strings.EqualFold(host, "localhost")
}
