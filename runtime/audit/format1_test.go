package audit_test

import (
	"bytes"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/dendronc/dendron/runtime/audit"
)

// A gateway of release 7f72aac wrote the log, in format 1. It has every kind of record.
func TestFormat1OfAGateway(t *testing.T) {
	log, err := os.ReadFile("testdata/gateway-v1.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for r, err := range audit.Read(bytes.NewReader(log)) {
		if err != nil {
			t.Fatal(err)
		}
		fields := []string{string(r.Kind), r.Tool, r.Outcome, r.Reason, r.At, string(r.Args.Field("amount"))}
		got = append(got, strings.Join(slices.DeleteFunc(fields, func(field string) bool { return field == "" }), " "))
	}
	want := []string{
		"start", "request lookup", "call lookup succeeded lookup",
		"request refund", "call refund refused bad arguments lookup 5",
		"search read_result succeeded",
		"request refund", "approval refund asked",
		"request refund", "approval refund granted", "call refund succeeded refund 99",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
