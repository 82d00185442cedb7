package storage

import (
	"encoding/binary"
	"fmt"
)

// MaxFIFOSlots is the most words that a FIFO can hold.
const MaxFIFOSlots = 128

const wordSize = 8

// FIFO is a hardware queue of 64-bit words, named by an address.
//
// It lives in a region that loads and stores cannot reach: the number of words
// held, then the words, oldest first. So it is saved, replayed and copied like
// any other region.
type FIFO struct{ region *Region }

// NewFIFO sets up an empty FIFO.
func (g *Global) NewFIFO(slots int) (FIFO, error) {
	if slots < 1 || slots > MaxFIFOSlots {
		return FIFO{}, fmt.Errorf("a FIFO has 1 to %d slots, not %d", MaxFIFOSlots, slots)
	}
	r, err := g.Alloc(Mapping{Size: (1 + slots) * wordSize})
	if err != nil {
		return FIFO{}, err
	}
	r.fifo = true
	return FIFO{r}, nil
}

// FIFOAt returns the FIFO that an address names, if there is one.
func (g *Global) FIFOAt(addr uint64) (FIFO, bool) {
	r := g.overlapping(addr, addr+1)
	if r == nil || !r.fifo || r.addr != addr {
		return FIFO{}, false
	}
	return FIFO{r}, true
}

// Region returns the region that holds the FIFO.
func (f FIFO) Region() *Region { return f.region }

// Slots returns how many words the FIFO can hold.
func (f FIFO) Slots() int { return max(len(f.region.data)/wordSize-1, 0) }

// Len returns how many words the FIFO holds.
func (f FIFO) Len() int {
	if f.region.freed {
		return 0
	}
	return int(binary.LittleEndian.Uint64(f.region.data))
}

// Words returns what the FIFO holds, oldest first.
func (f FIFO) Words() []uint64 {
	words := make([]uint64, f.Len())
	for i := range words {
		words[i] = binary.LittleEndian.Uint64(f.region.data[(1+i)*wordSize:])
	}
	return words
}

// SetWords replaces what the FIFO holds from outside a block, and tells the host.
func (f FIFO) SetWords(words []uint64) error {
	data := binary.LittleEndian.AppendUint64(nil, uint64(len(words)))
	for _, word := range words {
		data = binary.LittleEndian.AppendUint64(data, word)
	}
	return f.region.Write(0, data)
}

// Push appends a word for a block, and reports false if the FIFO is full.
func (f FIFO) Push(word uint64) bool {
	held := f.Len() + 1
	if held > f.Slots() {
		return false
	}
	data := f.region.Change(0, len(f.region.data))
	binary.LittleEndian.PutUint64(data, uint64(held))
	binary.LittleEndian.PutUint64(data[held*wordSize:], word)
	return true
}

// Pop takes the oldest word for a block, if there is one.
func (f FIFO) Pop() (word uint64, ok bool) {
	held := f.Len()
	if held == 0 {
		return 0, false
	}
	data := f.region.Change(0, len(f.region.data))
	word = binary.LittleEndian.Uint64(data[wordSize:])
	copy(data[wordSize:], data[2*wordSize:])
	binary.LittleEndian.PutUint64(data, uint64(held-1))
	return word, true
}
