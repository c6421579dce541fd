package index

import "github.com/dendronc/dendron/internal/search"

// The constants of weighing, in hundredths.
const (
	saturation   = 120 // BM25's k1
	lengthEffect = 50  // BM25's b

	// What one use of a word counts for, where one in the description or in a note counts for 100.
	nameCount      = 150
	parameterCount = 50
	exampleCount   = 33

	// Examples give a tool more ways to match, which would push the tools that have none down the ranking.
	// To offset that, all the weights of a tool with examples are lowered, by up to this much.
	maxExampleDiscount = 35

	// A related tool scores this for each standard deviation beyond chanceNearness.
	relatedScore = 150
)

const (
	exampleHalf    = 10 // with this many words of examples, the discount is half of maxExampleDiscount
	chanceNearness = 10 // in tenths of a deviation

	// fillerRarity stands in for the rarity of a filler, which is common in requests though few names have it.
	fillerRarity = search.RarityUnit / 4
)
