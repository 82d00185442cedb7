package machine

import "example.com/lxsh/machine/isa"

// Matrix is a copy of what the accumulator ACC holds.
type Matrix struct {
	// Type is FP32, S32 or U32.
	Type       *isa.ElementType
	Rows, Cols int
	// Values holds the bits of the elements, row by row.
	Values []uint32
}

// ACC returns a copy of the accumulator, and whether a multiply has filled it
// since the last ACCCVT.
func (m *Machine) ACC() (matrix Matrix, full bool) {
	acc := &m.state.ACC
	if acc.Type == nil {
		return Matrix{}, false
	}
	matrix = Matrix{Type: acc.Type, Rows: acc.Rows, Cols: acc.Cols, Values: make([]uint32, 0, acc.Rows*acc.Cols)}
	for i := range acc.Rows {
		matrix.Values = append(matrix.Values, acc.Row(i)...)
	}
	return matrix, true
}
