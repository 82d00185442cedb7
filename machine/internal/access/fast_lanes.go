package access

import (
	"math/bits"
	"slices"

	"example.com/lxsh/internal/lanemask"
	"example.com/lxsh/internal/storage"
	"example.com/lxsh/machine/fault"
	"example.com/lxsh/machine/isa"
	"example.com/lxsh/machine/memory"
)

// This file holds the short cuts for lanes that lie apart in one area. Each
// access has at least one active lane, and its data is a whole register: 64
// lanes packed at the access's size.

// located is an access whose active lanes all lie in one area.
type located struct {
	area *area
	// The first count entries of lanes and offsets are the active lanes, lowest
	// first, and where each starts in the area.
	count   int
	lanes   [isa.Lanes]uint8
	offsets [isa.Lanes]uint32
	// aligned says that every offset is a multiple of the access's size. Such a
	// lane lies in one line, and two that overlap do so wholly.
	aligned bool
	// highest is the highest offset.
	highest int
}

// locate finds the offsets of the active lanes. It returns nil unless all lie
// where an access of their kind may reach. The result is valid until the next call.
func (v *View) locate(access *memory.Access, kind Kind) *located {
	a, _ := v.find(access.Space, access.Address(bits.TrailingZeros64(access.Mask)))
	if a == nil {
		return nil
	}
	limit := len(a.data)
	if kind != Read {
		limit = a.writable
	}
	in := &v.located
	var highest, allBits uint64
	switch {
	case !access.Listed:
		highest, allBits = in.fromStride(access.Mask, access.Base-a.base, access.Stride)
	case access.Mask == allLanes:
		highest, allBits = in.fromWholeList(&access.List, a.base)
	default:
		highest, allBits = in.fromList(access.Mask, &access.List, a.base)
	}
	if limit < access.Size || highest > uint64(limit-access.Size) {
		return nil
	}
	in.area, in.count, in.highest = a, bits.OnesCount64(access.Mask), int(highest)
	in.aligned = allBits&uint64(access.Size-1) == 0
	return in
}

// maxStride bounds the stride of a stripe, so that sums of strides cannot wrap.
const maxStride = memory.MaxRegionSize

// findStripe finds an access whose lanes rise evenly. It returns the area and
// the offset of lane 0, the number of lanes up to the last active one, and the
// offset at which that one ends. The area is nil for any other access.
func (v *View) findStripe(access *memory.Access) (a *area, off, count, end int) {
	if access.Listed || access.Stride == 0 || access.Stride > maxStride {
		return nil, 0, 0, 0
	}
	a, off = v.find(access.Space, access.Base)
	count = bits.Len64(access.Mask)
	return a, off, count, off + (count-1)*int(access.Stride) + access.Size
}

// TryGather loads the active lanes into dst, whose other lanes may get any
// value. With dst nil it only checks and records them.
func (v *View) TryGather(load *memory.Access, dst []byte) bool {
	if a, off, count, end := v.findStripe(load); a != nil && end <= a.unchecked {
		a.wasLoaded = true
		if dst != nil {
			loadStripe(dst, a.data[off:end], load.Size, int(load.Stride), count)
		}
		return true
	}
	in := v.locate(load, Read)
	if in == nil {
		return false
	}
	in.area.wasLoaded = true
	if in.highest+load.Size > in.area.unchecked {
		admitted := v.admitLoads(in, load.Size)
		if !admitted {
			return false
		}
	}
	if dst != nil {
		in.load(dst, load.Size)
	}
	return true
}

// admitLoads records the lanes of a load, and reports whether they break no rule.
func (v *View) admitLoads(in *located, size int) bool {
	a, offsets := in.area, in.offsets[:in.count]
	if !in.aligned || !v.allWritten(a, offsets, size) {
		return false
	}
	if a.logsLoads {
		a.loaded.addLanes(v.clock, offsets, size)
	}
	if !a.tracked[Read] {
		return true
	}
	broken := v.recordLines(a, Read, v.linesOfLanes(offsets, size))
	return broken.Without(v.Ignore).Empty()
}

// allWritten reports whether aligned lanes can be read without raising
// uninitialized-read.
func (v *View) allWritten(a *area, offsets []uint32, size int) bool {
	return a.written == nil || v.Ignore.Has(fault.UninitializedRead) || allSetAt(a.written, offsets, size)
}

// PeekLanes is TryGather for lanes whose load was checked earlier.
func (v *View) PeekLanes(load *memory.Access, dst []byte) bool {
	if a, off, count, end := v.findStripe(load); a != nil && end <= len(a.data) {
		loadStripe(dst, a.data[off:end], load.Size, int(load.Stride), count)
		return true
	}
	in := v.locate(load, Read)
	if in == nil {
		return false
	}
	in.load(dst, load.Size)
	return true
}

// TryScatter stores the active lanes from src.
func (v *View) TryScatter(store *memory.Access, src []byte, addressing Addressing) bool {
	stored := v.tryStripe(store, src)
	if stored {
		return true
	}
	in := v.locate(store, Write)
	if in == nil || !in.aligned {
		return false
	}
	a, offsets, size := in.area, in.offsets[:in.count], store.Size
	// A claim succeeds only if no two lanes overlap, so it settles both rules.
	admitted := a.coarse && a.claimLanes(v.clock, offsets, size)
	if !admitted {
		evenlySpaced := !store.Listed && store.Stride-1 < maxStride
		if !evenlySpaced && !v.overlapsAreHarmless(in, src, size, addressing) {
			return false
		}
		admitted = v.tryChangeLanes(a, Write, offsets, size)
	}
	if admitted {
		in.store(src, size)
	}
	return admitted
}

// tryStripe stores to a coarse area lanes that are aligned, rise evenly, and
// are active from lane 0 up.
func (v *View) tryStripe(store *memory.Access, src []byte) bool {
	a, off, count, end := v.findStripe(store)
	size, stride := store.Size, int(store.Stride)
	if a == nil || !a.coarse || end > a.writable || store.Mask&(store.Mask+1) != 0 || (off|stride)&(size-1) != 0 {
		return false
	}
	claimed := a.claimStripe(v.clock, off, size, stride, count)
	if claimed {
		storeStripe(a.data[off:end], src, size, stride, count)
	}
	return claimed
}

// laneTable finds the lanes of a store that have one offset. Each lane enters
// its index under a hash of its offset, so a lane that then finds another's
// index there may have a twin. Every entry that is read was just written, so
// the table is never cleared.
type laneTable [1 << laneTableBits]uint8

const laneTableBits = 12

func (t *laneTable) entry(off uint32) *uint8 { return &t[off*0x9E3779B1>>(32-laneTableBits)] }

// overlapsAreHarmless reports whether the aligned lanes of a store keep the
// rule of overlap.go.
func (v *View) overlapsAreHarmless(in *located, src []byte, size int, addressing Addressing) bool {
	if v.Ignore.Has(fault.LaneOverlap) {
		return true
	}
	offsets := in.offsets[:in.count]
	for i := range lanemask.Lanes(v.laneTable.displaced(offsets)) {
		// Each of a set of twins but the last is displaced, and is held against the next.
		distance := slices.Index(offsets[i+1:], offsets[i])
		if distance < 0 {
			continue
		}
		lane, twin := int(in.lanes[i]), int(in.lanes[i+1+distance])
		if storage.Get(src[lane*size:], size) != storage.Get(src[twin*size:], size) {
			return false
		}
		if addressing == PerLane && in.area.loaded.hasAny(v.clock, int(offsets[i]), size) {
			return false
		}
	}
	return true
}

// tryChangeLanes is tryChangeLines for aligned lanes.
func (v *View) tryChangeLanes(a *area, kind Kind, offsets []uint32, size int) bool {
	if a.written == nil && !v.Races && !v.Pausable {
		a.region.NoteChange() // Nothing else asks which bytes changed.
		return true
	}
	return v.tryChangeLines(a, kind, v.linesOfLanes(offsets, size))
}

// TryUpdate admits the active lanes of an atomic. It returns the bytes of
// their region and the offset of each lane, lowest lane first, and the caller
// must then update them. If it declines, the offsets are nil.
func (v *View) TryUpdate(atomic *memory.Access) (data []byte, offsets []uint32) {
	in, size := v.locate(atomic, Atomic), atomic.Size
	if in == nil || !in.aligned || in.area.base%uint64(size) != 0 {
		return nil, nil
	}
	a, offsets := in.area, in.offsets[:in.count]
	if !v.allWritten(a, offsets, size) {
		return nil, nil
	}
	a.wasLoaded = true
	changed := v.tryChangeLanes(a, Atomic, offsets, size)
	if !changed {
		return nil, nil
	}
	return a.data, offsets
}
