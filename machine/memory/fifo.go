package memory

import (
	"errors"
	"fmt"

	"example.com/lxsh/internal/plural"
	"example.com/lxsh/internal/storage"
)

// FIFO is a hardware queue of 64-bit words, named by an address. Blocks reach
// it with qpush and qpop, and not with loads and stores. The zero FIFO, which
// comes with an error, counts as freed.
type FIFO storage.FIFO

// NewFIFO sets up an empty FIFO.
func (g *Global) NewFIFO(slots int) (FIFO, error) {
	f, err := g.stored().NewFIFO(slots)
	return FIFO(f), err
}

// FIFOAt returns the FIFO that an address names, if there is one. That is how
// to find a FIFO again in a copy of its machine.
func (g *Global) FIFOAt(addr uint64) (FIFO, bool) {
	f, ok := g.stored().FIFOAt(addr)
	return FIFO(f), ok
}

// Addr returns the address that names the FIFO.
func (f FIFO) Addr() uint64 {
	if f == (FIFO{}) {
		return 0
	}
	return storage.FIFO(f).Region().Addr()
}

// Freed reports whether the FIFO went when its machine was reset.
func (f FIFO) Freed() bool { return f == (FIFO{}) || storage.FIFO(f).Region().Freed() }

// Slots returns how many words the FIFO can hold.
func (f FIFO) Slots() int {
	if f.Freed() {
		return 0
	}
	return storage.FIFO(f).Slots()
}

// Words returns what the FIFO holds, oldest first.
func (f FIFO) Words() []uint64 {
	if f.Freed() {
		return nil
	}
	return storage.FIFO(f).Words()
}

// Push appends words from outside a block: all of them, or none if they do not fit.
func (f FIFO) Push(words ...uint64) error {
	if f.Freed() {
		return errors.New("the FIFO was freed")
	}
	held := f.Words()
	if free := f.Slots() - len(held); len(words) > free {
		return fmt.Errorf("the FIFO at %#x has room for %s more, not %d", f.Addr(), plural.Count(free, "word"), len(words))
	}
	return storage.FIFO(f).SetWords(append(held, words...))
}

// Pop takes the oldest word from outside a block, if there is one.
func (f FIFO) Pop() (word uint64, ok bool) {
	held := f.Words()
	if len(held) == 0 {
		return 0, false
	}
	err := storage.FIFO(f).SetWords(held[1:])
	return held[0], err == nil
}
