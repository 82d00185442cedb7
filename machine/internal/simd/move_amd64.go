//go:build !purego

package simd

func broadcast(dst Ptr, v uint64, size int) {
	if !useAVX2 {
		broadcastGo(dst, v, size)
		return
	}
	fill(dst, repeat(v, size), size)
}

func ramp(dst Ptr, base, stride uint64, size int) {
	switch {
	case !useAVX2 || size == 1:
		rampGo(dst, base, stride, size)
	case size == 2:
		ramp16(dst, uint16(base), uint16(stride))
	case size == 4:
		ramp32(dst, uint32(base), uint32(stride))
	default:
		ramp64(dst, base, stride)
	}
}

func resize(dst Ptr, dstSize int, src Ptr, srcSize int, signed bool) {
	switch {
	case !useAVX2:
		resizeGo(dst, dstSize, src, srcSize, signed)
	case dstSize > srcSize:
		extend(dst, dstSize, src, srcSize, signed)
	default:
		truncate(dst, dstSize, src, srcSize)
	}
}

func extend(dst Ptr, dstSize int, src Ptr, srcSize int, signed bool) {
	switch srcSize | dstSize {
	case 1 | 2:
		extend8to16(dst, src, signed)
	case 1 | 4:
		extend8to32(dst, src, signed)
	case 1 | 8:
		extend8to64(dst, src, signed)
	case 2 | 4:
		extend16to32(dst, src, signed)
	case 2 | 8:
		extend16to64(dst, src, signed)
	default:
		extend32to64(dst, src, signed)
	}
}

// truncate halves the lanes as often as it takes.
func truncate(dst Ptr, dstSize int, src Ptr, srcSize int) {
	switch {
	case srcSize > 2*dstSize:
		var half [lanes]uint32
		truncate(Ptr(&half), srcSize/2, src, srcSize)
		truncate(dst, dstSize, Ptr(&half), srcSize/2)
	case srcSize == 2:
		halve16(dst, src)
	case srcSize == 4:
		halve32(dst, src)
	default:
		halve64(dst, src)
	}
}

func blend(dst, a, b Ptr, mask uint64, size int) {
	switch {
	case !useAVX2:
		blendGo(dst, a, b, mask, size)
	case size == 4:
		blend32(dst, a, b, mask)
	case size == 8:
		blend64(dst, a, b, mask)
	case size == 2:
		blend16(dst, a, b, mask)
	default:
		blend8(dst, a, b, mask)
	}
}

func interleave(dst, a, b Ptr, size int) {
	switch {
	case !useAVX2:
		interleaveGo(dst, a, b, size)
	case size == 1:
		interleave8(dst, a, b)
	default:
		interleave16(dst, a, b)
	}
}

//go:noescape
func interleave8(dst, a, b Ptr)

//go:noescape
func interleave16(dst, a, b Ptr)

//go:noescape
func fill(dst Ptr, pattern uint64, size int)

//go:noescape
func ramp16(dst Ptr, base, stride uint16)

//go:noescape
func ramp32(dst Ptr, base, stride uint32)

//go:noescape
func ramp64(dst Ptr, base, stride uint64)

//go:noescape
func extend8to16(dst, src Ptr, signed bool)

//go:noescape
func extend8to32(dst, src Ptr, signed bool)

//go:noescape
func extend8to64(dst, src Ptr, signed bool)

//go:noescape
func extend16to32(dst, src Ptr, signed bool)

//go:noescape
func extend16to64(dst, src Ptr, signed bool)

//go:noescape
func extend32to64(dst, src Ptr, signed bool)

//go:noescape
func halve16(dst, src Ptr)

//go:noescape
func halve32(dst, src Ptr)

//go:noescape
func halve64(dst, src Ptr)

//go:noescape
func blend8(dst, a, b Ptr, mask uint64)

//go:noescape
func blend16(dst, a, b Ptr, mask uint64)

//go:noescape
func blend32(dst, a, b Ptr, mask uint64)

//go:noescape
func blend64(dst, a, b Ptr, mask uint64)
