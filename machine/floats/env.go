// Package floats is the machine's floating-point unit, one element at a time.
//
// A value is a bit pattern in the low bits of a uint64. Higher bits of a source
// are ignored, and are 0 in a result. A [Format] says how the bits are read; an
// [Env] says how to round, and gathers the flags.
//
// Every operation unpacks its sources into a number, works on that in integers
// without losing anything that rounding could see, and packs the result, which
// is the only place where it is rounded. Nothing is flushed to zero, nothing
// allocates, and every host gives the same bits. The common cases take a short
// cut through the host's float64 where that is known to give the same answer.
package floats

import "strings"

// Mode is a rounding mode.
type Mode uint8

// The rounding modes. The first four have the codes of CSTATE.FRM.
const (
	NearestEven Mode = iota
	TowardZero
	Down
	Up
	NearestAway
	ToOdd
)

// roundsAway reports whether a magnitude that was cut short must grow by one
// unit. odd is the last bit kept, and rest is the part cut off, in 2^-64 units.
func (m Mode) roundsAway(negative, odd bool, rest uint64) bool {
	const half = 1 << 63
	switch m {
	case NearestEven:
		return rest > half || rest == half && odd
	case NearestAway:
		return rest >= half
	case ToOdd:
		return rest != 0 && !odd
	case Down:
		return rest != 0 && negative
	case Up:
		return rest != 0 && !negative
	}
	return false
}

// Flags is a set of exception flags, laid out as in CSTATE.FFLAGS.
type Flags uint8

// The exception flags.
const (
	Invalid Flags = 1 << iota
	DivideByZero
	Overflow
	Underflow // tiny after rounding, and inexact
	Inexact
)

// String names the flags from bit 0 up, as in "OF NX". No flags give "".
func (f Flags) String() string {
	var names []string
	for bit, name := range [...]string{"NV", "DZ", "OF", "UF", "NX"} {
		if f>>bit&1 != 0 {
			names = append(names, name)
		}
	}
	return strings.Join(names, " ")
}

// Env is the environment of an operation. The zero Env rounds to nearest even.
type Env struct {
	Mode  Mode
	Sat   bool  // an infinite result becomes the largest finite value
	Flags Flags // sticky: operations only ever set flags
}
