package floats_test

import (
	"iter"
	"math"
	"math/rand/v2"
	"testing"

	"example.com/lxsh/machine/floats"
)

// check compares an operation with the model in every mode, with and without
// saturation, and once more with Inexact already set, which must stay set and
// change nothing else.
func check(t *testing.T, op string, want answer, got func(*floats.Env) uint64, sources ...uint64) {
	var e floats.Env
	for i := range 13 {
		before := floats.Env{Mode: floats.Mode(i % 6), Sat: i/6 == 1, Flags: floats.Flags(i/12) * nx}
		bits, flags := want(before)
		e = before
		if r := got(&e); r != bits || e != (floats.Env{Mode: before.Mode, Sat: before.Sat, Flags: flags | before.Flags}) {
			t.Helper()
			t.Fatalf("%s %#x in %+v = %#x %v, want %#x %v", op, sources, before, r, e.Flags, bits, flags)
		}
	}
}

func forEachFormat(t *testing.T, test func(*testing.T, source)) {
	for i, f := range models() {
		t.Run(f.name, func(t *testing.T) { test(t, source{f, rand.New(rand.NewPCG(1, uint64(i)))}) })
	}
}

// effort scales a number of cases down for a short run.
func effort(n int) int {
	if testing.Short() {
		return n / 25
	}
	return n
}

// source makes test values of one format.
type source struct {
	*model
	*rand.Rand
}

// littered fills the bits that the format must ignore with noise.
func (s source) littered(a uint64) uint64 {
	noise := s.Uint64()
	return s.clean(a) | noise&^s.clean(noise)
}

// edges returns the patterns around zero, the smallest normal value, 1, the
// largest value and the NaNs, with both signs.
func (s source) edges() []uint64 {
	var all []uint64
	unit := uint64(1) << s.unused()
	for _, a := range []uint64{0, unit << s.m, s.one, s.largest, s.nan} {
		for _, b := range []uint64{a - unit, a, a + unit} {
			all = append(all, s.clean(b), s.clean(b)^s.signBit())
		}
	}
	return all
}

// runs returns bits that are random, or have the long runs that make ties and carries.
func (s source) runs() uint64 {
	a, b, c := uint64(1)<<s.IntN(64), uint64(1)<<s.IntN(64), uint64(1)<<s.IntN(64)
	switch s.IntN(6) {
	case 0:
		return a | b
	case 1:
		return a - b
	case 2:
		return (a - b) ^ c
	case 3:
		return s.Uint64() << s.IntN(64)
	}
	return s.Uint64()
}

// hard returns a value that is likely to have an extreme or middling exponent.
func (s source) hard() uint64 {
	exp := s.Uint64()
	if s.IntN(4) > 0 {
		exp = uint64([]int{0, s.bias / 2, s.bias, s.bias, s.bias * 3 / 2}[s.IntN(5)] + s.IntN(2*s.m+7) - s.m - 3)
	}
	return s.littered((exp%(1<<s.e)<<s.m|s.runs()>>(64-s.m))<<s.unused() | s.Uint64()&s.signBit())
}

// near returns a value within a few places of x or of -x.
func (s source) near(x float64) uint64 {
	if math.IsNaN(x) {
		return s.hard()
	}
	a, _ := s.special(x)(floats.Env{})
	return s.littered(a + uint64(s.IntN(5)-2)<<s.unused() ^ s.Uint64()&s.signBit())
}

// values yields every value of a format of up to 8 bits, or of 16 if n covers
// them, and otherwise the edges and n hard values.
func (s source) values(n int) iter.Seq[uint64] {
	return func(yield func(uint64) bool) {
		if s.bits <= 8 || s.bits == 16 && n >= 1<<16 {
			for a := uint64(0); a < 1<<s.width() && yield(s.littered(a)); a++ {
			}
			return
		}
		for _, a := range s.edges() {
			if !yield(a) {
				return
			}
		}
		for ; n > 0 && yield(s.hard()); n-- {
		}
	}
}

// partner returns a value whose sum, product or quotient with a is hard to round.
func (s source) partner(a uint64) uint64 {
	x := s.value(a)
	edge := []float64{s.value(s.largest), math.Ldexp(1, s.minExp()), math.Ldexp(1, s.minExp()-s.m), 1}[s.IntN(4)]
	switch s.IntN(6) {
	case 0:
		return s.near(x)
	case 1:
		return s.near(math.Ldexp(1, math.Ilogb(x)-s.m-s.IntN(3)))
	case 2:
		return s.near(edge / x)
	case 3:
		return s.near(x / edge)
	}
	return s.hard()
}

// addend returns a value whose sum with a product is hard to round: it cancels
// the product, or is far below it, or has it near half of its own last place.
func (s source) addend(product float64) uint64 {
	switch s.IntN(5) {
	case 0, 1:
		return s.near(product)
	case 2:
		return s.near(math.Ldexp(product, -s.IntN(140)))
	case 3:
		return s.near(math.Ldexp(product, s.m+s.IntN(3)))
	}
	return s.hard()
}
