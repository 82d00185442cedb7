package objects

import (
	"errors"
	"fmt"
	"slices"

	"go.starlark.net/starlark"

	"example.com/lxsh/internal/storage"
	"example.com/lxsh/machine/memory"
	"example.com/lxsh/starlib/dtype"
	"example.com/lxsh/starlib/internal/arrays"
	"example.com/lxsh/starlib/internal/bind"
)

// layout is the Tag of a region or a tile: how a script reads its bytes back.
// Without one they are read as u8.
type layout struct {
	elem  dtype.Type
	shape []int // may be nil for one dimension
}

func layoutOf(a *arrays.Array) layout { return layout{a.DType(), a.Shape()} }

// over returns the first size bytes of a storage as an array.
func (l layout) over(s arrays.Storage, size int) *arrays.Array {
	if l.elem == 0 {
		l.elem = dtype.U8
	}
	a := arrays.New(s, l.elem, 0, size/l.elem.Size())
	if l.shape != nil {
		if shaped, err := a.Reshape(l.shape...); err == nil {
			return shaped
		}
	}
	return a
}

// region is a live array over global memory: a whole region or a part of one.
//
// Its Type is that of any array, as is a tile's: Starlark's == is False between
// types of different names, without asking them.
type region struct {
	*arrays.Array
	core *memory.Region
}

var errNotRegion = errors.New("got an array that is not in global memory, so has no address: m.mem.alloc(a) puts a copy there")

func (m *Machine) region(r *memory.Region) region {
	tag, _ := r.Tag.(layout)
	return region{tag.over(regionStorage{r, m.host.Running}, r.Size()), r}
}

func (region) ClassName() string { return regionClass.Name }

func (r region) Attr(name string) (starlark.Value, error) {
	return arrayAttr(&regionClass, r, name)
}
func (r region) AttrNames() []string { return arrayAttrNames(&regionClass, r) }

// arrayAttr finds an attribute in the class of a kind of array, else among those of all arrays.
func arrayAttr[T arrays.Holder](class *bind.Class[T], v T, name string) (starlark.Value, error) {
	if value, err := class.Attr(v, name); value != nil || err != nil {
		return value, err
	}
	return v.AsArray().Attr(name)
}

func arrayAttrNames[T arrays.Holder](class *bind.Class[T], v T) []string {
	names := append(class.AttrNames(), v.AsArray().AttrNames()...)
	slices.Sort(names)
	return slices.Compact(names)
}

var regionClass = bind.Class[region]{
	Doc: bind.Doc{Name: "region", Text: "A live array over global memory, with all that an array has. Its slices and views are regions too. In `args` or a register it stands for its address."},
	Members: []bind.Member[region]{
		field("addr", "The address of the first element.", func(r region) starlark.Value { return unsigned(r.addr()) }),
		field("size", "The number of bytes that the elements take.", func(r region) starlark.Value { return integer(r.Spec().Size()) }),
		field("name", "The name that it was allocated with, or None.", func(r region) starlark.Value { return textOrNone(r.core.Name()) }),
		field("readonly", "Whether a block's store to it faults.", func(r region) starlark.Value { return starlark.Bool(r.core.ReadOnly()) }),
		field("freed", "Whether it has been unmapped.", func(r region) starlark.Value { return starlark.Bool(r.core.Freed()) }),
		{Call: region.hexdump, Doc: bind.Doc{Name: "hexdump", Params: "(lines=64)", Text: "Returns the bytes as text to print, 16 to a line, with their addresses."}},
	},
}

func (r region) addr() uint64 { return r.core.Addr() + uint64(r.Offset(0)) }

func (r region) addressIn(m *Machine) (uint64, error) {
	switch {
	case r.core.Memory() != m.core.Memory():
		return 0, fmt.Errorf("%s belongs to another machine", r.core)
	case !r.Contiguous():
		return 0, errStepped
	}
	return r.addr(), r.Storage().Readable()
}

var errStepped = errors.New("the elements of a slice with a step do not follow one another from its address")

func (r *region) Unpack(v starlark.Value) error {
	given, ok := v.(region)
	switch {
	case ok:
		*r = given
		return nil
	case v.Type() == "array":
		return errNotRegion
	}
	return fmt.Errorf("got %s, want a region from m.mem.alloc", v.Type())
}

func (r region) hexdump(c *bind.Call) (starlark.Value, error) {
	lines := count(arrays.DumpLines)
	if err := c.Unpack("lines?", &lines); err != nil {
		return nil, err
	}
	if !r.Contiguous() {
		return nil, c.Errorf("%w; copy() it first", errStepped)
	}
	text, err := r.Hexdump(r.addr(), int(lines))
	if err != nil {
		return nil, c.Errorf("%w", err)
	}
	return str(text), nil
}

func (r region) String() string {
	if r.core.Freed() {
		return r.Array.String()
	}
	name := ""
	if r.core.Name() != "" {
		name = fmt.Sprintf(" %q", r.core.Name())
	}
	return fmt.Sprintf("<region%s at %#x, %s: %s>", name, r.addr(), r.Spec(), r.Elements())
}

// Iterate implements [starlark.Iterable].
func (r region) Iterate() starlark.Iterator {
	return regionIterator{r.Array.Iterate(), r.Storage().(regionStorage)}
}

// regionIterator halts a script that loops over a freed region, since Starlark
// gives an iterator no way to fail.
type regionIterator struct {
	starlark.Iterator
	storage regionStorage
}

func (it regionIterator) Next(v *starlark.Value) bool {
	more := it.Iterator.Next(v)
	if s := it.storage; more && s.Freed() && s.running != nil {
		s.running.Halt(s.Readable())
	}
	return more
}

// regionStorage implements [arrays.Wrapper].
type regionStorage struct {
	*memory.Region
	running *bind.Running // may be nil
}

func (s regionStorage) Bytes() []byte                       { return (*storage.Region)(s.Region).Data() }
func (s regionStorage) Unwritten(off, n int) bool           { return s.FirstUnwritten(off, n) >= 0 }
func (s regionStorage) Wrap(a *arrays.Array) starlark.Value { return region{a, s.Region} }

func (s regionStorage) Readable() error {
	if s.Freed() {
		return fmt.Errorf("%s was freed", s.Region)
	}
	return nil
}
