package sandbox

import (
	"encoding/gob"
	"errors"
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync/atomic"
)

const (
	childName = "dendron-sandbox" // in place of the program's name
	greeting  = "dendron-sandbox is confined\n"
	maxStack  = 16 << 20
)

var hasMain atomic.Bool

var errUncapped = errors.New("this system accepted the cap on memory, but does not enforce it")

// Main must be the first line of the program's main, or of TestMain. In the sandbox's child process it never returns.
// Otherwise it returns at once, and from then on New works.
func Main() {
	if len(os.Args) != 1 || os.Args[0] != childName {
		hasMain.Store(true)
		return
	}
	if err := serve(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}

func serve() error {
	receive, send := gob.NewDecoder(os.Stdin), gob.NewEncoder(os.Stdout)
	var limits Limits
	if err := receive.Decode(&limits); err != nil {
		return err
	}
	os.Clearenv() // of what the program's initialisation has set
	runtime.GOMAXPROCS(1)
	debug.SetMaxStack(maxStack)
	atStart := mappedBytes()
	debug.SetMemoryLimit(int64(atStart) + int64(limits.Memory)/2) // so that garbage does not reach the cap
	if err := confine(limits.Memory); err != nil {
		return err
	}
	if _, err := os.Stdout.WriteString(greeting); err != nil {
		return err
	}
	in := newInterpreter(limits.Output)
	for {
		var r request
		if receive.Decode(&r) != nil {
			return nil //nolint:nilerr // the host has gone
		}
		answer := in.answer(&r)
		answer.NeedsRestart = mappedBytes() > atStart+uint64(limits.Memory)/8
		if err := send.Encode(answer); err != nil {
			return err
		}
	}
}

func mappedBytes() uint64 {
	sample := []metrics.Sample{{Name: "/memory/classes/total:bytes"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}
