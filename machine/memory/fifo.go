package memory

import "fmt"

// MaxFIFOSlots is the most words that a FIFO can hold.
const MaxFIFOSlots = 128

const wordSize = 8

// FIFO is a hardware queue of 64-bit words, named by an address.
//
// It lives in a region that loads and stores cannot reach: the number of words
// held, then the words, oldest first. So it is saved and replayed like any other.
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

// Addr returns the address that names the FIFO.
func (f FIFO) Addr() uint64 { return f.region.addr }

// Freed reports whether the FIFO went when its memory was cleared.
func (f FIFO) Freed() bool { return f.region.freed }

// Slots returns how many words the FIFO can hold.
func (f FIFO) Slots() int { return max(len(f.region.data)/wordSize-1, 0) }

// Words returns what the FIFO holds, oldest first.
func (f FIFO) Words() []uint64 {
	if f.Freed() {
		return nil
	}
	words := make([]uint64, f.held())
	for i := range words {
		words[i] = Get(f.region.data[(1+i)*wordSize:], wordSize)
	}
	return words
}

func (f FIFO) held() int { return int(Get(f.region.data, wordSize)) }

// The outcomes of a push, in the top bits of its status.
const (
	fifoFull    = 1 << 62
	fifoCorrupt = 2 << 62
)

// changeFIFO returns the FIFO at addr, saved for replay.
func (v *View) changeFIFO(addr uint64) (FIFO, bool) {
	r := v.global.overlapping(addr, addr+1)
	if r == nil || !r.fifo || r.addr != addr {
		return FIFO{}, false
	}
	v.Save(r, 0, len(r.data))
	return FIFO{r}, true
}

// Push appends a word to the FIFO at addr, and returns the status word of qpush.
func (v *View) Push(addr, word uint64) (status uint64) {
	f, ok := v.changeFIFO(addr)
	if !ok {
		return fifoCorrupt
	}
	held := f.held() + 1
	if held > f.Slots() {
		return fifoFull
	}
	Put(f.region.data, wordSize, uint64(held))
	Put(f.region.data[held*wordSize:], wordSize, word)
	return uint64(f.Slots() - held)
}

// Pop takes the oldest word of the FIFO at addr, if there is one.
func (v *View) Pop(addr uint64) (word uint64, ok bool) {
	f, ok := v.changeFIFO(addr)
	if !ok || f.held() == 0 {
		return 0, false
	}
	words := f.region.data[wordSize:]
	word = Get(words, wordSize)
	copy(words, words[wordSize:])
	Put(f.region.data, wordSize, uint64(f.held()-1))
	return word, true
}
