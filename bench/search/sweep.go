package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/dendronc/dendron/bench/internal/measure"
)

// settings multiplies some of the constants in the tuning.go files.
type settings map[string]float64

// sweep scores each catalog with constants that were chosen without it. Every constant is tried at half and at one and
// a half times its value, and a catalog gets the values that score best on the other two. It returns the mean scores.
func sweep(r *measure.Report, sets []set, server *modelServer) map[mode]float64 {
	constants := map[mode]string{
		words:  "saturation lengthEffect nameCount parameterCount weakFactor kinFactor nameBonus pairBonus clauseShare",
		baked:  "relatedScore chanceNearness",
		hybrid: "cosineWeight",
	}
	chosen := map[string]settings{}
	for _, s := range sets {
		chosen[s.name] = settings{}
	}
	means := map[mode]float64{}
	for _, m := range []mode{words, baked, hybrid} {
		scoreWith := func(changed settings) (scores []float64) {
			binary := changed.build(m)
			for _, s := range sets {
				scores = append(scores, s.search(m, binary, server))
			}
			return scores
		}
		shipped := scoreWith(nil)
		for name := range strings.FieldsSeq(constants[m]) {
			trials := map[float64][]float64{1: shipped, 0.5: scoreWith(settings{name: 0.5}), 1.5: scoreWith(settings{name: 1.5})}
			for leftOut := range chosen {
				chosen[leftOut][name] = bestFactor(trials, sets, leftOut)
			}
		}
		means[m] = scoreAll(r, sets, string(m)+", left out", func(s set) float64 { return s.search(m, chosen[s.name].build(m), server) })
	}
	fmt.Fprintln(os.Stderr, "factors chosen with each catalog left out:", chosen)
	return means
}

func bestFactor(trials map[float64][]float64, sets []set, leftOut string) float64 {
	totals := map[float64]float64{}
	for factor, scores := range trials {
		for i, score := range scores {
			if sets[i].name != leftOut {
				totals[factor] += score
			}
		}
	}
	best := 1.0
	for _, factor := range []float64{0.5, 1.5} {
		if totals[factor] > totals[best] {
			best = factor
		}
	}
	return best
}

// build compiles the command with the changed constants laid over the checkout.
func (changed settings) build(m mode) string {
	dir, replace, unseen := measure.TempDir(), map[string]string{}, maps.Clone(changed)
	definition := regexp.MustCompile(`(?m)^\t(\w+) += ([0-9.]+)`)
	for i, path := range []string{measure.Root("internal/search/tuning.go"), measure.Root("internal/compiler/index/tuning.go")} {
		replace[path] = filepath.Join(dir, strconv.Itoa(i)+".go")
		measure.WriteFile(replace[path], definition.ReplaceAllStringFunc(string(measure.Must(os.ReadFile(path))), func(line string) string {
			parts := definition.FindStringSubmatch(line)
			factor, ok := changed[parts[1]]
			delete(unseen, parts[1])
			if !ok || factor == 1 {
				return line
			}
			return fmt.Sprintf("\t%s = %g", parts[1], factor*measure.Must(strconv.ParseFloat(parts[2], 64)))
		}))
	}
	if len(unseen) > 0 {
		measure.Check(fmt.Errorf("there are no constants %v", unseen))
	}
	overlay, binary, command := filepath.Join(dir, "overlay.json"), cached("swept"), "./cmd/dendronc"
	if m == hybrid {
		command = "./cmd/dendron"
	}
	measure.WriteFile(overlay, string(measure.Must(json.Marshal(map[string]any{"Replace": replace}))))
	measure.Output(measure.Command(measure.Root(), "go", "build", "-overlay", overlay, "-o", binary, command))
	return binary
}
