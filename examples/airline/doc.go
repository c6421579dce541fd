// Package airline is an airline desk. A tree authenticates the customer, and rules then judge each request by the
// booking that it names.
// All of its Go is generated from airline.dendron.
package airline

//go:generate go tool dendronc gen .
