package hook

import (
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/dendronc/dendron/cmd/internal/cli"
	"github.com/dendronc/dendron/runtime/store/auto"
)

// leeway is how much longer than the hook's own time-out the assistant waits. If that gave up first, it would run the call.
const leeway = 10 * time.Second

// print writes the hooks for the assistant's settings. They match every tool, so the package can gain one with no change to them.
func (s *settings) print(cmd *cobra.Command) error {
	if _, err := s.load(); err != nil {
		return err
	}
	command, err := s.commandLine(cmd)
	if err != nil {
		return err
	}
	hooks := object{}
	for name, moment := range s.client.events {
		hooks[name] = []object{s.client.entry(command, s.timeout+leeway, moment == beforeCall)}
	}
	file := object{"hooks": hooks}
	if s.client.version > 0 {
		file["version"] = s.client.version
	}
	cmd.PrintErrf("Merge this into %s, in the project or in your home folder:\n", s.client.settingsFile)
	return cli.PrintJSON(cmd, file)
}

// commandLine has absolute paths, since an assistant runs its hooks from whatever folder it has gone to.
func (s *settings) commandLine(cmd *cobra.Command) (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	dir, err := filepath.Abs(s.dir)
	store := s.store
	if err == nil && auto.IsPath(store) {
		store, err = filepath.Abs(store)
	}
	words := []string{self, cmd.Name(), dir, "--client", s.clientName, "--store", store}
	for _, name := range []string{"tree", "params", "timeout", "ttl"} {
		if flag := cmd.Flag(name); flag.Changed {
			words = append(words, "--"+name, flag.Value.String())
		}
	}
	for i, word := range words {
		words[i] = shellWord(word)
	}
	return strings.Join(words, " "), err
}

func shellWord(word string) string {
	if word != "" && !strings.ContainsAny(word, " \t\n!\"#$&'()*;<>?[\\]^`{|}~") {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
