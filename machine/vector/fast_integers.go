package vector

import (
	"math"
	"math/bits"

	"example.com/lxsh/machine/floats"
	"example.com/lxsh/machine/internal/simd"
	"example.com/lxsh/machine/isa"
)

// This file holds the elementLoops of integer instructions.

// integerLoop serves the elements of packed integers, which all have one size.
func integerLoop(in *isa.Instruction, _ floats.Env) (elementLoop, int) {
	op, ok := wrappingOps[in.Op.Operation]
	if extremes, isExtreme := extremeOps[in.Op.Operation]; isExtreme && in.Src[0].Type == in.Src[1].Type {
		op, ok = extremes[choose(in.AnySigned(), 1, 0)], true
	}
	if !ok || len(in.Src) < 2 || !hasOneSize(in) || !hasNoOptions(in) {
		return nil, 0
	}
	loop, size := simd.Int(op, in.Dest.Size), in.Dest.Size
	return func(_ *loopScratch, dst, a, b, c simd.Ptr, mask uint64, _ floats.Flags) (floats.Flags, bool) {
		loop(dst, a, b, c)
		if mask != allLanes {
			simd.Keep(dst, dst, mask, size)
		}
		return 0, true
	}, size
}

// wideLanes is a register whose lanes are extended to 64 bits.
type wideLanes = [isa.Lanes]uint64

// onWideLanes returns the loop that extends an instruction's sources to 64 bits
// and has compute work on those. It may overwrite a and b.
func onWideLanes(in *isa.Instruction, compute func(dst, a, b *wideLanes)) (elementLoop, int) {
	return func(work *loopScratch, dst, a, b, _ simd.Ptr, mask uint64, _ floats.Flags) (floats.Flags, bool) {
		for k, o := range in.Src {
			simd.Resize(simd.Ptr(&work.sources[k]), 8, choose(k == 0, a, b), o.Type.Size(), o.Type.Signed())
		}
		compute(&work.result, &work.sources[0], &work.sources[1])
		simd.Resize(dst, in.Dest.Size, simd.Ptr(&work.result), 8, false)
		if mask != allLanes {
			simd.Keep(dst, dst, mask, in.Dest.Size)
		}
		return 0, true
	}, in.Dest.Size
}

// saturatingLoop serves sums and integer conversions with sat, where the exact
// result fits a signed 64-bit number.
func saturatingLoop(in *isa.Instruction, _ floats.Env) (elementLoop, int) {
	unsaturated := *in
	unsaturated.Sat = false
	left, right := in.Src[0].Type, in.Src[len(in.Src)-1].Type
	fits := max(left.Size(), right.Size()) < 8 || left == isa.SD && in.From != nil
	if !in.Sat || !hasNoOptions(&unsaturated) || !fits {
		return nil, 0
	}
	signed, factor := left.Signed(), int64(0)
	switch {
	case in.Op.Operation == "add":
		factor = 1
	case in.Op.Operation == "sub":
		factor = -1
	case in.Op.Operation == "icvt" && !in.To.Packed() && in.From.Signed == signed:
		signed = in.To.Signed
	default:
		return nil, 0
	}
	largest := isa.Truncate(allLanes, in.Dest.Size)
	lowest, highest := int64(0), int64(min(largest, math.MaxInt64))
	if signed {
		lowest, highest = -int64(largest/2)-1, int64(largest/2)
	}
	return onWideLanes(in, func(dst, a, b *wideLanes) {
		for i := range dst {
			dst[i] = uint64(max(lowest, min(int64(a[i])+factor*int64(b[i]), highest)))
		}
	})
}

func bitFieldLoop(in *isa.Instruction, _ floats.Env) (elementLoop, int) {
	if in.Op.Operation == "rev" {
		return reversalLoop(in)
	}
	if in.Op.Check != isa.FieldInSource {
		return nil, 0
	}
	size, start, length := in.Src[0].Type.Size(), uint64(in.Imm[0]), uint64(in.Imm[1])
	width, source, ones := uint64(8*size), isa.Truncate(allLanes, size), allLanes>>(64-length)
	field := (ones<<start | ones>>(width-start)) & source
	switch in.Op.Operation {
	case "bic":
		return onWideLanes(in, func(dst, a, _ *wideLanes) {
			eachLane(dst, a, field, func(v, field uint64) uint64 { return v &^ field })
		})
	case "bis":
		return onWideLanes(in, func(dst, a, _ *wideLanes) { eachLane(dst, a, field, func(v, field uint64) uint64 { return v | field }) })
	case "bcnt":
		return onWideLanes(in, func(dst, a, _ *wideLanes) {
			eachLane(dst, a, field, func(v, field uint64) uint64 { return uint64(bits.OnesCount64(v & field)) })
		})
	}
	// The others need the field in the low bits. Two shifts put it there, the
	// first of which takes its top to bit 63.
	wraps := start+length > width
	up, down := broadcastWide(64-length-choose(wraps, 0, start)), broadcastWide(64-length)
	lift, extract := simd.Int(simd.ShiftLeft, 8), simd.Int(choose(in.Op.Operation == "bxs", simd.ShiftRightSigned, simd.ShiftRight), 8)
	return onWideLanes(in, func(dst, a, b *wideLanes) {
		if wraps {
			eachLane(a, a, source, func(v, source uint64) uint64 { return v&source>>(start%64) | v<<((width-start)%64) })
		}
		lift(simd.Ptr(b), simd.Ptr(a), up, nil)
		extract(simd.Ptr(dst), simd.Ptr(b), down, nil)
		switch in.Op.Operation {
		case "clz":
			eachLane(dst, dst, length, func(v, length uint64) uint64 { return length - uint64(bits.Len64(v)) })
		case "ctz":
			eachLane(dst, dst, ^ones, func(v, above uint64) uint64 { return uint64(bits.TrailingZeros64(v | above)) })
		}
	})
}

// broadcastWide returns a new register of 64-bit lanes that all hold v.
func broadcastWide(v uint64) simd.Ptr {
	lanes := simd.Ptr(new(wideLanes))
	simd.Broadcast(lanes, v, 8)
	return lanes
}

// eachLane sets each lane of dst to f of the lane of a and a constant. The
// compiler inlines it and f with it, so each caller becomes one plain loop.
func eachLane(dst, a *wideLanes, constant uint64, f func(v, constant uint64) uint64) {
	for i := range dst {
		dst[i] = f(a[i], constant)
	}
}

// reversalLoop swaps neighbouring units of each size from N up to M. No piece
// crosses a lane, so it works on eight bytes of the register at a time.
func reversalLoop(in *isa.Instruction) (elementLoop, int) {
	t, piece, unit := in.Src[0].Type, uint(in.Imm[0]), uint(in.Imm[1])
	return func(work *loopScratch, dst, a, _, _ simd.Ptr, mask uint64, _ floats.Flags) (floats.Flags, bool) {
		words := work.result[:isa.Lanes*t.Size()/8]
		simd.Keep(simd.Ptr(&work.result), a, mask, t.Size())
		for width := unit; width < piece; width *= 2 {
			lower := math.MaxUint64 / (uint64(1)<<width + 1)
			for i, v := range words {
				words[i] = v&lower<<(width%64) | v>>(width%64)&lower
			}
		}
		simd.Resize(dst, in.Dest.Size, simd.Ptr(&work.result), t.Size(), t.Signed())
		return 0, true
	}, in.Dest.Size
}
