// Package simd holds the tight loops over the 64 lanes of a vector register.
//
// A register is 64 lanes packed at their size: 1, 2, 4 or 8 bytes,
// little-endian like the host. It may be unaligned, as it can point into a
// tile. No loop touches a byte beyond 64*size, and a destination never overlaps
// a source except where a function says so. A mask has a bit for each lane.
//
// The loops know nothing of instructions, and their floats are those of package
// floats, bit for bit and flag for flag. On amd64 with AVX2, FMA and F16C they
// run in assembly, chosen at run time. Other processors run the twins whose
// names end in Go, and the build tag purego forces those.
package simd

import (
	"math/bits"
	"unsafe"
)

// Ptr points to the 64 lanes of a register.
type Ptr = unsafe.Pointer

const (
	lanes    = 64
	allLanes = ^uint64(0)
)

type unsigned interface {
	uint8 | uint16 | uint32 | uint64
}

type integer interface {
	unsigned | int8 | int16 | int32 | int64
}

// view returns the register at p as lanes of type T.
func view[T any](p Ptr) *[lanes]T { return (*[lanes]T)(p) }

// sizeIndex numbers the lane sizes 1, 2, 4 and 8 from 0 to 3.
func sizeIndex(size int) int { return bits.TrailingZeros(uint(size)) }

// bit returns 1 for true and 0 for false. It compiles without a branch.
func bit(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}
