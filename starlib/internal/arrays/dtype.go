package arrays

import (
	"fmt"
	"math/big"

	"go.starlark.net/starlark"

	"example.com/lxsh/starlib/dtype"
	"example.com/lxsh/starlib/internal/bind"
)

// DType is an element type as a Starlark value, such as f32.
type DType struct{ Elem dtype.Type }

var (
	_ starlark.HasAttrs = DType{}
	_ starlark.Mapping  = DType{}
	_ starlark.Unpacker = (*DType)(nil)
)

func (d DType) String() string                           { return d.Elem.String() }
func (DType) Type() string                               { return "dtype" }
func (DType) Freeze()                                    {}
func (DType) Truth() starlark.Bool                       { return true }
func (d DType) Hash() (uint32, error)                    { return uint32(d.Elem), nil }
func (d DType) Attr(name string) (starlark.Value, error) { return dtypeClass.Attr(d, name) }
func (DType) AttrNames() []string                        { return dtypeClass.AttrNames() }

// Unpack implements [starlark.Unpacker].
func (d *DType) Unpack(v starlark.Value) error {
	given, ok := v.(DType)
	if !ok {
		return fmt.Errorf("got %s, want an element type such as f32 or i32, without quotes", v.Type())
	}
	*d = given
	return nil
}

// Get implements f32[256].
func (d DType) Get(length starlark.Value) (starlark.Value, bool, error) {
	spec := Spec{Elem: d.Elem}
	err := unpackSize(length, &spec.Len)
	if err == nil {
		err = CheckLen(d.Elem, spec.Len)
	}
	if err != nil {
		return nil, false, fmt.Errorf("%s[%s]: %w", d, length, err)
	}
	return spec, true, nil
}

// Has refuses "x in f32", which Starlark would otherwise answer from Get.
func (d DType) Has(starlark.Value) (bool, error) {
	return false, fmt.Errorf("%s is an element type and holds no elements", d)
}

var dtypeClass = bind.Class[DType]{
	Doc: bind.Doc{
		Name: "dtype",
		Text: "An element type, such as `u8` or `f32`. Indexing it, as in `f32[256]`, asks for that many elements in an output tile or a region.",
	},
	Members: []bind.Member[DType]{{
		Doc: bind.Doc{Name: "size", Text: "The number of bytes in one element."},
		Get: func(d DType) (starlark.Value, error) { return starlark.MakeInt(d.Elem.Size()), nil },
	}, {
		Doc: bind.Doc{Name: "name", Text: "The type's name, as a string."},
		Get: func(d DType) (starlark.Value, error) { return starlark.String(d.String()), nil },
	}, {
		Doc: bind.Doc{Name: "is_float", Text: "Whether this is a float type."},
		Get: func(d DType) (starlark.Value, error) { return starlark.Bool(d.Elem.IsFloat()), nil },
	}, {
		Doc: bind.Doc{
			Name: "bits", Params: "(value)",
			Text:    "Returns the bit pattern of a number in this type, as an unsigned integer. This is how a float gets into a register.",
			Example: "assert.eq(f32.bits(1.0), 0x3f800000)\nassert.eq(i32.bits(-1), 0xffffffff)",
		},
		Call: DType.bits,
	}, {
		Doc: bind.Doc{
			Name: "from_bits", Params: "(bits)",
			Text:    "Returns the number that a bit pattern stands for. Of a wider pattern it takes the low bits.",
			Example: "assert.eq(f32.from_bits(0x3f800000), 1.0)\nassert.eq(i8.from_bits(0x1ff), -1)",
		},
		Call: DType.fromBits,
	}},
}

func (d DType) bits(c *bind.Call) (starlark.Value, error) {
	var value starlark.Value
	if err := c.Unpack("value", &value); err != nil {
		return nil, err
	}
	bits, err := Encode(d.Elem, value)
	if err != nil {
		return nil, c.Errorf("%w", err)
	}
	return starlark.MakeUint64(bits), nil
}

func (d DType) fromBits(c *bind.Call) (starlark.Value, error) {
	var bits starlark.Int
	if err := c.Unpack("bits", &bits); err != nil {
		return nil, err
	}
	return Number(d.Elem, low64(bits)), nil
}

// low64 returns the low bits of n in two's complement.
func low64(n starlark.Int) uint64 {
	if small, ok := n.Int64(); ok {
		return uint64(small)
	}
	return new(big.Int).And(n.BigInt(), new(big.Int).SetUint64(1<<64-1)).Uint64()
}

// Spec is a type and a length without any elements: the value of f32[256]. Its
// size is at most MaxBytes.
type Spec struct {
	Elem dtype.Type
	Len  int
}

var _ starlark.HasAttrs = Spec{}

// Size returns the bytes that the elements take.
func (s Spec) Size() int { return s.Len * s.Elem.Size() }

func (s Spec) String() string                           { return fmt.Sprintf("%s[%d]", s.Elem, s.Len) }
func (Spec) Type() string                               { return "array_spec" }
func (Spec) Freeze()                                    {}
func (Spec) Truth() starlark.Bool                       { return true }
func (s Spec) Hash() (uint32, error)                    { return uint32(s.Len)<<4 ^ uint32(s.Elem), nil }
func (s Spec) Attr(name string) (starlark.Value, error) { return specClass.Attr(s, name) }
func (Spec) AttrNames() []string                        { return specClass.AttrNames() }

var specClass = bind.Class[Spec]{
	Doc: bind.Doc{
		Name:    "array_spec",
		Text:    "A type and a length, written `f32[256]`. It asks for an output tile or a region, and holds no elements itself.",
		Example: "assert.eq(f32[256].size, 1024)",
	},
	Members: []bind.Member[Spec]{{
		Doc: bind.Doc{Name: "dtype", Text: "The type of the elements."},
		Get: func(s Spec) (starlark.Value, error) { return DType{s.Elem}, nil },
	}, {
		Doc: bind.Doc{Name: "length", Text: "The number of elements."},
		Get: func(s Spec) (starlark.Value, error) { return starlark.MakeInt(s.Len), nil },
	}, {
		Doc: bind.Doc{Name: "size", Text: "The number of bytes that the elements take."},
		Get: func(s Spec) (starlark.Value, error) { return starlark.MakeInt(s.Size()), nil },
	}},
}
