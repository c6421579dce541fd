package toolschema

import (
	"encoding/binary"
	"slices"

	"github.com/dendronc/dendron/internal/lists"
	"github.com/dendronc/dendron/internal/rawjson"
)

// Packed tools are a run of parts, and then a directory. A part is a text, a type, a declaration or a tool; it is made
// of varints, and equal parts are stored once. A part gives the offset of each text and type that it uses, or 0 for
// none. Declarations can form cycles, so they go by their number in the directory instead. That is read from the end,
// four bytes at a time, and has the offsets of the tools and then of the declarations.
//
// Generated packages embed this format, so a change to it needs a new table.Contract.

// Pack returns tools in the form that an Unpacker reads.
func Pack(tools []Tool) string {
	c := &coder{packer: &packer{
		data: []byte{0}, entries: make([]int, len(tools)),
		parts: map[string]int{}, texts: map[string]int{}, types: map[*Type]int{}, numbers: map[*Decl]int{},
	}}
	for i := range tools {
		offset := c.pack(func() { c.tool(&tools[i]) })
		c.entries[i] = offset
	}
	for i := 0; i < len(c.decls); i++ { //nolint:intrange // the list grows
		offset := c.pack(func() { c.declBody(c.decls[i]) })
		c.entries[len(tools)+i] = offset
	}
	for _, offset := range slices.Backward(c.entries) {
		c.data = binary.LittleEndian.AppendUint32(c.data, uint32(offset))
	}
	return rawjson.Borrow(c.data)
}

// Unpacker reads the tools that Pack wrote, each type only once. It is not safe for concurrent use.
type Unpacker struct {
	packed string
	at     int
	typeAt map[int]*Type
	declOf map[int]*Decl
}

// NewUnpacker reads nothing yet.
func NewUnpacker(packed string) *Unpacker {
	return &Unpacker{packed: packed, typeAt: map[int]*Type{}, declOf: map[int]*Decl{}}
}

// Tool returns tool i. Its types are shared, and must not be changed.
func (u *Unpacker) Tool(i int) *Tool {
	tool := new(Tool)
	u.at = u.entry(i)
	(&coder{from: u}).tool(tool)
	return tool
}

func (u *Unpacker) entry(i int) int {
	return int(binary.LittleEndian.Uint32([]byte(u.packed[len(u.packed)-4*(i+1):][:4])))
}

func (u *Unpacker) number() int {
	n, size := binary.Uvarint([]byte(u.packed[u.at:][:min(binary.MaxVarintLen64, len(u.packed)-u.at)]))
	u.at += size
	return int(n)
}

// visit reads the part at an offset, and comes back.
func (u *Unpacker) visit(offset int, read func()) {
	back := u.at
	u.at = offset
	read()
	u.at = back
}

type packer struct {
	data    []byte
	open    []byte // the parts that are being written, the innermost last
	entries []int  // the directory
	decls   []*Decl
	parts   map[string]int
	texts   map[string]int
	types   map[*Type]int
	numbers map[*Decl]int
}

func (p *packer) put(n int) { p.open = binary.AppendUvarint(p.open, uint64(n)) }

// pack returns the offset of the part that write makes.
func (p *packer) pack(write func()) int {
	start := len(p.open)
	write()
	part := p.open[start:]
	p.open = p.open[:start]
	offset, known := p.parts[string(part)]
	if !known {
		offset = len(p.data)
		p.parts[string(part)] = offset
		p.data = lists.AppendText(p.data, part)
	}
	return offset
}

// coder either packs or unpacks, so that the order of a part's contents is stated once.
type coder struct {
	*packer
	from *Unpacker
}

func (c *coder) tool(t *Tool) {
	c.strings(&t.Name, &t.Alias, &t.Description, &t.Title, (*string)(&t.Annotations))
	c.flags(&t.ReadOnly, &t.Destructive, &t.Idempotent, &t.InRation)
	c.typ(&t.Params)
	c.typ(&t.Result)
}

func (c *coder) declBody(d *Decl) {
	c.strings(&d.Name, &d.Doc)
	c.typ(&d.Type)
}

func (c *coder) typeBody(t *Type) {
	kind, limited := int(t.Kind), t.Limits != Limits{}
	c.number(&kind)
	c.flags(&limited, &t.Open, &t.Extensible)
	if c.from != nil {
		t.Kind = Kind(kind)
	}
	if l := &t.Limits; limited {
		c.strings((*string)(&l.Min), (*string)(&l.Max), (*string)(&l.Above), (*string)(&l.Below))
		c.strings(&l.Pattern, &l.Format, (*string)(&l.Schema), &t.RuleDigest)
		c.number(&l.MinLen)
		c.number(&l.MaxLen)
		c.flags(&l.HasMaxLen)
	}
	switch t.Kind {
	case Named:
		c.decl(&t.Decl)
	case List, Map:
		c.typ(&t.Elem)
	case Literal:
		c.strings((*string)(&t.Value))
	case Enum:
		list(c, &t.Members, func(m *Member) { c.strings(&m.Name, &m.Doc) })
	case Union:
		list(c, &t.Variants, c.typ)
	case Record:
		list(c, &t.Fields, func(f *Field) {
			c.strings(&f.Name, &f.Alias, &f.Doc, (*string)(&f.Default))
			c.flags(&f.Required)
			c.typ(&f.Type)
		})
	}
}

func (c *coder) number(n *int) {
	if c.from != nil {
		*n = c.from.number()
	} else {
		c.put(*n)
	}
}

func (c *coder) flags(flags ...*bool) {
	bits := 0
	for i, flag := range flags {
		if *flag {
			bits |= 1 << i
		}
	}
	c.number(&bits)
	for i := 0; c.from != nil && i < len(flags); i++ {
		*flags[i] = bits>>i&1 == 1
	}
}

func list[T any](c *coder, items *[]T, item func(*T)) {
	count := len(*items)
	c.number(&count)
	if c.from != nil && count > 0 {
		*items = make([]T, count)
	}
	for i := range count {
		item(&(*items)[i])
	}
}

func (c *coder) strings(texts ...*string) {
	for _, text := range texts {
		if c.from != nil {
			*text = c.from.text()
		} else {
			c.putText(*text)
		}
	}
}

func (u *Unpacker) text() (text string) {
	if offset := u.number(); offset != 0 {
		u.visit(offset, func() {
			size := u.number()
			text = u.packed[u.at:][:size]
		})
	}
	return text
}

func (p *packer) putText(text string) {
	offset := 0
	if text != "" {
		offset = p.texts[text]
	}
	if text != "" && offset == 0 {
		offset = len(p.data)
		p.texts[text] = offset
		p.data = lists.AppendText(binary.AppendUvarint(p.data, uint64(len(text))), text)
	}
	p.put(offset)
}

func (c *coder) typ(t **Type) {
	u := c.from
	if u == nil {
		offset := c.types[*t]
		if offset == 0 && *t != nil {
			offset = c.pack(func() { c.typeBody(*t) })
			c.types[*t] = offset
		}
		c.put(offset)
		return
	}
	offset := u.number()
	*t = u.typeAt[offset]
	if *t == nil && offset != 0 {
		*t = new(Type)
		u.typeAt[offset] = *t
		u.visit(offset, func() { c.typeBody(*t) })
	}
}

func (c *coder) decl(d **Decl) {
	u := c.from
	if u == nil {
		if c.numbers[*d] == 0 {
			c.numbers[*d] = len(c.entries)
			c.entries, c.decls = append(c.entries, 0), append(c.decls, *d)
		}
		c.put(c.numbers[*d])
		return
	}
	number := u.number()
	*d = u.declOf[number]
	if *d == nil {
		*d = new(Decl)
		u.declOf[number] = *d
		u.visit(u.entry(number), func() { c.declBody(*d) })
	}
}
