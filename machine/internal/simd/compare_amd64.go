//go:build !purego

package simd

func compare(rel Relation, a, b Ptr, size int) uint64 {
	switch {
	case !useAVX2:
		return compareGo(rel, a, b, size)
	case rel == Equal:
		return equal(a, b, size)
	}
	return less(a, b, size, rel == LessSigned)
}

func equal(a, b Ptr, size int) uint64 {
	switch size {
	case 1:
		return equal8(a, b, 0)
	case 2:
		return equal16(a, b, 0)
	case 4:
		return equal32(a, b, 0)
	}
	return equal64(a, b, 0)
}

func less(a, b Ptr, size int, signed bool) uint64 {
	bias := signedOrder(size, signed)
	switch size {
	case 1:
		return less8(a, b, bias)
	case 2:
		return less16(a, b, bias)
	case 4:
		return less32(a, b, bias)
	}
	return less64(a, b, bias)
}

// signedOrder returns the bits to flip in 8 bytes of lanes so that a signed
// comparison, the only kind in AVX2, puts them in order.
func signedOrder(size int, signed bool) uint64 {
	if signed {
		return 0
	}
	return repeat(1<<uint(8*size-1), size)
}

//go:noescape
func equal8(a, b Ptr, bias uint64) (bits uint64)

//go:noescape
func equal16(a, b Ptr, bias uint64) (bits uint64)

//go:noescape
func equal32(a, b Ptr, bias uint64) (bits uint64)

//go:noescape
func equal64(a, b Ptr, bias uint64) (bits uint64)

//go:noescape
func less8(a, b Ptr, bias uint64) (bits uint64)

//go:noescape
func less16(a, b Ptr, bias uint64) (bits uint64)

//go:noescape
func less32(a, b Ptr, bias uint64) (bits uint64)

//go:noescape
func less64(a, b Ptr, bias uint64) (bits uint64)
