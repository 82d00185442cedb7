package dtype

import (
	"fmt"
	"math"
	"math/big"

	"example.com/lxsh/machine/floats"
)

// exactInts bounds the integers that a float64 holds without rounding.
const exactInts = 1 << 53

// Int64 returns the value of an element of an integer type, extended by its
// sign or by zeros. The upper half of U64 comes out negative.
func (t Type) Int64(bits uint64) int64 {
	if t.Signed() {
		unused := 64 - 8*t.Size()
		return int64(bits<<unused) >> unused
	}
	return int64(bits & t.Mask())
}

// Float64 returns the value of an element. It is exact, except for integers
// past 2^53.
func (t Type) Float64(bits uint64) float64 {
	switch {
	case t == F64:
		return math.Float64frombits(bits)
	case t == F32:
		return float64(math.Float32frombits(uint32(bits)))
	case t.IsFloat():
		return t.Format().Float64(bits & t.Mask())
	case t == U64:
		return float64(bits)
	}
	return float64(t.Int64(bits))
}

// IsNaN reports whether an element is a NaN.
func (t Type) IsNaN(bits uint64) bool { return t.IsFloat() && math.IsNaN(t.Float64(bits)) }

// FromInt64 returns the element for v, and whether v fits.
func (t Type) FromInt64(v int64) (bits uint64, ok bool) {
	switch {
	case v >= 0:
		return t.FromUint64(uint64(v))
	case !t.IsFloat():
		least, _ := t.Limits()
		return uint64(v) & t.Mask(), v >= least
	case v >= -exactInts:
		return t.FromFloat64(float64(v))
	}
	return t.fromWide(uint64(v), true)
}

// FromUint64 returns the element for v, and whether v fits.
func (t Type) FromUint64(v uint64) (bits uint64, ok bool) {
	switch {
	case !t.IsFloat():
		_, greatest := t.Limits()
		return v & t.Mask(), v <= greatest
	case v <= exactInts:
		return t.FromFloat64(float64(v))
	}
	return t.fromWide(v, false)
}

// fromWide rounds an integer past 2^53 to a float type.
func (t Type) fromWide(v uint64, signed bool) (uint64, bool) {
	bits := t.Format().FromInt(&floats.Env{}, v, signed)
	return bits, !math.IsInf(t.Float64(bits), 0) && !t.IsNaN(bits)
}

// FromBig returns the element for v, and whether v fits.
func (t Type) FromBig(v *big.Int) (bits uint64, ok bool) {
	switch {
	case v == nil:
		return 0, false
	case v.IsInt64():
		return t.FromInt64(v.Int64())
	case v.IsUint64():
		return t.FromUint64(v.Uint64())
	case !t.IsFloat():
		return 0, false
	}
	near, accuracy := v.Float64()
	return t.fromNearest(near, -int(accuracy))
}

// fromNearest rounds a finite number to a float type, given the float64 nearest
// to it and the sign of what that leaves out. Moving to the odd neighbour keeps
// the first rounding from making a tie for the second.
func (t Type) fromNearest(near float64, rest int) (uint64, bool) {
	if math.IsInf(near, 0) {
		return 0, false
	}
	if t != F64 && rest != 0 && math.Float64bits(near)&1 == 0 {
		near = math.Nextafter(near, math.Inf(rest))
	}
	return t.FromFloat64(near)
}

// FromFloat64 returns the element for x, and whether x fits. A fraction does
// not fit an integer type, nor a number that overflows a float type.
func (t Type) FromFloat64(x float64) (bits uint64, ok bool) {
	switch {
	case t == F32 && math.Abs(x) <= math.MaxFloat32:
		return uint64(math.Float32bits(float32(x))), true
	case t == F64 && !math.IsNaN(x):
		return math.Float64bits(x), true
	case t.IsFloat():
		bits = t.Format().FromFloat64(&floats.Env{}, x)
		y := t.Float64(bits)
		return bits, math.IsNaN(x) == math.IsNaN(y) && math.IsInf(x, 0) == math.IsInf(y, 0)
	case x != math.Trunc(x) || x < -(1<<63) || x >= 1<<64:
		return 0, false
	case x < 0:
		return t.FromInt64(int64(x))
	}
	return t.FromUint64(uint64(x))
}

// Convert returns the element of t for an element of another type, and whether
// its value fits.
func (t Type) Convert(from Type, bits uint64) (converted uint64, ok bool) {
	switch {
	case from == t:
		return bits & t.Mask(), true
	case from.IsFloat():
		return t.FromFloat64(from.Float64(bits))
	case from.Signed():
		return t.FromInt64(from.Int64(bits))
	}
	return t.FromUint64(bits & from.Mask())
}

// Misfit returns the error for a number, as written, that does not fit t.
func (t Type) Misfit(number string) error {
	if !t.IsFloat() {
		least, greatest := t.Limits()
		return fmt.Errorf("%s does not fit %s, which holds whole numbers from %d to %d", number, t, least, greatest)
	}
	return fmt.Errorf("%s does not fit %s, whose largest finite value is %s", number, t, t.Text(t.Format().Largest(false)))
}
