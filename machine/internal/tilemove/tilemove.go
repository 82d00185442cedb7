// Package tilemove runs the blocks that move elements between tiles and global
// memory: TLOAD, TSTORE, TMOV, TCVT, MGATHER and MSCATTER.
//
// Package legal plans a move, which is to say where each element lies in which
// tile, and package elements copies. What is left for this package is global
// memory, and the bytes that nothing wrote.
package tilemove

import (
	"example.com/lxsh/machine/fault"
	"example.com/lxsh/machine/internal/elements"
	"example.com/lxsh/machine/internal/exec"
	"example.com/lxsh/machine/internal/legal"
	"example.com/lxsh/machine/isa"
)

// Operation is the [exec.Operation] of the move family. The zero Operation is ready.
type Operation struct {
	// plan is that of the block which last passed Check.
	plan legal.Move

	// The rest is storage that is used again from block to block.
	inputs            []legal.InputTile
	staged, converted []byte
	offsets           []uint64
	converter         elements.Converter
}

// Check implements [exec.Operation].
func (op *Operation) Check(b *exec.Block) (x *fault.Exception) {
	op.inputs = elements.Inputs(op.inputs[:0], b)
	op.plan, x = b.PlanMove(op.inputs)
	return x
}

// Run implements [exec.Operation].
func (op *Operation) Run(b *exec.Block) *fault.Exception {
	for k, t := range b.OutputTiles {
		t.SetNote(op.plan.Note(k, b.Place()))
	}
	switch b.Kind {
	case isa.TLOAD:
		return op.load(b)
	case isa.TSTORE:
		return op.store(b)
	case isa.MGATHER:
		return op.gather(b)
	case isa.MSCATTER:
		return op.scatter(b)
	case isa.TMOV:
		op.move(b)
	case isa.TCVT:
		op.convert(b)
	default:
		panic("tilemove: nothing runs " + b.Kind.String())
	}
	return nil
}

// source returns the part of the valid region that lies in input tile k.
func (op *Operation) source(b *exec.Block, k int) (elements.Matrix, legal.Part) {
	part := op.plan.Part(&op.plan.From, k)
	return elements.Read(b, k, op.plan.From.Layout, part.Rows, part.Cols), part
}

// destination pads output tile k, and returns its part of the valid region to be filled.
func (op *Operation) destination(b *exec.Block, k int) (elements.Matrix, legal.Part) {
	part := op.plan.Part(&op.plan.To, k)
	return elements.Write(b, k, op.plan.To.Layout, part.Rows, part.Cols, b.Data.Pad), part
}

// dense returns a row-major matrix of the valid region in a buffer, which it may replace.
func (op *Operation) dense(buffer *[]byte, t *isa.ElementType) elements.Matrix {
	rows, cols := op.plan.Rows, op.plan.Cols
	*buffer = elements.Resized(*buffer, rows*cols*t.Size())
	return elements.RowMajor(*buffer, rows, cols, cols, t.Size())
}

// move runs TMOV, which carries unwritten bytes along.
func (op *Operation) move(b *exec.Block) {
	in, out := b.InputTiles[0], b.OutputTiles[0]
	if b.Data.Whole {
		out.Carry(0, in, 0, in.Size())
		out.SetNote(*in.Note())
		b.NoteInput(0, 0, in.Size())
		b.NoteOutput(0, 0, out.Size())
		return
	}
	from, _ := op.source(b, 0)
	to, _ := op.destination(b, 0)
	if from.AllWritten(in) {
		elements.Copy(to, from)
		return
	}
	for i, j := range from.Positions {
		out.Carry(to.Offset(i, j), in, from.Offset(i, j), from.Size)
	}
}

// convert runs TCVT. An element with any unwritten byte stays wholly unwritten.
func (op *Operation) convert(b *exec.Block) {
	in, out, data := b.InputTiles[0], b.OutputTiles[0], &b.Data
	from, _ := op.source(b, 0)
	to, _ := op.destination(b, 0)
	before, after := op.dense(&op.staged, data.Type), op.dense(&op.converted, data.Second)
	elements.Copy(before, from)
	op.converter.Convert(after.Data, before.Data, elements.Conversion{From: data.Type, To: data.Second, Mode: data.Round.Mode(), Sat: data.Sat})
	elements.Copy(to, after)
	if from.AllWritten(in) {
		return
	}
	for i, j := range from.Positions {
		if in.FirstUnwritten(from.Offset(i, j), from.Size) >= 0 {
			out.Erase(to.Offset(i, j), to.Size)
		}
	}
}

// unwritten returns the exception of a block that reads a hole in input tile k.
func unwritten(b *exec.Block, k int, hole elements.Hole) *fault.Exception {
	return fault.New(fault.UninitializedRead, "%s reads byte %d of input tile %d, which nothing wrote (row %d, column %d)",
		b.Kind, hole.Byte, k+1, hole.Row, hole.Col)
}
