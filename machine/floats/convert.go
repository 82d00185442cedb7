package floats

import "math"

// Convert rounds a, a value of the format from, into f. An infinity that f
// cannot hold overflows, and a NaN that it cannot hold gives +0 and Invalid.
func (f *Format) Convert(e *Env, from *Format, a uint64) uint64 {
	if f.hostable(e) && from.layout == regular {
		if r, ok := f.narrow(e, from.widen(a)); ok {
			return r
		}
	}
	x := from.unpack(a)
	// A format with no sign refuses -infinity like any other negative value.
	if x.kind == infinite && f.infinity == 0 && (!x.negative || f.sign != 0) {
		return f.overflow(e, x.negative)
	}
	return f.pack(e, x)
}

// FromInt rounds an integer, already extended to 64 bits, into f.
func (f *Format) FromInt(e *Env, v uint64, signed bool) uint64 {
	negative := signed && int64(v) < 0
	if negative {
		v = -v
	}
	return f.pack(e, scaled(negative, v, 0))
}

// ToInt rounds a to an integer of the given width, from 1 to 64, and extends that
// to 64 bits by its sign. A value out of range is clamped and a NaN gives 0;
// both raise Invalid alone.
func (f *Format) ToInt(e *Env, a uint64, bits int, signed bool) uint64 {
	bits = min(max(bits, 1), 64)
	x := f.unpack(a)
	if x.isNaN() {
		e.Flags |= Invalid
		return 0
	}
	limit := integerLimit(bits, signed, x.negative)
	whole, exact := roundToInteger(e.Mode, x)
	switch {
	case x.kind == infinite || x.exp > 63 || whole > limit:
		e.Flags |= Invalid
		whole = limit
	case !exact:
		e.Flags |= Inexact
	}
	if x.negative {
		return -whole
	}
	return whole
}

// integerLimit returns the greatest magnitude that an integer type has on one side of 0.
func integerLimit(bits int, signed, negative bool) uint64 {
	switch {
	case signed && negative:
		return 1 << (bits - 1)
	case signed:
		return 1<<(bits-1) - 1
	case negative:
		return 0
	}
	return 1<<bits - 1
}

// roundToInteger returns the rounded magnitude of x, which means nothing from 2^64 up.
func roundToInteger(mode Mode, x number) (whole uint64, exact bool) {
	var rest uint64
	if x.exp < 0 {
		rest = shiftSticky(x.sig, uint(-1-x.exp))
	} else {
		whole, rest = x.sig>>uint(63-x.exp), x.sig<<(x.exp+1)
	}
	if mode.roundsAway(x.negative, whole&1 != 0, rest) {
		whole++
	}
	return whole, rest == 0
}

// Float64 returns the exact value of a. Every NaN gives the default NaN of FP64.
func (f *Format) Float64(a uint64) float64 {
	if f.layout == regular {
		if x := f.widen(a); !math.IsNaN(x) {
			return x
		}
	}
	return math.Float64frombits(FP64.pack(&Env{}, f.unpack(a)))
}

// FromFloat64 rounds x into f, as [Format.Convert] does.
func (f *Format) FromFloat64(e *Env, x float64) uint64 {
	return f.Convert(e, FP64, math.Float64bits(x))
}
