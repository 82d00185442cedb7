package simd

// Sum adds up the lanes, each extended to 64 bits. It wraps.
func Sum(src Ptr, size int, signed bool) uint64 { return sum(src, size, signed) }

// Extremes returns the smallest and the largest lane, extended to 64 bits.
func Extremes(src Ptr, size int, signed bool) (lo, hi uint64) { return extremes(src, size, signed) }

func sumGo(src Ptr, size int, signed bool) uint64 {
	switch {
	case size == 1 && signed:
		return sumLanes[int8](src)
	case size == 1:
		return sumLanes[uint8](src)
	case size == 2 && signed:
		return sumLanes[int16](src)
	case size == 2:
		return sumLanes[uint16](src)
	case size == 4 && signed:
		return sumLanes[int32](src)
	case size == 4:
		return sumLanes[uint32](src)
	}
	return sumLanes[uint64](src)
}

func sumLanes[T integer](src Ptr) (total uint64) {
	s := view[T](src)
	for i := 0; i <= lanes-4; i += 4 {
		total += uint64(s[i]) + uint64(s[i+1]) + uint64(s[i+2]) + uint64(s[i+3])
	}
	return total
}

func extremesGo(src Ptr, size int, signed bool) (lo, hi uint64) {
	switch {
	case size == 1 && signed:
		return extremeLanes[int8](src)
	case size == 1:
		return extremeLanes[uint8](src)
	case size == 2 && signed:
		return extremeLanes[int16](src)
	case size == 2:
		return extremeLanes[uint16](src)
	case size == 4 && signed:
		return extremeLanes[int32](src)
	case size == 4:
		return extremeLanes[uint32](src)
	case signed:
		return extremeLanes[int64](src)
	}
	return extremeLanes[uint64](src)
}

func extremeLanes[T integer](src Ptr) (uint64, uint64) {
	s := view[T](src)
	lo, hi := s[0], s[0]
	for _, v := range s {
		lo, hi = min(lo, v), max(hi, v)
	}
	return uint64(lo), uint64(hi)
}
