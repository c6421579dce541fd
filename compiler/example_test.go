package compiler_test

import (
	"errors"
	"fmt"
	"log"
	"testing/fstest"

	"github.com/dendronc/dendron/compiler"
)

func ExampleCompile() {
	program, err := compiler.Compile(`package shop
		tool lookup_order(id: string)
		tool refund(id: string)
		tree returns { -> lookup_order { -> refund } }`)
	if err != nil {
		log.Fatal(err)
	}
	walk, err := program.Runtime().Start("returns", nil, nil)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(walk.Offered())
	// Output: [lookup_order]
}

func ExampleLoad() {
	sources := fstest.MapFS{
		"shop/tools.dendron": {Data: []byte("package shop\ntool refund(id: string)\n")},
		"shop/trees.dendron": {Data: []byte("tree returns { -> refund }\n")},
	}
	program, err := compiler.Load("shop", compiler.Options{FS: sources})
	if err != nil {
		log.Fatal(err)
	}
	_, err = program.Runtime().CheckArgs("refund", []byte(`{"id": 7}`))
	fmt.Println(err)
	// Output: id: must be a string, got 7
}

func ExampleDiagnostics() {
	_, err := compiler.Compile("package shop\ntool refund(id: strng)\n")
	if mistakes, ok := errors.AsType[compiler.Diagnostics](err); ok {
		for _, d := range mistakes {
			fmt.Printf("%s: %s %s; %s\n", d.Span, d.Code, d.Message, d.Help)
		}
	}
	// Output: source.dendron:2:17: D0201 unknown type "strng"; did you mean "string"?
}
