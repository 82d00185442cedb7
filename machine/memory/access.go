package memory

import (
	"example.com/lxsh/machine/isa"
)

// Space is an address space.
type Space uint8

// The two spaces. The zero Space is neither.
const (
	GlobalSpace Space = iota + 1
	TileSpace
)

func (s Space) String() string {
	switch s {
	case GlobalSpace:
		return "global"
	case TileSpace:
		return "tile"
	}
	return "none"
}

// Access is the bytes that the lanes of one instruction touch.
type Access struct {
	Space Space
	// Size is how many bytes each lane touches.
	Size int
	// Mask has a bit for each lane that takes part.
	Mask uint64

	// Lane i's address is List[i] if Listed, else Base + Stride*i.
	Listed       bool
	Base, Stride uint64
	List         [isa.Lanes]uint64
}

// Address returns where a lane's bytes start.
func (a *Access) Address(lane int) uint64 {
	if a.Listed {
		return a.List[uint(lane)%isa.Lanes]
	}
	return a.Base + a.Stride*uint64(lane)
}
