package exec

import (
	"example.com/lxsh/internal/storage"
	"example.com/lxsh/internal/tilespace"
	"example.com/lxsh/machine/event"
	"example.com/lxsh/machine/fault"
	"example.com/lxsh/machine/internal/legal"
	"example.com/lxsh/machine/isa"
	"example.com/lxsh/machine/memory"
)

// Block is a header that has been read: its numbers are known, and its tiles
// are bound.
type Block struct {
	legal.Header
	State *State

	// Entry is where a block with a body starts.
	Entry isa.Entry
	// Source is the header in a program, or nil if the host gave the block as values.
	Source *isa.Header

	// ArgValues and ResultValues hold what the input and output GGPRs had at
	// the header, in the order of Args and Results.
	ArgValues, ResultValues []uint64
	// InputTiles and OutputTiles are in the order listed, a stack included.
	InputTiles, OutputTiles []*storage.Tile

	// Pausable says that the host may step the block backwards.
	Pausable bool
	// Count says how much a block with a body counts.
	Count event.CountLevel
	// Control is how the block tells its program where to go on.
	Control Control

	// event is where a block without a body lists what it touches. It is nil
	// when nobody looks.
	event *event.Event
}

// Place returns where the header stands. It is zero if there is no Source.
func (b *Block) Place() fault.Place {
	if b.Source == nil {
		return fault.Place{}
	}
	return fault.Place{Line: b.Source.Line, PC: b.Source.Addr, Program: b.Control.Program}
}

// Observed reports whether the Note methods keep what they are told. An
// operation need not work out its ranges otherwise.
func (b *Block) Observed() bool { return b.event != nil }

// NoteLoad reports that the block read n bytes of global memory.
func (b *Block) NoteLoad(addr uint64, n int) {
	if b.Observed() {
		b.event.Reads = appendRange(b.event.Reads, memory.GlobalSpace, addr, n)
	}
}

// NoteStore reports that the block wrote n bytes of global memory.
func (b *Block) NoteStore(addr uint64, n int) {
	if b.Observed() {
		b.event.Writes = appendRange(b.event.Writes, memory.GlobalSpace, addr, n)
	}
}

// NoteInput reports that the block read n bytes from off of InputTiles[tile].
func (b *Block) NoteInput(tile, off, n int) {
	if b.Observed() {
		b.event.Reads = appendRange(b.event.Reads, memory.TileSpace, tilespace.SlotBase(tile)+uint64(off), n)
	}
}

// NoteOutput reports that the block wrote n bytes from off of OutputTiles[tile].
func (b *Block) NoteOutput(tile, off, n int) {
	if b.Observed() {
		b.event.Writes = appendRange(b.event.Writes, memory.TileSpace, tilespace.SlotBase(tilespace.FirstOutput+tile)+uint64(off), n)
	}
}

// appendRange adds a range to a list, or lengthens the last one if the new
// range follows it directly.
func appendRange(list []event.Touch, space memory.Space, addr uint64, n int) []event.Touch {
	if n == 0 {
		return list
	}
	if len(list) > 0 {
		last := &list[len(list)-1]
		if last.Space == space && last.Address+uint64(last.Size) == addr {
			last.Size += n
			return list
		}
	}
	return append(list, event.Touch{Lane: fault.None, Space: space, Address: addr, Size: n})
}
