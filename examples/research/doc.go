// Package research is literature research, where only a paper that has been read can be cited.
// All of its Go is generated from research.dendron.
package research

//go:generate go tool dendronc gen .
