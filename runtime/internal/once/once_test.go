package once_test

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/dendronc/dendron/runtime/internal/once"
)

type (
	log   = once.Log[int, int]
	entry = once.Entry[int, int]
)

func TestALogIsBoundedAndKnowsEveryID(t *testing.T) {
	for _, limits := range []once.Limits{{MaxAnswers: 8, MaxBytes: 500}, {MaxAnswers: 200, MaxBytes: 9000}} {
		var l log
		random := rand.New(rand.NewPCG(1, 2))
		for n := range 3000 {
			if answer, err := l.Find(strconv.Itoa(n), n); answer != nil || err != nil {
				t.Fatalf("the new id %d gave %v, %v", n, answer, err)
			}
			size := random.IntN(80)
			if n%500 == 499 {
				size = limits.MaxBytes - 100
			}
			l.Add(entry{ID: strconv.Itoa(n), Digest: n, Answer: -n, Size: size}, limits)

			total := 0
			for _, e := range l.Kept() {
				total += len(e.ID) + e.Size
			}
			if len(l.Kept()) > limits.MaxAnswers || total > limits.MaxBytes {
				t.Fatalf("it keeps %d answers of %d bytes", len(l.Kept()), total)
			}
			earlier := n - random.IntN(min(n+1, 2*limits.MaxAnswers))
			isKept := earlier > n-len(l.Kept())
			answer, err := l.Find(strconv.Itoa(earlier), earlier)
			if isKept && (answer == nil || *answer != -earlier) || !isKept && !errors.Is(err, once.ErrForgotten) {
				t.Fatalf("after %d, id %d gave %v, %v", n, earlier, answer, err)
			}
			if _, err := l.Find(strconv.Itoa(n), n+1); !errors.Is(err, once.ErrReused) {
				t.Fatalf("another call with id %d gave %v", n, err)
			}
		}
	}
}

func TestMarksAreReadInAnyOrder(t *testing.T) {
	var written, read log
	for n := range 100 {
		written.Add(entry{ID: strconv.Itoa(n)}, once.Limits{})
	}
	stored := written.Forgotten.Encode()
	marks := slices.Collect(slices.Chunk(stored, 8))
	slices.Reverse(marks)
	if err := read.Forgotten.Decode(slices.Concat(marks...)); err != nil || !bytes.Equal(read.Forgotten.Encode(), stored) {
		t.Fatalf("the marks changed, with the error %v", err)
	}
	for n := range 200 {
		if _, err := read.Find(strconv.Itoa(n), 0); errors.Is(err, once.ErrForgotten) != (n < 100) {
			t.Errorf("id %d gave %v", n, err)
		}
	}
	if read.Forgotten.Decode(stored[1:]) == nil {
		t.Error("it read marks that were cut short")
	}
}
