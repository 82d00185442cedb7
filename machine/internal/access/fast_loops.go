package access

import (
	"math/bits"
	"unsafe"

	"example.com/lxsh/internal/storage"
	"example.com/lxsh/machine/isa"
)

// These are the loops over lanes of fast_lanes.go and coarse.go. Each stays a
// function of its own: inlined, it would share its caller's registers and run
// at half the speed. Those that move data check no bounds, as their callers
// have seen that the highest lane lies inside the area.

const allLanes = ^uint64(0)

// everyLane lists the lanes of an access that has them all active.
var everyLane = func() (lanes [isa.Lanes]uint8) {
	for lane := range lanes {
		lanes[lane] = uint8(lane)
	}
	return lanes
}()

// fromList fills in the lanes of mask and their offsets from base. It returns
// the highest offset, and all of them ored together.
//
//go:noinline
func (in *located) fromList(mask uint64, list *[isa.Lanes]uint64, base uint64) (highest, allBits uint64) {
	for n := uint(0); mask != 0; mask, n = mask&(mask-1), n+1 {
		lane := uint(bits.TrailingZeros64(mask)) % isa.Lanes
		off := list[lane] - base
		highest, allBits = max(highest, off), allBits|off
		in.lanes[n%isa.Lanes], in.offsets[n%isa.Lanes] = uint8(lane), uint32(off)
	}
	return highest, allBits
}

// fromWholeList is fromList for all lanes. It takes two at a time, so that one
// comparison need not wait for the one before.
//
//go:noinline
func (in *located) fromWholeList(list *[isa.Lanes]uint64, base uint64) (highest, allBits uint64) {
	in.lanes = everyLane
	for lane := 0; lane < isa.Lanes-1; lane += 2 {
		even, odd := list[lane]-base, list[lane+1]-base
		highest, allBits = max(highest, max(even, odd)), allBits|even|odd
		in.offsets[lane], in.offsets[lane+1] = uint32(even), uint32(odd)
	}
	return highest, allBits
}

// fromStride is fromList for evenly spaced lanes, given the offset of lane 0.
//
//go:noinline
func (in *located) fromStride(mask, first, stride uint64) (highest, allBits uint64) {
	for n := uint(0); mask != 0; mask, n = mask&(mask-1), n+1 {
		lane := uint64(bits.TrailingZeros64(mask))
		off := first + stride*lane
		highest, allBits = max(highest, off), allBits|off
		in.lanes[n%isa.Lanes], in.offsets[n%isa.Lanes] = uint8(lane), uint32(off)
	}
	return highest, allBits
}

// element is the bytes of one lane. As an array it may lie at any address.
type element interface {
	[1]byte | [2]byte | [4]byte | [8]byte
}

func start(b []byte) unsafe.Pointer { return unsafe.Pointer(unsafe.SliceData(b)) }

// load copies the active lanes from their area into a register.
func (in *located) load(register []byte, size int) {
	loops := [...]func(*located, unsafe.Pointer){gather[[1]byte], gather[[2]byte], gather[[4]byte], gather[[8]byte]}
	loops[bits.TrailingZeros(uint(size))](in, start(register))
}

// store copies the active lanes from a register into their area, lowest first.
func (in *located) store(register []byte, size int) {
	loops := [...]func(*located, unsafe.Pointer){scatter[[1]byte], scatter[[2]byte], scatter[[4]byte], scatter[[8]byte]}
	loops[bits.TrailingZeros(uint(size))](in, start(register))
}

func gather[T element](in *located, register unsafe.Pointer) {
	lanes, data := (*[isa.Lanes]T)(register), start(in.area.data)
	if in.count == isa.Lanes {
		for lane, off := range &in.offsets {
			lanes[lane] = *(*T)(unsafe.Add(data, off))
		}
		return
	}
	for i, off := range in.offsets[:in.count] {
		lanes[in.lanes[i]%isa.Lanes] = *(*T)(unsafe.Add(data, off))
	}
}

func scatter[T element](in *located, register unsafe.Pointer) {
	lanes, data := (*[isa.Lanes]T)(register), start(in.area.data)
	if in.count == isa.Lanes {
		for lane, off := range &in.offsets {
			*(*T)(unsafe.Add(data, off)) = lanes[lane]
		}
		return
	}
	for i, off := range in.offsets[:in.count] {
		*(*T)(unsafe.Add(data, off)) = lanes[in.lanes[i]%isa.Lanes]
	}
}

// loadStripe copies count elements, a stride apart in data, into the first
// lanes of a register.
func loadStripe(register, data []byte, size, stride, count int) {
	copyStrided(register, size, data, stride, size, count)
}

// storeStripe is the reverse of loadStripe.
func storeStripe(data, register []byte, size, stride, count int) {
	copyStrided(data, stride, register, size, size, count)
}

func copyStrided(dst []byte, dstStride int, src []byte, srcStride, size, count int) {
	switch size {
	case 1:
		copyElements[[1]byte](start(dst), dstStride, start(src), srcStride, count)
	case 2:
		copyElements[[2]byte](start(dst), dstStride, start(src), srcStride, count)
	case 4:
		copyElements[[4]byte](start(dst), dstStride, start(src), srcStride, count)
	default:
		copyElements[[8]byte](start(dst), dstStride, start(src), srcStride, count)
	}
}

//go:noinline
func copyElements[T element](dst unsafe.Pointer, dstStride int, src unsafe.Pointer, srcStride, count int) {
	to, from := 0, 0
	for ; count >= 4; count -= 4 {
		d, s := unsafe.Add(dst, to), unsafe.Add(src, from)
		*(*T)(d) = *(*T)(s)
		*(*T)(unsafe.Add(d, dstStride)) = *(*T)(unsafe.Add(s, srcStride))
		*(*T)(unsafe.Add(d, 2*dstStride)) = *(*T)(unsafe.Add(s, 2*srcStride))
		*(*T)(unsafe.Add(d, 3*dstStride)) = *(*T)(unsafe.Add(s, 3*srcStride))
		to, from = to+4*dstStride, from+4*srcStride
	}
	for ; count > 0; count-- {
		*(*T)(unsafe.Add(dst, to)) = *(*T)(unsafe.Add(src, from))
		to, from = to+dstStride, from+srcStride
	}
}

// allSetAt reports whether size bits are set at each aligned offset.
//
//go:noinline
func allSetAt(b storage.Bitmap, offsets []uint32, size int) bool {
	set := allLanes
	for _, off := range offsets {
		set &= b[off/lineSize] >> (off % lineSize)
	}
	lane := uint64(1)<<size - 1
	return set&lane == lane
}

// flipAt inverts size bits at each aligned offset, and reports whether any was
// set when its turn came. A second call undoes it, so one pass serves to test
// and to set.
//
//go:noinline
func flipAt(b storage.Bitmap, offsets []uint32, size int) bool {
	var set uint64
	lane := uint64(1)<<(size%lineSize) - 1
	for _, off := range offsets {
		line, mask := &b[off/lineSize], lane<<(off%lineSize)
		old := *line
		set, *line = set|old&mask, old^mask
	}
	return set != 0
}

// flipEvery is flipAt for count offsets that are a stride apart.
//
//go:noinline
func flipEvery(b storage.Bitmap, off, size, stride, count int) bool {
	var set uint64
	lane := uint64(1)<<(size%lineSize) - 1
	from, step := uint(off), uint(stride)
	if step%lineSize == 0 {
		return flipColumn(b[from/lineSize:][:(count-1)*stride/lineSize+1], lane<<(from%lineSize), stride/lineSize)
	}
	for at := from; count > 0; at, count = at+step, count-1 {
		line, mask := &b[at/lineSize], lane<<(at%lineSize)
		old := *line
		set, *line = set|old&mask, old^mask
	}
	return set != 0
}

// flipColumn is flipEvery for lanes that have the same bits in every line, as
// down a column. It flips them in every step'th word from the first.
//
//go:noinline
func flipColumn(b storage.Bitmap, mask uint64, step int) bool {
	var set uint64
	word := func(i int) *uint64 { return (*uint64)(unsafe.Add(unsafe.Pointer(unsafe.SliceData(b)), 8*i)) }
	i := 0
	for ; i+step < len(b); i += 2 * step {
		first, second := word(i), word(i+step)
		set |= *first | *second
		*first ^= mask
		*second ^= mask
	}
	if i < len(b) {
		set |= b[i]
		b[i] ^= mask
	}
	return set&mask != 0
}

// displaced enters some offsets, and returns a bit for each that a later one
// has displaced. Any offset that occurs again is among them.
//
//go:noinline
func (t *laneTable) displaced(offsets []uint32) (indices uint64) {
	for i, off := range offsets {
		*t.entry(off) = uint8(i)
	}
	for i, off := range offsets {
		if *t.entry(off) != uint8(i) {
			indices |= 1 << (uint(i) % isa.Lanes)
		}
	}
	return indices
}
