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
// and has compute work on those.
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

// saturatingLoop serves sums and integer conversions with sat, on sources of up
// to 32 bits, whose exact result fits 64.
func saturatingLoop(in *isa.Instruction, _ floats.Env) (elementLoop, int) {
	unsaturated := *in
	unsaturated.Sat = false
	left, right := in.Src[0].Type, in.Src[len(in.Src)-1].Type
	if !in.Sat || !hasNoOptions(&unsaturated) || max(left.Size(), right.Size(), in.Dest.Size) > 4 {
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
	lowest, highest := int64(0), int64(isa.Truncate(allLanes, in.Dest.Size))
	if signed {
		lowest, highest = -highest/2-1, highest/2
	}
	return onWideLanes(in, func(dst, a, b *wideLanes) {
		for i := range dst {
			dst[i] = uint64(max(lowest, min(int64(a[i])+factor*int64(b[i]), highest)))
		}
	})
}

// bitField is the N bits from bit M of a source, which wrap at its width.
type bitField struct {
	start, rest  uint   // These add up to the width.
	length       uint64 // length is N.
	source, ones uint64 // These mask the source's width, and N bits.
}

func (f bitField) of(v uint64) uint64 {
	v &= f.source
	return (v>>(f.start%64) | v<<(f.rest%64)) & f.ones
}

func bitFieldLoop(in *isa.Instruction, _ floats.Env) (elementLoop, int) {
	if in.Op.Operation == "rev" {
		return reversalLoop(in)
	}
	if in.Op.Check != isa.FieldInSource {
		return nil, 0
	}
	size, start, length := in.Src[0].Type.Size(), uint(in.Imm[0]), uint64(in.Imm[1])
	f := bitField{start: start, rest: uint(8*size) - start, length: length, source: isa.Truncate(allLanes, size), ones: allLanes >> (64 - length)}
	inPlace, sign := (f.ones<<f.start|f.ones>>f.rest)&f.source, uint64(1)<<(length-1)
	var compute func(dst, a, _ *wideLanes)
	switch in.Op.Operation {
	case "bxu":
		compute = func(dst, a, _ *wideLanes) { eachLane(dst, a, func(v uint64) uint64 { return f.of(v) }) }
	case "bxs":
		compute = func(dst, a, _ *wideLanes) { eachLane(dst, a, func(v uint64) uint64 { return f.of(v) ^ sign - sign }) }
	case "bic":
		compute = func(dst, a, _ *wideLanes) { eachLane(dst, a, func(v uint64) uint64 { return v &^ inPlace }) }
	case "bis":
		compute = func(dst, a, _ *wideLanes) { eachLane(dst, a, func(v uint64) uint64 { return v | inPlace }) }
	case "clz":
		compute = func(dst, a, _ *wideLanes) {
			eachLane(dst, a, func(v uint64) uint64 { return f.length - uint64(bits.Len64(f.of(v))) })
		}
	case "ctz":
		compute = func(dst, a, _ *wideLanes) {
			eachLane(dst, a, func(v uint64) uint64 { return uint64(bits.TrailingZeros64(f.of(v) | ^f.ones)) })
		}
	case "bcnt":
		compute = func(dst, a, _ *wideLanes) {
			eachLane(dst, a, func(v uint64) uint64 { return uint64(bits.OnesCount64(v & inPlace)) })
		}
	default:
		return nil, 0
	}
	return onWideLanes(in, compute)
}

// eachLane sets each lane of dst to f of the lane of a. The compiler inlines it
// and f with it, so each caller becomes one plain loop.
func eachLane(dst, a *wideLanes, f func(uint64) uint64) {
	for i := range dst {
		dst[i] = f(a[i])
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
