package objects

import (
	"errors"
	"fmt"

	"go.starlark.net/starlark"

	"example.com/lxsh/internal/wrap"
	"example.com/lxsh/machine/memory"
	"example.com/lxsh/starlib/dtype"
	"example.com/lxsh/starlib/internal/arrays"
	"example.com/lxsh/starlib/internal/bind"
)

// globalMemory is m.mem.
type globalMemory struct {
	bind.Object
	m *Machine
}

func (globalMemory) Type() string                               { return memoryClass.Name }
func (g globalMemory) Attr(name string) (starlark.Value, error) { return memoryClass.Attr(g, name) }
func (globalMemory) AttrNames() []string                        { return memoryClass.AttrNames() }

var memoryClass = bind.Class[globalMemory]{
	Doc: bind.Doc{Name: "memory", Text: "A machine's global memory, `m.mem`. Only the regions that have been allocated can be touched."},
	Members: []bind.Member[globalMemory]{
		{Call: globalMemory.alloc, Doc: bind.Doc{
			Name: "alloc", Params: "(contents, addr=None, readonly=False, name=None, written=True)",
			Text: "Maps a new region and returns it. `contents` is an array to copy, zeros such as `f32[64]`, or a number of bytes. " +
				"Without `addr`, unmapped gaps surround it. `readonly` binds blocks, not the script. `name` shows in messages.\n\n" +
				"With `written=False` an element reads as None until a store or the script writes it, and a block that loads it before then raises `uninitialized-read`.",
			Example: "buf = m.mem.alloc(arange(4, u32), addr=0x8000)\nassert.eq(buf[1:].addr, 0x8004)",
		}},
		{Call: globalMemory.view, Doc: bind.Doc{
			Name: "view", Params: "(addr, elements)",
			Text:    "Returns a live array over memory that one region maps. `elements` is such as `u16[8]`, or a number of bytes.",
			Example: "buf = m.mem.alloc(u32[2])\nm.mem.view(buf.addr + 4, u8[1])[0] = 7\nassert.eq(buf, [0, 7])",
		}},
		{Call: globalMemory.mapProgram, Doc: bind.Doc{
			Name: "map", Params: "(program)",
			Text:    "Maps a program's data sections now, so that the script can fill them before the program runs. Running it maps them otherwise.",
			Example: "p = asm(\"main: BSTART.STD\\n.data\\ncount: .long 7\")\nm.mem.map(p)\nassert.eq(m.mem.view(p.symbols[\"count\"], u32[1]), [7])",
		}},
		{Call: globalMemory.free, Doc: bind.Doc{Name: "free", Params: "(region)", Text: "Unmaps a region. Any later use of it is an error, and a block that touches its addresses faults."}},
		field("regions", "The regions, by address.", func(g globalMemory) starlark.Value {
			return bind.FrozenList(g.m.core.Memory().Regions(), func(r *memory.Region) starlark.Value { return g.m.region(r) })
		}),
	},
}

// elements is an argument such as u16[8], or a number of bytes.
type elements arrays.Spec

func (e *elements) Unpack(v starlark.Value) error {
	switch v := v.(type) {
	case arrays.Spec:
		*e = elements(v)
		return nil
	case starlark.Int:
		var n count
		err := n.Unpack(v)
		*e = elements{Elem: dtype.U8, Len: int(n)}
		return err
	case *starlark.List:
		return errors.New("got a list, which has no element type: write such as array([1, 2, 3], u32)")
	}
	return fmt.Errorf("got %s, want a type and a length such as f32[64], or a number of bytes", v.Type())
}

func (g globalMemory) alloc(c *bind.Call) (starlark.Value, error) {
	var contents, addr starlark.Value
	var mapping memory.Mapping
	written := true
	if err := c.Unpack("contents", &contents, "addr??", &addr, "readonly?", &mapping.ReadOnly, "name??", &mapping.Name, "written?", &written); err != nil {
		return nil, err
	}
	mapping.Unwritten, mapping.Fixed = !written, addr != nil
	var tag layout
	var err error
	if a, ok := arrays.From(contents); ok {
		if !written {
			return nil, c.Errorf("an array would write the region: with written=False, give a type and a length such as %s", a.Spec())
		}
		tag = layoutOf(a)
		mapping.Data, err = a.Packed()
	} else {
		var zeros elements
		err = zeros.Unpack(contents)
		if err == nil {
			tag.elem, mapping.Size = zeros.Elem, arrays.Spec(zeros).Size()
		}
	}
	if mapping.Fixed && err == nil {
		mapping.Addr, err = toAddress(addr)
	}
	if err != nil {
		return nil, c.Errorf("%w", err)
	}
	r, err := g.m.core.Memory().Alloc(mapping)
	if err != nil {
		return nil, c.Errorf("%w", err)
	}
	r.Tag = tag
	return g.m.region(r), nil
}

func toAddress(v starlark.Value) (uint64, error) {
	if n, ok := v.(starlark.Int); ok {
		if addr, ok := n.Uint64(); ok {
			return addr, nil
		}
		return 0, fmt.Errorf("addr: %s is no address: they run from 0 to 2^64-1", n)
	}
	return 0, fmt.Errorf("addr: got %s, want int", v.Type())
}

func (g globalMemory) view(c *bind.Call) (starlark.Value, error) {
	var at starlark.Value
	var want elements
	if err := c.Unpack("addr", &at, "elements", &want); err != nil {
		return nil, err
	}
	addr, err := toAddress(at)
	if err != nil {
		return nil, c.Errorf("%w", err)
	}
	mem := g.m.core.Memory()
	r := mem.At(addr)
	if r == nil {
		return nil, c.Errorf("the address is not mapped: %s", mem.Describe(addr))
	}
	offset := int(addr - r.Addr())
	if spec := arrays.Spec(want); spec.Size() > r.Size()-offset {
		return nil, c.Errorf("%s at %#x runs past the end of %s", spec, addr, r)
	}
	s := regionStorage{r, g.m.host.Running}
	return s.Wrap(arrays.New(s, want.Elem, offset, want.Len)), nil
}

func (g globalMemory) mapProgram(c *bind.Call) (starlark.Value, error) {
	var v starlark.Value
	if err := c.Unpack("program", &v); err != nil {
		return nil, err
	}
	p, ok := ProgramOf(v)
	if !ok {
		return nil, c.Errorf("got %s, want a program from asm or read_elf", v.Type())
	}
	return nothing(c, g.m.core.Load(p))
}

func (g globalMemory) free(c *bind.Call) (starlark.Value, error) {
	var r region
	if err := c.Unpack("region", &r); err != nil {
		return nil, err
	}
	if !r.core.Freed() && r.Spec().Size() != r.core.Size() {
		return nil, c.Errorf("this is only a part of %s, which can only be freed whole", r.core)
	}
	return nothing(c, g.m.core.Memory().Free(r.core))
}

func (g globalMemory) String() string {
	regions := g.m.core.Memory().Regions()
	if len(regions) == 0 {
		return "<global memory with no regions>"
	}
	rows := [][]string{{"address", "bytes", "elements", "name", "access"}}
	for _, r := range regions {
		access := "read, write"
		if r.ReadOnly() {
			access = "read"
		}
		rows = append(rows, []string{fmt.Sprintf("%#x", r.Addr()), fmt.Sprint(r.Size()), g.m.region(r).Spec().String(), r.Name(), access})
	}
	return wrap.Table(rows)
}
