package memory

import (
	"encoding/binary"
	"iter"
	"math/bits"

	"example.com/lxsh/machine/isa"
)

// Space is an address space.
type Space uint8

// The two spaces. The zero Space is neither.
const (
	GlobalSpace Space = iota + 1
	TileSpace
)

func (s Space) String() string { return [...]string{"none", "global", "tile"}[s] }

// Access is the bytes that the lanes of one instruction touch.
type Access struct {
	Space Space
	Size  int    // the bytes of each lane
	Mask  uint64 // the lanes that take part

	// Lane i's address is List[i] if Listed, else Base + Stride*i.
	Listed       bool
	Base, Stride uint64
	List         [isa.Lanes]uint64
}

// Address returns where a lane's bytes start.
func (a *Access) Address(lane int) uint64 {
	if a.Listed {
		return a.List[lane%isa.Lanes]
	}
	return a.Base + a.Stride*uint64(lane)
}

// Lanes yields the numbers of the bits set in mask, lowest first.
func Lanes(mask uint64) iter.Seq[int] {
	return func(yield func(int) bool) {
		for m := mask; m != 0 && yield(bits.TrailingZeros64(m)); m &= m - 1 {
		}
	}
}

// Get reads a little-endian number of 1, 2, 4 or 8 bytes.
func Get(b []byte, size int) uint64 {
	switch size {
	case 4:
		return uint64(binary.LittleEndian.Uint32(b))
	case 8:
		return binary.LittleEndian.Uint64(b)
	case 2:
		return uint64(binary.LittleEndian.Uint16(b))
	}
	return uint64(b[0])
}

// Put writes the low 1, 2, 4 or 8 bytes of v.
func Put(b []byte, size int, v uint64) {
	switch size {
	case 4:
		binary.LittleEndian.PutUint32(b, uint32(v))
	case 8:
		binary.LittleEndian.PutUint64(b, v)
	case 2:
		binary.LittleEndian.PutUint16(b, uint16(v))
	default:
		b[0] = byte(v)
	}
}

// Set makes a a copy of b, without copying a list that is not in use.
func (a *Access) Set(b *Access) {
	a.Space, a.Size, a.Mask, a.Listed, a.Base, a.Stride = b.Space, b.Size, b.Mask, b.Listed, b.Base, b.Stride
	if b.Listed {
		a.List = b.List
	}
}
