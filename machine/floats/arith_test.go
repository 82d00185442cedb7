package floats_test

import (
	"math"
	"math/big"
	"testing"

	"example.com/lxsh/machine/floats"
)

func checkPair(t *testing.T, f *model, a, b uint64) {
	check(t, "add", f.add(a, b), func(e *floats.Env) uint64 { return f.Add(e, a, b) }, a, b)
	check(t, "sub", f.sub(a, b), func(e *floats.Env) uint64 { return f.Sub(e, a, b) }, a, b)
	check(t, "mul", f.mul(a, b), func(e *floats.Env) uint64 { return f.Mul(e, a, b) }, a, b)
	check(t, "div", f.div(a, b), func(e *floats.Env) uint64 { return f.Div(e, a, b) }, a, b)
	check(t, "max", f.extreme(math.Max, a, b), func(e *floats.Env) uint64 { return f.Max(e, a, b) }, a, b)
	check(t, "min", f.extreme(math.Min, a, b), func(e *floats.Env) uint64 { return f.Min(e, a, b) }, a, b)
	for _, signalling := range []bool{false, true} {
		check(t, "compare", f.compare(a, b, signalling), func(e *floats.Env) uint64 { return uint64(f.Compare(e, a, b, signalling)) }, a, b)
	}
}

func TestTwoSources(t *testing.T) {
	forEachFormat(t, func(t *testing.T, s source) {
		if s.bits <= 8 && !testing.Short() {
			for a := range s.values(0) {
				for b := range s.values(0) {
					checkPair(t, s.model, a, b)
				}
			}
			return
		}
		for _, a := range s.edges() {
			for _, b := range s.edges() {
				checkPair(t, s.model, a, b)
			}
		}
		for range effort(15000) {
			a := s.hard()
			checkPair(t, s.model, a, s.partner(a))
		}
	})
}

func checkFused(t *testing.T, f *model, a, b, c uint64) {
	x, y, z := f.value(a), f.value(b), f.value(c)
	plus, minus := f.sum(x, y, z, a, b, c), f.sum(x, y, -z, a, b, c)
	check(t, "fmadd", plus, func(e *floats.Env) uint64 { return f.MulAdd(e, a, b, c) }, a, b, c)
	check(t, "fmsub", minus, func(e *floats.Env) uint64 { return f.MulSub(e, a, b, c) }, a, b, c)
	check(t, "fnmadd", f.negated(plus), func(e *floats.Env) uint64 { return f.NegMulAdd(e, a, b, c) }, a, b, c)
	check(t, "fnmsub", f.negated(minus), func(e *floats.Env) uint64 { return f.NegMulSub(e, a, b, c) }, a, b, c)
}

func TestFused(t *testing.T) {
	forEachFormat(t, func(t *testing.T, s source) {
		edges := s.edges()
		edge := func() uint64 { return edges[s.IntN(len(edges))] }
		for range effort(5000) {
			checkFused(t, s.model, edge(), edge(), edge())
		}
		for range effort(600 * s.bits) {
			a := s.hard()
			b := s.partner(a)
			checkFused(t, s.model, a, b, s.addend(s.value(a)*s.value(b)))
		}
	})
}

func TestOneSource(t *testing.T) {
	forEachFormat(t, func(t *testing.T, s source) {
		n := 10000
		if s.bits == 16 {
			n = 1 << 16
		}
		for a := range s.values(effort(n)) {
			check(t, "sqrt", s.sqrt(a), func(e *floats.Env) uint64 { return s.Sqrt(e, a) }, a)
			check(t, "recip", s.recip(a), func(e *floats.Env) uint64 { return s.Recip(e, a) }, a)
			check(t, "abs", s.abs(a), func(e *floats.Env) uint64 { return s.Abs(e, a) }, a)
			if got, want := s.Class(a), s.class(a); got != want {
				t.Fatalf("Class(%#x) = %#x, want %#x", a, got, want)
			}
			got, want := s.Format.Float64(a), s.value(a)
			if s.IsNaN(a) != math.IsNaN(want) || math.IsNaN(got) != math.IsNaN(want) ||
				!math.IsNaN(want) && math.Float64bits(got) != math.Float64bits(want) {
				t.Fatalf("Float64(%#x) = %v and IsNaN = %v, want %v", a, got, s.IsNaN(a), want)
			}
		}
	})
}

// The roots of squares, and of their neighbours, are exact or very nearly so.
func TestRootsNearSquares(t *testing.T) {
	forEachFormat(t, func(t *testing.T, s source) {
		for range effort(100 * s.m) {
			root := s.value(s.hard())
			a := s.near(root * root)
			check(t, "sqrt", s.sqrt(a), func(e *floats.Env) uint64 { return s.Sqrt(e, a) }, a)
		}
	})
}

// checkExp requires the fp64 exponential to be within an ulp of the truth, and
// the format's to be that value rounded, and inexact.
func checkExp(t *testing.T, f *model, a uint64) {
	x := f.value(a)
	got := func(e *floats.Env) uint64 { return f.Exp(e, a) }
	if !isFinite(x) || x == 0 {
		check(t, "exp", f.special(math.Exp(x), a), got, a)
		return
	}
	truth := bigExp(max(-1000, min(x, 1000)))
	if truth.MantExp(nil) > 1024 {
		check(t, "exp", f.rounded(truth), got, a)
		return
	}
	y := math.Float64frombits(floats.FP64.Exp(&floats.Env{}, math.Float64bits(x)))
	miss := precise().Sub(big.NewFloat(y), truth)
	ulps, _ := miss.SetMantExp(miss, -max(truth.MantExp(nil)-53, -1074)).Float64()
	if math.Abs(ulps) >= 0.9 {
		t.Fatalf("exp(%v) = %v, which is %.3f ulp off", x, y, ulps)
	}
	rounded, tiny := f.rounded(big.NewFloat(y)).with(nx), f.tiny(big.NewFloat(y))
	check(t, "exp", func(e floats.Env) (uint64, floats.Flags) {
		if y == 0 || tiny(e.Mode) {
			return rounded.with(uf)(e)
		}
		return rounded(e)
	}, got, a)
}

func TestExp(t *testing.T) {
	forEachFormat(t, func(t *testing.T, s source) {
		n := 3000
		if s.bits == 16 {
			n = 1 << 16
		}
		for a := range s.values(effort(n)) {
			checkExp(t, s.model, a)
		}
		if s.bits <= 16 {
			return
		}
		normal := math.Ln2 * float64(s.minExp())
		least := normal - math.Ln2*float64(s.m)
		for range effort(200 * s.m) {
			checkExp(t, s.model, s.near(least*s.Rand.Float64()))
		}
		for _, edge := range []float64{math.Log(s.value(s.largest)), normal, least, least - math.Ln2} {
			for range 40 {
				checkExp(t, s.model, s.near(edge))
			}
		}
	})
}
