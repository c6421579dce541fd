package table

import (
	"sync"
	"sync/atomic"

	"github.com/dendronc/dendron/internal/toolschema"
)

// Texts is one provider's definitions, or the short views of one size. A text that is stored is read in place. Any
// other is printed when it is first asked for, and kept.
type Texts struct {
	program *Program
	stored  Strings
	printed []atomic.Pointer[string]

	mu      sync.Mutex
	printer *toolschema.Printer
}

// Texts returns the texts of a section from OpenAI to Summaries.
func (p *Program) Texts(s Section) *Texts {
	if t := p.texts[s].Load(); t != nil {
		return t
	}
	t := &Texts{program: p, stored: Strings(p.Sections.Section(s))}
	if s <= MCP {
		t.printed = make([]atomic.Pointer[string], Strings(p.Sections.Section(Signatures)).Len())
		t.printer = toolschema.NewPrinter(toolschema.Provider(s - OpenAI))
	}
	p.texts[s].CompareAndSwap(nil, t)
	return p.texts[s].Load()
}

// At returns text i.
func (t *Texts) At(i int) string {
	if t.stored != "" {
		if text := t.stored.At(i); text != "" {
			return text
		}
	}
	if text := t.printed[i].Load(); text != nil {
		return *text
	}
	return t.print(i)
}

// AppendRange appends count texts, from text first on.
func (t *Texts) AppendRange(list []string, first, count int) []string {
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

func (t *Texts) print(i int) string {
	p := t.program
	if p.unpacker.Load() == nil {
		p.unpacker.CompareAndSwap(nil, toolschema.NewUnpacker(p.Sections.Section(Schemas)))
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.printed[i].Load() == nil {
		t.printed[i].Store(new(t.printer.Define(p.unpacker.Load().Tool(i))))
	}
	return *t.printed[i].Load()
}
