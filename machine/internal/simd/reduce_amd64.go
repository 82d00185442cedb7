//go:build !purego

package simd

func sum(src Ptr, size int, signed bool) uint64 {
	switch {
	case !useAVX2:
		return sumGo(src, size, signed)
	case size == 4:
		// Flipping its sign bit makes a signed lane unsigned, and 2^31 too large.
		excess := bit(signed) << 31
		return sum32(src, repeat(excess, 4)) - lanes*excess
	case size == 8:
		return sum64(src)
	}
	var wide [lanes]uint32
	extend(Ptr(&wide), 4, src, size, signed)
	return sum(Ptr(&wide), 4, signed)
}

func extremes(src Ptr, size int, signed bool) (lo, hi uint64) {
	switch {
	case !useAVX2:
		return extremesGo(src, size, signed)
	case size == 4:
		bias := signedOrder(4, signed)
		least, most := extremes32(src, bias)
		lack := uint64(uint32(bias)) // flipping the sign bit took this away
		return uint64(least) + lack, uint64(most) + lack
	case size == 8:
		bias := signedOrder(8, signed)
		least, most := extremes64(src, bias)
		return uint64(least) ^ bias, uint64(most) ^ bias
	}
	var wide [lanes]uint32
	extend(Ptr(&wide), 4, src, size, signed)
	return extremes(Ptr(&wide), 4, signed)
}

// Those with a bias first flip its bits in each 8 bytes of src.

//go:noescape
func sum32(src Ptr, bias uint64) (total uint64)

//go:noescape
func sum64(src Ptr) (total uint64)

//go:noescape
func extremes32(src Ptr, bias uint64) (least, most int32)

//go:noescape
func extremes64(src Ptr, bias uint64) (least, most int64)
