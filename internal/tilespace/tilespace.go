// Package tilespace says where a block's tiles lie in its local address space.
package tilespace

import (
	"example.com/lxsh/machine/isa"
)

// A block's tiles lie in local space in slots: the inputs, then the outputs.
const (
	Slots       = isa.MaxInputTiles + isa.MaxOutputTiles
	FirstOutput = isa.MaxInputTiles
	StackSlot   = FirstOutput + 1

	// SlotSpacing is the distance between two slots: so far that running off
	// one tile reaches no other. Slot n starts at n+1 times this address.
	SlotSpacing = 1 << 56
)

// SlotOf returns the slot that a tile name stands for.
func SlotOf(r isa.Reg) int {
	switch r.File {
	case isa.InputTile:
		return int(r.Index)
	case isa.OutputTile:
		return FirstOutput + int(r.Index)
	}
	return StackSlot
}

// SlotBase returns the local address of a slot's first byte.
func SlotBase(slot int) uint64 { return uint64(slot+1) * SlotSpacing }

// Locate returns the slot nearest to a local address, and the address's
// distance from its base.
func Locate(addr uint64) (slot int, off int64, ok bool) {
	slot = int((addr+SlotSpacing/2)/SlotSpacing) - 1
	return slot, int64(addr - SlotBase(slot)), slot >= 0 && slot < Slots
}

// SlotName returns the name by which a body reaches a slot.
func SlotName(slot int, stack bool) string {
	switch {
	case slot < FirstOutput:
		return isa.Reg{File: isa.InputTile, Index: uint8(slot)}.String()
	case slot == StackSlot && stack:
		return isa.Reg{File: isa.Stack}.String()
	}
	return isa.Reg{File: isa.OutputTile, Index: uint8(slot - FirstOutput)}.String()
}
