package diag

// Mistakes in flows.
const (
	FlowCycle     Code = 1001
	RecursiveFlow Code = 1002
	UnknownNode   Code = 1003
	NodeNameTaken Code = 1004
	FlowResult    Code = 1005
	NodeType      Code = 1006
	RouteCase     Code = 1007
	DeadArm       Code = 1008
	BadNodeOption Code = 1009
	FlowTooLong   Code = 1010
)
