// Package incident is incident response, where diagnosis comes before a remedy and a health check before closing.
// All of its Go is generated from incident.dendron.
package incident

//go:generate go tool dendronc gen .
