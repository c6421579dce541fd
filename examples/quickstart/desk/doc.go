// Package desk is the quickstart's three tools and their tree, generated from desk.dendron.
package desk

//go:generate go tool dendronc gen .
