package codegen

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dendronc/dendron/codegen/internal/lower"
	"github.com/dendronc/dendron/runtime/table"
)

// printer prints a table as a Go literal that the linker lays out, with the spacing that gofmt would give it.
//
// It finds fields by reflection, so one that is added to a table is printed with no change here, and one that it
// cannot print is an error.
type printer struct {
	*generator
	out    *source
	indent int
}

// maxItemsOnOneLine is the most that a list of plain values has before each gets a line.
const maxItemsOnOneLine = 8

// value prints v. With typed false, a composite literal leaves out its type, as the items of a list do.
func (p *printer) value(v reflect.Value, typed bool) {
	switch v.Kind() {
	case reflect.String:
		p.out.text = lower.AppendString(p.out.text, v.String())
	case reflect.Bool:
		p.out.text = strconv.AppendBool(p.out.text, v.Bool())
	case reflect.Int, reflect.Int8, reflect.Int16, reflect.Int32, reflect.Int64:
		if v.Type() == reflect.TypeFor[time.Duration]() {
			count, unit := lower.DurationUnit(time.Duration(v.Int()))
			p.out.write(count, " * ")
			p.name("time", unit)
			return
		}
		p.out.text = strconv.AppendInt(p.out.text, v.Int(), 10)
	case reflect.Uint, reflect.Uint8, reflect.Uint16, reflect.Uint32, reflect.Uint64:
		p.constant(v)
	case reflect.Float32, reflect.Float64:
		p.out.text = strconv.AppendFloat(p.out.text, v.Float(), 'g', -1, v.Type().Bits())
	case reflect.Struct:
		p.composite(v, typed)
	case reflect.Slice, reflect.Array:
		p.list(v, nil, typed)
	case reflect.Pointer:
		p.pointer(v, typed)
	case reflect.Interface:
		p.dynamic(v)
	default:
		p.fail(fmt.Errorf("a bug in dendronc: a table holds a %s, which cannot be static data", v.Type()))
	}
}

func (p *printer) pointer(v reflect.Value, typed bool) {
	if v.IsNil() {
		p.out.write("nil")
		return
	}
	address := v.Interface()
	switch address := address.(type) {
	case *table.Expr:
		p.out.value(lower.Table(p.program.Origin(address)), p.indent)
		return
	case *table.Type:
		if name := plainType(address); name != "" {
			p.out.write("&")
			p.name(tablePath, name)
			return
		}
	}
	if name := p.variable(address); name != "" {
		p.out.write("&", name)
		return
	}
	if v.Elem().Kind() != reflect.Struct {
		p.fail(fmt.Errorf("a bug in dendronc: a table holds a %s, which has no literal", v.Type()))
		return
	}
	if typed {
		p.out.write("&")
	}
	p.composite(v.Elem(), typed)
}

// dynamic prints the value of an interface.
func (p *printer) dynamic(v reflect.Value) {
	switch v.Type() {
	case reflect.TypeFor[table.Sections]():
		p.out.write("&", p.sections)
	case reflect.TypeFor[table.Referent]():
		p.out.write(p.referent(v.Interface().(table.Referent).DendronType()), "{}")
	default:
		p.value(v.Elem(), true)
	}
}

// composite prints the fields of a struct that are not zero. A top table has a line for each; a row has one for all.
func (p *printer) composite(v reflect.Value, typed bool) {
	if typed {
		p.typeName(v.Type())
	}
	fields := p.fieldsOf(v.Type())
	if isTop(v.Type()) {
		p.topTable(v, fields)
		return
	}
	p.out.write("{")
	separator := ""
	for _, f := range fields {
		if !omits(v, f) {
			p.out.write(separator, f.name, ": ")
			p.field(v, f)
			separator = ", "
		}
	}
	if v.Type() == reflect.TypeFor[table.Tool]() {
		if caller := p.callers[v.Addr().Interface().(*table.Tool)]; caller != "" {
			p.out.write(separator, "Handler: ", caller)
		}
	}
	p.out.write("}")
}

// isTop reports whether a table is printed with a line for each field.
func isTop(t reflect.Type) bool {
	return t == reflect.TypeFor[table.Program]() || t == reflect.TypeFor[table.Tree]() || t == reflect.TypeFor[table.Backend]() ||
		t == reflect.TypeFor[table.Agent]() || t == reflect.TypeFor[table.Flow]() || t == reflect.TypeFor[table.FlowBlock]()
}

// topTable aligns the values of neighbouring fields that each take one line.
func (p *printer) topTable(v reflect.Value, fields []field) {
	type line struct {
		name  string
		value *source
		short bool
	}
	var lines []line
	for _, f := range fields {
		if !omits(v, f) && !p.isIdlePrinter(v.Field(f.index)) {
			value := &source{}
			(&printer{p.generator, value, p.indent + 1}).field(v, f)
			lines = append(lines, line{f.name, value, len(value.gaps) == 0 && !strings.Contains(string(value.text), "\n")})
		}
	}
	if v.Type() == reflect.TypeFor[table.Program]() && slices.ContainsFunc(p.program.Tools, hasVia) {
		lines = append(lines, line{"Backends", &source{text: []byte("&Backends")}, true})
	}
	p.out.write("{")
	p.indent++
	width := 0
	for i, l := range lines {
		if i == 0 || !l.short || !lines[i-1].short {
			width = len(l.name)
			for next := i + 1; l.short && next < len(lines) && lines[next].short; next++ {
				width = max(width, len(lines[next].name))
			}
		}
		p.newLine()
		p.out.write(l.name, ": ", strings.Repeat(" ", width-len(l.name)))
		p.out.append(l.value)
		p.out.write(",")
	}
	p.indent--
	p.newLine()
	p.out.write("}")
}

// isIdlePrinter reports whether v is the printer of a program that has every definition stored, and need not link it.
func (p *printer) isIdlePrinter(v reflect.Value) bool {
	return v.Type() == reflect.TypeFor[table.Printer]() && p.program.Tables.Sections.Section(table.Schemas) == ""
}

// field is an exported field of a table. The compiler cannot set the others, which hold what is made at run time.
type field struct {
	name    string
	index   int
	numbers *[]string // names for the numbers that it holds
}

func (p *printer) fieldsOf(t reflect.Type) []field {
	if fields, known := p.fields[t]; known {
		return fields
	}
	var fields []field
	for f := range t.Fields() {
		if f.IsExported() {
			fields = append(fields, field{f.Name, f.Index[0], p.numbersIn(t.Name() + "." + f.Name)})
		}
	}
	p.fields[t] = fields
	return fields
}

// numbersIn returns the constants that name the numbers in a field, if those are indexes of tools or of nodes.
func (p *printer) numbersIn(field string) *[]string {
	switch field {
	case "Tree.Tools", "Node.Tool", "FlowNode.Tool", "Program.Fetched":
		return &p.toolConsts
	case "Node.Parent", "Node.Scope", "Node.Frame", "Node.Always", "Branch.Targets", "Assertion.Nodes", "Pin.Lead", "PinRef.Lead":
		return &p.nodeConsts
	}
	return nil
}

// omits reports whether a field is left out, as one that is zero is. Tool 0 is a real tool, so a call always shows it.
func omits(v reflect.Value, f field) bool {
	if f.name == "Tool" && v.Type() == reflect.TypeFor[table.Node]() && v.Addr().Interface().(*table.Node).Kind == table.Step {
		return false
	}
	if f.name == "Tool" && v.Type() == reflect.TypeFor[table.FlowNode]() {
		return v.Addr().Interface().(*table.FlowNode).Kind != table.FlowCall
	}
	value := v.Field(f.index)
	return value.IsZero() || value.Kind() == reflect.Slice && value.Len() == 0
}

func (p *printer) field(v reflect.Value, f field) {
	if value := v.Field(f.index); value.Kind() == reflect.Slice {
		p.list(value, f.numbers, true)
	} else {
		p.item(value, f.numbers, true)
	}
}

func (p *printer) item(v reflect.Value, numbers *[]string, typed bool) {
	if numbers != nil && v.CanInt() && uint64(v.Int()) < uint64(len(*numbers)) {
		p.out.write((*numbers)[v.Int()])
	} else {
		p.value(v, typed)
	}
}

func (p *printer) list(v reflect.Value, numbers *[]string, typed bool) {
	if typed {
		p.typeName(v.Type())
	}
	p.out.write("{")
	if v.Len() == 0 || v.Len() <= maxItemsOnOneLine && !isRow(v.Type().Elem()) {
		for i := range v.Len() {
			if i > 0 {
				p.out.write(", ")
			}
			p.item(v.Index(i), numbers, false)
		}
		p.out.write("}")
		return
	}
	p.indent++
	for i := range v.Len() {
		p.newLine()
		p.item(v.Index(i), numbers, false)
		p.out.write(",")
	}
	p.indent--
	p.newLine()
	p.out.write("}")
}

// isRow reports whether each item of a list gets a line, however few there are.
func isRow(item reflect.Type) bool {
	kind := item.Kind()
	return kind == reflect.Pointer || kind == reflect.Slice || kind == reflect.Struct && item != reflect.TypeFor[table.SettingPart]() &&
		item != reflect.TypeFor[table.PinRef]() && item != reflect.TypeFor[table.Read]()
}

func (p *printer) newLine() {
	p.out.write("\n")
	for range p.indent {
		p.out.write("\t")
	}
}

func (p *printer) typeName(t reflect.Type) {
	switch {
	case t.PkgPath() != "":
		p.name(t.PkgPath(), t.Name())
	case t.Kind() == reflect.Slice:
		p.out.write("[]")
		p.typeName(t.Elem())
	case t.Kind() == reflect.Array:
		p.out.write("[", strconv.Itoa(t.Len()), "]")
		p.typeName(t.Elem())
	case t.Kind() == reflect.Pointer:
		p.out.write("*")
		p.typeName(t.Elem())
	default:
		p.out.write(t.String())
	}
}

func (p *printer) name(importPath, name string) { p.out.write(p.qualified(p.out, importPath, name)) }
