package diag

// The limits of providers.
const (
	TooManyTools Code = 601
	AliasClash   Code = 602
)
