package main

import (
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"github.com/dendronc/dendron/cmd/internal/cli/clitest"
	"github.com/dendronc/dendron/internal/testkit/embedtest"
)

func TestEmbedAndSearch(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(embedtest.Handle))
	defer server.Close()
	dir := t.TempDir()
	t.Chdir(dir)
	for name, value := range map[string]string{"HOME": dir, "XDG_CACHE_HOME": dir, "LocalAppData": dir, "OPENAI_API_KEY": "", "OPENAI_BASE_URL": ""} {
		t.Setenv(name, value)
	}
	write := func(name, text string) {
		if err := os.WriteFile(name, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	run := func(line string, status int, wants ...string) {
		t.Helper()
		got, output := clitest.Run(t.Context(), rootCommand(), "", strings.Fields(strings.ReplaceAll(line, "URL", server.URL))...)
		for _, want := range wants {
			if got != status || !strings.Contains(output, want) {
				t.Fatalf("%s: want status %d and %q, got status %d and:\n%s", line, status, want, got, output)
			}
		}
	}

	write("a.dendron", "package shop\n/// Asks the courier.\ntool track_shipment()\ntool refund()")
	run("search . refund", 0, "searched by words alone: there are no embeddings", "is its name")
	run("embed .", 2, "missing --model")
	run("embed . --model toy", 1, "there is no endpoint")
	run("embed . --model toy --url localhost", 1, "must begin with http")
	run("embed . --model other --url URL", 1, "no such model")
	run("embed . --model toy --url URL", 0, "embedding words: ", "2 embedded, 0 kept")
	run("embed .", 0, "is up to date")
	run("search . paquete --url URL", 0, "track_shipment", "near in meaning")
	run("search . parcel", 0, "searched by words alone: there is no endpoint", `"parcel" is related`)

	write("b.dendron", "tool escalate()")
	run("search . escalate --url URL", 0, "warning D0802", "escalate is new")
	run("embed . --url URL", 0, "1 embedded, 2 kept")
	write(wordsFile, "paquete\r\n")
	run("embed . --url URL", 0, "0 embedded, 3 kept")
	run("search . paquete", 0, `"paquete" is related`)

	const foreign = `{"text": "mine", "embedding": [1]}`
	write("embeddings.jsonl", foreign)
	run("embed . --model toy --url URL --force", 1, "rename or move")
	if kept, _ := os.ReadFile("embeddings.jsonl"); string(kept) != foreign {
		t.Errorf("the user's file became %.100s", kept)
	}
	write("embeddings.jsonl", "<<<<<<< HEAD")
	run("embed . --model toy --url URL", 0, "3 embedded")
	write("b.dendron", "tool broken(")
	run("embed . --url URL", 1, "b.dendron:1:")
}
