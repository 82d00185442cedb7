package matrix

import (
	"math"

	"example.com/lxsh/machine/fault"
	"example.com/lxsh/machine/internal/elements"
	"example.com/lxsh/machine/internal/exec"
	"example.com/lxsh/machine/internal/legal"
	"example.com/lxsh/machine/internal/simd"
	"example.com/lxsh/machine/isa"
)

// checkWritten raises for the first element inside M, N and K that has an
// unwritten byte. The padding around them may be anything.
func (op *Operation) checkWritten(b *exec.Block) *fault.Exception {
	if b.State.Ignore.Has(fault.UninitializedRead) {
		return nil
	}
	for _, o := range op.multiply.Operands() {
		if !o.Present() {
			continue
		}
		t := b.InputTiles[o.Input]
		valid := elements.In(t.Data(), o.Layout, o.Rows, o.Cols)
		hole, found := valid.FirstHole(t)
		if !found {
			continue
		}
		x := fault.New(fault.UninitializedRead, "%s reads byte %d of input tile %d, which nothing wrote (row %d, column %d of %s)",
			b.Kind, hole.Byte, o.Input+1, hole.Row, hole.Col, o.Name)
		if note := t.Note(); note.Known() {
			x = x.WithHint("the header makes %s %d x %d, and %v filled %d x %d", o.Name, o.Rows, o.Cols, note.Origin, note.ValidRows, note.ValidCols)
		}
		return x
	}
	return nil
}

func roundUp(n, unit int) int { return (n + unit - 1) / unit * unit }

// fillAcc runs a multiply.
func (op *Operation) fillAcc(b *exec.Block) {
	p, acc := &op.multiply, &b.State.ACC
	rows, pitch := roundUp(p.M, simd.PanelRows), roundUp(p.N, simd.PanelCols)
	op.a = op.widen(op.a, b, &p.A, rows, p.A.Cols)
	op.b = op.widen(op.b, b, &p.B, p.B.Rows, pitch)
	op.applyScales(b, pitch)

	if !b.Kind.Reaches(isa.ReadsACC) {
		acc.Values, acc.Pitch = elements.Resized(acc.Values, rows*pitch), pitch
		clear(acc.Values)
	}
	acc.AccState = p.Result(b.Place())
	if p.Bias.Present() {
		op.bias = op.widen(op.bias, b, &p.Bias, 1, p.N)
		for i := range p.M {
			copy(acc.Row(i), op.bias)
		}
	}

	product := simd.Product{A: op.a, B: op.b, C: acc.Values, M: rows, N: pitch, K: p.K}
	if p.Type.Format != nil {
		product.AddFloats()
	} else {
		product.AddIntegers()
	}
}

// widen returns an operand's values as 32-bit words, row by row, in dst's
// storage if they fit. The operand is padded with zero bytes to the given rows
// and columns of elements, and then its packed pairs are taken apart along k.
func (op *Operation) widen(dst []uint32, b *exec.Block, o *legal.Operand, rows, cols int) []uint32 {
	from, to := o.Layout.Type, op.multiply.Type
	dst = elements.Resized(dst, rows*cols*from.Count)
	dense := bytesOf(dst)
	if from != to {
		op.staged = elements.Resized(op.staged, rows*cols*from.Size())
		dense = op.staged
	}
	if rows > o.Rows || cols > o.Cols {
		clear(dense)
	}
	elements.Copy(elements.RowMajor(dense, o.Rows, o.Cols, cols, from.Size()), elements.Read(b, o.Input, o.Layout, o.Rows, o.Cols))

	if from.Packed() {
		// Neighbours along k are neighbouring columns of A, and a row apart in B.
		distance := 1
		if o == &op.multiply.B {
			distance = cols
		}
		op.unpacked = splitPairs(op.unpacked, dense, distance)
		dense = op.unpacked
	}
	if from != to {
		op.converter.Convert(bytesOf(dst), dense, elements.Conversion{From: from, To: to})
	}
	return dst
}

// splitPairs gives each nibble a byte of its own. Each run of pairs becomes the
// run's low nibbles, followed by its high ones.
func splitPairs(dst, pairs []byte, run int) []byte {
	dst = elements.Resized(dst, 2*len(pairs))
	for start := 0; start < len(pairs); start += run {
		for i, pair := range pairs[start : start+run] {
			dst[2*start+i], dst[2*start+run+i] = pair&0xF, pair>>4
		}
	}
	return dst
}

// applyScales multiplies each value of an MX operand by the scale of its run along k.
func (op *Operation) applyScales(b *exec.Block, pitch int) {
	p := &op.multiply
	if o := &p.ScaleA; o.Present() {
		op.scales = op.widen(op.scales, b, o, o.Rows, o.Cols)
		for at := range op.a[:p.M*p.K] {
			op.a[at] = times(op.a[at], op.scales[at/legal.ScaleRun])
		}
	}
	if o := &p.ScaleB; o.Present() {
		op.scales = op.widen(op.scales, b, o, o.Rows, o.Cols)
		for k := range p.K {
			row := op.b[k*pitch:]
			for j, scale := range op.scales[k/legal.ScaleRun*p.N:][:p.N] {
				row[j] = times(row[j], scale)
			}
		}
	}
}

// times returns the product of two fp32 values, rounded to nearest even. A NaN
// may have any bits.
func times(x, y uint32) uint32 {
	return math.Float32bits(math.Float32frombits(x) * math.Float32frombits(y))
}
