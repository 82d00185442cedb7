package simd

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
)

// eachSize runs check on many random draws for each lane size.
func eachSize(check func(rng *rand.Rand, size int)) {
	rng := seeded()
	for _, size := range sizes {
		for range 100 {
			check(rng, size)
		}
	}
}

func intLane(op IntOp, a, b, c register, i int) uint64 {
	x, y, sx, sy := a.get(i), b.get(i), a.signed(i), b.signed(i)
	return [intOps]uint64{
		Add: x + y, Sub: x - y, Mul: x * y, MulAdd: x*y + c.get(i),
		And: x & y, Or: x | y, Xor: x ^ y,
		ShiftLeft: x << (y % 64), ShiftRight: x >> (y % 64), ShiftRightSigned: uint64(sx >> (y % 64)),
		Min: min(x, y), Max: max(x, y), MinSigned: uint64(min(sx, sy)), MaxSigned: uint64(max(sx, sy)),
	}[op]
}

func TestInt(t *testing.T) {
	eachSize(func(rng *rand.Rand, size int) {
		a, b, c := randomInts(rng, size), randomInts(rng, size), randomInts(rng, size)
		for op := range Quotient { // TestDivision has the rest.
			var addend Ptr
			if op == MulAdd {
				addend = c.ptr()
			}
			for _, loop := range []IntLoop{Int(op, size), intGo(op, size)} {
				dst := blank(size)
				loop(dst.ptr(), a.ptr(), b.ptr(), addend)
				dst.expect(t, fmt.Sprint("op ", op), func(i int) uint64 { return intLane(op, a, b, c, i) })
			}
		}
	})
}

func TestCompare(t *testing.T) {
	eachSize(func(rng *rand.Rand, size int) {
		a, b := randomInts(rng, size), randomInts(rng, size)
		for rel := range GreaterEqualSigned + 1 {
			var want uint64
			for i := range lanes {
				x, y, sx, sy := a.get(i), b.get(i), a.signed(i), b.signed(i)
				want |= bit([]bool{x == y, x != y, x < y, x >= y, sx < sy, sx >= sy}[rel]) << i
			}
			if got := Compare(rel, a.ptr(), b.ptr(), size); got != want {
				t.Fatalf("relation %d, size %d: got %#x, want %#x", rel, size, got, want)
			}
		}
	})
}

func TestBroadcastAndIota(t *testing.T) {
	eachSize(func(rng *rand.Rand, size int) {
		base, stride, dst := rng.Uint64(), rng.Uint64(), blank(size)
		Broadcast(dst.ptr(), base, size)
		dst.expect(t, "Broadcast", func(int) uint64 { return base })
		Iota(dst.ptr(), base, stride, size)
		dst.expect(t, "Iota", func(i int) uint64 { return base + stride*uint64(i) })
	})
}

func TestResize(t *testing.T) {
	eachSize(func(rng *rand.Rand, size int) {
		src, signed := randomInts(rng, size), rng.IntN(2) == 0
		for _, dstSize := range sizes {
			dst := blank(dstSize)
			Resize(dst.ptr(), dstSize, src.ptr(), size, signed)
			dst.expect(t, fmt.Sprint("from size ", size), func(i int) uint64 { return src.extended(i, signed) })
		}
	})
}

func TestSelectAndKeep(t *testing.T) {
	eachSize(func(rng *rand.Rand, size int) {
		a, b, mask := randomInts(rng, size), randomInts(rng, size), randomMask(rng)
		kept := func(i int) uint64 { return a.get(i) * bit(on(mask, i)) }
		selected := func(i int) uint64 { return kept(i) + b.get(i)*bit(!on(mask, i)) }

		dst, overA, overB := blank(size), a.clone(), b.clone()
		Select(dst.ptr(), a.ptr(), b.ptr(), mask, size)
		dst.expect(t, "Select", selected)
		Select(overA.ptr(), overA.ptr(), b.ptr(), mask, size)
		overA.expect(t, "Select into a", selected)
		Select(overB.ptr(), a.ptr(), overB.ptr(), mask, size)
		overB.expect(t, "Select into b", selected)

		dst, overA = blank(size), a.clone()
		Keep(dst.ptr(), a.ptr(), mask, size)
		dst.expect(t, "Keep", kept)
		Keep(overA.ptr(), overA.ptr(), mask, size)
		overA.expect(t, "Keep in place", kept)
	})
}

func TestPermute(t *testing.T) {
	eachSize(func(rng *rand.Rand, size int) {
		var from [lanes]uint8
		for i := range from {
			from[i] = uint8(rng.IntN(lanes))
		}
		src, dst := randomInts(rng, size), blank(size)
		Permute(dst.ptr(), src.ptr(), &from, size)
		dst.expect(t, "Permute", func(i int) uint64 { return src.get(int(from[i])) })
	})
}

func TestSumAndExtremes(t *testing.T) {
	eachSize(func(rng *rand.Rand, size int) {
		src := randomInts(rng, size)
		for _, signed := range []bool{false, true} {
			var total uint64
			var keys []uint64 // in unsigned order
			offset := bit(signed) << 63
			for i := range lanes {
				total += src.extended(i, signed)
				keys = append(keys, src.extended(i, signed)+offset)
			}
			if got := Sum(src.ptr(), size, signed); got != total {
				t.Fatalf("Sum, size %d, signed %t: got %#x, want %#x", size, signed, got, total)
			}
			wantLo, wantHi := slices.Min(keys)-offset, slices.Max(keys)-offset
			if lo, hi := Extremes(src.ptr(), size, signed); lo != wantLo || hi != wantHi {
				t.Fatalf("Extremes, size %d, signed %t: got %#x, %#x, want %#x, %#x", size, signed, lo, hi, wantLo, wantHi)
			}
		}
	})
}

func TestNoAllocation(t *testing.T) {
	allocs := testing.AllocsPerRun(10, func() {
		var a, b [lanes]uint64
		for _, size := range sizes {
			Broadcast(Ptr(&a), 1, size)
			Iota(Ptr(&b), 1, 2, size)
			Resize(Ptr(&a), size, Ptr(&b), 8, true)
			Keep(Ptr(&a), Ptr(&b), Compare(Less, Ptr(&a), Ptr(&b), size), size)
			Permute(Ptr(&a), Ptr(&b), new([lanes]uint8), size)
			Sum(Ptr(&a), size, true)
			Extremes(Ptr(&a), size, true)
		}
	})
	if allocs != 0 {
		t.Errorf("%v allocations", allocs)
	}
}

func TestPair(t *testing.T) {
	rng := seeded()
	for _, bits := range []int{4, 8, 16} {
		a, b, dst := randomInts(rng, (bits+7)/8), randomInts(rng, (bits+7)/8), blank(bits/4)
		Pair(dst.ptr(), a.ptr(), b.ptr(), bits)
		dst.expect(t, "pair", func(i int) uint64 { return a.get(i)%(1<<bits) | b.get(i)<<bits })
	}
}

func TestPackNibbles(t *testing.T) {
	src, dst := randomInts(seeded(), 2), blank(1)
	PackNibbles(dst.ptr(), src.ptr())
	dst.expect(t, "nibbles", func(i int) uint64 { return src.get(i)%16 + src.get(i)/256%16*16 })
}
