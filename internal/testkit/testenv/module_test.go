package testenv_test

import (
	"testing"

	"github.com/dendronc/dendron/internal/testkit/testenv"
)

func TestModuleBuildsOffline(t *testing.T) {
	t.Setenv("GOPROXY", "off")
	m := testenv.NewModule(t)
	m.Write("main.go", `package main

import "github.com/dendronc/dendron/runtime/table"

func main() { _ = table.Program{} }
`)
	m.Go("build", ".")
	if got := m.Go("list", "."); got != testenv.UserModule+"\n" {
		t.Errorf("the module is %q", got)
	}
}
