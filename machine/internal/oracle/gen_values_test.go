package oracle

import (
	"math"
	"math/rand/v2"

	"example.com/lxsh/machine/floats"
	"example.com/lxsh/machine/isa"
)

// dice makes the generator's choices.
type dice struct {
	*rand.Rand
	slipRate float64 // of choices that are made without regard to the rules
	shaken   int     // how many more choices are likely to slip too
}

func (d *dice) chance(percent int) bool { return d.IntN(100) < percent }

// slip reports whether the next choice should disregard the rules. Slips come
// in bursts, so that instructions break several rules at once.
func (d *dice) slip() bool {
	if d.shaken > 0 {
		d.shaken--
		return d.chance(25)
	}
	if d.Float64() >= d.slipRate {
		return false
	}
	d.shaken = 4 * d.IntN(2)
	return true
}

func oneOf[T any](d *dice, choices ...T) T { return choices[d.IntN(len(choices))] }

// choice is something to do, and how often.
type choice struct {
	weight int
	do     func()
}

func (d *dice) choose(choices ...choice) {
	total := 0
	for _, c := range choices {
		total += c.weight
	}
	n := d.IntN(total)
	for _, c := range choices {
		if n -= c.weight; n < 0 {
			c.do()
			return
		}
	}
}

// weightIf is a weight for a choice that is not always open.
func weightIf(open bool, weight int) int {
	if open {
		return weight
	}
	return 0
}

// between returns a number from lo to hi, often an end or a small one.
func (d *dice) between(lo, hi int64) int64 {
	n := oneOf(d, lo, hi, 0, 1, -1, d.Int64N(9), d.Int64N(70)-4, 1<<d.IntN(12), lo+d.Int64N(hi-lo+1), lo+d.Int64N(hi-lo+1))
	return min(max(n, lo), hi)
}

func (d *dice) immediate(a isa.Arg) int64 { return d.between(a.Min/a.Step, a.Max/a.Step) * a.Step }

// mask returns lanes of every pattern.
func (d *dice) mask() uint64 {
	const all = ^uint64(0)
	return oneOf(d, 0, all, all>>d.IntN(64), all<<d.IntN(64), all>>d.IntN(64)<<d.IntN(32), 1<<d.IntN(64), all^1<<d.IntN(64),
		d.Uint64(), d.Uint64(), d.Uint64()&d.Uint64()&d.Uint64(), 0x5555555555555555<<d.IntN(2))
}

// temper says how hard some data is.
type temper int

const (
	exact     temper = iota // small whole numbers, whose arithmetic sets no flag
	ordinary                // full precision, moderate size
	sprinkled               // ordinary, with a hard value now and then
	hard                    // limits, subnormals, infinities and NaNs
	tempers
)

func (d *dice) number(t isa.Type, temper temper) uint64 {
	f := t.Format()
	switch {
	case temper == hard || temper == sprinkled && d.chance(2):
		return d.hardNumber(t)
	case f == nil && temper == exact:
		return uint64(d.IntN(40) - 8)
	case f == nil:
		return d.Uint64()
	case temper == exact:
		return f.Convert(&floats.Env{}, floats.FP64, math.Float64bits(float64(d.IntN(13)-4)))
	}
	return f.Convert(&floats.Env{}, floats.FP64, math.Float64bits(d.NormFloat64()*4))
}

// hardNumber returns bits at or near those where a type's behaviour changes.
func (d *dice) hardNumber(t isa.Type) uint64 {
	sign := uint64(1) << (8*t.Size() - 1)
	edge := oneOf(d, 0, sign-1, 1<<d.IntN(8*t.Size()), d.Uint64())
	if f := t.Format(); f != nil {
		one := f.Convert(&floats.Env{}, floats.FP64, math.Float64bits(1))
		smallestNormal := one & -one
		edge = oneOf(d, edge, edge, one, one/2, one+one/2, smallestNormal, f.Largest(false), f.Largest(false)+1, d.Uint64N(4*smallestNormal))
	}
	return edge + oneOf(d, 0, 0, 1, ^uint64(0)) ^ oneOf(d, 0, sign)
}

// dataType returns a type for some data, with a taste for those that have loops of their own.
func (d *dice) dataType() isa.Type {
	return oneOf(d, isa.FS, isa.FS, isa.FD, isa.FH, isa.BF, isa.SW, oneOf(d, isa.AllTypes.List()...), oneOf(d, isa.IntegerTypes.List()...))
}

func (d *dice) data(t isa.Type, size int) []byte {
	temper, data := temper(d.IntN(int(tempers))), make([]byte, 0, size+8)
	for len(data) < size {
		v := d.number(t, temper)
		for n := range t.Size() {
			data = append(data, byte(v>>(8*n)))
		}
	}
	return data[:size]
}

func (d *dice) scalar() uint64 {
	t := d.dataType()
	return oneOf(d, d.mask(), d.Uint64N(70), d.number(t, exact), d.number(t, ordinary), d.number(t, hard))
}

// scales returns E8M0 scales, most of them near 1.
func (d *dice) scales() []byte {
	wild, data := oneOf(d, 0, 0, 5), make([]byte, scaleBytes)
	for i := range data {
		data[i] = byte(120 + d.IntN(14))
		if d.chance(wild) {
			data[i] = oneOf[byte](d, 0, 1, 254, 255)
		}
	}
	return data
}
