package kernels

import (
	"cmp"
	"fmt"

	"go.starlark.net/starlark"

	"example.com/lxsh/starlib/builder"
	"example.com/lxsh/starlib/internal/arrays"
	"example.com/lxsh/starlib/internal/bind"
)

// buffer is a kernel's input, output or pointer.
type buffer struct {
	bind.Object
	k    *kernel
	b    builder.Buffer
	role string
}

var (
	_ starlark.HasSetKey = (*buffer)(nil)
	_ starlark.HasAttrs  = (*buffer)(nil)
)

func (b *buffer) String() string {
	return fmt.Sprintf("<%s %s of a kernel: %s>", typeName(b.b.Type(), b.b.Count()), b.role, b.b)
}
func (*buffer) Type() string                               { return "kernel_buffer" }
func (b *buffer) Attr(name string) (starlark.Value, error) { return bufferClass.Attr(b, name) }
func (*buffer) AttrNames() []string                        { return bufferClass.AttrNames() }

// Get implements x[i].
func (b *buffer) Get(index starlark.Value) (starlark.Value, bool, error) {
	var i operand
	if err := i.Unpack(index); err != nil {
		return nil, false, fmt.Errorf("index: %w", err)
	}
	v, err := b.k.wrap(b.b.Load(i.Value))
	return v, err == nil, err
}

// SetKey implements x[i] = v.
func (b *buffer) SetKey(index, v starlark.Value) error {
	var i, data operand
	if err := i.Unpack(index); err != nil {
		return fmt.Errorf("index: %w", err)
	}
	if err := cmp.Or(b.k.running.TakeMistake(), data.Unpack(v)); err != nil {
		return err
	}
	return b.b.Store(i.Value, data.Value)
}

// Has refuses "v in x", which Starlark would otherwise answer from Get.
func (b *buffer) Has(starlark.Value) (bool, error) {
	return false, fmt.Errorf("the elements of a kernel's %s are not known while it is built", b.role)
}

func (b *buffer) get(c *bind.Call) (starlark.Value, error) {
	var index operand
	mask, other := operand{builder.Int(1)}, operand{builder.Int(0)}
	if err := b.k.unpack(c, "index", &index, "mask??", &mask, "other?", &other); err != nil {
		return nil, err
	}
	return b.k.answer(c, b.b.LoadWhere(mask.Value, index.Value, other.Value))
}

func (b *buffer) set(c *bind.Call) (starlark.Value, error) {
	var index, v operand
	mask := operand{builder.Int(1)}
	if err := b.k.unpack(c, "index", &index, "value", &v, "mask??", &mask); err != nil {
		return nil, err
	}
	return done(c, b.b.StoreWhere(mask.Value, index.Value, v.Value))
}

func (b *buffer) packed(c *bind.Call) (starlark.Value, error) {
	var count int
	if err := b.k.unpack(c, "count", &count); err != nil {
		return nil, err
	}
	packed := b.b.Packed(count)
	if err := packed.Err(); err != nil {
		return nil, c.Errorf("%w", err)
	}
	return &buffer{k: b.k, b: packed, role: b.role}, nil
}

var bufferClass = bind.Class[*buffer]{
	Doc: bind.Doc{
		Name: "kernel_buffer",
		Text: "An input tile, an output tile or a pointer of a kernel. `x[i]` loads an element and `x[i] = v` stores one; `i` counts elements.",
	},
	Members: []bind.Member[*buffer]{{
		Doc: bind.Doc{Name: "dtype", Text: "The type of the elements."},
		Get: func(b *buffer) (starlark.Value, error) { return arrays.DType{Elem: b.b.Type()}, nil },
	}, {
		Doc: bind.Doc{
			Name: "get", Params: "(index, mask=None, other=0)",
			Text: "Loads an element in the lanes where `mask` holds, and gives `other` in the rest. Those make no access, so their index may be out of range.",
		},
		Call: (*buffer).get,
	}, {
		Doc:  bind.Doc{Name: "set", Params: "(index, value, mask=None)", Text: "Stores an element in the lanes where `mask` holds."},
		Call: (*buffer).set,
	}, {
		Doc: bind.Doc{
			Name: "packed", Params: "(count)",
			Text: "Returns the same memory as a buffer of packed values, of 2 or 4 elements of 8 or 16 bits. Its index counts those values.",
		},
		Call: (*buffer).packed,
	}, {
		Doc: bind.Doc{Name: "address", Params: "(index)", Text: "Returns the `u64` global address of a pointer's element, for an atomic in `k.op`."},
		Call: func(b *buffer, c *bind.Call) (starlark.Value, error) {
			var i operand
			if err := b.k.unpack(c, "index", &i); err != nil {
				return nil, err
			}
			return b.k.answer(c, b.b.Address(i.Value))
		},
	}},
}

// result is an output register of a kernel.
type result struct {
	bind.Object
	r *builder.Result
}

func (r *result) String() string { return fmt.Sprintf("<result of a kernel: %s>", r.r) }
func (*result) Type() string     { return "kernel_result" }
