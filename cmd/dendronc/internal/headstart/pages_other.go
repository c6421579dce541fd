//go:build !linux

package headstart

func useHugePages(int) {}
