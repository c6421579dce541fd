package main

import (
	"testing"

	"github.com/dendronc/dendron/internal/cli/clitest"
)

func TestEveryCommandHasAnExample(t *testing.T) { clitest.CheckExamples(t, rootCommand()) }
