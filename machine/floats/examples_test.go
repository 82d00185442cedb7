package floats_test

import (
	"math"
	"slices"
	"testing"

	"example.com/lxsh/machine/floats"
)

type operation func(*floats.Env) uint64

func op1(op func(*floats.Env, uint64) uint64, a uint64) operation {
	return func(e *floats.Env) uint64 { return op(e, a) }
}

func op2(op func(*floats.Env, uint64, uint64) uint64, a, b uint64) operation {
	return func(e *floats.Env) uint64 { return op(e, a, b) }
}

func op3(op func(*floats.Env, uint64, uint64, uint64) uint64, a, b, c uint64) operation {
	return func(e *floats.Env) uint64 { return op(e, a, b, c) }
}

func (op operation) in(mode floats.Mode) operation {
	return func(e *floats.Env) uint64 { e.Mode = mode; return op(e) }
}

func (op operation) sat() operation {
	return func(e *floats.Env) uint64 { e.Sat = true; return op(e) }
}

func expect(t *testing.T, op operation, want uint64, flags string) {
	t.Helper()
	var e floats.Env
	if got := op(&e); got != want || e.Flags.String() != flags {
		t.Errorf("got %#x %v, want %#x %s", got, e.Flags, want, flags)
	}
}

func fs(x float32) uint64 { return uint64(math.Float32bits(x)) }

// The worked examples of the architecture's float arithmetic.
func TestArithmeticExamples(t *testing.T) {
	s, h, b := floats.FP32, floats.FP16, floats.E4M3
	tie := op2(s.Add, 0x3F800000, 0x33800000)
	expect(t, tie, 0x3F800000, "NX")
	for _, mode := range []floats.Mode{rna, rup, rto} {
		expect(t, tie.in(mode), 0x3F800001, "NX")
	}
	expect(t, op2(h.Add, 0x7BFF, 0x4C00), 0x7C00, "OF NX")
	expect(t, op2(h.Add, 0x7BFF, 0x4C00).sat(), 0x7BFF, "OF NX")
	expect(t, op2(h.Add, 0x7BFF, 0x4C00).in(rtz), 0x7BFF, "NX")
	expect(t, op2(b.Mul, 0x7E, 0x40), 0x7F, "OF NX")
	expect(t, op2(b.Mul, 0x7E, 0x40).sat(), 0x7E, "OF NX")
	expect(t, op2(s.Mul, 3, 0x3F000000), 2, "UF NX")
	expect(t, op2(s.Div, 0x3F800000, 0x80000000), 0xFF800000, "DZ")
	expect(t, op2(s.Div, 0, 0), 0x7FC00000, "NV")
	expect(t, op3(s.MulSub, 0x3F800001, 0x3F800001, 0x3F800002), 0x28800000, "")
	expect(t, op3(s.NegMulAdd, fs(1), fs(1), fs(-1)), 0x80000000, "")
	expect(t, op3(s.NegMulAdd, fs(1), fs(1), fs(-1)).in(rdn), 0, "")
	expect(t, op3(s.NegMulSub, fs(2), fs(3), fs(1)), 0xC0A00000, "")
	expect(t, op1(h.Sqrt, 0x4000), 0x3DA8, "NX")
	expect(t, op1(h.Sqrt, 0xBC00), 0x7E00, "NV")
	expect(t, op1(s.Recip, fs(3)), 0x3EAAAAAB, "NX")
	expect(t, op1(s.Recip, 0xFF800001), 0xFFC00001, "NV")
	expect(t, op1(s.Exp, fs(1)), 0x402DF854, "NX")
	expect(t, op1(s.Exp, fs(89)), 0x7F800000, "OF NX")
	expect(t, op1(s.Exp, fs(-100)), 0x1B, "UF NX")
	expect(t, op2(s.Max, 0x80000000, 0), 0, "")
	expect(t, op2(s.Min, 0x80000000, 0), 0x80000000, "")
	expect(t, op2(s.Min, 0x7F800001, fs(1)), 0x3F800000, "NV")

	compare := func(signalling bool) operation {
		return func(e *floats.Env) uint64 { return uint64(s.Compare(e, 0x7FC00000, fs(1), signalling)) }
	}
	expect(t, compare(false), uint64(floats.Unordered), "")
	expect(t, compare(true), uint64(floats.Unordered), "NV")
	classes := []uint64{s.Class(0x80000000), s.Class(fs(1)), s.Class(0x7F800001), b.Class(0x78)}
	if want := []uint64{0x20, 0x80, 0x01, 0x80}; !slices.Equal(classes, want) {
		t.Errorf("classes are %#x, want %#x", classes, want)
	}
}

// The worked examples of the architecture's conversions.
func TestConversionExamples(t *testing.T) {
	fcvt := func(to *floats.Format, a uint64) operation {
		return func(e *floats.Env) uint64 { return to.Convert(e, floats.FP32, a) }
	}
	expect(t, fcvt(floats.FP16, fs(65520)), 0x7C00, "OF NX")
	expect(t, fcvt(floats.FP16, fs(65519)), 0x7BFF, "NX")
	expect(t, fcvt(floats.FP16, fs(0x1p-25)), 0, "UF NX")
	expect(t, fcvt(floats.BF16, 0x3F808000), 0x3F80, "NX")
	expect(t, fcvt(floats.BF16, 0x3F818000), 0x3F82, "NX")
	expect(t, fcvt(floats.E4M3, fs(464)), 0x7E, "NX")
	expect(t, fcvt(floats.E4M3, fs(465)), 0x7F, "OF NX")
	expect(t, fcvt(floats.E4M3, fs(465)).sat(), 0x7E, "OF NX")
	expect(t, fcvt(floats.TF32, 0x3F801001), 0x3F802000, "NX")
	expect(t, fcvt(floats.HF32, 0x3F801001), 0x3F801000, "NX")
	expect(t, fcvt(floats.FP16, fs(1)), 0x3C00, "")
	expect(t, fcvt(floats.FP16, fs(-2)), 0xC000, "")
	expect(t, fcvt(floats.E2M1, fs(2.5)), 0x4, "NX")
	expect(t, fcvt(floats.E2M1, fs(-100)), 0xF, "OF NX")
	expect(t, fcvt(floats.HiF8, 0x80000000), 0, "")

	fcvti := func(a uint64, bits int, signed bool, mode floats.Mode) operation {
		return operation(func(e *floats.Env) uint64 { return floats.FP32.ToInt(e, a, bits, signed) }).in(mode)
	}
	expect(t, fcvti(fs(-2.5), 32, true, rtz), 1<<64-2, "NX")
	expect(t, fcvti(fs(-2.5), 32, true, rne), 1<<64-2, "NX")
	expect(t, fcvti(fs(-2.5), 32, true, rna), 1<<64-3, "NX")
	expect(t, fcvti(fs(-2.5), 32, true, rdn), 1<<64-3, "NX")
	expect(t, fcvti(fs(2147483648), 32, true, rtz), 0x7FFFFFFF, "NV")
	expect(t, fcvti(0x7FC00000, 32, true, rtz), 0, "NV")
	expect(t, fcvti(fs(-1), 8, false, rtz), 0, "NV")
	expect(t, fcvti(fs(-0.5), 8, false, rtz), 0, "NX")
	expect(t, fcvti(fs(300), 8, false, rtz), 0xFF, "NV")

	icvtf := func(v uint64, signed bool) operation {
		return func(e *floats.Env) uint64 { return floats.FP32.FromInt(e, v, signed) }
	}
	expect(t, icvtf(16777217, true), 0x4B800000, "NX")
	expect(t, icvtf(16777217, true).in(rup), 0x4B800001, "NX")
	expect(t, icvtf(0x8000008000000001, false), 0x5F000001, "NX")
}

// The mode rounds the fp64 value, not the true one, yet the result is inexact.
func TestExpInDirectedModes(t *testing.T) {
	exp := floats.FP32.Exp
	expect(t, op1(exp, 0).in(rup), fs(1), "")
	expect(t, op1(exp, fs(1e-30)).in(rup), fs(1), "NX")
	expect(t, op1(exp, fs(-1e-30)).in(rdn), fs(1), "NX")
	expect(t, op1(exp, fs(1e-10)).in(rup), fs(1)+1, "NX")
	expect(t, op1(exp, fs(-200)).in(rup), 1, "UF NX")
	expect(t, op1(exp, fs(-1000)).in(rup), 0, "UF NX")
	expect(t, op1(exp, fs(1000)).in(rtz), 0x7F7FFFFF, "OF NX")
}

// Each product is an fp32 tie, and the addend, which a float64 sum would lose, breaks it.
func TestFusedRoundsOnce(t *testing.T) {
	fma := floats.FP32.MulAdd
	expect(t, op3(fma, fs(1+0x1p-12), fs(1+0x1p-12), fs(0x1p-100)), fs(1+0x1p-11+0x1p-23), "NX")
	expect(t, op3(fma, fs(1+0x1p-12), fs(1+0x3p-12), fs(-0x1p-100)), fs(1+0x1p-10+0x1p-23), "NX")
}

func TestStatedValues(t *testing.T) {
	for f, values := range map[*floats.Format]map[uint64]float64{
		floats.FP16: {0x7BFF: 65504},
		floats.E4M3: {0x78: 256, 0x7E: 448},
		floats.E5M2: {0x7B: 57344},
		floats.E3M2: {0x1F: 28},
		floats.E2M3: {0x1F: 7.5},
		floats.E2M1: {0x7: 6},
		floats.E1M2: {0x7: 1.75},
		floats.HiF4: {0x7: 1.75},
		floats.E8M0: {0: 0x1p-127, 0xFE: 0x1p127},
		floats.E6M2: {0: 0x1p-48, 0xFE: 49152},
		floats.HiF8: {0x01: 0x1p-22, 0x10: 2, 0x18: 0.5, 0x40: 16, 0x7E: 0x1p-15, 0x6E: 32768},
	} {
		for a, want := range values {
			if got := f.Float64(a); got != want {
				t.Errorf("%v %#x is %v, want %v", f, a, got, want)
			}
		}
	}
}

func TestFormatTable(t *testing.T) {
	if !slices.EqualFunc(floats.Formats(), models(), func(f *floats.Format, m *model) bool { return f == m.Format }) {
		t.Errorf("the formats are %v", floats.Formats())
	}
	for _, f := range models() {
		if f.Name != f.name || f.String() != f.name || f.Bits != f.bits || f.Float64(f.one) != 1 {
			t.Errorf("%s is named %s, has %d bits, and has %v for 1", f.name, f.Name, f.Bits, f.Float64(f.one))
		}
		for _, negative := range []bool{false, true} {
			if got, want := f.Largest(negative), f.withSign(negative, f.largest); got != want {
				t.Errorf("%v.Largest(%v) = %#x, want %#x", f, negative, got, want)
			}
			if got, ok := f.Infinity(negative); ok != (f.inf != none) || ok && got != f.withSign(negative, f.inf) {
				t.Errorf("%v.Infinity(%v) = %#x, %v", f, negative, got, ok)
			}
		}
	}
}
