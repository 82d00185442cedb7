package simd

import (
	"math/bits"
	"unsafe"
)

// Broadcast sets every lane to v, truncated.
func Broadcast(dst Ptr, v uint64, size int) { broadcast(dst, v, size) }

// Iota sets lane i to base + stride*i, truncated.
func Iota(dst Ptr, base, stride uint64, size int) { ramp(dst, base, stride, size) }

// Resize copies src to dst, extending or truncating each lane. The sizes may be
// equal.
func Resize(dst Ptr, dstSize int, src Ptr, srcSize int, signed bool) {
	if dstSize == srcSize {
		copy(unsafe.Slice((*byte)(dst), lanes*dstSize), unsafe.Slice((*byte)(src), lanes*srcSize))
		return
	}
	resize(dst, dstSize, src, srcSize, signed)
}

// Select takes a's lane where the mask's bit is set and b's elsewhere. dst may
// be a or b.
func Select(dst, a, b Ptr, mask uint64, size int) { blend(dst, a, b, mask, size) }

// Keep takes src's lane where the mask's bit is set and 0 elsewhere. dst may be
// src.
func Keep(dst, src Ptr, mask uint64, size int) { blend(dst, src, Ptr(&zeros), mask, size) }

// zeros is a register of any size that holds 0. Nothing writes it.
var zeros [lanes]uint64

// Permute sets lane i to lane from[i] of src. Each from[i] is below 64.
func Permute(dst, src Ptr, from *[64]uint8, size int) {
	switch size {
	case 1:
		permuteLanes[uint8](dst, src, from)
	case 2:
		permuteLanes[uint16](dst, src, from)
	case 4:
		permuteLanes[uint32](dst, src, from)
	default:
		permuteLanes[uint64](dst, src, from)
	}
}

// Pair sets each lane of dst to the low bits of a's lane, with those of b's
// above them. The lanes of a and b have that many bits, or 8 if that is 4.
func Pair(dst, a, b Ptr, bits int) {
	if bits == 4 {
		zip(dst, a, b, func(x, y uint8) uint8 { return x&15 | y<<4 })
		return
	}
	interleave(dst, a, b, bits/8)
}

// PackNibbles sets each byte of dst to the low 4 bits of the two bytes in src's
// lane, which has 16 bits.
func PackNibbles(dst, src Ptr) {
	d := view[uint8](dst)
	for i, pair := range view[uint16](src) {
		d[i] = uint8(pair&15 | pair>>8<<4)
	}
}

// interleaveGo takes lanes of 1 or 2 bytes.
func interleaveGo(dst, a, b Ptr, size int) {
	if size == 1 {
		interleaveLanes[uint8](dst, a, b)
	} else {
		interleaveLanes[uint16](dst, a, b)
	}
}

func interleaveLanes[T unsigned](dst, a, b Ptr) {
	d, x, y := view[[2]T](dst), view[T](a), view[T](b)
	for i := range d {
		d[i] = [2]T{x[i], y[i]}
	}
}

// repeat fills 8 bytes with lanes that hold v, truncated.
func repeat(v uint64, size int) uint64 {
	switch size {
	case 1:
		return uint64(uint8(v)) * 0x0101_0101_0101_0101
	case 2:
		return uint64(uint16(v)) * 0x0001_0001_0001_0001
	case 4:
		return uint64(uint32(v)) | v<<32
	}
	return v
}

func broadcastGo(dst Ptr, v uint64, size int) {
	v = repeat(v, size)
	for i := range size {
		d := (*[8]uint64)(unsafe.Add(dst, lanes*i))
		d[0], d[1], d[2], d[3], d[4], d[5], d[6], d[7] = v, v, v, v, v, v, v, v
	}
}

func rampGo(dst Ptr, base, stride uint64, size int) {
	switch size {
	case 1:
		rampLanes(dst, uint8(base), uint8(stride))
	case 2:
		rampLanes(dst, uint16(base), uint16(stride))
	case 4:
		rampLanes(dst, uint32(base), uint32(stride))
	default:
		rampLanes(dst, base, stride)
	}
}

func rampLanes[T unsigned](dst Ptr, v, stride T) {
	d := view[T](dst)
	for i := range d {
		d[i] = v
		v += stride
	}
}

func resizeGo(dst Ptr, dstSize int, src Ptr, srcSize int, signed bool) {
	switch {
	case srcSize == 1 && signed:
		resizeFrom[int8](dst, dstSize, src)
	case srcSize == 1:
		resizeFrom[uint8](dst, dstSize, src)
	case srcSize == 2 && signed:
		resizeFrom[int16](dst, dstSize, src)
	case srcSize == 2:
		resizeFrom[uint16](dst, dstSize, src)
	case srcSize == 4 && signed:
		resizeFrom[int32](dst, dstSize, src)
	case srcSize == 4:
		resizeFrom[uint32](dst, dstSize, src)
	default:
		resizeFrom[uint64](dst, dstSize, src)
	}
}

func resizeFrom[S integer](dst Ptr, dstSize int, src Ptr) {
	switch dstSize {
	case 1:
		convert(view[uint8](dst), view[S](src))
	case 2:
		convert(view[uint16](dst), view[S](src))
	case 4:
		convert(view[uint32](dst), view[S](src))
	default:
		convert(view[uint64](dst), view[S](src))
	}
}

func convert[D, S integer](dst *[lanes]D, src *[lanes]S) {
	for i := range dst {
		dst[i] = D(src[i])
	}
}

func blendGo(dst, a, b Ptr, mask uint64, size int) {
	switch size {
	case 1:
		blendLanes[uint8](dst, a, b, mask)
	case 2:
		blendLanes[uint16](dst, a, b, mask)
	case 4:
		blendLanes[uint32](dst, a, b, mask)
	default:
		blendLanes[uint64](dst, a, b, mask)
	}
}

// blendLanes copies one source whole, then visits the lanes of the other.
func blendLanes[T unsigned](dst, a, b Ptr, mask uint64) {
	if dst == b {
		a, b, mask = b, a, ^mask
	}
	d, other := view[T](dst), view[T](b)
	*d = *view[T](a)
	for off := ^mask; off != 0; off &= off - 1 {
		i := bits.TrailingZeros64(off)
		d[i] = other[i]
	}
}

func permuteLanes[T unsigned](dst, src Ptr, from *[lanes]uint8) {
	d, s := view[T](dst), view[T](src)
	for i := 0; i <= lanes-4; i += 4 {
		d[i] = s[from[i]%lanes]
		d[i+1] = s[from[i+1]%lanes]
		d[i+2] = s[from[i+2]%lanes]
		d[i+3] = s[from[i+3]%lanes]
	}
}
