package runtime_test

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"github.com/dendronc/dendron/compiler"
	"github.com/dendronc/dendron/runtime"
)

func TestOneLargeCallDoesNotSwellAWalk(t *testing.T) {
	compiled, err := compiler.Compile("package test\ntool get() { readonly }\ntree t { always get; -> done }")
	if err != nil {
		t.Fatal(err)
	}
	program, large := compiled.Runtime(), strings.Repeat("x", 300<<10)
	for name, id := range map[string]string{"result": "result", "error": "error", "id": large} {
		t.Run(name, func(t *testing.T) {
			runs := 0
			get := runtime.RunnerFunc(func(ctx context.Context, _ runtime.Tool, _ json.RawMessage) (any, error) {
				runs++
				switch runtime.Calling(ctx).ID() {
				case "result":
					return large, nil
				case "error":
					return nil, errors.New(large)
				}
				return "small", nil
			})
			walk, err := program.Start("t", nil, get)
			if err != nil {
				t.Fatal(err)
			}
			for _, id := range []string{"earlier", id} {
				if _, err := walk.Do(t.Context(), runtime.Request{ID: id, Name: "get"}); (err != nil) != (id == "error") {
					t.Fatalf("the call gave %.100v", err)
				}
			}
			saved, err := walk.MarshalJSON()
			if err != nil || len(saved) > 1000 {
				t.Fatalf("it is saved in %d bytes, with the error %v", len(saved), err)
			}
			walk, err = program.Resume(saved, get)
			if err != nil {
				t.Fatal(err)
			}
			if result, err := walk.Do(t.Context(), runtime.Request{ID: "earlier", Name: "get"}); !result.Repeated {
				t.Errorf("the earlier answer was lost: %v", err)
			}
			_, err = walk.Do(t.Context(), runtime.Request{ID: id, Name: "get"})
			if runs != 2 || err == nil || !strings.Contains(err.Error(), "no longer kept") {
				t.Errorf("after %d runs, the repeat gave %.100v", runs, err)
			}
		})
	}
}
