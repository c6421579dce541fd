package hub

import (
	"context"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/dendronc/dendron/runtime/hub/denden"
)

func TestTheRecordIsBoundedAndRunsNothingTwice(t *testing.T) {
	var r record
	random, large := rand.New(rand.NewPCG(1, 2)), strings.Repeat("x", 1<<20)
	ran, refused := 0, 0
	answer := func(id int) error {
		_, err := r.answer(t.Context(), t.Context(), strconv.Itoa(id), [32]byte{}, func(context.Context) (*denden.DenDenResponse, bool) {
			ran++
			if id > maxRecordedIDs*3/2 && random.IntN(100) == 0 {
				return &denden.DenDenResponse{RequestId: large}, true
			}
			return &denden.DenDenResponse{RequestId: "small"}, true
		})
		return err
	}
	for id := range 3 * maxRecordedIDs {
		if err := answer(id); err != nil {
			t.Fatal(err)
		}
		if answer(id-random.IntN(min(id+1, maxRecordedIDs))) != nil {
			refused++
		}
		kept, bytes := r.answered.Kept(), 0
		for i := range kept {
			bytes += len(kept[i].Answer)
		}
		if ran != id+1 || bytes > maxRecordedBytes || len(kept) > maxRecordedIDs || len(r.underWay) > 0 {
			t.Fatalf("after %d requests, %d have run, and the record has %d responses and %d bytes", id+1, ran, len(kept), bytes)
		}
	}
	if marks := len(r.answered.Forgotten.Encode()) / 8; marks > 2*maxRecordedIDs {
		t.Errorf("the record has the marks of %d ids", marks)
	}
	if refused == 0 {
		t.Error("no response was ever dropped")
	}
}
