package index_test

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/dendronc/dendron/internal/compiler"
	"github.com/dendronc/dendron/internal/compiler/index"
	"github.com/dendronc/dendron/internal/testkit/golden"
)

const fixture = "testdata/v1"

// The digest is the same on every platform. When it changes, consider raising search.Version.
func TestBytesAreFixed(t *testing.T) {
	program, err := compiler.Load(fixture, compiler.Options{Overlay: map[string]string{
		fixture + "/more.dendron": "/// Réserve 火车票 on GitHub.\ntool bookTrain(seat: \"aisle\" | \"window\") { examples \"get me to Bern\" }",
	}})
	if err != nil {
		t.Fatal(err)
	}
	golden.Check(t, "testdata/digest.txt", index.Digest(index.Build(program.Tools, program.Vectors))+"\n")
}

func TestWideAndRecursiveTypesAreReadOnlySoFar(t *testing.T) {
	var source strings.Builder
	source.WriteString("package p\ntype Tree = []Tree | map[string]Tree\ntype Node { tree: Tree\n")
	for i := range 300 {
		fmt.Fprintf(&source, "child%d?: Node\n", i)
	}
	source.WriteString("}\ntool walk(root: Node)\ntool other(root: map[string]Node)")
	program, err := compiler.Compile(source.String())
	if err != nil {
		t.Fatal(err)
	}
	if size := len(index.Build(program.Tools, nil)); size > 100_000 {
		t.Errorf("the index has %d bytes", size)
	}
	if found := program.Runtime().Search("root", 5); len(found) != 2 {
		t.Errorf("found %v", found)
	}
}

func readFixture(t testing.TB) string {
	data, err := os.ReadFile(fixture + "/" + index.FileName)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func loadWith(embeddings string) (*compiler.Program, error) {
	return compiler.Load(".", compiler.Options{FS: fstest.MapFS{
		"a.dendron":    {Data: []byte("package p\ntool refund()\ntool track_shipment()")},
		index.FileName: {Data: []byte(embeddings)},
	}})
}

func TestDamagedEmbeddings(t *testing.T) {
	good := readFixture(t)
	for _, c := range []struct{ text, want string }{
		{"", ":1:1: error D0801: cannot read the embeddings: the file is empty"},
		{"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"},
		{`{"text":"mine","embedding":[1]}`, "rename or move this one"},
		{strings.Replace(good, `"version":1`, `"version":2`, 1), "has version 2"},
		{good + "<<<<<<< HEAD\n", ":4:1: error D0801: cannot read the embeddings: the file has a merge conflict"},
		{good[:len(good)-20], ":3:1: error D0801: cannot read the embeddings: the file has been cut short"},
		{strings.Replace(good, `"vector":"`, `"vector":"AAAA`, 1), "has 67 dimensions, not 64"},
		{strings.Replace(good, `"related":"`, `"related":"word `, 1), `"word" has no score`},
	} {
		if _, err := loadWith(c.text); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("the error is %v, want %s", err, c.want)
		}
	}
	program, err := loadWith("\uFEFF" + strings.ReplaceAll(good, "\n", "\r\n\r\n"))
	if err != nil || len(program.Runtime().Search("parcel", 1)) != 1 {
		t.Errorf("with a byte-order mark and CRLF: %v", err)
	}
}

func FuzzEmbeddings(f *testing.F) {
	f.Add(readFixture(f))
	f.Add(`{"format":"dendron-embeddings","version":1,"model":"m","center":[0]}` + "\n" + `{"tool":"refund","vector":"AA==","related":"a:1 b:9 b:99"}`)
	f.Fuzz(func(t *testing.T, text string) {
		if program, err := loadWith(text); err == nil {
			if found := program.Runtime().Search("b refund", 5); len(found) == 0 || len(found) > 2 {
				t.Errorf("found %v", found)
			}
		}
	})
}
