package diag

// Declarations. Each code is explained in docs/diagnostics/declarations.md.
const (
	UnknownType        Code = 201
	UnknownTool        Code = 202
	UnknownPrompt      Code = 203
	UnknownServer      Code = 204
	UnknownPackage     Code = 205
	Redeclared         Code = 206
	BadName            Code = 207
	TypeCycle          Code = 208
	EndlessType        Code = 209
	EmptyType          Code = 210
	UnknownAttribute   Code = 211
	MisplacedAttribute Code = 212
	BadAttribute       Code = 213
	BadLiteral         Code = 214
	BadDefault         Code = 215
	BadClause          Code = 216
	ClauseConflict     Code = 217
	ForeignExtend      Code = 218
	BadServer          Code = 219
	BadRoute           Code = 220
	UnionTooLarge      Code = 221
	UncheckedFormat    Code = 222
)
