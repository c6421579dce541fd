// Package triage answers tickets with a flow: an agent classifies each while the help pages are searched, and then
// either a person or a second agent takes it. Its tests run it on a scripted model.
package triage

//go:generate go tool dendronc gen .
