// Package review is code review, where nothing is merged until the linter and the tests pass on the latest commit.
// All of its Go is generated from review.dendron.
package review

//go:generate go tool dendronc gen .
