package main

import (
	"testing"

	"github.com/dendronc/dendron/compiler"
)

// The benchmark needs the corpus, so without this a change to the language could break the policies unseen.
func TestPoliciesCompile(t *testing.T) {
	for _, d := range domains {
		if _, err := compiler.Load(d.name, compiler.Options{}); err != nil {
			t.Error(err)
		}
	}
}
