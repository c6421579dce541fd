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
// It goes by CPU time, which gives a replay no credit for using several cores.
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
			replay(large), decode(large),
			func() *exec.Cmd { return measure.Command("", measure.Dendronc(), "check", d.source()) },
		)
		compare := func(name string, ours, theirs measure.Quantity) {
			r.Compare(d.name+": "+name, ours, "encoding/json", theirs, 1.0/maxRatio)
		}
		compare("replay", s[0].CPU, s[1].CPU)
		r.Note(d.name+": the part of that which is starting and compiling", s[6].CPU)
		compare("replay, by the wall clock", s[0].Time, s[1].Time)
		compare("replay with --data, and decoding both files", s[2].CPU, s[3].CPU)
		compare("replay of ten times the input", s[4].CPU, s[5].CPU)
		r.AtMost(d.name+": that, as a multiple of the time", measure.Count(s[4].CPU.Value()/s[0].CPU.Value()), measure.Count(growth))
		r.AtMost(d.name+": and of the peak memory", measure.Count(s[4].Peak.Value()/s[0].Peak.Value()), measure.Count(growth))
	}
}
