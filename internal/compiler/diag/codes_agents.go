package diag

// Mistakes in agents.
const (
	MissingModel        Code = 901
	BadModelName        Code = 902
	AgentConflict       Code = 903
	BadAgentLimit       Code = 904
	BadAgentOption      Code = 905
	DoubtfulAgentOption Code = 906
)
