package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/dendronc/dendron/bench/internal/measure"
)

func readLines(path string) []string {
	return strings.Split(string(measure.Must(os.ReadFile(path))), "\n")
}

// ruleLines counts the lines of rules.dendron that are neither empty nor only a comment.
func (d *domain) ruleLines() (count int) {
	measure.Output(measure.Command("", measure.Dendronc(), "fmt", "--check", d.source()))
	for _, line := range readLines(d.source("rules.dendron")) {
		if line = strings.TrimSpace(line); line != "" && !strings.HasPrefix(line, "//") {
			count++
		}
	}
	return count
}

var (
	clauseLine  = regexp.MustCompile(`:(\d+):\d+$`)
	sentenceEnd = regexp.MustCompile(`([.!]) ([A-Z])`)
)

// sentencesFor returns what the written policy says at the places that a clause's comment names.
func (d *domain) sentencesFor(at string) (quoted []string) {
	first := measure.Must(strconv.Atoi(clauseLine.FindStringSubmatch(at)[1]))
	policy := readLines(filepath.Join(d.corpus, "policy.md"))
	rules := readLines(d.source("rules.dendron"))[first-1:]
	depth := indentOf(rules[0])
	for i, line := range rules {
		if i > 0 && indentOf(line) <= depth {
			break
		}
		_, places, _ := strings.Cut(line, " // ")
		for place := range strings.FieldsSeq(places) {
			number, nth, hasNth := strings.Cut(place, ".")
			text := strings.TrimLeft(policy[measure.Must(strconv.Atoi(number))-1], "- ")
			if hasNth {
				text = sentences(text)[measure.Must(strconv.Atoi(nth))-1]
			}
			quoted = append(quoted, fmt.Sprintf("policy.md:%s: %s", number, text))
		}
	}
	return quoted
}

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " ")) }

func sentences(text string) []string {
	return strings.Split(sentenceEnd.ReplaceAllString(text, "$1\n$2"), "\n")
}
