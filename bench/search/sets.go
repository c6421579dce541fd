package main

import (
	"bufio"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/dendronc/dendron/bench/internal/measure"
	"github.com/dendronc/dendron/internal/compiler/index"
	"github.com/dendronc/dendron/internal/search/relevance"
)

const k = 10

// catalog is a list of tools, imported twice: with embeddings and without.
type catalog struct {
	name         string
	tools        []mcpTool
	plain, baked string
}

type mcpTool struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	InputSchema json.RawMessage `json:"inputSchema"`
}

// set is a file of labeled queries for a catalog.
type set struct {
	*catalog
	title, path string
	queries     []relevance.Query
}

func loadSets(corpus string, server *modelServer) []set {
	var sets []set
	for _, name := range []string{"metatool", "livemcp", "sealtools"} {
		var list struct{ Tools []mcpTool }
		source := filepath.Join(corpus, name, "tools.json")
		measure.Check(json.Unmarshal(measure.Must(os.ReadFile(source)), &list))
		c := &catalog{name, list.Tools, importTools(source), importTools(source)}
		server.embed(c)
		sets = append(sets, newSet(c, name, filepath.Join(corpus, name, "queries.jsonl")))
		if name == "livemcp" {
			sets = append(sets, newSet(c, name+" steps", filepath.Join(corpus, name, "steps.jsonl")))
		}
	}
	return sets
}

func newSet(c *catalog, title, path string) set {
	return set{c, title, path, measure.Must(relevance.Parse(path, string(measure.Must(os.ReadFile(path)))))}
}

func importTools(source string) string {
	dir := measure.TempDir()
	measure.Output(measure.Command("", measure.Dendronc(), "import", source, "-o", filepath.Join(dir, "tools")))
	return filepath.Join(dir, "tools")
}

func cached(elem ...string) string {
	dir := measure.Root("bench", ".cache", "search")
	measure.Check(os.MkdirAll(dir, 0o755))
	return filepath.Join(dir, filepath.Join(elem...))
}

// modelServer is all-MiniLM-L6-v2 behind an endpoint on loopback.
type modelServer struct {
	url string
	cmd *exec.Cmd
}

func startModel() *modelServer {
	cmd := python("minilm.py", cached("vectors.db"))
	cmd.Stderr = os.Stderr
	out := measure.Must(cmd.StdoutPipe())
	measure.Must(cmd.StdinPipe()) // the server ends when this closes, however the benchmark ends
	measure.Check(cmd.Start())
	return &modelServer{strings.TrimSpace(measure.Must(bufio.NewReader(out).ReadString('\n'))), cmd}
}

func (s *modelServer) stop() {
	_ = s.cmd.Process.Kill()
	_ = s.cmd.Wait()
}

// command runs dendron against the server, with no key of the user's and with a cache of the benchmark's own.
func (s *modelServer) command(dendron string, args ...string) *exec.Cmd {
	cmd := measure.Command("", dendron, append(args, "--url", s.url)...)
	cmd.Env = append(cmd.Environ(), "OPENAI_API_KEY=", "HOME="+cached(), "XDG_CACHE_HOME="+cached())
	return cmd
}

// embed starts from the last run's file, unless the code that writes it has changed.
func (s *modelServer) embed(c *catalog) {
	var code []byte
	for _, pattern := range []string{"cmd/dendron/internal/embeddings/*.go", "internal/compiler/index/related.go"} {
		for _, path := range measure.Must(filepath.Glob(measure.Root(pattern))) {
			code = append(code, measure.Must(os.ReadFile(path))...)
		}
	}
	kept, file := cached(c.name+"-"+index.Digest(string(code))+".jsonl"), filepath.Join(c.baked, index.FileName)
	if text, err := os.ReadFile(kept); err == nil {
		measure.WriteFile(file, string(text))
	}
	measure.Output(s.command(measure.Dendron(), "embed", c.baked, "--model", "all-MiniLM-L6-v2"))
	measure.WriteFile(kept, string(measure.Must(os.ReadFile(file))))
}

func python(script string, args ...string) *exec.Cmd {
	cmd := measure.Command(measure.Root("bench", "search"), measure.Python("search"), append([]string{"-B", script}, args...)...)
	cmd.Env = append(cmd.Environ(), "OMP_NUM_THREADS=1", "NUMBA_NUM_THREADS=1")
	return cmd
}
