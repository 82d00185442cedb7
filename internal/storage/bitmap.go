package storage

import "math/bits"

// LineSize is the number of bytes that one word of a [Bitmap] covers.
const LineSize = 64

// Bitmap has a bit for each byte of a tile or region. Byte n is bit n%64 of
// word n/64.
type Bitmap []uint64

func newBitmap(bytes int) Bitmap { return make(Bitmap, (bytes+LineSize-1)/LineSize) }

// LineBits returns the bits of those bytes from off up to end that lie in
// off's line, and the offset at which the next line starts.
func LineBits(off, end int) (mask uint64, next int) {
	next = off | (LineSize - 1) + 1
	mask = ^uint64(0) << (uint(off) % LineSize)
	if end < next {
		mask &= 1<<(uint(end)%LineSize) - 1
	}
	return mask, next
}

// Set sets the bits of n bytes from off.
func (b Bitmap) Set(off, n int) {
	for end := off + n; off < end; {
		mask, next := LineBits(off, end)
		b[uint(off)/LineSize] |= mask
		off = next
	}
}

// Clear clears the bits of n bytes from off.
func (b Bitmap) Clear(off, n int) {
	for end := off + n; off < end; {
		mask, next := LineBits(off, end)
		b[uint(off)/LineSize] &^= mask
		off = next
	}
}

// FirstClear returns the offset of the first of n bytes from off whose bit is
// clear, or -1.
func (b Bitmap) FirstClear(off, n int) int {
	for end := off + n; off < end; {
		mask, next := LineBits(off, end)
		missing := mask &^ b[uint(off)/LineSize]
		if missing != 0 {
			return next - LineSize + bits.TrailingZeros64(missing)
		}
		off = next
	}
	return -1
}
