package dendron_test

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/dendronc/dendron/codegen"
	"github.com/dendronc/dendron/internal/compiler"
	"github.com/dendronc/dendron/internal/compiler/bridge"
	"github.com/dendronc/dendron/internal/compiler/diag"
	"github.com/dendronc/dendron/internal/compiler/index"
	"github.com/dendronc/dendron/internal/compiler/treetest"
	"github.com/dendronc/dendron/runtime/table"
)

// TestDendronBlocks compiles the manual's examples and runs their tests. The blocks of a page that name the same
// package form one, which the page's other blocks may import. A block marked "fails CODE" stands alone.
func TestDendronBlocks(t *testing.T) {
	packageLine := regexp.MustCompile(`(?m)^package +(\w+)`)
	for _, p := range readManual(t) {
		files := fstest.MapFS{}
		wantCodes := map[string]string{} // by folder; empty where it must compile
		for _, b := range p.blocks {
			if !b.is("dendron") {
				continue
			}
			// The padding makes a diagnostic's line the page's own.
			dir, source := "example", strings.Repeat("\n", b.line)+b.code
			if match := packageLine.FindStringSubmatch(b.code); match != nil {
				dir = match[1]
			} else {
				source = "package example" + source
			}
			code, fails := b.failsWith()
			if fails {
				dir = fmt.Sprint("line", b.line)
			} else if len(b.info) > 1 {
				t.Errorf("%s:%d: a fence is `dendron` or `dendron fails CODE`", p.name, b.line)
			}
			wantCodes[dir] = code
			files[fmt.Sprintf("%s/line%05d.dendron", dir, b.line)] = &fstest.MapFile{Data: []byte(source)}
		}
		for _, dir := range slices.Sorted(maps.Keys(wantCodes)) {
			t.Run(path.Join(p.name, dir), func(t *testing.T) {
				want, got := wantCodes[dir], diagnose(t, files, dir)
				if want == "" && got.HasErrors() {
					t.Errorf("the example has mistakes:\n%v", got)
				}
				if want != "" && !slices.ContainsFunc(got, func(d *diag.Diagnostic) bool { return d.Code.String() == want }) {
					t.Errorf("the example does not give %s, but:\n%v", want, got)
				}
			})
		}
	}
}

func (b block) failsWith() (code string, ok bool) {
	if b.is("dendron") && len(b.info) == 3 && b.info[1] == "fails" {
		return b.info[2], true
	}
	return "", false
}

// diagnose returns what `dendronc check --search` and `dendronc test` would report.
func diagnose(t *testing.T, files fstest.MapFS, dir string) diag.List {
	program, diags, err := compiler.Analyze(dir, compiler.Options{FS: files})
	if err != nil {
		t.Fatal(err)
	}
	if diags.HasErrors() {
		return diags
	}
	review := index.Review(program.Tools, program.Tables.Sections.Section(table.Search))
	return slices.Concat(diags, codegen.Check(bridge.Public(program)), review, treetest.Run(program, nil).Failures())
}

// beyondABlock says, for the codes that no block of source can give, what it takes instead.
var beyondABlock = map[diag.Code]string{
	102:  "megabytes of source, or very deep nesting",
	103:  "a file that cannot be read",
	104:  "no package line, which every block is given",
	221:  "a union of 100,000 variants",
	702:  "a folder outside any Go module",
	703:  "generating code for two folders",
	801:  "a damaged embeddings file",
	802:  "an old embeddings file",
	1010: "50,000 nodes",
}

func TestEveryCodeIsDocumented(t *testing.T) {
	hasHeading, hasExample := map[string]bool{}, map[string]bool{}
	for _, p := range readManual(t) {
		for anchor := range p.anchors {
			firstWord, _, _ := strings.Cut(anchor, "-")
			hasHeading[strings.ToUpper(firstWord)] = true
		}
		for _, b := range p.blocks {
			if code, ok := b.failsWith(); ok {
				hasExample[code] = true
			}
		}
	}
	for code, name := range declaredCodes(t) {
		if !hasHeading[code.String()] {
			t.Errorf("no heading begins with %s (diag.%s)", code, name)
		}
		if !hasExample[code.String()] && beyondABlock[code] == "" {
			t.Errorf("no block is marked `dendron fails %s` (diag.%s)", code, name)
		}
	}
}

// declaredCodes reads the constants of type Code from the source of package diag.
func declaredCodes(t *testing.T) map[diag.Code]string {
	codes := map[diag.Code]string{}
	for _, name := range findFiles(t, "internal/compiler/diag", ".go") {
		if !strings.HasPrefix(path.Base(name), "codes_") || strings.HasSuffix(name, "_test.go") {
			continue
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, 0)
		if err != nil {
			t.Fatal(err)
		}
		for node := range ast.Preorder(file) {
			spec, ok := node.(*ast.ValueSpec)
			if !ok {
				continue
			}
			constant, number := spec.Names[0].Name, 0
			if len(spec.Values) == 1 {
				number, _ = strconv.Atoi(types.ExprString(spec.Values[0]))
			}
			if number == 0 {
				t.Fatalf("%s: write the number of %s out, so that it never changes", name, constant)
			}
			if other, taken := codes[diag.Code(number)]; taken {
				t.Errorf("%s and %s are both %s", other, constant, diag.Code(number))
			}
			codes[diag.Code(number)] = constant
		}
	}
	if len(codes) == 0 {
		t.Fatal("found no codes")
	}
	return codes
}
