package diag

// Syntax and loading. Each code is explained in docs/diagnostics/syntax.md.
const (
	Syntax          Code = 101
	SourceTooLarge  Code = 102
	UnreadableFile  Code = 103
	MissingPackage  Code = 104
	PackageMismatch Code = 105
	BadImport       Code = 106
	ImportCycle     Code = 107
)
