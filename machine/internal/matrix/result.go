package matrix

import (
	"math"

	"example.com/lxsh/machine/floats"
	"example.com/lxsh/machine/internal/elements"
	"example.com/lxsh/machine/internal/exec"
	"example.com/lxsh/machine/internal/legal"
	"example.com/lxsh/machine/isa"
)

// emptyAcc runs ACCCVT.
func (op *Operation) emptyAcc(b *exec.Block) {
	c, acc := &op.result, &b.State.ACC
	op.values = op.values[:0]
	for i := range c.Rows {
		op.values = append(op.values, acc.Row(i)[:c.Cols]...)
	}
	acc.AccState = legal.EmptiedAcc(b.Place())
	if len(b.ArgValues) > 0 {
		scale(op.values, uint32(b.ArgValues[0]), b.Data.Type)
	}

	for k, t := range b.OutputTiles {
		t.SetNote(c.Note(k, b.Place()))
	}
	op.writeOutput(b, 0, op.values, b.Data.Pad)
	if c.Maxima {
		op.maxima = elements.Resized(op.maxima, c.Rows)
		for i := range op.maxima {
			op.maxima[i] = maximum(op.values[i*c.Cols:][:c.Cols], b.Data.Type)
		}
		op.writeOutput(b, 1, op.maxima, isa.PadNull)
	}
}

// writeOutput converts the values, which stand row by row, and places them in
// output k as its note says.
func (op *Operation) writeOutput(b *exec.Block, k int, values []uint32, pad isa.Pad) {
	data, note := &b.Data, b.OutputTiles[k].Note()
	dense := bytesOf(values)
	if data.Second != data.Type || data.Sat {
		op.staged = elements.Resized(op.staged, len(values)*data.Second.Size())
		op.converter.Convert(op.staged, dense, elements.Conversion{From: data.Type, To: data.Second, Mode: data.Round.Mode(), Sat: data.Sat})
		dense = op.staged
	}
	rows, cols := note.ValidRows, note.ValidCols
	elements.Copy(elements.Write(b, k, note.Layout, rows, cols, pad), elements.RowMajor(dense, rows, cols, cols, data.Second.Size()))
}

// scale multiplies values of ACC's type t by a factor of that type.
func scale(values []uint32, factor uint32, t *isa.ElementType) {
	if t.Format == nil {
		for i := range values {
			values[i] *= factor
		}
		return
	}
	defaultNaN := uint32(floats.FP32.FromFloat64(&floats.Env{}, math.NaN()))
	for i, v := range values {
		values[i] = times(v, factor)
		if math.IsNaN(float64(math.Float32frombits(values[i]))) {
			values[i] = defaultNaN
		}
	}
}

// maximum returns the greatest of some values of ACC's type t, as fmax or max would.
func maximum(values []uint32, t *isa.ElementType) uint32 {
	var env floats.Env
	best := values[0]
	for _, v := range values[1:] {
		switch {
		case t.Format != nil:
			best = uint32(floats.FP32.Max(&env, uint64(best), uint64(v)))
		case t.Signed:
			best = uint32(max(int32(best), int32(v)))
		default:
			best = max(best, v)
		}
	}
	return best
}
