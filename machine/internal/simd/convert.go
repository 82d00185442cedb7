package simd

import (
	"math/bits"

	"example.com/lxsh/machine/floats"
)

// Number is the type of the lanes on one side of a conversion.
type Number struct {
	Format *floats.Format // Format is nil for an integer.
	Bits   int
	Signed bool
}

// Size returns the bytes of a lane. A type narrower than a byte lies in the low
// bits of one, and the bits above a narrow integer extend it.
func (n Number) Size() int { return (n.Bits + 7) / 8 }

// Scratch is room for the steps of a loop. It belongs to the caller, so that
// loops allocate nothing and threads can share them.
type Scratch struct {
	source [lanes]uint64
	vector vectorScratch
}

// Converter converts lanes from one type to another, where at least one of the
// two is a float. Nothing changes it once it is made.
type Converter struct {
	from, to Number
	env      floats.Env
	vector   *vectorConverter // vector is nil where there is no assembly for the types.
}

// NewConverter returns the converter that rounds and saturates as env says.
func NewConverter(from, to Number, env floats.Env) *Converter {
	env.Flags = 0
	return &Converter{from: from, to: to, env: env, vector: newVectorConverter(from, to, env)}
}

// Vectorized reports whether the converter is quicker than a call for each lane.
func (c *Converter) Vectorized() bool { return c.vector != nil }

// Convert converts the lanes of mask, and gives the others 0. It treats known
// and raised as a [FloatLoop] does, but never declines.
func (c *Converter) Convert(dst, src Ptr, mask uint64, known floats.Flags, scratch *Scratch) (raised floats.Flags) {
	if c.vector == nil {
		return c.convertGo(dst, src, mask)
	}
	active := src
	if mask != allLanes {
		// Every type that has assembly turns 0 into 0 and raises no flag.
		active = Ptr(&scratch.source)
		Keep(active, src, mask, c.from.Size())
	}
	raised, ok := c.vector.convert(dst, active, known, &scratch.vector)
	if !ok {
		return c.convertGo(dst, src, mask)
	}
	return raised
}

// convertGo is the portable twin. It also serves the rare data that the
// assembly declines.
func (c *Converter) convertGo(dst, src Ptr, mask uint64) floats.Flags {
	var sources, results [lanes]uint64
	resizeGo(Ptr(&sources), 8, src, c.from.Size(), c.from.Signed)
	env := c.env
	for ; mask != 0; mask &= mask - 1 {
		lane := bits.TrailingZeros64(mask)
		switch v := sources[lane]; {
		case c.from.Format == nil:
			results[lane] = c.to.Format.FromInt(&env, v, c.from.Signed)
		case c.to.Format == nil:
			results[lane] = c.from.Format.ToInt(&env, v, c.to.Bits, c.to.Signed)
		default:
			results[lane] = c.to.Format.Convert(&env, c.from.Format, v)
		}
	}
	resizeGo(dst, c.to.Size(), Ptr(&results), 8, false)
	return env.Flags
}
