package isa

import "example.com/lxsh/machine/floats"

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

func convertElement(e *Env, v uint64) uint64 { return e.In.To.Convert(&e.Env, e.In.From, v) }

// Convert converts the value in the low bits of v from another type to this
// one, rounding and saturating as env says. Of a packed type it takes one value.
func (t *ElementType) Convert(env *floats.Env, from *ElementType, v uint64) uint64 {
	v = from.extend(v)
	switch {
	case from.Format != nil && t.Format != nil:
		return t.Format.Convert(env, from.Format, v)
	case from.Format != nil:
		return from.Format.ToInt(env, v, t.Bits, t.Signed)
	case t.Format != nil:
		return t.Format.FromInt(env, v, from.Signed)
	case env.Sat:
		return widen(v, from.Signed).clamp(t.Bits, t.Signed)
	}
	return t.extend(v)
}

func (t *ElementType) extend(v uint64) uint64 {
	if t.Signed {
		return SignExtend(v, t.Bits)
	}
	return v & ones(t.Bits)
}
