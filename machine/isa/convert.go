package isa

import (
	"slices"
	"strconv"
	"sync"

	"example.com/lxsh/machine/floats"
)

// Numeric is one side of a conversion: Count elements of Bits bits each,
// element 0 lowest.
type Numeric struct {
	Name   string
	Format *floats.Format // nil for integers
	Signed bool
	Bits   int
	Count  int
}

// Size returns the width in bytes of a register that holds it.
func (n *Numeric) Size() int { return n.Bits * n.Count / 8 }

// SourceType returns the type with which a register that holds it is read: its
// own if it has one, else the first of its family and width.
func (n *Numeric) SourceType() Type {
	family := IntegerTypes
	if n.Format != nil {
		family = FloatTypes
	}
	fits := slices.DeleteFunc(family.List(), func(t Type) bool { return t.Size() != n.Size() || t.Signed() != n.Signed })
	return fits[max(slices.IndexFunc(fits, func(t Type) bool { return n.Count == 1 && t.Format() == n.Format }), 0)]
}

var numerics = sync.OnceValue(func() []*Numeric {
	var all []*Numeric
	pack := func(n Numeric, counts ...int) {
		for _, count := range counts {
			packed := n
			if packed.Count = count; count > 1 {
				packed.Name += "x" + strconv.Itoa(count)
			}
			all = append(all, &packed)
		}
	}
	packings := map[*floats.Format][]int{
		floats.FP16: {1, 2}, floats.BF16: {1, 2}, floats.E4M3: {1, 2, 4}, floats.E5M2: {1, 2, 4}, floats.E6M2: {1, 2},
		floats.E2M1: {2}, floats.E1M2: {2}, floats.HiF4: {2},
	}
	for _, f := range floats.Formats() {
		counts := packings[f]
		if counts == nil {
			counts = []int{1}
		}
		pack(Numeric{Name: f.Name, Format: f, Bits: f.Bits}, counts...)
	}
	for _, sign := range []string{"u", "s"} {
		integer := func(bits int) Numeric {
			return Numeric{Name: sign + strconv.Itoa(bits), Signed: sign == "s", Bits: bits}
		}
		pack(integer(64), 1)
		pack(integer(32), 1)
		pack(integer(16), 1, 2)
		pack(integer(8), 1, 4)
		pack(integer(4), 2)
	}
	return all
})

// Numerics lists what a conversion can name. The values are shared.
func Numerics() []*Numeric { return slices.Clone(numerics()) }

// ParseNumeric finds one side of a conversion by its lower-case name, such as
// "bf16x2", or by the source suffix that means the same, such as "fs".
func ParseNumeric(name string) *Numeric {
	t, isSuffix := ParseType(name)
	for _, n := range numerics() {
		if n.Name == name || isSuffix && n.Count == 1 && n.Format == t.Format() && n.Signed == t.Signed() && n.Size() == t.Size() {
			return n
		}
	}
	return nil
}

func convert(e *Env, a, b, _ uint64) uint64 {
	from, to := e.In.From, e.In.To
	if to.Count == 1 {
		return convertElement(e, a) // a signed integer stays extended, for a scalar destination
	}
	if len(e.In.Src) == 2 && from.Size() == 8 {
		return convertElement(e, a)&ones(to.Bits) | convertElement(e, b)&ones(to.Bits)<<to.Bits
	}
	elements := a&ones(8*from.Size()) | b<<(8*from.Size())
	var packed uint64
	for i := range to.Count {
		packed |= convertElement(e, elements>>(i*from.Bits)) & ones(to.Bits) << (i * to.Bits)
	}
	return packed
}

// convertElement converts the element in the low bits of v.
func convertElement(e *Env, v uint64) uint64 {
	from, to := e.In.From, e.In.To
	v = from.extend(v)
	switch {
	case from.Format != nil && to.Format != nil:
		return to.Format.Convert(&e.Env, from.Format, v)
	case from.Format != nil:
		return from.Format.ToInt(&e.Env, v, to.Bits, to.Signed)
	case to.Format != nil:
		return to.Format.FromInt(&e.Env, v, from.Signed)
	case e.Sat:
		return widen(v, from.Signed).clamp(to.Bits, to.Signed)
	}
	return to.extend(v)
}

func (n *Numeric) extend(v uint64) uint64 {
	if n.Signed {
		return SignExtend(v, n.Bits)
	}
	return v & ones(n.Bits)
}
