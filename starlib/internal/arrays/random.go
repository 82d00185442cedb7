package arrays

import (
	"fmt"
	"math"
	"math/bits"

	"go.starlark.net/starlark"

	"example.com/lxsh/machine/floats"
	"example.com/lxsh/starlib/dtype"
	"example.com/lxsh/starlib/internal/bind"
)

// distribution makes an element from a random word.
type distribution func(word uint64) uint64

func callRandom(c *bind.Call) (starlark.Value, error) {
	var shape shapeArg
	var t DType
	var low, high starlark.Value
	seed := starlark.MakeInt(0)
	if err := c.Unpack("n", &shape, "dtype", &t, "seed?", &seed, "low??", &low, "high??", &high); err != nil {
		return nil, err
	}
	draw, err := distributionOf(t.Elem, low, high)
	if err != nil {
		return nil, c.Errorf("%w", err)
	}
	start := low64(seed)
	a, err := shaped(shape, func(n int) (*Array, error) {
		return generate(c.Context(), t.Elem, n, func(i int) (uint64, error) { return draw(splitMix64(start, i)), nil })
	})
	return result(c, a, err)
}

// splitMix64 returns output i, from 0, of that generator.
func splitMix64(seed uint64, i int) uint64 {
	z := seed + uint64(i+1)*0x9e3779b97f4a7c15
	z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	return z ^ z>>31
}

// distributionOf takes nil for a bound that the script left out.
func distributionOf(t dtype.Type, low, high starlark.Value) (distribution, error) {
	if low == nil && high == nil {
		return func(word uint64) uint64 { return randomElement(t, word) }, nil
	}
	if low == nil {
		low = starlark.MakeInt(0)
	}
	if t.IsFloat() {
		return floatsBetween(t, low, high)
	}
	return integersBetween(t, low, high)
}

// randomElement makes an element from the top of a random word. A float takes
// a sign and no more bits than it holds, so none is rounded up to 1.
func randomElement(t dtype.Type, word uint64) uint64 {
	if !t.IsFloat() {
		return word >> (64 - 8*t.Size())
	}
	kept := ^uint64(0) << (63 - t.Precision())
	element, _ := t.FromFloat64(float64(int64(word&kept)) / (1 << 63))
	return element
}

func noneBetween(t dtype.Type, low, high starlark.Value) error {
	return fmt.Errorf("no %s is at least low=%s and less than high=%s", t, low, high)
}

func integersBetween(t dtype.Type, low, high starlark.Value) (distribution, error) {
	one := starlark.MakeInt(1)
	if high == nil {
		_, greatest := t.Limits()
		high = starlark.MakeUint64(greatest).Add(one)
	}
	from, fromOK := low.(starlark.Int)
	to, toOK := high.(starlark.Int)
	if !fromOK || !toOK {
		return nil, fmt.Errorf("low is %s and high is %s, want integers for %s", low, high, t)
	}
	if to.Sub(from).Sign() <= 0 {
		return nil, noneBetween(t, low, high)
	}
	for _, end := range []starlark.Int{from, to.Sub(one)} {
		if _, err := Encode(t, end); err != nil {
			return nil, fmt.Errorf("low=%s, high=%s: %w", low, high, err)
		}
	}
	first, count := low64(from), low64(to.Sub(from))
	return func(word uint64) uint64 {
		if count == 0 { // All 2^64 values.
			return first + word
		}
		offset, _ := bits.Mul64(word, count)
		return first + offset
	}, nil
}

func floatsBetween(t dtype.Type, low, high starlark.Value) (distribution, error) {
	if high == nil {
		high = starlark.MakeInt(1)
	}
	from, fromOK := starlark.AsFloat(low)
	to, toOK := starlark.AsFloat(high)
	largest := t.Float64(t.Format().Largest(false))
	if !fromOK || !toOK || !(math.Abs(from) <= largest && math.Abs(to) <= largest) {
		return nil, fmt.Errorf("low is %s and high is %s, want finite numbers that fit %s", low, high, t)
	}
	// Rounding to a narrow type must not carry a number out of the range, so it
	// is first held between the outermost elements that lie inside.
	first := t.Float64(t.Format().FromFloat64(&floats.Env{Mode: floats.Up}, from))
	last := t.Float64(t.Format().FromFloat64(&floats.Env{Mode: floats.Down}, math.Nextafter(to, math.Inf(-1))))
	if !(first <= last) {
		return nil, noneBetween(t, low, high)
	}
	return func(word uint64) uint64 {
		share := float64(word>>11) / (1 << 53)
		// The conversions keep arm64 from fusing a product with the sum.
		x := float64(from*(1-share)) + float64(to*share)
		element, _ := t.FromFloat64(min(max(x, first), last))
		return element
	}, nil
}
