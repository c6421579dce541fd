package table_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/dendronc/dendron/runtime/table"
)

type sections func(table.Section) string

func (f sections) Section(s table.Section) string { return f(s) }

func numbered(s table.Section) string { return fmt.Sprintf("section\n%d\r\n", s) }

// read returns the first section, which lies before most damage, or the message of the panic.
func read(text string) (result string) {
	defer func() {
		if cause := recover(); cause != nil {
			result = fmt.Sprint(cause)
		}
	}()
	return new(table.Packed(text)).Section(table.Names)
}

func TestADamagedTableSaysWhatToDo(t *testing.T) {
	good := string(table.Pack(sections(numbered)))
	withLF := strings.ReplaceAll(good, "\r\n", "\n")
	for _, c := range []struct{ text, want string }{
		{good, numbered(table.Names)},
		{strings.ReplaceAll(withLF, "\n", "\r\n"), "line ends converted; add the line `dendron*.bin binary` to .gitattributes"},
		{withLF, "If git converts line ends, first add"},
		{good + "\n", "cut short or altered"},
		{"version https://git-lfs.github.com/spec/v1\r\nsize 5\r\n", "run `git lfs pull`"},
		{"<<<<<<< HEAD\n" + good + "\n=======\n", "merge conflict; run `go generate`"},
		{strings.Replace(good, "\n5", "\n<<<<<<< HEAD\n5", 1), "merge conflict"},
	} {
		if got := read(c.text); !strings.Contains(got, c.want) {
			t.Errorf("%.60q: got %q, want %q", c.text, got, c.want)
		}
	}
	for length := range len(good) {
		if got := read(good[:length]); !strings.Contains(got, "dendron.bin has been cut short") {
			t.Errorf("cut at %d: got %q", length, got)
		}
	}
}

func TestSectionsThatShareTheirTextAreNotDamage(t *testing.T) {
	for _, text := range []sections{
		func(table.Section) string { return "" },
		func(s table.Section) string { return numbered(s % 4) },
	} {
		if got := read(string(table.Pack(text))); got != text(table.Names) {
			t.Errorf("got %q", got)
		}
	}
}

func BenchmarkSection(b *testing.B) {
	packed := table.Pack(sections(numbered))
	for b.Loop() {
		packed.Section(table.Names)
	}
}
