package isa

func noBits(Type) uint64  { return 0 }
func allBits(Type) uint64 { return ^uint64(0) }

func smallest(t Type) uint64 { return extreme(t, true) }
func largest(t Type) uint64  { return extreme(t, false) }

func extreme(t Type, low bool) uint64 {
	if f := t.Format(); f != nil {
		if infinity, ok := f.Infinity(low); ok {
			return infinity
		}
		return f.Largest(low)
	}
	lo, hi := limits(8*t.Size(), t.Signed())
	if low {
		return lo
	}
	return hi
}

// inSegment returns the size of lane's segment, its position there, and the
// offset reduced to that size. Both operands count as unsigned.
func inSegment(e *Env, lane, s, k uint64) (size, position, offset uint64) {
	size = Truncate(s, e.In.Src[1].Type.Size())
	if size == 0 {
		size = Lanes
	}
	if len(e.In.Src) > 2 {
		k = Truncate(k, e.In.Src[2].Type.Size())
	}
	return size, lane % size, k % size
}

// ahead returns the lane at offset past start, or own if the group ends before it.
func ahead(start, offset, own uint64) uint64 {
	if offset >= Lanes-start {
		return own
	}
	return start + offset
}

func laneBelow(e *Env, lane, s, k uint64) uint64 {
	if _, position, offset := inSegment(e, lane, s, k); position >= offset {
		return lane - offset
	}
	return lane
}

func laneAbove(e *Env, lane, s, k uint64) uint64 {
	if size, position, offset := inSegment(e, lane, s, k); offset < size-position {
		return ahead(lane, offset, lane)
	}
	return lane
}

func laneAt(e *Env, lane, s, k uint64) uint64 {
	_, position, offset := inSegment(e, lane, s, k)
	return ahead(lane-position, offset, lane)
}

func laneAcross(_ *Env, lane, k, _ uint64) uint64 { return lane ^ k%Lanes }
