package diag

// Mistakes that keep a package from becoming Go.
const (
	GoNameCollision Code = 701
	NoGoImportPath  Code = 702
	GoMainImported  Code = 703
)
