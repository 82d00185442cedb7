package simd

import (
	"flag"
	"math"
	"math/rand/v2"
	"testing"

	"example.com/lxsh/machine/floats"
)

var rounds = flag.Int("rounds", 600, "registers of hard values to try on each float loop")

var opNames = [floatOps]string{
	"add", "sub", "mul", "div", "muladd", "mulsub", "negmuladd", "negmulsub",
	"sqrt", "recip", "abs", "exp", "max", "min",
}

type format struct {
	*floats.Format
	fracBits int
}

var formats = []format{{floats.FP32, 23}, {floats.FP64, 52}, {floats.FP16, 10}, {floats.BF16, 7}}

func (f format) size() int { return f.Bits / 8 }

func (f format) of(x float64) uint64 { return f.FromFloat64(new(floats.Env), x) }

// hard draws a value from the ends and the middle of the range, often with few
// bits set, so that ties, exact results, overflow and underflow are all common.
func (f format) hard(rng *rand.Rand) uint64 {
	top := uint64(1)<<(f.Bits-1-f.fracBits) - 1
	spread := rng.Uint64N(uint64(f.fracBits) + 3)
	exps := [...]uint64{0, 1, top - 1, top / 2, top/2 - spread, top/2 + spread, spread, top / 4, rng.Uint64N(top)}
	ones, few := uint64(1)<<f.fracBits-1, rng.Uint64N(4)<<rng.IntN(f.fracBits)
	fracs := [...]uint64{0, ones, few, ^few, rng.Uint64N(4), rng.Uint64() << rng.IntN(f.fracBits), rng.Uint64()}
	v := exps[rng.IntN(len(exps))]<<f.fracBits | fracs[rng.IntN(len(fracs))]&ones
	switch rng.IntN(100) {
	case 0:
		v = top<<f.fracBits | few&ones // often a NaN
	case 1, 2:
		v = top << f.fracBits
	}
	return rng.Uint64N(2)<<(f.Bits-1) | v
}

// hardLane draws three sources. Often b brings the product to an end of the
// range, or c all but cancels it.
func (f format) hardLane(rng *rand.Rand) (a, b, c uint64) {
	a, b, c = f.hard(rng), f.hard(rng), f.hard(rng)
	var e floats.Env
	nudge := uint64(rng.IntN(3) - 1)
	switch rng.IntN(6) {
	case 0:
		b = f.Div(&e, 1<<f.fracBits, a) + nudge
	case 1:
		b = f.Div(&e, f.Largest(false), a) + nudge
	case 2:
		c = (f.Mul(&e, a, b) + nudge) ^ rng.Uint64N(2)<<(f.Bits-1)
	}
	return a, b, c
}

// subject is one loop under test.
type subject struct {
	op   FloatOp
	f    format
	loop FloatLoop
}

// eachLoop runs check on the chosen loops and on their Go twins.
func eachLoop(t *testing.T, check func(t *testing.T, s subject)) {
	for name, find := range map[string]func(FloatOp, *floats.Format) FloatLoop{"vector": vectorFloat, "go": floatGo} {
		for _, f := range formats {
			for op := range floatOps {
				if loop := find(op, f.Format); loop != nil {
					t.Run(name+"/"+f.Name+"/"+opNames[op], func(t *testing.T) { check(t, subject{op, f, loop}) })
				}
			}
		}
	}
}

func (s subject) reference(e *floats.Env, a, b, c uint64) uint64 {
	if unary := unaries[s.op]; unary != nil {
		return unary(s.f.Format, e, a)
	}
	if binary := binaries[s.op]; binary != nil {
		return binary(s.f.Format, e, a, b)
	}
	return ternaries[s.op](s.f.Format, e, a, b, c)
}

var (
	unaries = [floatOps]func(*floats.Format, *floats.Env, uint64) uint64{
		FSqrt: (*floats.Format).Sqrt, FRecip: (*floats.Format).Recip,
		FAbs: (*floats.Format).Abs, FExp: (*floats.Format).Exp,
	}
	binaries = [floatOps]func(*floats.Format, *floats.Env, uint64, uint64) uint64{
		FAdd: (*floats.Format).Add, FSub: (*floats.Format).Sub,
		FMul: (*floats.Format).Mul, FDiv: (*floats.Format).Div,
		FMax: (*floats.Format).Max, FMin: (*floats.Format).Min,
	}
	ternaries = [floatOps]func(*floats.Format, *floats.Env, uint64, uint64, uint64) uint64{
		FMulAdd: (*floats.Format).MulAdd, FMulSub: (*floats.Format).MulSub,
		FNegMulAdd: (*floats.Format).NegMulAdd, FNegMulSub: (*floats.Format).NegMulSub,
	}
)

// check runs the loop once and holds it to package floats, unless it declines.
func (s subject) check(t *testing.T, a, b, c register, mask uint64, known floats.Flags) (ok bool) {
	t.Helper()
	var pb, pc Ptr
	if unaries[s.op] == nil {
		pb = b.ptr()
	}
	if ternaries[s.op] != nil {
		pc = c.ptr()
	}
	dst := blank(s.f.size())
	raised, ok := s.loop(dst.ptr(), a.ptr(), pb, pc, mask, known)
	if !ok {
		return false
	}
	var e floats.Env
	dst.expect(t, "result", func(i int) (want uint64) {
		if on(mask, i) {
			want = s.reference(&e, a.get(i), b.get(i), c.get(i))
		}
		if dst.get(i) != want {
			t.Logf("lane %d has %#x, %#x, %#x; mask %#x", i, a.get(i), b.get(i), c.get(i), mask)
		}
		return want
	})
	if raised|known != e.Flags|known {
		t.Fatalf("raised %q, want %q; known %q, mask %#x, sources\n%x\n%x\n%x", raised, e.Flags, known, mask, a.mem, b.mem, c.mem)
	}
	return true
}

func randomKnown(rng *rand.Rand) floats.Flags { return floats.Flags(rng.IntN(32) * rng.IntN(2)) }

// mayDecline reports whether a lane is one of the rare kinds: it has a NaN, or
// it is a fused bf16 sum that leaves the range of fp32.
func (s subject) mayDecline(a, b, c uint64) bool {
	f := s.f
	if f.IsNaN(s.reference(new(floats.Env), a, b, c)) || binaries[s.op] != nil && (f.IsNaN(a) || f.IsNaN(b)) {
		return true
	}
	if f.Format != floats.BF16 || ternaries[s.op] == nil {
		return false
	}
	product := math.Abs(f.Float64(a) * f.Float64(b))
	return product != 0 && product < 0x1p-126 || product+math.Abs(f.Float64(c)) >= 0x1p127
}

// Flags are gathered over the register, so one lane could hide another's. Each
// hard lane is therefore tried alone: under a mask, and among harmless lanes.
func TestFloatHardValues(t *testing.T) {
	eachLoop(t, func(t *testing.T, s subject) {
		rng, size := seeded(), s.f.size()
		harmless := s.f.of(float64(bit(s.op != FExp)))
		quiet := newRegister(size, func(int) uint64 { return harmless })
		a, b, c := blank(size), blank(size), blank(size)
		for range *rounds {
			i := rng.IntN(lanes)
			x, y, z := s.f.hardLane(rng)
			p, q, r := quiet.clone(), quiet.clone(), quiet.clone()
			for reg, v := range map[*register]uint64{&a: x, &b: y, &c: z, &p: x, &q: y, &r: z} {
				reg.set(i, v)
			}
			masked := s.check(t, a, b, c, 1<<i, randomKnown(rng))
			full := s.check(t, p, q, r, allLanes, randomKnown(rng))
			if !(masked && full) && !s.mayDecline(x, y, z) {
				t.Fatalf("declined %#x, %#x, %#x", x, y, z)
			}
			s.check(t, a, b, c, randomMask(rng), randomKnown(rng))
		}
	})
}

func TestFloatOrdinaryData(t *testing.T) {
	eachLoop(t, func(t *testing.T, s subject) {
		rng := seeded()
		for known := range floats.Flags(32) {
			whole, mask := rng.IntN(2) == 0, randomMask(rng)
			draw := func(special float64) register {
				return newRegister(s.f.size(), func(i int) uint64 {
					x := rng.NormFloat64() * 4
					switch {
					case !on(mask, i):
						return s.f.of(math.Inf(1)) + 1 // a signalling NaN
					case rng.IntN(8) == 0:
						x = special
					case whole:
						x = math.Floor(math.Abs(x)) + 1
					}
					if s.op == FSqrt {
						x = math.Abs(x)
					}
					return s.f.of(x)
				})
			}
			special := []float64{0, math.Inf(-1)}[rng.IntN(2)]
			if !s.check(t, draw(special), draw(1), draw(0), mask, known) {
				t.Fatalf("declined with mask %#x, known %q", mask, known)
			}
		}
	})
}

// Each sum lies just off a point halfway between two values, where rounding
// first to a wider format would land it.
func TestFusedRoundsOnce(t *testing.T) {
	eachLoop(t, func(t *testing.T, s subject) {
		if ternaries[s.op] == nil {
			return
		}
		ulp := math.Ldexp(1, -s.f.fracBits)
		halfUlp := 2.0 // of c, which keeps a's and b's bits clear of the subnormals
		cases := [][3]float64{
			{halfUlp * (1 + ulp), 1 - ulp, 2 * halfUlp / ulp * (1 + ulp)},
			{1.5 * 1024, 1 + ulp, 0x1p-24},
			{1.5 * 1024, 1 + 3*ulp, 0x1p-24},
			{1.5 * 1024, 1 + ulp, 0x1p-100},
		}
		for _, c := range cases {
			source := func(n int) register {
				return newRegister(s.f.size(), func(i int) uint64 { return s.f.of(c[n]) | uint64(i>>n&1)<<(s.f.Bits-1) })
			}
			for _, known := range []floats.Flags{0, floats.Inexact} {
				if !s.check(t, source(0), source(1), source(2), allLanes, known) {
					t.Errorf("declined %v", c)
				}
			}
		}
	})
}

func TestEvery16BitSource(t *testing.T) {
	eachLoop(t, func(t *testing.T, s subject) {
		if s.f.Bits != 16 || unaries[s.op] == nil {
			return
		}
		for first := 0; first < 1<<16; first += lanes {
			a := newRegister(2, func(i int) uint64 { return uint64(first + i) })
			s.check(t, a, a, a, allLanes, 0)
		}
	})
}

func TestCompareFloat(t *testing.T) {
	rng := seeded()
	for _, f := range formats {
		for round := range 200 {
			draw := func(int) uint64 {
				if v := f.hard(rng); !f.IsNaN(v) && rng.IntN(2) == 0 {
					return v
				}
				return f.of(math.Copysign(float64(rng.IntN(2)), rng.NormFloat64()))
			}
			a, b, hasNaN := newRegister(f.size(), draw), newRegister(f.size(), draw), round < 2*lanes
			if hasNaN {
				[]register{a, b}[round/lanes].set(round%lanes, f.of(math.NaN()))
			}
			hasLoop := Float(FAdd, f.Format) != nil
			for rel := range GreaterEqual + 1 {
				var want uint64
				for i := range lanes {
					x, y := f.Float64(a.get(i)), f.Float64(b.get(i))
					want |= bit([]bool{x == y, x != y, x < y, x >= y}[rel]) << i
				}
				got, ok := CompareFloat(rel, f.Format, a.ptr(), b.ptr())
				if ok != (hasLoop && !hasNaN) || ok && got != want {
					t.Fatalf("%s, relation %d, NaN %t: got %#x, %t, want %#x", f.Name, rel, hasNaN, got, ok, want)
				}
			}
		}
	}
}

func TestFormatWithoutLoops(t *testing.T) {
	a := blank(1)
	if _, ok := CompareFloat(Equal, floats.E3M2, a.ptr(), a.ptr()); ok || Float(FAdd, floats.E3M2) != nil {
		t.Error("e3m2 claims a loop")
	}
}

func TestCompareEveryPairOf8BitFloats(t *testing.T) {
	for _, f := range []*floats.Format{floats.E4M3, floats.E5M2} {
		for first := 0; first < 1<<16; first += lanes {
			a := newRegister(1, func(int) uint64 { return uint64(first >> 8) })
			b := newRegister(1, func(i int) uint64 { return uint64(first&0xFF + i) })
			var equal, less uint64
			hasNaN := false
			for i := range lanes {
				x, y := f.Float64(a.get(i)), f.Float64(b.get(i))
				equal, less, hasNaN = equal|bit(x == y)<<i, less|bit(x < y)<<i, hasNaN || math.IsNaN(x) || math.IsNaN(y)
			}
			for rel, want := range map[Relation]uint64{Equal: equal, Less: less} {
				got, ok := CompareFloat(rel, f, a.ptr(), b.ptr())
				if ok && (hasNaN || got != want) {
					t.Fatalf("%s, relation %d, from pair %#x: got %#x, want %#x, NaN %t", f.Name, rel, first, got, want, hasNaN)
				}
			}
		}
	}
}
