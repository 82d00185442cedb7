package floats

// Format is a floating-point format. There is one of each, so compare pointers.
//
// The machine has arithmetic instructions only for FP64, FP32, FP16, BF16, E4M3
// and E5M2, but the methods apply the same rules to every format.
type Format struct {
	Name string // as in a conversion's mnemonic
	Bits int    // the bits that an element takes in a register

	layout   layout
	fracBits uint
	pad      uint // unused bits below the fraction
	bias     int
	minExp   int // of the smallest normal value
	maxExp   int // of the largest value

	// Masks and patterns, as they sit in a register.
	sign      uint64
	magnitude uint64
	minNormal uint64
	largest   uint64
	infinity  uint64 // 0 if there is none
	nan       uint64 // the default NaN; 0 if there is none
	quiet     uint64 // the bit that makes a NaN quiet; 0 if all are

	// What turns the fields of a regular format into those of a float64.
	signShift uint
	hostShift uint
	hostBias  uint64
}

// layout says how a format encodes its finite values.
type layout uint8

const (
	regular layout = iota // sign, exponent, fraction, with zeros and subnormals
	scale                 // exponent and fraction: no sign, zero or subnormal
	tapered               // a prefix gives the sizes of the fields
)

// specials says which codes of a format are not finite.
type specials uint8

const (
	ieee      specials = iota // the top exponent holds infinity and the NaNs
	oneNaN                    // the top magnitude is NaN; there is no infinity
	allFinite                 // there is neither
)

// The formats.
var (
	// name, register bits, exponent bits, fraction bits, unused low bits, bias
	FP64 = newFormat("fp64", 64, 11, 52, 0, 1023, regular, ieee)
	FP32 = newFormat("fp32", 32, 8, 23, 0, 127, regular, ieee)
	TF32 = newFormat("tf32", 32, 8, 10, 13, 127, regular, ieee)
	HF32 = newFormat("hf32", 32, 8, 11, 12, 127, regular, ieee)
	FP16 = newFormat("fp16", 16, 5, 10, 0, 15, regular, ieee)
	BF16 = newFormat("bf16", 16, 8, 7, 0, 127, regular, ieee)
	E4M3 = newFormat("e4m3", 8, 4, 3, 0, 7, regular, oneNaN)
	E5M2 = newFormat("e5m2", 8, 5, 2, 0, 15, regular, ieee)
	E3M2 = newFormat("e3m2", 8, 3, 2, 0, 3, regular, allFinite)
	E2M3 = newFormat("e2m3", 8, 2, 3, 0, 1, regular, allFinite)
	E2M1 = newFormat("e2m1", 4, 2, 1, 0, 1, regular, allFinite)
	E1M2 = newFormat("e1m2", 4, 1, 2, 0, 1, regular, allFinite)
	HiF4 = newFormat("hif4", 4, 1, 2, 0, 1, regular, allFinite)
	E8M0 = newFormat("e8m0", 8, 8, 0, 0, 127, scale, oneNaN)
	E6M2 = newFormat("e6m2", 8, 6, 2, 0, 48, scale, oneNaN)
	HiF8 = &Format{
		Name: "hif8", Bits: 8, layout: tapered,
		fracBits: 1, minExp: -15, maxExp: 15, // the precision at both ends of the normal range
		sign: 0x80, magnitude: 0x7F, largest: 0x6E, infinity: 0x6F, nan: 0x80,
	}
)

// Formats lists every format.
func Formats() []*Format {
	return []*Format{FP64, FP32, TF32, HF32, FP16, BF16, E4M3, E5M2, E3M2, E2M3, E2M1, E1M2, HiF4, E8M0, E6M2, HiF8}
}

func newFormat(name string, bits int, expBits, fracBits, pad uint, bias int, l layout, s specials) *Format {
	f := &Format{Name: name, Bits: bits, layout: l, fracBits: fracBits, pad: pad, bias: bias, minExp: -bias}
	point, unit := fracBits+pad, uint64(1)<<pad
	f.magnitude = 1<<(expBits+point) - unit
	if l == regular {
		f.sign = 1 << (expBits + point)
		f.minNormal = 1 << point
		f.minExp++
		f.signShift, f.hostShift, f.hostBias = 63-expBits-point, 52-point, uint64(1023-bias)<<52
	}
	switch s {
	case ieee:
		f.infinity = f.magnitude >> point << point
		f.quiet = 1 << (point - 1)
		f.nan = f.infinity | f.quiet
		f.largest = f.infinity - unit
	case oneNaN:
		f.nan = f.magnitude
		f.largest = f.magnitude - unit
	case allFinite:
		f.largest = f.magnitude
	}
	f.maxExp = int(f.largest>>point) - bias
	return f
}

// String returns the format's name.
func (f *Format) String() string { return f.Name }

// IsNaN reports whether a is a NaN, quiet or signalling.
func (f *Format) IsNaN(a uint64) bool { return f.unpack(a).isNaN() }

// Infinity returns the infinity of the given sign, if the format has one.
func (f *Format) Infinity(negative bool) (bits uint64, ok bool) {
	if f.infinity == 0 {
		return 0, false
	}
	return f.signed(negative, f.infinity), true
}

// Largest returns the finite value of the greatest magnitude with the given
// sign. A format without a sign ignores negative.
func (f *Format) Largest(negative bool) uint64 { return f.signed(negative, f.largest) }

func (f *Format) signed(negative bool, magnitude uint64) uint64 {
	if negative {
		return magnitude | f.sign
	}
	return magnitude
}

// used clears the bits of a that are no part of the format.
func (f *Format) used(a uint64) uint64 { return a & (f.sign | f.magnitude) }
