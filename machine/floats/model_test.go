package floats_test

import (
	"math"
	"math/big"
	"strconv"
	"strings"
	"sync"

	"example.com/lxsh/machine/floats"
)

// This file is a second, slow statement of the formats and of rounding, which
// shares no code with the package. It finds the two neighbours of an exact
// math/big value and chooses between them.

const (
	nv = floats.Invalid
	dz = floats.DivideByZero
	of = floats.Overflow
	uf = floats.Underflow
	nx = floats.Inexact

	rne = floats.NearestEven
	rtz = floats.TowardZero
	rdn = floats.Down
	rup = floats.Up
	rna = floats.NearestAway
	rto = floats.ToOdd

	none = 0 // no such pattern
)

// model is a row of the architecture's table of formats.
type model struct {
	*floats.Format
	name                   string
	bits, s, e, m, bias    int
	one, largest, inf, nan uint64

	codes func() map[float64]uint64 // of the magnitudes, for formats of up to 16 bits
}

var models = sync.OnceValue(func() []*model {
	var all []*model
	row := func(f *floats.Format, name string, bits, s, e, m, bias int, one, largest, inf, nan uint64) {
		r := &model{f, name, bits, s, e, m, bias, one, largest, inf, nan, nil}
		r.codes = sync.OnceValue(r.listCodes)
		all = append(all, r)
	}
	row(floats.FP64, "fp64", 64, 1, 11, 52, 1023, 0x3FF<<52, 0x7FF<<52-1, 0x7FF<<52, 0x7FF8<<48)
	row(floats.FP32, "fp32", 32, 1, 8, 23, 127, 0x3F800000, 0x7F7FFFFF, 0x7F800000, 0x7FC00000)
	row(floats.TF32, "tf32", 32, 1, 8, 10, 127, 0x3F800000, 0x7F7FE000, 0x7F800000, 0x7FC00000)
	row(floats.HF32, "hf32", 32, 1, 8, 11, 127, 0x3F800000, 0x7F7FF000, 0x7F800000, 0x7FC00000)
	row(floats.FP16, "fp16", 16, 1, 5, 10, 15, 0x3C00, 0x7BFF, 0x7C00, 0x7E00)
	row(floats.BF16, "bf16", 16, 1, 8, 7, 127, 0x3F80, 0x7F7F, 0x7F80, 0x7FC0)
	row(floats.E4M3, "e4m3", 8, 1, 4, 3, 7, 0x38, 0x7E, none, 0x7F)
	row(floats.E5M2, "e5m2", 8, 1, 5, 2, 15, 0x3C, 0x7B, 0x7C, 0x7E)
	row(floats.E3M2, "e3m2", 8, 1, 3, 2, 3, 0x0C, 0x1F, none, none)
	row(floats.E2M3, "e2m3", 8, 1, 2, 3, 1, 0x08, 0x1F, none, none)
	row(floats.E2M1, "e2m1", 4, 1, 2, 1, 1, 0x2, 0x7, none, none)
	row(floats.E1M2, "e1m2", 4, 1, 1, 2, 1, 0x4, 0x7, none, none)
	row(floats.HiF4, "hif4", 4, 1, 1, 2, 1, 0x4, 0x7, none, none)
	row(floats.E8M0, "e8m0", 8, 0, 8, 0, 127, 0x7F, 0xFE, none, 0xFF)
	row(floats.E6M2, "e6m2", 8, 0, 6, 2, 48, 0xC0, 0xFE, none, 0xFF)
	row(floats.HiF8, "hif8", 8, 1, 6, 1, 16, 0x08, 0x6E, 0x6F, 0x80) // m and bias: of the lowest normal values
	return all
})

// unused counts the bits under the fraction.
func (f *model) unused() int {
	if f.bits == 32 {
		return 23 - f.m
	}
	return 0
}

func (f *model) width() int      { return f.s + f.e + f.m }
func (f *model) signBit() uint64 { return uint64(f.s) << (f.e + f.m + f.unused()) }
func (f *model) minExp() int     { return f.s - f.bias }

// clean drops the bits that are no part of the format.
func (f *model) clean(a uint64) uint64 { return a & ((1<<f.width() - 1) << f.unused()) }

func (f *model) value(a uint64) float64 {
	a = f.clean(a)
	magnitude, sign := a&^f.signBit(), 1.0
	if a != magnitude {
		sign = -1
	}
	exp, frac := int(magnitude>>f.unused()>>f.m), float64(magnitude>>f.unused()%(1<<f.m))
	switch {
	case f.inf != none && magnitude == f.inf:
		return math.Inf(int(sign))
	case f.name == "hif8" && a != f.nan:
		return sign * hif8Value(magnitude)
	case f.name == "hif8" || magnitude > f.largest:
		return math.NaN()
	case exp == 0 && f.s == 1:
		return sign * math.Ldexp(frac, 1-f.bias-f.m)
	}
	return sign * math.Ldexp(1+math.Ldexp(frac, -f.m), exp-f.bias)
}

func hif8Value(magnitude uint64) float64 {
	binary := func(digits string) int {
		n, _ := strconv.ParseInt(digits, 2, 0)
		return int(n)
	}
	digits := strconv.FormatUint(0x80|magnitude, 2)[1:]
	for size, prefix := range []string{"0001", "001", "01", "10", "11"} {
		rest, ok := strings.CutPrefix(digits, prefix)
		if !ok {
			continue
		}
		exp := 0
		if size > 0 {
			exp = binary("1"+rest[1:size]) * (1 - 2*binary(rest[:1]))
		}
		return math.Ldexp(float64(binary("1"+rest[size:])), exp-len(rest[size:]))
	}
	if magnitude == 0 {
		return 0
	}
	return math.Ldexp(1, int(magnitude)-23)
}

// signals returns NV if a source is a signalling NaN.
func (f *model) signals(sources ...uint64) floats.Flags {
	for _, a := range sources {
		if f.inf != none && f.name != "hif8" && a>>(f.unused()+f.m-1)&1 == 0 && math.IsNaN(f.value(a)) {
			return nv
		}
	}
	return 0
}

func (f *model) listCodes() map[float64]uint64 {
	codes := map[float64]uint64{}
	for a := range uint64(1) << (f.e + f.m) {
		codes[f.value(a)] = a
	}
	return codes
}

// code returns the pattern of a magnitude that the format holds.
func (f *model) code(x float64) uint64 {
	switch f.bits {
	case 64:
		return math.Float64bits(x)
	case 32:
		return uint64(math.Float32bits(float32(x)))
	}
	return f.codes()[x]
}

// step returns the exponent of the gap between values from 2^exp to 2^(exp+1).
func (f *model) step(exp int) int {
	switch size := max(exp, -exp); {
	case f.name != "hif8":
		return max(exp, f.minExp()) - f.m
	case exp < -15:
		return max(exp, -22)
	case size >= 8:
		return exp - 1
	case size >= 4:
		return exp - 2
	}
	return exp - 3
}

// between places a magnitude among the multiples of a power of two.
type between struct {
	below *big.Int // how many whole steps fit
	exact bool
	half  int // the remainder compared with half a step
}

func place(x *big.Float, step int) between {
	steps := new(big.Float).SetMantExp(x, -step)
	steps.Abs(steps)
	below, _ := steps.Int(nil)
	steps.Sub(steps, new(big.Float).SetInt(below))
	return between{below, steps.Sign() == 0, steps.Cmp(big.NewFloat(0.5))}
}

// upper reports whether the mode picks the neighbour of greater magnitude.
func (b between) upper(mode floats.Mode, negative, lowerIsOdd bool) bool {
	switch {
	case b.exact || mode == rtz:
		return false
	case mode == rdn || mode == rup:
		return negative == (mode == rdn)
	case mode == rto:
		return !lowerIsOdd
	case b.half == 0:
		return mode == rna || lowerIsOdd
	}
	return b.half > 0
}

// answer gives the right result and flags under any mode and saturation.
type answer func(e floats.Env) (uint64, floats.Flags)

func always(bits uint64, flags floats.Flags) answer {
	return func(floats.Env) (uint64, floats.Flags) { return bits, flags }
}

func (a answer) with(more floats.Flags) answer {
	return func(e floats.Env) (uint64, floats.Flags) {
		bits, flags := a(e)
		return bits, flags | more
	}
}

func (f *model) withSign(negative bool, magnitude uint64) uint64 {
	if negative && (f.name != "hif8" || magnitude != 0) {
		return magnitude | f.signBit()
	}
	return magnitude
}

func (f *model) notANumber(flags floats.Flags) answer {
	if f.nan == none {
		return always(0, flags|nv)
	}
	return always(f.nan, flags)
}

func (f *model) infinite(e floats.Env, negative bool) uint64 {
	switch {
	case !e.Sat && f.inf != none:
		return f.withSign(negative, f.inf)
	case !e.Sat && f.nan != none:
		return f.nan
	}
	return f.withSign(negative, f.largest)
}

func (f *model) overflowed(e floats.Env, negative bool) (uint64, floats.Flags) {
	if e.Mode == rtz || e.Mode == rto || e.Mode == rdn && !negative || e.Mode == rup && negative {
		return f.withSign(negative, f.largest), of | nx
	}
	return f.infinite(e, negative), of | nx
}

// rounded returns the answer for an exact value, which may be a zero or an infinity.
func (f *model) rounded(x *big.Float) answer {
	negative, exp := x.Signbit(), x.MantExp(nil)-1
	switch {
	case f.s == 0 && x.Sign() < 0:
		return always(f.nan, nv)
	case x.IsInf():
		return func(e floats.Env) (uint64, floats.Flags) { return f.infinite(e, negative), 0 }
	case f.s == 0 && (x.Sign() == 0 || exp < f.minExp()):
		return always(0, uf|nx)
	case x.Sign() == 0:
		return always(f.withSign(negative, 0), 0)
	}
	at, largest := place(x, f.step(exp)), f.value(f.largest)
	steps := float64(at.below.Uint64())
	lower, upper := math.Ldexp(steps, f.step(exp)), math.Ldexp(steps+1, f.step(exp))
	lowerCode, upperCode, tiny := f.code(lower), f.code(upper), f.tiny(x)
	return func(e floats.Env) (uint64, floats.Flags) {
		chosen, code := lower, lowerCode
		if at.upper(e.Mode, negative, lowerCode>>f.unused()&1 == 1) {
			chosen, code = upper, upperCode
		}
		switch {
		case chosen > largest:
			return f.overflowed(e, negative)
		case at.exact:
			return f.withSign(negative, code), 0
		case tiny(e.Mode):
			return f.withSign(negative, code), uf | nx
		}
		return f.withSign(negative, code), nx
	}
}

// tiny tells whether x, rounded as if the exponent had no floor, is under the smallest normal value.
func (f *model) tiny(x *big.Float) func(floats.Mode) bool {
	exp := x.MantExp(nil) - 1
	if exp >= f.minExp() {
		return func(floats.Mode) bool { return false }
	}
	at := place(x, exp-f.m)
	return func(mode floats.Mode) bool {
		steps := at.below.Uint64()
		if at.upper(mode, x.Signbit(), steps%2 == 1) {
			steps++
		}
		return math.Ldexp(float64(steps), exp-f.m-f.minExp()) < 1
	}
}
