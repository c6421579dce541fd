// Package modelfields knows the fields of the providers' requests that a user may add to.
package modelfields

// IsReserved reports whether a field is written anew for each request, so that no setting may replace it.
func IsReserved(name string) bool {
	switch name {
	case "tools", "messages", "input", "contents", "stream":
		return true
	}
	return false
}
