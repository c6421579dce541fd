// Package search ranks tools for a request, from an index that internal/compiler/index built and that is read in place.
//
// Text is cut into words, and each word is reduced to its stem, which is here called a term. For each term the index
// has its rarity, which is its inverse document frequency, and three lists:
//
//   - postings: the tools that have the term, each with the term's weight in that tool
//   - kin: the terms that start alike, such as "repo" and "repositori"
//   - related: the tools that lack the term but are near it in meaning
//
// A word that the index lacks is tried as a typo, and then as two words. A request is also cut into clauses, at the
// ends of sentences and at words such as "then", since one request may ask for several tools.
//
// A search has two passes. The first adds up the postings of the request's rarer terms, to find a few dozen
// candidates. The second scores each candidate from its own list of terms, where it is cheap to see what postings
// cannot show: how much of the tool's name the request covers, which words stand side by side, and which clause of
// the request the tool answers.
//
// Buffers are pooled, so that a search does not allocate.
package search
