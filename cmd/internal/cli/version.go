package cli

import "runtime/debug"

// Release is the tag of a released binary, which the linker sets; see .goreleaser.yaml. It is empty in any other build.
var Release string

func version() string {
	if Release != "" {
		return Release
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
