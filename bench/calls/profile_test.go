package main

import "testing"

// BenchmarkGatedCall is for profiles. The figures that count come from running the area.
func BenchmarkGatedCall(b *testing.B) {
	for _, size := range sizes() {
		b.Run(size.name, func(b *testing.B) {
			call := withDendron(size.args)
			for b.Loop() {
				call()
			}
		})
	}
}
