//go:build !purego

package simd

import (
	"math"

	"example.com/lxsh/machine/floats"
)

// A conversion has two steps, so that a dozen loops serve every pair of types
// in every rounding mode. The source is first widened, exactly, to fp32 if that
// holds all its values and else to fp64. Then it is rounded once, by one loop
// for all float formats or one for all integers. Those two read the type and
// the mode from a table of constants.

// vectorScratch holds lanes between the steps of a conversion.
type vectorScratch struct{ wide, result [lanes]uint64 }

// vectorConverter is a [Converter]'s plan for the assembly.
type vectorConverter struct {
	from, to Number
	double   bool // double says that the lanes are rounded from fp64, not from fp32.

	// saturates says that a widening to fp64 must then replace the infinities.
	saturates bool

	// One of these is set, unless widening is all that the conversion takes.
	float   *floatRounding
	integer *integerRounding

	// halve is set from fp32 to fp16 or bf16 under NearestEven. Those are the
	// commonest conversions, and need a third of the general loop's work.
	halve func(dst, src Ptr) (raised floats.Flags, ok bool)
}

// widensToSingle lists the formats that have a loop to fp32.
var widensToSingle = map[*floats.Format]bool{floats.FP32: true, floats.FP16: true, floats.BF16: true, floats.E4M3: true, floats.E5M2: true}

// fractionBits lists the formats that [floatRounding] can describe: those with
// a sign, an exponent, a fraction and subnormals.
var fractionBits = map[*floats.Format]uint32{
	floats.FP32: 23, floats.HF32: 11, floats.TF32: 10, floats.FP16: 10, floats.BF16: 7, floats.E4M3: 3, floats.E5M2: 2,
	floats.E3M2: 2, floats.E2M3: 3, floats.E2M1: 1, floats.E1M2: 2, floats.HiF4: 2,
}

var halvingLoops = map[*floats.Format]func(dst, src Ptr) (floats.Flags, bool){floats.FP16: narrowFP16, floats.BF16: narrowBF16}

func newVectorConverter(from, to Number, env floats.Env) *vectorConverter {
	single := widensToSingle[from.Format] || from.Format == nil && (from.Bits == 8 || from.Bits == 16)
	double := from.Format == floats.FP64 || from.Format == nil && from.Bits >= 32
	if !useAVX2 || !single && !double {
		return nil
	}
	c := &vectorConverter{from: from, to: to, double: double}
	// Saturation changes an infinity, so with it widening is not all.
	exact := !env.Sat || from.Format == nil
	switch {
	case to.Format == nil:
		c.double = double || to.Bits > 16
		c.integer = newIntegerRounding(to, env.Mode, c.double)
	case to.Format == floats.FP64:
		c.double, c.saturates = true, !exact
	case to.Format == floats.FP32 && single && exact:
	case fractionBits[to.Format] != 0:
		c.float = newFloatRounding(to.Format, env, c.double)
		if from.Format == floats.FP32 && env.Mode == floats.NearestEven {
			c.halve = halvingLoops[to.Format]
		}
	default:
		return nil
	}
	return c
}

// convert converts all lanes. It declines a NaN, a 64-bit integer that fp64 may
// not hold, and a result that may or may not have underflowed.
func (c *vectorConverter) convert(dst, src Ptr, known floats.Flags, scratch *vectorScratch) (raised floats.Flags, ok bool) {
	if c.halve != nil {
		raised, ok = c.halve(dst, src)
		if ok {
			return raised, true
		}
	}
	if c.float == nil && c.integer == nil {
		wide, ok := c.widen(dst, src, scratch)
		if wide != dst {
			Resize(dst, c.to.Size(), wide, c.to.Size(), false)
			ok = !c.hasNaN(wide)
		}
		if c.saturates {
			saturateDoubles(dst)
		}
		return 0, ok
	}
	wide, ok := c.widen(Ptr(&scratch.wide), src, scratch)
	if !ok {
		return 0, false
	}
	size := 4
	if c.integer != nil && c.double {
		size = 8
	}
	rounded := dst
	if size != c.to.Size() {
		rounded = Ptr(&scratch.result)
	}
	if c.float != nil {
		raised, ok = c.float.round(rounded, wide, c.double, known)
	} else {
		raised, ok = c.integer.round(rounded, wide, c.double)
	}
	if rounded != dst {
		truncate(dst, c.to.Size(), rounded, size)
	}
	return raised, ok
}

// saturateDoubles turns each infinity into the largest value, whose bits are one less.
func saturateDoubles(register Ptr) {
	const unsignedInfinity = 0x7FF << 53
	doubles := view[uint64](register)
	for i, v := range doubles {
		doubles[i] = v - bit(v<<1 == unsignedInfinity)
	}
}

func (c *vectorConverter) hasNaN(wide Ptr) bool {
	_, _, ordered := order(c.from.Format, wide, wide)
	return !ordered
}

// widen returns the lanes of src as fp32 or fp64: src itself if they are that
// already, and else dst.
func (c *vectorConverter) widen(dst, src Ptr, scratch *vectorScratch) (wide Ptr, ok bool) {
	from, spare := c.from, Ptr(&scratch.result)
	switch {
	case from.Format == floats.FP64, from.Format == floats.FP32 && !c.double:
		return src, true
	case from.Format == floats.FP32:
		return dst, singleToDouble(dst, src)
	case from.Format != nil && c.double:
		widenToSingle(spare, src, from.Format)
		return dst, singleToDouble(dst, spare)
	case from.Format != nil:
		return dst, widenToSingle(dst, src, from.Format)
	case !c.double:
		extend(spare, 4, src, from.Size(), from.Signed)
		intToSingle(dst, spare)
		return dst, true
	case from.Bits < 64:
		extend(spare, 8, src, from.Size(), from.Signed)
		return dst, intToDouble(dst, spare, smallSigned)
	case from.Signed:
		return dst, intToDouble(dst, src, smallSigned)
	}
	return dst, intToDouble(dst, src, 0)
}

func widenToSingle(dst, src Ptr, from *floats.Format) (ok bool) {
	switch from {
	case floats.FP16:
		return widenFP16(dst, src)
	case floats.BF16:
		return widenBF16(dst, src)
	case floats.E4M3:
		return widenE4M3(dst, src)
	}
	return widenE5M2(dst, src)
}

// smallSigned is the offset that brings the integers within ±2^50 into the
// range that intToDouble takes.
const smallSigned = 1 << 50

// A rounding mode is four thresholds, indexed by 2*negative + odd. A magnitude
// that was cut short grows by one unit if the part cut off exceeds its threshold.
type threshold uint8

const (
	anyPart threshold = iota
	atHalf
	aboveHalf
	never
)

var thresholds = [...][4]threshold{
	floats.NearestEven: {aboveHalf, atHalf, aboveHalf, atHalf},
	floats.TowardZero:  {never, never, never, never},
	floats.Down:        {never, never, anyPart, anyPart},
	floats.Up:          {anyPart, anyPart, never, never},
	floats.NearestAway: {atHalf, atHalf, atHalf, atHalf},
	floats.ToOdd:       {anyPart, never, anyPart, never},
}

// words is a vector of eight 32-bit lanes.
type words [8]uint32

// wordsOf fills a vector with some values, over and over.
func wordsOf(values ...uint32) (v words) {
	for i := range v {
		v[i] = values[i%len(values)]
	}
	return v
}

// floatRounding describes a float format and a mode to the assembly. Its
// exponents have the bias of the source. A code is a magnitude in the format,
// without the unused bits that some formats have below their fraction.
type floatRounding struct {
	minExponent words // minExponent is that of the smallest normal value.
	maxExponent words // maxExponent is one more than that of the largest value.
	dropped     words // dropped is how many bits of a 31-bit significand a normal value loses.
	fraction    words
	unused      words
	largest     words // largest is the code of the largest value.
	sign        words
	thresholds  words // The thresholds are in units of 2^-32, less 2^31 for a signed compare.
	beyond      words // beyond holds what overflow and infinity give, by 2*negative + infinite.

	minNormal     uint32
	infinityFlags floats.Flags
}

func newFloatRounding(f *floats.Format, env floats.Env, double bool) *floatRounding {
	fraction, unused, bias := fractionBits[f], uint32(0), 127
	if f.Bits == 32 {
		unused = 23 - fraction
	}
	if double {
		bias = 1023
	}
	exponentOf := func(bits uint64) uint32 { return uint32(math.Ilogb(f.Float64(bits)) + bias) }
	r := &floatRounding{
		minExponent: wordsOf(exponentOf(1 << (fraction + unused))),
		maxExponent: wordsOf(exponentOf(f.Largest(false)) + 1),
		dropped:     wordsOf(30 - fraction),
		fraction:    wordsOf(fraction),
		unused:      wordsOf(unused),
		largest:     wordsOf(uint32(f.Largest(false)) >> unused),
		sign:        wordsOf(uint32(f.Largest(true) ^ f.Largest(false))),
		minNormal:   1 << fraction,
	}
	parts := [...]uint32{anyPart: 0, atHalf: 1<<31 - 1, aboveHalf: 1 << 31, never: 1<<32 - 1}
	for i := range r.thresholds {
		r.thresholds[i] = parts[thresholds[env.Mode][i%4]] ^ 1<<31
		e := env
		r.beyond[i] = uint32(f.FromFloat64(&e, [...]float64{math.MaxFloat64, math.Inf(1), -math.MaxFloat64, math.Inf(-1)}[i%4]))
	}
	f.FromFloat64(&env, math.Inf(1))
	r.infinityFlags = env.Flags
	return r
}

// What the assembly met in some lane.
const (
	metInexact = 1 << iota
	metOverflow
	metInfinity
	metNaN
)

func (r *floatRounding) round(dst, src Ptr, double bool, known floats.Flags) (raised floats.Flags, ok bool) {
	var met, leastInexact uint32
	if double {
		met, leastInexact = roundDouble(dst, src, r)
	} else {
		met, leastInexact = roundSingle(dst, src, r)
	}
	if met&metInexact != 0 {
		raised |= floats.Inexact
	}
	if met&metOverflow != 0 {
		raised |= floats.Overflow | floats.Inexact
	}
	if met&metInfinity != 0 {
		raised |= r.infinityFlags
	}
	if leastInexact < r.minNormal {
		raised |= floats.Underflow
	}
	// A value that became the smallest normal one may have been tiny or not.
	unsure := leastInexact == r.minNormal && known&floats.Underflow == 0
	return raised, met&metNaN == 0 && !unsure
}

// integerRounding describes an integer type and a mode to the assembly. Its
// vectors hold floats of the source's width.
type integerRounding struct {
	lowest, highest words
	thresholds      [4]words

	// partial says that the limits are not the type's own. The assembly reaches
	// only 2^50, so it must decline what lies beyond that.
	partial bool
}

func newIntegerRounding(to Number, mode floats.Mode, double bool) *integerRounding {
	vector := func(x float64) words { return wordsOf(math.Float32bits(float32(x))) }
	belowHalf := float64(math.Nextafter32(0.5, 0))
	if double {
		vector = func(x float64) words { return wordsOf(uint32(math.Float64bits(x)), uint32(math.Float64bits(x)>>32)) }
		belowHalf = math.Nextafter(0.5, 0)
	}
	count := math.Ldexp(1, min(to.Bits, 50))
	r := &integerRounding{highest: vector(count - 1), partial: to.Bits > 50}
	if to.Signed {
		r.lowest, r.highest = vector(-count/2), vector(count/2-1)
	}
	parts := [...]float64{anyPart: 0, atHalf: belowHalf, aboveHalf: 0.5, never: 1}
	for i, t := range thresholds[mode] {
		r.thresholds[i] = vector(parts[t])
	}
	return r
}

func (r *integerRounding) round(dst, src Ptr, double bool) (raised floats.Flags, ok bool) {
	var met uint32
	if double {
		met = doubleToInt(dst, src, r)
	} else {
		met = singleToInt(dst, src, r)
	}
	if met&metInexact != 0 {
		raised |= floats.Inexact
	}
	if met&metOverflow != 0 {
		raised |= floats.Invalid
	}
	return raised, !r.partial || met&metOverflow == 0
}

// The loops that widen floats report false if a lane holds a NaN.

//go:noescape
func widenFP16(dst, src Ptr) (ok bool)

//go:noescape
func widenBF16(dst, src Ptr) (ok bool)

//go:noescape
func widenE4M3(dst, src Ptr) (ok bool)

//go:noescape
func widenE5M2(dst, src Ptr) (ok bool)

//go:noescape
func singleToDouble(dst, src Ptr) (ok bool)

// intToSingle takes signed 32-bit lanes that fp32 holds exactly.
//
//go:noescape
func intToSingle(dst, src Ptr)

// intToDouble takes 64-bit lanes, and reports whether every lane plus offset
// lies from 0 to below 2^51.
//
//go:noescape
func intToDouble(dst, src Ptr, offset uint64) (ok bool)

// roundSingle and roundDouble write 32-bit lanes. They also return the least
// code among the lanes that were inexact.

//go:noescape
func roundSingle(dst, src Ptr, r *floatRounding) (met, leastInexact uint32)

//go:noescape
func roundDouble(dst, src Ptr, r *floatRounding) (met, leastInexact uint32)

// narrowFP16 and narrowBF16 round fp32 to the nearest value. They decline a
// register with a magnitude above the largest.

func narrowFP16(dst, src Ptr) (raised floats.Flags, ok bool)
func narrowBF16(dst, src Ptr) (raised floats.Flags, ok bool)

// singleToInt and doubleToInt write lanes as wide as their source's. They count
// a NaN, which gives 0, as an overflow.

//go:noescape
func singleToInt(dst, src Ptr, r *integerRounding) (met uint32)

//go:noescape
func doubleToInt(dst, src Ptr, r *integerRounding) (met uint32)
