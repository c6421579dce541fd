package main

import (
	"testing"

	"github.com/dendronc/dendron/cmd/internal/cli/clitest"
)

func TestEveryCommandHasAnExample(t *testing.T) { clitest.CheckExamples(t, rootCommand()) }
