package learn_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"

	"github.com/dendronc/dendron/compiler"
	"github.com/dendronc/dendron/runtime/learn"
)

const till = `package till
tool check_receipt()
tool exchange()
tool refund()

tree returns {
  -> check_receipt {
    -> exchange
    -> refund
  }
  assert refund after check_receipt
}`

func ExampleLearner_AddTool() {
	ctx := context.Background()
	learner, err := learn.Compile(ctx, till, learn.Config{})
	if err != nil {
		log.Fatal(err)
	}

	hours := func(context.Context, json.RawMessage) (any, error) { return "9 to 5", nil }
	if _, err := learner.AddTool(ctx, "tool opening_hours()", hours); err != nil {
		log.Fatal(err)
	}
	if _, err := learner.AddBranch(ctx, learn.Branch{Tree: "returns", Source: "-> opening_hours"}); err != nil {
		log.Fatal(err)
	}

	walk, err := learner.Start("returns", nil, nil)
	if err != nil {
		log.Fatal(err)
	}
	result, err := walk.Call(ctx, "opening_hours", nil)
	fmt.Println(result.Text, err)
	// Output: 9 to 5 <nil>
}

// A branch that would break an assertion is refused, and nothing changes.
func ExampleLearner_AddBranch() {
	ctx := context.Background()
	learner, err := learn.Compile(ctx, till, learn.Config{})
	if err != nil {
		log.Fatal(err)
	}
	_, err = learner.AddBranch(ctx, learn.Branch{Tree: "returns", Source: "-> goto refund"})
	if mistakes, ok := errors.AsType[compiler.Diagnostics](err); ok {
		fmt.Println(mistakes[0].Message)
	}
	fmt.Println(len(learner.Entries()), "entries")
	// Output:
	// assertion does not hold in tree returns: refund after check_receipt
	// 0 entries
}

func ExampleLearner_Export() {
	ctx := context.Background()
	learner, err := learn.Compile(ctx, till, learn.Config{})
	if err != nil {
		log.Fatal(err)
	}
	if _, err := learner.AddNote(ctx, "exchange", "For goods of the wrong size."); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s", learner.Export())
	// Output:
	// package till
	//
	// // learned c34d4fa953bab7f8
	// extend "exchange" { note "For goods of the wrong size." }
}
