package diag

// Mistakes in trees.
const (
	UnknownStep     Code = 401
	AmbiguousStep   Code = 402
	UnknownTag      Code = 403
	UnknownLabel    Code = 404
	UnknownTree     Code = 405
	RecursiveTree   Code = 406
	MisplacedItem   Code = 407
	UnknownArgument Code = 408
	MissingArgument Code = 409
	RepeatedItem    Code = 410
	BadLimit        Code = 411
	ToolNameClash   Code = 412
	TreeTooLarge    Code = 413
)

// Mistakes that proofs and tests find.
const (
	BrokenAssertion Code = 501
	MissingCase     Code = 502
	DeadBranch      Code = 503
	UnreachableStep Code = 504
	OfferedTogether Code = 505
	ProofTooLarge   Code = 506
	BadTest         Code = 507
	FailedTest      Code = 508
)
