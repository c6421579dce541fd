package search

import "github.com/dendronc/dendron/runtime/table"

// Index is the table.Search section of a program: a table.Strings of the parts below.
type Index string

// Version changes with the layout of an Index, and with how text becomes terms.
const Version = 1

// The parts of an Index. A term is a stem, and is named by its place among the sorted stems.
const (
	PartHeader   = iota // Uint32s: Version, and the length of the longest name
	PartFolds           // Folds
	PartNames           // Index from a name's key, or from NUL and its exact spelling, to Uint32s of tools
	PartWords           // Lexicon from a word of the catalog to its term<<ClassBits | its Class
	PartStems           // Lexicon from a stem to its term
	PartSorted          // Strings: each term's stem
	PartShown           // Strings: a word for each term, to show in reasons
	PartTerms           // Strings: a Term for each term
	PartTools           // Strings: a Tool for each tool
	PartSpelling        // Index from a SpellingKey to Uint32s: the Letters and the place in PartSpelled of each word
	PartSpelled         // Strings: the words that a typo can be corrected to
	PartModel           // the name of the embedding model, if there is one
	PartCenter          // Uint32s: the bits of each float32 of the model's mean vector
	PartVectors         // Strings: each tool's vector less the mean, as int8s; empty for a tool that has none
	PartCount
)

// Class says how much a word tells about a request.
type Class uint8

// The classes of word.
const (
	Content Class = iota
	Weak          // "get", "show": it counts for little, and a tool does not fit on it alone
	Filler        // "the", "on": it counts only in a name, where it tells turn_on from turn_off
	Link          // "then": a filler that starts a new clause

	ClassBits = 2
)

// Field is the part of a tool's declaration that a term comes from.
type Field uint8

// The fields, strongest first.
const (
	InName Field = iota
	InTags
	InDescription
	InParameters
	InExamples
	InNotes
)

func (f Field) String() string {
	return [...]string{"name", "tags", "description", "parameters", "examples", "notes"}[f]
}

// Weights are stored as whole numbers, so that an index has the same bytes on every platform.
const (
	RarityUnit  = 16  // of a term's inverse document frequency
	WeightUnit  = 100 // of a term's weight in one tool
	RelatedUnit = 16  // of a related tool's score

	MaxTerms = 1 << 21
)

// Term is a table.Uint32s: the term's rarity, the number of its kin, the number of its related tools, and then
// those two lists and its postings. Each element of the three is an Entry: a term and its share in 255ths, a tool
// and its score, a tool and the term's weight there.
type Term string

// Entry packs a term or a tool with a weight from 1 to 255.
func Entry(id int32, weight int) int32 { return id<<8 | int32(min(max(weight, 1), 255)) }

// entry is an Entry or a ToolEntry, as it is read back.
type entry uint32

func firstEntry(list table.Uint32s) entry { return entry(first(list)) }

func (e entry) id() int32       { return int32(e >> 8) }
func (e entry) weight() float32 { return float32(int32(e & 255)) }

func (t Term) rarity() float32 { return float32(first(table.Uint32s(t))) / RarityUnit }

func (t Term) lists() (kin, related, postings table.Uint32s) {
	u := table.Uint32s(t)
	kinEnd := 12 + 4*first(u[4:])
	relatedEnd := kinEnd + 4*first(u[8:])
	return u[12:kinEnd], u[kinEnd:relatedEnd], u[relatedEnd:]
}

// Tool is a table.Uint32s: the sum of the rarities of the terms in the tool's name, and then a ToolEntry for each
// of its terms, in the order in which they first appear.
type Tool string

// ToolEntry packs a term with its strongest field in one tool, and its weight there.
func ToolEntry(term int32, field Field, weight int) int32 { return Entry(term<<3|int32(field), weight) }

func (e entry) term() uint32 { return uint32(e >> 11) }
func (e entry) field() Field { return Field(e >> 8 & 7) }

// parts is an Index taken apart.
type parts struct {
	all          table.Strings
	words, stems Lexicon
	spelling     table.Index
	terms, tools table.Strings
}

func (x Index) open() parts {
	all := table.Strings(x)
	if table.Uint32s(all.At(PartHeader)).At(0) != Version {
		panic("dendron: the search tables come from another version of dendronc; run go generate")
	}
	return parts{
		all:      all,
		words:    Lexicon(all.At(PartWords)),
		stems:    Lexicon(all.At(PartStems)),
		spelling: table.Index(all.At(PartSpelling)),
		terms:    table.Strings(all.At(PartTerms)),
		tools:    table.Strings(all.At(PartTools)),
	}
}

func (p *parts) list(part int) table.Strings { return table.Strings(p.all.At(part)) }

// first is Uint32s.At(0), in the form that a loop over a shrinking list compiles to one load.
func first(u table.Uint32s) uint32 {
	return uint32(u[0]) | uint32(u[1])<<8 | uint32(u[2])<<16 | uint32(u[3])<<24
}
