package codegen_test

import (
	"strings"
	"testing"

	"github.com/dendronc/dendron/codegen"
	"github.com/dendronc/dendron/compiler"
	"github.com/dendronc/dendron/internal/compiler/diag"
)

func TestCollisions(t *testing.T) {
	const server = "server s { command \"s\" }\n"
	for source, want := range map[string]string{
		"type order_line {}\ntype OrderLine {}":             "types order_line and OrderLine are both OrderLine in Go",
		"enum E { in_transit, inTransit }":                  "members in_transit and inTransit are both InTransit in Go",
		"tool a() -> []{ id: int, ID: int }":                "fields id and ID are both ID in Go",
		"tool a_b()\ntool aB()":                             "tools a_b and aB are both AB in Go",
		"prompt p(a_b: int, aB: int) \"x\"":                 "fields a_b and aB are both AB in Go",
		server + "tool a_b() { via s }\ntool aB()":          "",
		server + "tool a(id: int, ID: int) { via s }":       "",
		"type AInput {}\ntype AResult {}\ntool a() -> {}\n": "",
	} {
		program, err := compiler.Compile("package a\n" + source)
		if err != nil {
			t.Fatalf("%s\n%v", source, err)
		}
		var got []string
		for _, d := range codegen.Check(program) {
			got = append(got, d.Message)
			if d.Code != diag.GoNameCollision {
				t.Errorf("%s\nhas the code %v", source, d.Code)
			}
		}
		if strings.Join(got, "\n") != want {
			t.Errorf("%s\ngot %q, want %q", source, got, want)
		}
	}
}

func TestDigestFollowsTheOrderOfFieldsAndNotComments(t *testing.T) {
	digest := func(source string) string {
		_, rest, _ := strings.Cut(string(generate(t, folderWith(t, "a.dendron", "package a\n"+source))["dendron_tables.gen.go"]), "const TypesDigest")
		return rest
	}
	first := digest("tool move(from: string, to: string)")
	if first == digest("tool move(to: string, from: string)") {
		t.Error("swapping two fields kept the digest")
	}
	if first != digest("/// Moves.\ntool move(from: string, to: string)") {
		t.Error("a comment changed the digest")
	}
}
