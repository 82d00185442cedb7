package simd

import (
	"fmt"
	"math"
	"testing"

	"example.com/lxsh/machine/floats"
)

const halfMask = 0x5555_5555_5555_5555

// aligned returns a copy of r that starts a cache line, as the engine's do.
func aligned(r register) Ptr {
	mem := make([]byte, 512) // the allocator aligns this size to itself
	copy(mem, r.mem[fence:])
	return Ptr(&mem[0])
}

func benchFloat(b *testing.B, name string, loop FloatLoop, f format, mask uint64, draw func(i int) float64) {
	source := func() Ptr { return aligned(newRegister(f.size(), func(i int) uint64 { return f.of(draw(i)) })) }
	dst, x, y, z := source(), source(), source(), source()
	b.Run(name, func(b *testing.B) {
		var known floats.Flags
		for b.Loop() {
			raised, ok := loop(dst, x, y, z, mask, known)
			if !ok {
				b.Fatal("declined")
			}
			known |= raised
		}
	})
}

func BenchmarkFloat(b *testing.B) {
	rng := seeded()
	draw := func(int) float64 { return 0.5 + rng.Float64() }
	for _, f := range formats {
		for _, op := range []FloatOp{FAdd, FMul, FMulAdd, FDiv, FMax, FExp} {
			if loop := Float(op, f.Format); loop != nil {
				benchFloat(b, f.Name+"/"+opNames[op]+"/all", loop, f, allLanes, draw)
				benchFloat(b, f.Name+"/"+opNames[op]+"/half", loop, f, halfMask, draw)
			}
		}
	}
	if loop := Float(FExp, floats.FP32); loop != nil {
		benchFloat(b, "fp32/exp/softmax", loop, formats[0], allLanes, func(i int) float64 {
			return []float64{0, math.Inf(-1), -120 * rng.Float64(), -10 * rng.Float64()}[i%4]
		})
	}
}

func BenchmarkLanes(b *testing.B) {
	rng := seeded()
	var from [lanes]uint8
	for i, j := range rng.Perm(lanes) {
		from[i] = uint8(j)
	}
	dst, x, y := aligned(blank(8)), aligned(randomInts(rng, 8)), aligned(randomInts(rng, 8))
	for _, size := range sizes {
		add, mul := Int(Add, size), Int(Mul, size)
		bench := func(name string, call func()) {
			b.Run(fmt.Sprint(name, "/", size), func(b *testing.B) {
				for b.Loop() {
					call()
				}
			})
		}
		bench("Add", func() { add(dst, x, y, nil) })
		bench("Mul", func() { mul(dst, x, y, nil) })
		bench("Compare", func() { Compare(Less, x, y, size) })
		bench("Broadcast", func() { Broadcast(dst, 7, size) })
		bench("Iota", func() { Iota(dst, 7, 3, size) })
		bench("ResizeFrom4", func() { Resize(dst, size, x, 4, true) })
		bench("Keep", func() { Keep(dst, x, halfMask, size) })
		bench("Permute", func() { Permute(dst, x, &from, size) })
		bench("Sum", func() { Sum(x, size, true) })
		bench("Extremes", func() { Extremes(x, size, true) })
	}
}
