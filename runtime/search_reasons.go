package runtime

import "strconv"

// Reason is one word of a request that leads to a tool.
type Reason struct {
	Kind    ReasonKind `json:"kind"`
	Word    string     `json:"word"`              // as the request has it
	Matched string     `json:"matched,omitempty"` // the tool's word, where it is another
	// Field is where the tool has the word: "name", "tags", "description", "parameters", "examples" or "notes".
	Field string `json:"field,omitempty"`
}

// ReasonKind is the way in which a word leads to a tool.
type ReasonKind string

// The kinds of reason.
const (
	ReasonName    ReasonKind = "name"    // it is the tool's name
	ReasonWord    ReasonKind = "word"    // the tool has it, in some form
	ReasonTypo    ReasonKind = "typo"    // it is a misspelling of one of the tool's words
	ReasonSimilar ReasonKind = "similar" // it shares its start, or a part, with one of them
	ReasonRelated ReasonKind = "related" // the embedding model put it near the tool
)

// Explain says which words of a request lead to a tool, strongest first. A tool that a hybrid search found by the
// meaning of the whole request may have none.
func (p *Program) Explain(text string, tool Tool) []Reason {
	if tool.program != p {
		return nil
	}
	var reasons []Reason
	for _, found := range p.searchIndex().Explain(text, tool.id) {
		kind := [...]ReasonKind{ReasonName, ReasonWord, ReasonTypo, ReasonSimilar, ReasonRelated}[found.How]
		reason := Reason{Kind: kind, Word: found.Word, Matched: found.Matched}
		if kind != ReasonRelated {
			reason.Field = found.Field.String()
		}
		reasons = append(reasons, reason)
	}
	return reasons
}

func (r Reason) String() string {
	word := strconv.Quote(r.Word)
	switch r.Kind {
	case ReasonName:
		return word + " is its name"
	case ReasonRelated:
		return word + " is related"
	case ReasonTypo:
		word += " as " + strconv.Quote(r.Matched)
	case ReasonSimilar:
		word += " like " + strconv.Quote(r.Matched)
	}
	return word + " in " + r.Field
}
