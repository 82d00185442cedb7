package exec

import (
	"slices"

	"example.com/lxsh/machine/fault"
	"example.com/lxsh/machine/isa"
)

// Accumulator is ACC, the matrix unit's one result. The zero Accumulator is empty.
type Accumulator struct {
	// Type is FP32, S32 or U32, or nil if ACC is empty.
	Type       *isa.ElementType
	Rows, Cols int
	// Values holds the bits of the elements, row by row.
	Values []uint32
	// ChangedAt is the header that last filled or emptied ACC.
	ChangedAt fault.Place
}

// Clone returns a copy that shares nothing with a.
func (a Accumulator) Clone() Accumulator {
	a.Values = slices.Clone(a.Values)
	return a
}
