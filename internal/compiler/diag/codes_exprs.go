package diag

// Mistakes in expressions and templates.
const (
	ExprSyntax      Code = 301
	ExprUnknownName Code = 302
	ExprNoField     Code = 303
	ExprNoMember    Code = 304
	ExprType        Code = 305
	ExprUnguarded   Code = 306
	ExprFunction    Code = 307
	ExprArguments   Code = 308
	ExprSecret      Code = 309
	ExprBadLiteral  Code = 310
	ExprAlwaysFails Code = 311
	ExprTooLarge    Code = 312
	ExprTemplate    Code = 313
)
