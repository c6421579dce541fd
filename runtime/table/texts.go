package table

import (
	"sync"
	"sync/atomic"

	"github.com/dendronc/dendron/internal/toolschema"
)

// Texts is one provider's definitions, or the short views of one size. A text that is stored is read in place, and any
// other comes from the program's Printer.
type Texts struct {
	stored  Strings
	program *Program
	section Section
}

// Texts returns the texts of a section from OpenAI to Summaries.
func (p *Program) Texts(s Section) Texts { return Texts{Strings(p.Sections.Section(s)), p, s} }

// At returns text i.
func (t Texts) At(i int) string {
	if t.stored != "" {
		if text := t.stored.At(i); text != "" {
			return text
		}
	}
	return t.program.Printer.definition(t.program.Sections, t.section, i)
}

// AppendRange appends count texts, from text first on.
func (t Texts) AppendRange(list []string, first, count int) []string {
	start := len(list)
	if t.stored != "" {
		list = t.stored.AppendRange(list, first, count)
	} else {
		list = append(list, make([]string, count)...)
	}
	for i, text := range list[start:] {
		if text == "" {
			list[start+i] = t.At(first + i)
		}
	}
	return list
}

// Printer gives the definitions that are not stored. It is an interface so that only a program with some links the code.
type Printer interface {
	definition(from Sections, provider Section, i int) string
}

// OnDemand is the Printer of one program. It prints a definition when that is first asked for, and keeps it.
type OnDemand struct {
	mu      sync.Mutex
	tools   *toolschema.Unpacker
	printed [MCP + 1]atomic.Pointer[keptTexts]
}

type keptTexts struct {
	printer *toolschema.Printer
	texts   []atomic.Pointer[string]
}

func (o *OnDemand) definition(from Sections, provider Section, i int) string {
	if kept := o.printed[provider].Load(); kept != nil {
		if text := kept.texts[i].Load(); text != nil {
			return *text
		}
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.tools == nil {
		o.tools = toolschema.NewUnpacker(from.Section(Schemas))
	}
	kept := o.printed[provider].Load()
	if kept == nil {
		count := Strings(from.Section(MCP)).Len()
		kept = &keptTexts{toolschema.NewPrinter(toolschema.Provider(provider - OpenAI)), make([]atomic.Pointer[string], count)}
		o.printed[provider].Store(kept)
	}
	if kept.texts[i].Load() == nil {
		kept.texts[i].Store(new(kept.printer.Define(o.tools.Tool(i))))
	}
	return *kept.texts[i].Load()
}
