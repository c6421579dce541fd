package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/dendronc/dendron/bench/internal/measure"
)

const (
	rounds   = 15
	maxRatio = 2
	growth   = 10
)

// timeReplays compares whole processes, so a replay's figure includes starting dendronc and compiling the policy.
func timeReplays(r *measure.Report) {
	dir := measure.TempDir()
	decoder := filepath.Join(dir, "decode")
	measure.Output(measure.Command(measure.Root("bench"), "go", "build", "-o", decoder, "./replay/testdata/decode.go"))
	decode := func(files ...string) func() *exec.Cmd {
		return func() *exec.Cmd { return measure.Command("", decoder, files...) }
	}
	for _, d := range domains {
		replay := func(file string, flags ...string) func() *exec.Cmd {
			return func() *exec.Cmd { return d.replay(file, flags...) }
		}
		small, large := d.conversations(), filepath.Join(dir, d.name+".jsonl")
		measure.WriteFile(large, strings.Repeat(string(measure.Must(os.ReadFile(small))), growth))
		s := measure.Commands(rounds,
			replay(small), decode(small),
			replay(small, "--data", d.data), decode(small, d.data),
			replay(large, "--data", d.data), decode(large, d.data),
			replay(large),
		)
		compare := func(name string, ours, theirs measure.Sample) {
			r.Compare(d.name+": "+name, ours.Time, "encoding/json", theirs.Time, 1.0/maxRatio)
		}
		compare("replay", s[0], s[1])
		compare("replay with --data", s[2], s[3])
		compare("the same, of ten times the conversations", s[4], s[5])
		r.AtMost(d.name+": ten times the input, as a multiple of the time", measure.Count(s[6].Time.Value()/s[0].Time.Value()), measure.Count(growth))
		r.AtMost(d.name+": and of the peak memory", measure.Count(s[6].Peak.Value()/s[0].Peak.Value()), measure.Count(growth))
	}
}
