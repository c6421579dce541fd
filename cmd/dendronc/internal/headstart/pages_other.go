//go:build !linux

package headstart

func adviseHugePages(int) bool { return false }
