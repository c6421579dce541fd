package measure

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
)

// Header begins the Markdown table that a Report's rows continue.
const Header = "| Area | Measure | Dendron | Peer | Peer's figure | Ratio | Target | Result |\n" +
	"| --- | --- | ---: | --- | ---: | ---: | --- | --- |\n"

// Report prints an area's rows as they are measured.
type Report struct {
	area string
	out  io.Writer
}

// Main runs an area, prints its table on standard output and removes its temporary folders.
// A missed target is a row, not a failure.
func Main(run func(*Report)) {
	defer func() {
		removeTempDirs()
		switch cause := recover().(type) {
		case nil:
		case failure:
			fmt.Fprintln(os.Stderr, cause.error)
			os.Exit(1)
		default:
			panic(cause)
		}
	}()
	fmt.Print(Header)
	run(&Report{area: strings.TrimSuffix(filepath.Base(os.Args[0]), ".exe"), out: os.Stdout})
}

type failure struct{ error }

// Check ends the area if err is not nil.
func Check(err error) {
	if err != nil {
		panic(failure{err})
	}
}

// Must returns v, or ends the area if err is not nil.
func Must[T any](v T, err error) T {
	Check(err)
	return v
}

// Compare adds a row whose target is that ours be at least `times` times better than the peer's. Zero sets no target.
func (r *Report) Compare(name string, ours Quantity, peer string, theirs Quantity, times float64) {
	ratio := ours.advantage(theirs)
	target, result := "", ""
	if times > 0 {
		target, result = "≥ "+digits(times)+"×", verdict(ratio >= times)
	}
	r.row(name, ours.String(), peer, theirs.String(), digits(ratio)+"×", target, result)
}

// AtMost adds a row whose target is a ceiling.
func (r *Report) AtMost(name string, ours, limit Quantity) {
	r.row(name, ours.String(), "", "", "", "≤ "+limit.String(), verdict(ours.value <= limit.value))
}

// AtLeast adds a row whose target is a floor.
func (r *Report) AtLeast(name string, ours, floor Quantity) {
	r.row(name, ours.String(), "", "", "", "≥ "+floor.String(), verdict(ours.value >= floor.value))
}

// Note adds a row with neither peer nor target.
func (r *Report) Note(name string, ours Quantity) { r.row(name, ours.String(), "", "", "", "", "") }

// Skip adds a row that says why something was not measured.
func (r *Report) Skip(name, reason string) { r.row(name, "", "", "", "", "", "skipped: "+reason) }

// Corpus returns a path inside the folder that DENDRON_CORPUS names. If it is unset, the measure called name is skipped.
func (r *Report) Corpus(name string, elem ...string) (path string, ok bool) {
	dir := os.Getenv("DENDRON_CORPUS")
	if dir == "" {
		r.Skip(name, "DENDRON_CORPUS is not set")
		return "", false
	}
	return Must(filepath.Abs(filepath.Join(dir, filepath.Join(elem...)))), true
}

func (r *Report) row(cells ...string) {
	for i, cell := range cells {
		cells[i] = strings.ReplaceAll(cell, "|", `\|`)
	}
	fmt.Fprintf(r.out, "| %s | %s |\n", r.area, strings.Join(cells, " | "))
}

func verdict(met bool) string {
	if met {
		return "met"
	}
	return "**missed**"
}
