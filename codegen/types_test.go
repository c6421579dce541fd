package codegen_test

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"

	"github.com/dendronc/dendron/internal/testkit/testenv"
	"github.com/dendronc/dendron/runtime/jsonv"
)

// sample is a type in source syntax, with one of its values.
type sample struct{ source, value string }

type typeMaker struct {
	*rand.Rand
	declared []sample
	source   strings.Builder
}

func (m *typeMaker) pick(samples ...sample) sample { return samples[m.IntN(len(samples))] }

func (m *typeMaker) declare(s sample) sample {
	named := sample{fmt.Sprintf("T%d", len(m.declared)), s.value}
	fmt.Fprintf(&m.source, "type %s = %s\n", named.source, s.source)
	m.declared = append(m.declared, named)
	return named
}

func (m *typeMaker) any(depth int) sample {
	if depth == 0 {
		return m.pick(
			sample{"string", `"a"`}, sample{"int", "9007199254740993"}, sample{"float", "1.5"}, sample{"bool", "false"},
			sample{"json", `{"a":[1]}`}, sample{"null", "null"}, sample{"Colour", `"red"`}, sample{`"x"`, `"x"`}, sample{"true", "true"},
			sample{`("y" | "z")`, `"z"`}, sample{"(1 | 2)", "2"}, sample{"(3 | 0.5)", "0.5"}, sample{"4.0", "4"}, sample{"Chain", `{"next":{}}`},
		)
	}
	a, b := m.any(m.IntN(depth)), m.any(m.IntN(depth))
	switch m.IntN(11) {
	case 0:
		return sample{"[]" + a.source, "[" + a.value + "]"}
	case 1:
		return sample{"map[string]" + a.source, `{"k":` + a.value + "}"}
	case 2:
		return sample{"{a: " + a.source + ", b?: " + b.source + "}", `{"a":` + a.value + "}"}
	case 3:
		return sample{"({a: " + a.source + "} @open)", `{"a":` + a.value + `,"more":1}`}
	case 4:
		return sample{"(" + a.source + " | null)", m.pick(a, sample{value: "null"}).value}
	case 5, 6:
		return sample{"(" + a.source + " | " + b.source + ")", m.pick(a, b).value}
	case 7:
		return sample{"(" + a.source + ` @schema({"not": {"const": "never"}}))`, a.value}
	case 8:
		if len(m.declared) > 0 {
			return m.pick(m.declared...)
		}
	}
	return m.declare(a)
}

const echoMain = `package main

import (
	"context"
	"encoding/json"
	"fmt"
)

type echo struct{}

func call(tool, args string) {
	walk, _ := Start(echo{})
	result, err := walk.Call(context.Background(), tool, []byte(args))
	if err != nil {
		fmt.Printf("%q\n%[1]q\n", err)
		return
	}
	text, _ := json.Marshal(result.Value)
	fmt.Printf("%s\n%s\n", result.Text, text)
}
`

// The package is main and holds Go of the user's, as one made by dendronc init does.
func TestRandomTypesPassThroughHandlers(t *testing.T) {
	m := &typeMaker{Rand: rand.New(rand.NewPCG(3, 4))}
	m.source.WriteString("package main\nenum Colour { red }\ntype Chain { next?: Chain }\n")
	var samples []sample
	var methods, calls strings.Builder
	for i := range 150 {
		s := m.any(4)
		s.value = `{"v":` + s.value + "}"
		samples = append(samples, s)
		fmt.Fprintf(&m.source, "type Box%d { v: %s }\ntool pass%[1]d(box: Box%[1]d) -> Box%[1]d\n", i, s.source)
		fmt.Fprintf(&methods, "func (echo) Pass%d(_ context.Context, in Pass%[1]dInput) (Box%[1]d, error) { return in.Box, nil }\n", i)
		fmt.Fprintf(&calls, "call(\"pass%d\", %q)\n", i, `{"box":`+s.value+"}")
	}
	module := testenv.NewModule(t)
	module.Write("echo/echo.dendron", m.source.String())
	module.Write("echo/main.go", echoMain+methods.String()+"func main() {\n"+calls.String()+"}\n")
	dir := filepath.Join(module.Dir, "echo")
	files := generate(t, dir)
	checkFormatted(t, files)
	if err := files.Write(dir); err != nil {
		t.Fatal(err)
	}

	lines := strings.Split(module.Go("run", "./echo"), "\n")
	for i, s := range samples {
		for j, writer := range []string{"the walk", "encoding/json"} {
			if got, err := jsonv.Parse([]byte(lines[2*i+j])); err != nil || !jsonv.Equal(got, jsonv.Value(s.value)) {
				t.Errorf("%s: %s made %s of %s", s.source, writer, lines[2*i+j], s.value)
			}
		}
	}
}

func TestOutputGrowsLinearlyWithSharedTypes(t *testing.T) {
	source := "package a\ntool t(v: T0)\ntype T14 { a: int }\n"
	for i := range 14 {
		source += fmt.Sprintf("type T%d { a: T%d %s, b: T%[2]d %[3]s }\n", i, i+1, `@schema({"minProperties": 1})`)
	}
	for name, text := range generate(t, folderWith(t, "a.dendron", source)) {
		if filepath.Ext(name) == ".go" && len(text) > 50_000 {
			t.Errorf("%s has %d bytes", name, len(text))
		}
	}
}

func TestOnlyLargeCatalogsHaveIncomparableStructs(t *testing.T) {
	for tools, want := range map[int]int{2000: 0, 2001: 2001} {
		var source strings.Builder
		source.WriteString("package a\ntype Declared { a: int }\n")
		for i := range tools {
			fmt.Fprintf(&source, "tool t%d(id: string) -> Declared\n", i)
		}
		files := generate(t, folderWith(t, "a.dendron", source.String()))
		checkFormatted(t, files)
		if got := strings.Count(string(files["dendron_types.gen.go"]), "[0]func()"); got != want {
			t.Errorf("%d tools have %d incomparable structs, want %d", tools, got, want)
		}
	}
}
