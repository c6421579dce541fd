package diag

// Mistakes in rules, keys and functions.
const (
	EmptyRule        Code = 1101
	BadKey           Code = 1102
	BadFetch         Code = 1103
	BadScreen        Code = 1104
	RuleNameTaken    Code = 1105
	BadFunction      Code = 1106
	PlainReason      Code = 1107
	HiddenShown      Code = 1108
	HiddenRemoved    Code = 1109
	HiddenPinUnnamed Code = 1110
)
