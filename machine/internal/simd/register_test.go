package simd

import (
	"bytes"
	"encoding/binary"
	"math/rand/v2"
	"testing"
)

var sizes = []int{1, 2, 4, 8}

func seeded() *rand.Rand { return rand.New(rand.NewPCG(1, 2)) }

const (
	fence     = 33 // bytes on each side of a register: more than a vector, and odd
	fenceByte = 0xA5
)

// register is an unaligned register between fences.
type register struct {
	size int
	mem  []byte
}

func newRegister(size int, lane func(i int) uint64) register {
	r := register{size, bytes.Repeat([]byte{fenceByte}, lanes*size+2*fence)}
	for i := range lanes {
		r.set(i, lane(i))
	}
	return r
}

// blank returns a destination whose lanes show if they are left unwritten.
func blank(size int) register {
	return newRegister(size, func(int) uint64 { return 0x5A5A_5A5A_5A5A_5A5A })
}

func (r register) ptr() Ptr { return Ptr(&r.mem[fence]) }

func (r register) lane(i int) []byte { return r.mem[fence+i*r.size:][:r.size] }

func (r register) set(i int, v uint64) {
	var b [8]byte
	binary.LittleEndian.PutUint64(b[:], v)
	copy(r.lane(i), b[:])
}

func (r register) get(i int) uint64 {
	var b [8]byte
	copy(b[:], r.lane(i))
	return binary.LittleEndian.Uint64(b[:])
}

func (r register) signed(i int) int64 {
	return int64(r.get(i)<<(64-8*r.size)) >> (64 - 8*r.size)
}

func (r register) extended(i int, signed bool) uint64 {
	if signed {
		return uint64(r.signed(i))
	}
	return r.get(i)
}

func (r register) clone() register { return register{r.size, bytes.Clone(r.mem)} }

// expect checks the lanes against want, truncated, and that the fences stand.
func (r register) expect(t *testing.T, what string, want func(i int) uint64) {
	t.Helper()
	w := newRegister(r.size, want)
	if bytes.Equal(r.mem, w.mem) {
		return
	}
	for i := range lanes {
		if r.get(i) != w.get(i) {
			t.Fatalf("%s, size %d: lane %d is %#x, want %#x", what, r.size, i, r.get(i), w.get(i))
		}
	}
	t.Fatalf("%s, size %d: wrote outside the register", what, r.size)
}

// randomInts draws lanes that are often small, or next to an end of a range.
func randomInts(rng *rand.Rand, size int) register {
	kinds := 1 + rng.IntN(4)
	return newRegister(size, func(int) uint64 {
		near := uint64(rng.IntN(5) - 2)
		return [...]uint64{rng.Uint64(), near, 1<<(8*size-1) + near, rng.Uint64N(70)}[rng.IntN(kinds)]
	})
}

func randomMask(rng *rand.Rand) uint64 {
	one := uint64(1) << rng.IntN(lanes)
	masks := [...]uint64{allLanes, allLanes, allLanes, 0, one, ^one, one - 1, -one, 0x5555_5555_5555_5555, rng.Uint64()}
	return masks[rng.IntN(len(masks))]
}

func on(mask uint64, i int) bool { return mask>>i&1 != 0 }
