package elements

import (
	"example.com/lxsh/internal/storage"
	"example.com/lxsh/machine/floats"
	"example.com/lxsh/machine/internal/simd"
	"example.com/lxsh/machine/isa"
)

// Conversion says how values change their type. It raises no flag. Of a packed
// source type it takes one value, from the low bits of a byte.
type Conversion struct {
	From, To *isa.ElementType
	Mode     floats.Mode
	Sat      bool
}

// Converter converts lists of elements. It keeps the loop that it made for each
// conversion, so one goroutine may use it at a time. The zero Converter is ready.
type Converter struct {
	loops   map[Conversion]registerLoop
	scratch simd.Scratch
	// A list's last few elements are converted here, since a loop takes 64.
	source, result [isa.Lanes * 8]byte
}

// A registerLoop converts the first 64 elements of src into dst.
type registerLoop func(dst, src []byte)

// Convert converts all the elements of src into dst.
func (c *Converter) Convert(dst, src []byte, how Conversion) {
	loop := c.loops[how]
	if loop == nil {
		loop = c.newLoop(how)
		if c.loops == nil {
			c.loops = map[Conversion]registerLoop{}
		}
		c.loops[how] = loop
	}
	in, out := isa.Lanes*how.From.Size(), isa.Lanes*how.To.Size()
	for len(src) >= in {
		loop(dst[:out], src[:in])
		dst, src = dst[out:], src[in:]
	}
	if len(src) > 0 {
		copy(c.source[:], src)
		clear(c.source[len(src):in])
		loop(c.result[:out], c.source[:in])
		copy(dst, c.result[:len(src)/how.From.Size()*how.To.Size()])
	}
}

func (c *Converter) newLoop(how Conversion) registerLoop {
	from, to := how.From, how.To
	integers := from.Format == nil && to.Format == nil
	if integers && !how.Sat && !from.Packed() {
		return func(dst, src []byte) {
			simd.Resize(simd.Ptr(&dst[0]), to.Size(), simd.Ptr(&src[0]), from.Size(), from.Signed)
		}
	}
	if !integers {
		const everyLane, everyFlag = ^uint64(0), ^floats.Flags(0)
		quick := simd.NewConverter(number(from), number(to), floats.Env{Mode: how.Mode, Sat: how.Sat})
		if quick.Vectorized() {
			return func(dst, src []byte) {
				quick.Convert(simd.Ptr(&dst[0]), simd.Ptr(&src[0]), everyLane, everyFlag, &c.scratch)
			}
		}
	}
	if from.Size() == 1 {
		return tableLoop(how)
	}
	return plainLoop(how)
}

func number(t *isa.ElementType) simd.Number {
	return simd.Number{Format: t.Format, Bits: t.Bits, Signed: t.Signed}
}

// plainLoop converts one element at a time.
func plainLoop(how Conversion) registerLoop {
	in, out := how.From.Size(), how.To.Size()
	env := floats.Env{Mode: how.Mode, Sat: how.Sat}
	return func(dst, src []byte) {
		for i := range isa.Lanes {
			storage.Put(dst[i*out:], out, how.To.Convert(&env, how.From, storage.Get(src[i*in:], in)))
		}
	}
}

// tableLoop looks up the result for each one-byte source.
func tableLoop(how Conversion) registerLoop {
	var table [256]uint64
	env := floats.Env{Mode: how.Mode, Sat: how.Sat}
	for code := range table {
		table[code] = how.To.Convert(&env, how.From, uint64(code))
	}
	out := how.To.Size()
	return func(dst, src []byte) {
		for i, code := range src {
			storage.Put(dst[i*out:], out, table[code])
		}
	}
}
