package builder_test

import (
	"example.com/lxsh/machine/isa"
	"example.com/lxsh/starlib/builder"
	"example.com/lxsh/starlib/dtype"
)

// maskedLoad reads at an index that is out of range wherever the mask fails.
func (g *generator) maskedLoad() twin {
	in := g.IntN(len(g.inputs))
	i := g.binary("&", g.operand(dtype.I32), g.constant(dtype.I32, 2*inputLen-1))
	mask, other := g.compare("<", i, g.constant(dtype.I32, inputLen)), g.constant(inputTypes[in], 0)
	if g.IntN(2) == 0 {
		mask, other = g.binary("&", mask, g.condition()), g.operand(inputTypes[in])
	}
	return g.define(g.inputs[in].LoadWhere(mask.Value, i.Value, other.Value), other.t, func(w *world, lane int) uint64 {
		if mask.lanes[lane] == 0 {
			return other.lanes[lane]
		}
		return w.inputs[in][i.lanes[lane]]
	}, i, mask, other)
}

// packed computes on two pairs at once, and returns one element of the result.
func (g *generator) packed() twin {
	t, op, half := pick(g, dtype.I8, dtype.U8, dtype.I16, dtype.U16), pick(g, "+", "-", "*", "min", "max"), g.IntN(2)
	x, y := []twin{g.operand(t), g.operand(t)}, []twin{g.operand(t), g.operand(t)}
	elements, err := g.k.Unpack(operators(g.k)[op](g.k.Pack(valuesOf(x)...), g.k.Pack(valuesOf(y)...)))
	if err != nil {
		g.check(err)
		return x[0]
	}
	return g.define(elements[half], t, func(_ *world, lane int) uint64 {
		return modelInt(op, t, x[half].lanes[lane], y[half].lanes[lane])
	}, x[0], x[1], y[0], y[1])
}

// reinterpret views a float as an integer, or narrows an integer with saturation.
func (g *generator) reinterpret(x twin) twin {
	if x.t.IsFloat() {
		t := map[dtype.Type]dtype.Type{dtype.F32: dtype.I32, dtype.F64: dtype.U64}[x.t]
		return g.define(g.k.View(x.Value, t), t, func(_ *world, lane int) uint64 { return x.lanes[lane] }, x)
	}
	return g.define(g.k.Convert(x.Value, dtype.I8, isa.RNone, true), dtype.I8, func(_ *world, lane int) uint64 {
		return uint64(int64(min(max(x.t.Float64(x.lanes[lane]), -128), 127)))
	}, x)
}

func (g *generator) atomic() {
	i, v := g.binary("&", g.operand(dtype.I32), g.constant(dtype.I32, totalCount-1)), g.operand(dtype.I64)
	g.check(g.k.Atomic("add", g.totals, i.Value, v.Value).Err())
	g.step(func(w *world) {
		for lane := range w.active() {
			w.totals[i.lanes[lane]] += v.lanes[lane]
		}
	})
}

// probe prints some values, and requires what always holds. That must change no result.
func (g *generator) probe() {
	x := g.operand(dtype.I32)
	g.check(g.k.PrintWhen(g.condition().Value, "values", g.any().Value, g.any().Value, g.any().Value, g.any().Value, g.any().Value, x.Value))
	g.check(g.k.Require(g.k.Ne(g.k.Xor(x.Value, builder.Int(1)), x.Value), "a flipped bit changes a number"))
}
