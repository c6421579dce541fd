package auto_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"time"

	"github.com/dendronc/dendron/compiler"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/store"
	"github.com/dendronc/dendron/runtime/store/auto"
)

func Example() {
	compiled, err := compiler.Load("../testdata/bank", compiler.Options{})
	if err != nil {
		log.Fatal(err)
	}
	ctx, program := context.Background(), compiled.Runtime()
	handlers := runtime.RunnerFunc(func(_ context.Context, tool runtime.Tool, args json.RawMessage) (any, error) {
		fmt.Println("running", tool.Name(), string(args))
		return "paid", nil
	})
	dir, err := os.MkdirTemp("", "example")
	if err != nil {
		log.Fatal(err)
	}

	s, err := auto.Open(ctx, filepath.Join(dir, "walks.db"))
	if err != nil {
		log.Fatal(err)
	}
	walks := store.NewWalks(s, program, handlers, store.WalksConfig{TTL: 24 * time.Hour})

	id := store.NewWalkID()
	if err := walks.Create(ctx, id, "desk", nil); err != nil {
		log.Fatal(err)
	}

	// Later, in any process that opens the same store:
	result, err := walks.Do(ctx, id, runtime.Request{ID: "call_1", Name: "pay", Args: []byte(`{"n": 5}`)})
	fmt.Println(result.Text, err)

	result, err = walks.Do(ctx, id, runtime.Request{ID: "call_1", Name: "pay", Args: []byte(`{"n": 5}`)})
	fmt.Println(result.Text, err, "repeated:", result.Repeated)

	_, _ = s.Close(), os.RemoveAll(dir)
	// Output:
	// running pay {"n":5}
	// paid <nil>
	// paid <nil> repeated: true
}
