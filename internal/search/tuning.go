package search

// The constants of ranking at run time; internal/compiler/index has those of building. Scores change little with any of them,
// and they are round on purpose: values fitted to one catalog do not carry over to the next.
const (
	// What a word of the request counts for, where a content word counts for 1.
	weakFactor  = 0.3
	typoFactor  = 0.7
	kinFactor   = 0.5
	splitFactor = 0.5

	nameBonus   = 1.0 // a score grows by this share if the request covers the tool's whole name
	pairBonus   = 0.2 // of the weights of two terms that are neighbors in the request and in the tool
	clauseShare = 0.5 // of a score is for the clause that the tool answers best

	// A tool gains cosineWeight for each unit by which its cosine with the request exceeds cosineFloor.
	cosineWeight = 30.0
	cosineFloor  = 0.1

	minMeaning = 3.0 // at which a tool fits with no word in common
)
