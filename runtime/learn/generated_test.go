package learn_test

import (
	"embed"
	"strings"
	"testing"

	"github.com/dendronc/dendron/runtime/learn"
	"github.com/dendronc/dendron/runtime/table"
	"github.com/dendronc/dendron/testdata/golden/go/billing"
	generatedshop "github.com/dendronc/dendron/testdata/golden/go/shop"
)

func TestNewCompilesAPackageWithItsImports(t *testing.T) {
	if _, err := learn.New(t.Context(), generatedshop.Program, generatedshop.Sources, learn.Config{}); err != nil {
		t.Error(err)
	}
	if _, err := learn.New(t.Context(), generatedshop.Program, billing.Sources, learn.Config{}); err == nil {
		t.Error("the sources of another package were taken")
	}
}

func TestNewNoticesSourcesThatWereEditedAfterGenerating(t *testing.T) {
	text := billing.Sources.Files()["billing.dendron"]
	for name, test := range map[string]struct {
		text  string
		stale bool
	}{
		"a comment":     {"// A remark.\n" + text, false},
		"CRLF":          {"\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n"), false},
		"a description": {strings.Replace(text, "Takes a payment.", "Takes money.", 1), true},
		"a guard":       {strings.Replace(text, "== cents", ">= cents", 1), true},
		"a mistake":     {text + "tool (", true},
	} {
		sources := table.SourceFolder{
			Digest:   billing.Sources.Digest,
			Embedded: &embed.FS{},
			Copies:   []table.SourceCopy{{Path: "billing.dendron", Lines: []string{test.text}}},
		}
		_, err := learn.New(t.Context(), billing.Program, sources, learn.Config{})
		if test.stale && (err == nil || !strings.Contains(err.Error(), "run go generate")) || !test.stale && err != nil {
			t.Errorf("%s: error %v", name, err)
		}
	}
}

func TestNewTakesSourcesAsContract1PackedThem(t *testing.T) {
	sources := table.Sources(table.PackedHeader + table.PackIndex(generatedshop.Sources.Files()))
	if _, err := learn.New(t.Context(), generatedshop.Program, sources, learn.Config{}); err != nil {
		t.Error(err)
	}
}
