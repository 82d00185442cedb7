package exec

import (
	"slices"

	"example.com/lxsh/machine/internal/legal"
)

// Accumulator is ACC, the matrix unit's one result. The zero Accumulator is empty.
type Accumulator struct {
	legal.AccState
	// Values holds the bits of the elements. Row i starts at i*Pitch, since the
	// loops that multiply want some padding to the right and below.
	Values []uint32
	Pitch  int
}

// Row returns the bits of the elements in row i.
func (a *Accumulator) Row(i int) []uint32 { return a.Values[i*a.Pitch:][:a.Cols] }

// Clone returns a copy that shares nothing with a.
func (a Accumulator) Clone() Accumulator {
	a.Values = slices.Clone(a.Values)
	return a
}
