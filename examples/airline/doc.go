// Package airline is an airline desk, which authenticates a customer and then takes requests in any order, each under policy.
// All of its Go is generated from airline.dendron.
package airline

//go:generate go tool dendronc gen .
