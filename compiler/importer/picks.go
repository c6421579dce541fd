package importer

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/dendronc/dendron/grammar"
	"github.com/dendronc/dendron/internal/nearmiss"
)

// picksPrefix starts the second line of a file that holds only some of its source's tools.
const picksPrefix = "// Picked with "

var pickFlag = regexp.MustCompile(`--(only|skip) ("(?:[^"\\]|\\.)*")`)

// flags writes the patterns as they would be given to the command.
func (o *Options) flags() string {
	var words []string
	for _, pattern := range o.Only {
		words = append(words, "--only", strconv.Quote(pattern))
	}
	for _, pattern := range o.Skip {
		words = append(words, "--skip", strconv.Quote(pattern))
	}
	return strings.Join(words, " ")
}

// recall takes each list of patterns that is nil from an earlier import, which may be nil too. It reports whether
// that gave any.
func (o *Options) recall(earlier *grammar.Source) bool {
	if earlier == nil {
		return false
	}
	_, rest, _ := strings.Cut(earlier.Text, "\n")
	line, _, _ := strings.Cut(rest, "\n")
	if !strings.HasPrefix(line, picksPrefix) {
		return false
	}
	before := len(o.Only) + len(o.Skip)
	lists := map[string][]string{}
	for _, match := range pickFlag.FindAllStringSubmatch(line, -1) {
		if pattern, err := strconv.Unquote(match[2]); err == nil {
			lists[match[1]] = append(lists[match[1]], pattern)
		}
	}
	if o.Only == nil {
		o.Only = lists["only"]
	}
	if o.Skip == nil {
		o.Skip = lists["skip"]
	}
	return len(o.Only)+len(o.Skip) > before
}

// picker decides which tools are imported, and finds the patterns that have no effect.
type picker struct {
	only, skip []*pick
	seen       map[string]bool // every name, path and tag, for a near miss
	passedOver map[string]bool // by name
}

type pick struct {
	flag, pattern string
	expression    *regexp.Regexp
	used          bool
}

func newPicker(options Options) *picker {
	return &picker{only: newPicks("--only", options.Only), skip: newPicks("--skip", options.Skip), seen: map[string]bool{}, passedOver: map[string]bool{}}
}

func newPicks(flag string, patterns []string) (picks []*pick) {
	for _, pattern := range patterns {
		text, below := strings.ToValidUTF8(strings.TrimSpace(pattern), "\uFFFD"), ""
		if strings.HasPrefix(text, "/") {
			text, below = strings.TrimSuffix(text, "/"), "([/#?:].*)?"
		}
		source := "(?is)^" + strings.ReplaceAll(regexp.QuoteMeta(text), `\*`, ".*") + below + "$"
		picks = append(picks, &pick{flag: flag, pattern: pattern, expression: regexp.MustCompile(source)})
	}
	return picks
}

// wants reports whether to import the tool that has this name, and these tags and path.
func (p *picker) wants(name string, others ...string) bool {
	if len(p.only)+len(p.skip) == 0 {
		return true
	}
	labels := append([]string{name}, others...)
	for _, label := range labels {
		p.seen[label] = true
	}
	picked, skipped := anyMatches(p.only, labels) || len(p.only) == 0, anyMatches(p.skip, labels)
	if skipped || !picked {
		p.passedOver[name] = true
		return false
	}
	return true
}

// anyMatches tries every pick, so that each one that matches is marked as used.
func anyMatches(picks []*pick, labels []string) (found bool) {
	for _, pick := range picks {
		if slices.ContainsFunc(labels, pick.expression.MatchString) {
			pick.used, found = true, true
		}
	}
	return found
}

type unmatchedError struct{ *pick }

func (e unmatchedError) Error() string {
	return fmt.Sprintf("%s %q matches no tag, path or name", e.flag, e.pattern)
}

// check refuses a pattern that matched nothing, since a misspelt --skip would let in what it was to keep out.
func (p *picker) check(picked int) error {
	for _, pick := range slices.Concat(p.only, p.skip) {
		switch {
		case pick.used:
			continue
		case len(p.seen) == 0:
			return fmt.Errorf("%s picks from an API or a list of tools, and this document has neither", pick.flag)
		}
		var err error = unmatchedError{pick}
		if near, ok := nearmiss.Nearest(strings.Trim(pick.pattern, "*"), slices.Values(slices.Sorted(maps.Keys(p.seen)))); ok {
			err = fmt.Errorf("%w (did you mean %q?)", err, near)
		}
		return err
	}
	if picked == 0 && len(p.passedOver) > 0 {
		return errors.New("--skip leaves no tool to import")
	}
	return nil
}
