package document

import (
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/dendronc/dendron/internal/testkit/testenv"
)

// checkParts reports whether a text could be read in parts, and holds the result equal to reading it whole.
func checkParts(t *testing.T, text string, minBytes int) bool {
	t.Helper()
	inParts := parseYAMLInParts(text, minBytes)
	if inParts == nil {
		return false
	}
	if whole, err := new(yamlReader).parse(text, 0); err != nil || whole.JSON() != inParts.JSON() {
		t.Fatalf("%.500q\nin parts: %.500s\nwhole: %.500s, %v", text, inParts.JSON(), whole.JSON(), err)
	}
	return true
}

func TestPartsOfRandomYAMLAgreeWithTheWhole(t *testing.T) {
	lines := []string{
		"a:", "b:", "c:", "a: 1", "b: x", "c: y", "d: [1]", "/e: {f: 1}", `"g":`, "- 1", "- h: 2", "-", "text", "", "# note", "i: |", "j: >+", "k: |2",
		`l: "open`, `shut"`, `m: shut"`, "n: [1,", "2]", "o: {p: 1,", "q: 2}", "r: &x", "&y", "s: *x", "<<: {a: 3}", "? t", ": u", "v: ~ #:", "---", "\tw: 1", "!!map",
	}
	random, inParts := rand.New(rand.NewPCG(1, 2)), 0
	for range 20_000 {
		var text strings.Builder
		indent := 0
		for range 2 + random.IntN(6) {
			line := lines[random.IntN(1+random.IntN(len(lines)))]
			text.WriteString(strings.Repeat(" ", indent) + line + "\n")
			if random.IntN(4) == 0 {
				indent = 2 * random.IntN(indent/2+2)
			} else if strings.HasSuffix(line, ":") {
				indent += 2
			}
		}
		if checkParts(t, text.String(), 1+random.IntN(6)) {
			inParts++
		}
	}
	if inParts < 2000 {
		t.Errorf("only %d texts were read in parts", inParts)
	}
}

func TestPartsOfALargeDocumentAgreeWithTheWhole(t *testing.T) {
	text, err := os.ReadFile(testenv.Corpus(t, "openapi-large", "stripe.yaml"))
	if err != nil {
		t.Fatal(err)
	}
	if !checkParts(t, string(text), minPartBytes) {
		t.Error("it was not read in parts")
	}
}
