// Package local is a small support desk for a model that runs on your own machine. It has one agent with the flat
// list of tools and one with a tree. To compare them under llama.cpp, run
//
//	examples/local/compare.sh -hf HuggingFaceTB/SmolLM2-360M-Instruct-GGUF
package local

//go:generate go tool dendronc gen .
