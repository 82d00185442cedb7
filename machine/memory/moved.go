package memory

import (
	"iter"

	"example.com/lxsh/internal/lanemask"
	"example.com/lxsh/internal/storage"
	"example.com/lxsh/internal/tilespace"
	"example.com/lxsh/machine/isa"
)

// These names have moved, and go once their last callers have.
const (
	Slots       = tilespace.Slots
	FirstOutput = tilespace.FirstOutput
	StackSlot   = tilespace.StackSlot
	SlotSpacing = tilespace.SlotSpacing
)

func SlotOf(r isa.Reg) int                  { return tilespace.SlotOf(r) }
func SlotBase(slot int) uint64              { return tilespace.SlotBase(slot) }
func Locate(addr uint64) (int, int64, bool) { return tilespace.Locate(addr) }
func SlotName(slot int, stack bool) string  { return tilespace.SlotName(slot, stack) }
func Lanes(mask uint64) iter.Seq[int]       { return lanemask.Lanes(mask) }
func Get(b []byte, size int) uint64         { return storage.Get(b, size) }
func Put(b []byte, size int, v uint64)      { storage.Put(b, size, v) }
