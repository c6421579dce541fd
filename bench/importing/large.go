package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dendronc/dendron/bench/internal/measure"
)

const (
	largeRepeats = 5
	linear       = 15 // the most that a cost may grow with ten times the document; it leaves room for noise and caches
)

// compareLarge measures each large document against the faster of the peers that can read it.
func (w workspace) compareLarge(r *measure.Report, documents string) {
	for _, name := range []string{"stripe.yaml", "kubernetes-apps.json", "slack-swagger2.json"} {
		document := filepath.Join(documents, name)
		var able []string
		commands := []func() *exec.Cmd{w.dendron(document)}
		for _, peer := range peers {
			if w.peer(peer, document)().Run() == nil {
				able, commands = append(able, peer), append(commands, w.peer(peer, document))
			}
		}
		s := measure.Commands(largeRepeats, commands...)
		if len(able) == 0 {
			r.Note("import and gen, "+name+", which no peer can read", s[0].Time)
		} else {
			fastest := slices.MinFunc(s[1:], func(a, b measure.Sample) int { return cmp.Compare(a.Time.Value(), b.Time.Value()) })
			peer := able[slices.Index(s[1:], fastest)]
			r.Compare("import and gen, "+name, s[0].Time, peer, fastest.Time, 8)
			r.Compare("import and gen, "+name+", CPU time", s[0].CPU, peer, fastest.CPU, 0)
		}

		measure.Output(w.dendron(document)())
		size := float64(measure.Must(os.Stat(document)).Size())
		r.AtMost("size of the package with its source, "+name, measure.Bytes(w.packageSize()), measure.Bytes(3*size))
		gen := measure.Commands(3, func() *exec.Cmd { return measure.Command(w.module, measure.Dendronc(), "gen", "api") })
		r.AtMost("gen, "+name+", peak memory", gen[0].Peak, measure.Bytes(250e6))
	}

	usual := filepath.Join(documents, "kubernetes-apps.json")
	s := measure.Commands(3, w.dendron(usual), w.dendron(tenTimes(usual)))
	const growth = ", growth with ten times kubernetes-apps.json"
	r.AtMost("CPU time"+growth, measure.Count(s[1].CPU.Value()/s[0].CPU.Value()), measure.Count(linear))
	r.AtMost("peak memory"+growth, measure.Count(s[1].Peak.Value()/s[0].Peak.Value()), measure.Count(linear))
}

func (w workspace) packageSize() (size float64) {
	for _, entry := range measure.Must(os.ReadDir(filepath.Join(w.module, "api"))) {
		size += float64(measure.Must(entry.Info()).Size())
	}
	return size
}

// tenTimes writes a document with ten copies of the operations and types of Kubernetes' own, each under other names.
func tenTimes(path string) string {
	type document struct {
		OpenAPI    string                     `json:"openapi"`
		Paths      map[string]json.RawMessage `json:"paths"`
		Components struct {
			Schemas map[string]json.RawMessage `json:"schemas"`
		} `json:"components"`
	}
	var all document // decoding adds to its maps
	original := string(measure.Must(os.ReadFile(path)))
	for i := range 10 {
		copied := strings.NewReplacer(
			"io.k8s.", fmt.Sprintf("io%d.k8s.", i), `"/apis/`, fmt.Sprintf(`"/apis%d/`, i), "AppsV1", fmt.Sprintf("Apps%dV1", i),
			`"description": "`, fmt.Sprintf(`"description": "%d. `, i),
		).Replace(original)
		measure.Check(json.Unmarshal([]byte(copied), &all))
	}
	larger := filepath.Join(measure.TempDir(), "larger.json")
	measure.WriteFile(larger, string(measure.Must(json.MarshalIndent(all, "", "  "))))
	return larger
}
