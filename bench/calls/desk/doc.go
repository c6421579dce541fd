// Package desk is the generated package whose calls are measured.
package desk

//go:generate go tool dendronc gen .
