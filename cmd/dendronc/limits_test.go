package main

import (
	"io"
	"os"
	"strings"
	"testing"

	"github.com/dendronc/dendron/cmd/internal/cli"
)

// spaces is an input that never ends.
type spaces struct{}

func (spaces) Read(p []byte) (int, error) {
	for i := range p {
		p[i] = ' '
	}
	return len(p), nil
}

func TestInputPastALimitIsNotReadToItsEnd(t *testing.T) {
	t.Chdir(t.TempDir())
	for name, text := range map[string]string{"small": "package p\ntool a()\n", "large": ""} {
		if err := os.Mkdir(name, 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name+"/a.dendron", []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	if err := os.Truncate("large/a.dendron", 65<<20); err != nil {
		t.Fatal(err)
	}
	for line, want := range map[string]string{
		"args small a":             "standard input: it is larger than the limit of 16 MiB",
		"fmt -":                    "larger than the limit of 64 MiB",
		"search small --queries -": "larger than the limit of 64 MiB",
		"fmt large":                "a.dendron: it is larger than the limit of 64 MiB",
		"check large":              "the file is larger than 64 MiB",
	} {
		var output strings.Builder
		input := &io.LimitedReader{R: spaces{}, N: 65 << 20}
		root := rootCommand()
		root.SetIn(input)
		root.SetErr(&output)
		status := cli.Run(root, strings.Fields(line))
		if status != 1 || !strings.Contains(output.String(), want) || input.N == 0 {
			t.Errorf("%s gave status %d, left %d bytes, and said:\n%.300s", line, status, input.N, &output)
		}
	}
}
