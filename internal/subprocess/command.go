package subprocess

import (
	"os"
	goruntime "runtime"
	"strings"
	"sync"
)

// The variables that every command gets: enough to find programs, a home and a place for files.
const (
	baseVariables    = "HOME LANG LC_ALL LC_CTYPE LOGNAME PATH SHELL TERM TMPDIR TZ USER"
	windowsVariables = "APPDATA COMSPEC HOMEDRIVE HOMEPATH LOCALAPPDATA PATH PATHEXT PROCESSOR_ARCHITECTURE PROGRAMFILES " +
		"SYSTEMDRIVE SYSTEMROOT TEMP TMP USERNAME USERPROFILE"
)

// Environment returns the variables that any command needs, and then the named ones.
func Environment(named []string) []string {
	names := baseVariables
	if goruntime.GOOS == "windows" {
		names = windowsVariables
	}
	env := []string{} // nil would pass on everything
	for name := range strings.FieldsSeq(names) {
		if value, ok := os.LookupEnv(name); ok {
			env = append(env, name+"="+value)
		}
	}
	return append(env, named...)
}

// More is kept than is quoted, so that the cut cannot leave half of a secret.
const (
	keptBytes   = 32 << 10
	quotedBytes = 2 << 10
)

// Tail keeps the end of a command's standard error.
type Tail struct {
	mu   sync.Mutex
	text []byte
}

func (t *Tail) Write(data []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.text = append(t.text, data...)
	if len(t.text) > 2*keptBytes {
		t.text = append(t.text[:0], t.text[len(t.text)-keptBytes:]...)
	}
	return len(data), nil
}

// Last returns the end of the text, after hide has masked its secrets.
func (t *Tail) Last(hide func(string) string) string {
	t.mu.Lock()
	defer t.mu.Unlock()
	text := strings.TrimSpace(hide(string(t.text)))
	if len(text) > quotedBytes {
		text = "…" + text[len(text)-quotedBytes:]
	}
	return strings.ToValidUTF8(text, "")
}
