package scalar

import (
	"example.com/lxsh/internal/storage"
	"example.com/lxsh/machine/fault"
	"example.com/lxsh/machine/internal/access"
	"example.com/lxsh/machine/internal/legal"
	"example.com/lxsh/machine/isa"
)

// A failed call returns one of Linux's error numbers, negated.
const (
	errorBadDescriptor = -9
	errorInvalid       = -22
	errorNoTerminal    = -25
)

const (
	// maxPieces is the most buffers that Linux lets one writev have.
	maxPieces = 1024
	// outputChunk is the most bytes that are copied out of memory at once.
	outputChunk = 64 << 10
)

// piece is one buffer of a write.
type piece struct{ addr, size uint64 }

func (e *Executor) systemCall(s *step) *fault.Exception {
	number := e.slots[isa.X1]
	if x := legal.SystemCall(s.in, number); x != nil {
		return e.at(s, x)
	}
	args := e.slots[isa.A0:]
	var result int64
	var x *fault.Exception
	switch number {
	case legal.CallExit, legal.CallExitGroup:
		e.block.Control.Exited, e.block.Control.Status, e.done = true, args[0], true
		return nil
	case legal.CallIoctl:
		result = errorNoTerminal
	case legal.CallWrite:
		result, x = e.writePieces(args[0], []piece{{args[1], args[2]}})
	case legal.CallWritev:
		result, x = e.writeVector(args[0], args[1], args[2])
	}
	if x != nil {
		return e.at(s, x)
	}
	e.setGGPR(isa.A0, uint64(result))
	return nil
}

func isOutput(descriptor uint64) bool { return descriptor == 1 || descriptor == 2 }

// writeVector is writev. Its list holds an address and a size, 8 bytes each,
// for every piece.
func (e *Executor) writeVector(descriptor, list, count uint64) (int64, *fault.Exception) {
	const entrySize = 16
	if !isOutput(descriptor) {
		return errorBadDescriptor, nil
	}
	if count > maxPieces {
		return errorInvalid, nil
	}
	if x := e.checkBuffer(piece{list, count * entrySize}); x != nil {
		return 0, x
	}
	entries := make([]byte, count*entrySize)
	e.block.State.Global.Load(list, entries)
	pieces := make([]piece, count)
	for i := range pieces {
		entry := entries[i*entrySize:]
		pieces[i] = piece{storage.Get(entry, 8), storage.Get(entry[8:], 8)}
	}
	return e.writePieces(descriptor, pieces)
}

// writePieces writes all the pieces, or none if one cannot be read.
func (e *Executor) writePieces(descriptor uint64, pieces []piece) (written int64, x *fault.Exception) {
	if !isOutput(descriptor) {
		return errorBadDescriptor, nil
	}
	for _, p := range pieces {
		if x := e.checkBuffer(p); x != nil {
			return 0, x
		}
		written += int64(p.size)
	}
	if e.steps >= e.outputStep {
		e.outputStep = e.steps + 1
		for _, p := range pieces {
			e.output(int(descriptor), p)
		}
	}
	return written, nil
}

// checkBuffer raises for a buffer that cannot be read. Linux would return an
// error, which programs seldom look at.
func (e *Executor) checkBuffer(p piece) *fault.Exception {
	for done := uint64(0); done < p.size; done += outputChunk {
		if x := e.checkAccess(p.addr+done, int(min(p.size-done, outputChunk)), access.Read); x != nil {
			return x.Add(" (in a buffer of a system call)")
		}
	}
	return nil
}

func (e *Executor) output(descriptor int, p piece) {
	buffer := make([]byte, min(p.size, outputChunk))
	for done := uint64(0); done < p.size; done += outputChunk {
		chunk := buffer[:min(p.size-done, outputChunk)]
		e.block.State.Global.Load(p.addr+done, chunk)
		e.block.Control.Output(descriptor, chunk)
	}
}
