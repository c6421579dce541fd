package grammar

import (
	"math/rand/v2"
	"os"
	"reflect"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestEditingEqualsParsing(t *testing.T) {
	original, err := os.ReadFile("../examples/support/support.dendron")
	if err != nil {
		t.Fatal(err)
	}
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"", "", "x", "\n", " ", "{", "}", "(", `"`, "/// é\n", "// c\n", "\ntool t()\n", "->", ","}
	sameSource := cmp.Comparer(func(a, b *Source) bool { return a == b })
	var editing Editing
	text := string(original)
	for i := range 1000 {
		if i%4 == 0 {
			text = string(original)
		}
		from := random.IntN(len(text))
		to := min(len(text), from+random.IntN(3)*random.IntN(20))
		text = text[:from] + pieces[random.IntN(len(pieces))] + text[to:]

		source := &Source{Name: "a.dendron", Text: text}
		want, wantErrors := Parse(source)
		got, gotErrors := editing.Parse(source)
		if !reflect.DeepEqual(want, got) || !reflect.DeepEqual(wantErrors, gotErrors) {
			t.Fatalf("edit %d of\n%s\n%s%s", i, text, cmp.Diff(want, got, sameSource), cmp.Diff(wantErrors, gotErrors, sameSource))
		}
	}
}
