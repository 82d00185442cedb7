// Package matrix runs the matrix blocks: the multiplies, which fill ACC, and
// ACCCVT, which empties it.
//
// A multiply first unpacks each operand to a dense row-major matrix of 32-bit
// values, whatever its layout and its type. So there are only two products, one
// of floats and one of integers. ACC is such a matrix too: the fractals that it
// has in hardware show only in what ACCCVT NORM writes.
package matrix

import (
	"unsafe"

	"example.com/lxsh/machine/fault"
	"example.com/lxsh/machine/internal/elements"
	"example.com/lxsh/machine/internal/exec"
	"example.com/lxsh/machine/internal/legal"
	"example.com/lxsh/machine/isa"
)

// Operation is the [exec.Operation] of the matrix family. The zero Operation is ready.
type Operation struct {
	// One of these is the plan of the block which last passed Check.
	multiply legal.Multiply
	result   legal.AccConvert

	// The rest is storage that is used again from block to block.
	inputs             []legal.InputTile
	staged, unpacked   []byte
	a, b, bias, scales []uint32
	values, maxima     []uint32
	converter          elements.Converter
}

// Check implements [exec.Operation].
func (op *Operation) Check(b *exec.Block) (x *fault.Exception) {
	acc := &b.State.ACC.AccState
	if b.Kind == isa.ACCCVT {
		op.result, x = b.PlanAccConvert(acc)
		return x
	}
	op.inputs = elements.Inputs(op.inputs[:0], b)
	op.multiply, x = b.PlanMultiply(op.inputs, acc)
	return x
}

// Run implements [exec.Operation].
func (op *Operation) Run(b *exec.Block) *fault.Exception {
	if b.Kind == isa.ACCCVT {
		op.emptyAcc(b)
		return nil
	}
	if x := op.checkWritten(b); x != nil {
		return x
	}
	op.fillAcc(b)
	return nil
}

// wordSize is the bytes in an element of ACC.
const wordSize = 4

// bytesOf returns the memory of a list of words.
func bytesOf(words []uint32) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(words))), wordSize*len(words))
}
