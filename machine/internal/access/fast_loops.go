package access

import (
	"math/bits"

	"example.com/lxsh/internal/storage"
	"example.com/lxsh/machine/isa"
)

// These are the loops over lanes of fast.go and coarse.go. Each stays a
// function of its own: inlined, it would share its caller's registers and run
// at half the speed.

// fromList fills in the offsets of the lanes of mask, and returns the highest
// of them and all their bits.
//
//go:noinline
func (in *located) fromList(mask uint64, list *[isa.Lanes]uint64, base uint64) (highest, all uint64) {
	for n := uint(0); mask != 0; mask, n = mask&(mask-1), n+1 {
		lane := uint(bits.TrailingZeros64(mask)) % isa.Lanes
		off := list[lane] - base
		highest, all = max(highest, off), all|off
		in.lanes[n%isa.Lanes], in.offsets[n%isa.Lanes] = uint8(lane), uint32(off)
	}
	return highest, all
}

//go:noinline
func (in *located) fromStride(mask, first, stride uint64) (highest, all uint64) {
	for n := uint(0); mask != 0; mask, n = mask&(mask-1), n+1 {
		lane := uint64(bits.TrailingZeros64(mask))
		off := first + stride*lane
		highest, all = max(highest, off), all|off
		in.lanes[n%isa.Lanes], in.offsets[n%isa.Lanes] = uint8(lane), uint32(off)
	}
	return highest, all
}

// words is 64 lanes of 4 bytes, the size that is worth loops of its own.
type words [4 * isa.Lanes]byte

func (w *words) lane(i uint) *[4]byte { return (*[4]byte)(w[i%isa.Lanes*4:]) }

func wordAt(data []byte, off uint) *[4]byte { return (*[4]byte)(data[off : off+4 : off+4]) }

//go:noinline
func (in *located) loadWords(dst *words) {
	data := in.data
	for i, off := range in.offsets[:in.count] {
		*dst.lane(uint(in.lanes[i])) = *wordAt(data, uint(off))
	}
}

//go:noinline
func (in *located) storeWords(src *words) {
	data := in.data
	for i, off := range in.offsets[:in.count] {
		*wordAt(data, uint(off)) = *src.lane(uint(in.lanes[i]))
	}
}

//go:noinline
func storeWordsEvery(data []byte, stride uint, src *words, count uint) {
	for lane, off := uint(0), uint(0); lane < count; lane, off = lane+1, off+stride {
		*wordAt(data, off) = *src.lane(lane)
	}
}

// anyAt returns the bits from each offset up, all ored together.
//
//go:noinline
func anyAt(b storage.Bitmap, offsets []uint32) (set uint64) {
	for _, off := range offsets {
		set |= b[off/lineSize] >> (off % lineSize)
	}
	return set
}

// setAt sets size bits at each offset, lists the pieces and returns how many
// there are. An offset that repeats is listed once, so that a list of stripes
// cannot outgrow its tile.
//
//go:noinline
func setAt(b storage.Bitmap, offsets []uint32, size int32, list []stripe) (n int) {
	lane := uint64(1)<<(size%lineSize) - 1
	for _, off := range offsets {
		if line, mask := &b[off/lineSize], lane<<(off%lineSize); *line&mask == 0 {
			*line |= mask
			list[n] = stripe{off: int32(off), size: size, count: 1}
			n++
		}
	}
	return n
}

// flipEvery inverts the bits of lane at evenly spaced offsets, and reports
// whether any was set. A second call undoes it, so one pass serves to test and set.
//
//go:noinline
func flipEvery(b storage.Bitmap, from, to, stride uint, lane uint64) bool {
	var set uint64
	if stride%lineSize == 0 { // as down a column: the same bits in every line
		mask := lane << (from % lineSize)
		for i, step, end := from/lineSize, stride/lineSize, to/lineSize; i != end; i += step {
			old := b[i]
			set, b[i] = set|old, old^mask
		}
		return set&mask != 0
	}
	for off := from; off != to; off += stride {
		line, mask := &b[off/lineSize], lane<<(off%lineSize)
		set |= *line & mask
		*line ^= mask
	}
	return set != 0
}
