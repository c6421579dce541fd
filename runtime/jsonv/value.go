// Package jsonv holds the JSON values that walks keep and expressions read.
package jsonv

// Value is valid, compact JSON text. The empty Value stands for an absent one and reads as null.
//
// Keeping the text, and not a tree, keeps every digit and the order of keys, and makes a walk cheap to save.
type Value string

// Null is JSON's null.
const Null Value = "null"
