// Package shop is the generated package whose rules are measured.
package shop

//go:generate go tool dendronc gen .
