package memory

import (
	"fmt"

	"example.com/lxsh/internal/tilespace"
	"example.com/lxsh/machine/isa"
)

// Binding is a block's tiles, by their slots: ta to th, then to to to3.
type Binding struct {
	Tiles [isa.MaxInputTiles + isa.MaxOutputTiles]*Tile
	// Stack says that the second output is a stack, private to each group.
	Stack bool
}

// Name spells an address as a user thinks of it: ta+0x100, 0x200010.
func (b *Binding) Name(space Space, addr uint64) string {
	if slot, off, ok := tilespace.Locate(addr); ok && space == TileSpace {
		return fmt.Sprintf("%s%+#x", tilespace.SlotName(slot, b.Stack), off)
	}
	return fmt.Sprintf("%#x", addr)
}
