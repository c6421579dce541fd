// Package support is a shop's support desk: six tools, a prompt, and the tree that orders them.
// All of its Go is generated from support.dendron. To see it work, run
//
//	go run ./examples/support/demo
package support

//go:generate go tool dendronc gen .
