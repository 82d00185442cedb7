package access

import "example.com/lxsh/internal/storage"

// The status word of qpush has the outcome in its top two bits. If those are
// 0, the push succeeded and the rest is the number of slots still free.
const (
	fifoFull    = 1 << 62
	fifoCorrupt = 2 << 62
)

// changeFIFO returns the FIFO at addr, saved for a replay.
func (v *View) changeFIFO(addr uint64) (storage.FIFO, bool) {
	f, ok := v.global.FIFOAt(addr)
	if ok {
		v.Save(f.Region(), 0, len(f.Region().Data()))
		v.areaOf(f.Region()).wasLoaded = true
	}
	return f, ok
}

// Push appends a word to the FIFO at addr, and returns the status word of qpush.
func (v *View) Push(addr, word uint64) (status uint64) {
	f, ok := v.changeFIFO(addr)
	if !ok {
		return fifoCorrupt
	}
	pushed := f.Push(word)
	if !pushed {
		return fifoFull
	}
	return uint64(f.Slots() - f.Len())
}

// Pop takes the oldest word of the FIFO at addr, if there is one.
func (v *View) Pop(addr uint64) (word uint64, ok bool) {
	f, ok := v.changeFIFO(addr)
	if !ok {
		return 0, false
	}
	return f.Pop()
}
