package simd

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"example.com/lxsh/machine/floats"
)

func numbers() (all []Number) {
	for _, f := range floats.Formats() {
		all = append(all, Number{Format: f, Bits: f.Bits})
	}
	for _, bits := range []int{4, 8, 16, 32, 64} {
		all = append(all, Number{Bits: bits}, Number{Bits: bits, Signed: true})
	}
	return all
}

func (n Number) name() string {
	switch {
	case n.Format != nil:
		return n.Format.Name
	case n.Signed:
		return fmt.Sprint("s", n.Bits)
	}
	return fmt.Sprint("u", n.Bits)
}

// value returns what some bits of a type stand for, if need be rounded.
func (n Number) value(bits uint64) float64 {
	spare := 64 - n.Bits
	switch {
	case n.Format != nil:
		return n.Format.Float64(bits)
	case n.Signed:
		return float64(int64(bits<<spare) >> spare)
	}
	return float64(bits << spare >> spare)
}

// nearEdge draws a source at, or a few units from, a place where the result
// changes: a value of the destination, or the point halfway to the next. Those
// values are often the largest, the smallest normal and the least.
func nearEdge(rng *rand.Rand, from, to Number) uint64 {
	sign := uint64(1) << (to.Bits - 1)
	code := [...]uint64{0, sign, 1 << rng.IntN(to.Bits), rng.Uint64(), rng.Uint64() >> rng.IntN(64)}[rng.IntN(5)]
	if to.Format != nil && rng.IntN(4) == 0 {
		code = to.Format.Largest(false)
	}
	code -= rng.Uint64N(2)
	x, step := to.value(code), math.Abs(to.value(code)-to.value(code^1))
	x = math.Copysign(x+step*float64(rng.IntN(9)-4)/4, float64(rng.IntN(2))-0.5)
	nudge := [...]uint64{0, 0, 1, ^uint64(0), rng.Uint64()}[rng.IntN(5)]
	if from.Format == nil {
		return uint64(int64(max(-1<<62, min(x, 1<<62)))) + nudge
	}
	return from.Format.FromFloat64(new(floats.Env), x) + nudge
}

func checkConverter(t *testing.T, c *Converter, src register, mask uint64, known floats.Flags) {
	t.Helper()
	dst, env := blank(c.to.Size()), c.env
	raised := c.Convert(dst.ptr(), src.ptr(), mask, known, new(Scratch))
	what := fmt.Sprintf("%s to %s under %+v", c.from.name(), c.to.name(), c.env)
	dst.expect(t, what, func(i int) uint64 {
		switch v := src.extended(i, c.from.Signed); {
		case !on(mask, i):
			return 0
		case c.from.Format == nil:
			return c.to.Format.FromInt(&env, v, c.from.Signed)
		case c.to.Format == nil:
			return c.from.Format.ToInt(&env, v, c.to.Bits, c.to.Signed)
		default:
			return c.to.Format.Convert(&env, c.from.Format, v)
		}
	})
	if raised|known != env.Flags|known {
		t.Fatalf("%s: raised %q, want %q; known %q, mask %#x, source\n%x", what, raised, env.Flags, known, mask, src.mem)
	}
}

// Flags are gathered over the register, so each hard lane is also tried alone.
func TestConversionsMatchPackageFloats(t *testing.T) {
	t.Parallel()
	rng := seeded()
	for _, from := range numbers() {
		for _, to := range numbers() {
			if from.Bits < 8 || from.Format == nil && to.Format == nil {
				continue
			}
			for mode := range 2 * (floats.ToOdd + 1) {
				c := NewConverter(from, to, floats.Env{Mode: mode / 2, Sat: mode%2 == 1})
				src := newRegister(from.Size(), func(int) uint64 { return nearEdge(rng, from, to) })
				checkConverter(t, c, src, randomMask(rng), randomKnown(rng))
				if !c.Vectorized() {
					continue
				}
				for range *rounds / 20 {
					lane := rng.IntN(lanes)
					src.set(lane, nearEdge(rng, from, to))
					checkConverter(t, c, src, 1<<lane, randomKnown(rng))
				}
			}
		}
	}
}

func TestHalvingAtTheEndsOfTheRange(t *testing.T) {
	for f, edges := range map[*floats.Format][]float32{
		floats.FP16: {0x1p-25, 0x1p-24, 0x1.ffep-15, 0x1.ffcp-15, 0x1p-14, 65504, 65520},
		floats.BF16: {0x1p-134, 0x1p-133, 0x1.ffp-127, 0x1.fep-127, 0x1p-126, 0x1.fep127, 0x1.ffp127},
	} {
		c := NewConverter(Number{Format: floats.FP32, Bits: 32}, Number{Format: f, Bits: 16}, floats.Env{})
		for _, x := range edges {
			for nudge := range uint64(3) {
				src := newRegister(4, func(int) uint64 { return uint64(math.Float32bits(x)) + nudge - 1 })
				checkConverter(t, c, src, allLanes, 0)
			}
		}
	}
}

func TestOrdinaryDataIsNotDeclined(t *testing.T) {
	rng := seeded()
	for _, from := range numbers() {
		for _, to := range numbers() {
			if from.Format == nil && to.Format == nil {
				continue
			}
			c := NewConverter(from, to, floats.Env{})
			if !c.Vectorized() {
				continue
			}
			src := newRegister(from.Size(), func(int) uint64 {
				if from.Format == nil {
					return rng.Uint64N(100)
				}
				return from.Format.FromFloat64(new(floats.Env), rng.Float64()*100)
			})
			checkConverter(t, c, src, allLanes, 0)
			_, ok := c.vector.convert(blank(to.Size()).ptr(), src.ptr(), floats.Underflow, new(vectorScratch))
			if !ok {
				t.Errorf("%s to %s declined", from.name(), to.name())
			}
		}
	}
}

func TestDivision(t *testing.T) {
	rng := seeded()
	for range *rounds {
		draw := func() register {
			narrow, signed := randomInts(rng, sizes[rng.IntN(3)]), rng.IntN(2) == 0
			return newRegister(8, func(i int) uint64 { return narrow.extended(i, signed) })
		}
		a, b := draw(), draw()
		for _, find := range []func(IntOp, int) IntLoop{Int, intGo} {
			quotients, remainders := blank(8), blank(8)
			find(Quotient, 8)(quotients.ptr(), a.ptr(), b.ptr(), nil)
			find(Remainder, 8)(remainders.ptr(), a.ptr(), b.ptr(), nil)
			quotients.expect(t, "quotient", func(i int) uint64 {
				if b.get(i) == 0 {
					return allLanes
				}
				return uint64(a.signed(i) / b.signed(i))
			})
			remainders.expect(t, "remainder", func(i int) uint64 { return a.get(i) - quotients.get(i)*b.get(i) })
		}
	}
}

func BenchmarkConvert(b *testing.B) {
	float := func(f *floats.Format) Number { return Number{Format: f, Bits: f.Bits} }
	single, word, byte := float(floats.FP32), Number{Bits: 32, Signed: true}, Number{Bits: 8, Signed: true}
	for _, pair := range [][2]Number{
		{single, float(floats.FP16)}, {single, float(floats.E4M3)}, {float(floats.FP64), single}, {single, byte}, {single, word},
		{word, single}, {float(floats.BF16), single}, {float(floats.E4M3), single},
	} {
		b.Run(pair[0].name()+" to "+pair[1].name(), func(b *testing.B) {
			c, scratch := NewConverter(pair[0], pair[1], floats.Env{}), new(Scratch)
			src, dst := newRegister(pair[0].Size(), func(i int) uint64 { return uint64(i) }), blank(pair[1].Size())
			for b.Loop() {
				c.Convert(dst.ptr(), src.ptr(), allLanes, floats.Underflow, scratch)
			}
		})
	}
}
