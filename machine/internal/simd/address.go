package simd

// AddShifted sets each 8-byte lane to base + offset<<shift, for a shift below 64.
func AddShifted(dst, base, offset Ptr, shift uint8) {
	d, b, o := view[uint64](dst), view[uint64](base), view[uint64](offset)
	shift %= 64
	for i := 0; i <= lanes-4; i += 4 {
		d[i] = b[i] + o[i]<<shift
		d[i+1] = b[i+1] + o[i+1]<<shift
		d[i+2] = b[i+2] + o[i+2]<<shift
		d[i+3] = b[i+3] + o[i+3]<<shift
	}
}
