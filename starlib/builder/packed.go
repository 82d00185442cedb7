package builder

import (
	"fmt"

	"example.com/lxsh/machine/isa"
	"example.com/lxsh/starlib/dtype"
)

// valueType says what each lane of a value holds: count elements of one type,
// with element 0 in the lowest bits.
type valueType struct {
	elem  dtype.Type
	count int
}

func unpacked(t dtype.Type) valueType { return valueType{t, 1} }

// packedType returns the type with count elements, if the machine has it.
func packedType(elem dtype.Type, count int) (valueType, error) {
	if _, exists := suffix(elem).PackedBy(count); !exists && count != 1 {
		return valueType{}, fmt.Errorf("a lane packs 2 or 4 elements of 8 or 16 bits, not %d of %s", count, elem)
	}
	return valueType{elem, count}, nil
}

func (t valueType) isPacked() bool { return t.count > 1 }
func (t valueType) size() int      { return t.elem.Size() * t.count }

func (t valueType) String() string {
	if t.isPacked() {
		return fmt.Sprintf("%sx%d", t.elem, t.count)
	}
	return t.elem.String()
}

// word returns the type of the node that holds such a value.
func (t valueType) word() dtype.Type {
	if t.isPacked() {
		return unsignedOfSize(t.size())
	}
	return t.elem
}

// suffix returns the source type that reads such a value.
func (t valueType) suffix() isa.Type {
	if packed, ok := suffix(t.elem).PackedBy(t.count); ok {
		return packed
	}
	return suffix(t.elem)
}

func (t valueType) adviceToBecome(want valueType) string {
	if t.count != want.count {
		return "k.pack puts elements together, .unpack() takes them apart, and x.packed(n) loads and stores them together"
	}
	return fmt.Sprintf("convert it with .to(%s)", want.elem)
}

// instruction returns a verbatim node that works on each element of its arguments.
func (t valueType) instruction(op string, args ...*node) *node {
	n := verbatim(op, t.word(), args...)
	n.readAs = new(t.suffix())
	return n
}

// pack returns the node that holds some elements.
func (t valueType) pack(elements []*node) *node {
	if !t.isPacked() {
		return elements[0]
	}
	word := integer(t.word(), 0)
	for i, element := range elements {
		weight := constant(t.word(), 1<<(8*t.elem.Size()*i))
		word = arith("add", word, arith("mul", convert(floatBits(element), t.word()), weight))
	}
	return word
}

// Pack returns a value with two or four elements of 8 or 16 bits in each lane.
// Add, Sub, Mul, Div, FMA, Min, Max, Neg, Abs, Sqrt and Exp work on all of them
// at once.
func (k *Kernel) Pack(elements ...Value) Value {
	if len(elements) != 2 && len(elements) != 4 {
		return failed(fmt.Errorf("a lane packs 2 or 4 elements, not %d", len(elements)))
	}
	nodes, err := k.unify(elements...)
	if err != nil {
		return failed(err)
	}
	t, err := packedType(nodes[0].typ, len(nodes))
	if err != nil {
		return failed(err)
	}
	return k.madeAs(t, t.pack(nodes), elements...)
}

// Unpack returns the elements of a packed value, the lowest first.
func (k *Kernel) Unpack(v Value) ([]Value, error) {
	if err := k.usable(v); err != nil {
		return nil, err
	}
	t := v.valueType()
	if !t.isPacked() {
		return nil, fmt.Errorf("this %s is not packed: .view(t) reads its bits as several narrower elements", t)
	}
	elements := make([]Value, t.count)
	for i := range elements {
		shift := integer(t.word(), int64(8*t.elem.Size()*i))
		elements[i] = k.made(view(compute("srl", unsignedOfSize(t.elem.Size()), v.n, shift), t.elem), v)
	}
	return elements, nil
}
