package play

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"path/filepath"
	"strings"

	"github.com/dendronc/dendron/grammar"
	"github.com/dendronc/dendron/internal/atomicfile"
	"github.com/dendronc/dendron/internal/compiler"
	"github.com/dendronc/dendron/internal/compiler/treetest"
	"github.com/dendronc/dendron/internal/textfile"
	"github.com/dendronc/dendron/runtime/jsonv"
)

const savedTests = "walks.dendron"

// test writes the walk as a test block.
func (r *replayer) test(name string) string {
	var lines, offered []string
	for _, p := range r.history {
		if p.testLine != "" {
			lines = append(lines, p.testLine)
		}
	}
	for _, tool := range r.walk.Offered() {
		offered = append(offered, r.source(tool).Name)
	}
	if len(offered) <= maxListed {
		lines = append(lines, "expect offered "+strings.Join(offered, ", "))
	}
	if r.walk.MayFinish() {
		lines = append(lines, "expect done")
	} else {
		lines = append(lines, "expect not done")
	}
	text := fmt.Sprintf("test %s {\n%s\n}\n", jsonv.Text(cmp.Or(name, "a saved walk")), strings.Join(lines, "\n"))
	if file, mistakes := grammar.Parse(&grammar.Source{Text: text}); len(mistakes) == 0 {
		return string(grammar.Format(file))
	}
	return text
}

// saveTest adds the walk to the package's saved tests, if it passes as one. It returns the file's path.
func (v *version) saveTest(request *http.Request, in walkRequest) (string, error) {
	path := filepath.Join(v.dir, savedTests)
	return path, v.replay(request.Context(), in.script, func(r *replayer) error {
		text, err := textfile.ReadAtMost(path, grammar.MaxFileSize)
		if errors.Is(err, fs.ErrNotExist) {
			text, err = "package "+v.program.Package.Name+"\n", nil
		}
		if err != nil {
			return err
		}
		text = strings.TrimRight(text, "\n") + "\n\n" + r.test(in.Name)
		trial, _ := compile(v.dir, compiler.Options{Overlay: map[string]string{path: text}})
		if trial.program == nil {
			return errors.New(trial.diagnostics)
		}
		name := cmp.Or(in.Name, "a saved walk")
		if err := treetest.Run(trial.program, func(other string) bool { return other == name }).Failures().Err(); err != nil {
			return fmt.Errorf("it would not pass as a test:\n%w", err)
		}
		return atomicfile.Write(path, []byte(text), 0o644)
	})
}
