// Package team has a lead agent delegate to an agent in its own process, and to a shell script that asks the user.
// Its tests run it on a scripted model. The scripts need no model at all:
//
//	dendron run examples/team reviewer --input '{"note": "Search is faster."}'
//	dendron run examples/team shirker --input '{"task": "Write the notes."}'
package team

//go:generate go tool dendronc gen .
