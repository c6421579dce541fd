package compiler_test

import (
	"strings"
	"testing"

	"github.com/dendronc/dendron/compiler"
)

func TestAnObjectIsNotToldToBeAnObject(t *testing.T) {
	program, err := compiler.Compile("package p\ntool t(v: {a?: int} | {b?: int})")
	if err != nil {
		t.Fatal(err)
	}
	_, err = program.Runtime().CheckArgs("t", []byte(`{"v": {"a": 1, "b": 2}}`))
	if err == nil || !strings.Contains(err.Error(), "just one of its variants") {
		t.Errorf("got %v", err)
	}
}
