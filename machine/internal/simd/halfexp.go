package simd

import (
	"sync"

	"example.com/lxsh/machine/floats"
)

// A 16-bit format has so few values that FExp looks them up, on any processor.
var (
	expFP16 = sync.OnceValue(func() FloatLoop { return newExpTable(floats.FP16).loop })
	expBF16 = sync.OnceValue(func() FloatLoop { return newExpTable(floats.BF16).loop })
)

// expTable holds, for each source, the flags above the 16 bits of the result.
type expTable [1 << 16]uint32

func newExpTable(f *floats.Format) *expTable {
	t := new(expTable)
	for x := range t {
		var e floats.Env
		y := f.Exp(&e, uint64(x))
		t[x] = uint32(e.Flags)<<16 | uint32(y)
	}
	return t
}

func (t *expTable) loop(dst, a, _, _ Ptr, mask uint64, _ floats.Flags) (raised floats.Flags, ok bool) {
	if mask != allLanes {
		Keep(dst, a, mask, 2) // e^0 raises no flag
		a = dst
	}
	d, x := view[uint16](dst), view[uint16](a)
	var all uint32
	for i := 0; i <= lanes-2; i += 2 {
		y0, y1 := t[x[i]], t[x[i+1]]
		d[i], d[i+1] = uint16(y0), uint16(y1)
		all |= y0 | y1
	}
	if mask != allLanes {
		Keep(dst, dst, mask, 2)
	}
	return floats.Flags(all >> 16), true
}
