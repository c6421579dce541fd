package diag

// Findings about search.
const (
	BadEmbeddings   Code = 801
	StaleEmbeddings Code = 802
	AlikeTools      Code = 803
	StrayExample    Code = 804
)
