// Package desk is the generated package whose calls are measured.
package desk

//go:generate go run github.com/dendronc/dendron/cmd/dendronc gen .
