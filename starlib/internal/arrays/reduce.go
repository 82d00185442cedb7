package arrays

import (
	"errors"
	"math"
	"math/big"
	"math/bits"
	"slices"

	"go.starlark.net/starlark"

	"example.com/lxsh/starlib/dtype"
	"example.com/lxsh/starlib/internal/bind"
)

// reduce serves sum, min and max. Fold turns a line of written elements into a
// number. With an axis, the numbers of all the lines make an array of type t.
func (a *Array) reduce(c *bind.Call, t dtype.Type, fold func(line *Array) (starlark.Value, error)) (starlark.Value, error) {
	var axisArg starlark.Value
	if err := c.Unpack("axis??", &axisArg); err != nil {
		return nil, err
	}
	if err := a.checkWritten(); err != nil {
		return nil, c.Errorf("%w", err)
	}
	if axisArg == nil {
		number, err := fold(a)
		if err != nil {
			return nil, c.Errorf("%w", err)
		}
		return number, nil
	}
	shape := a.Shape()
	axis, inRange, err := position(axisArg, len(shape))
	if err != nil || !inRange {
		return nil, c.Errorf("the shape %s has no axis %s", ShapeText(shape), axisArg)
	}
	length, step := shape[axis], product(shape[axis+1:])
	out, err := shaped(slices.Delete(shape, axis, axis+1), func(n int) (*Array, error) {
		return generate(c.Context(), t, n, func(i int) (uint64, error) {
			number, err := fold(a.slice(i/step*step*length+i%step, length, step))
			if err != nil {
				return 0, err
			}
			return Encode(t, number)
		})
	})
	return result(c, out, err)
}

func product(dims []int) int {
	n := 1
	for _, d := range dims {
		n *= d
	}
	return n
}

func (a *Array) callSum(c *bind.Call) (starlark.Value, error) {
	switch {
	case a.dtype.IsFloat():
		return a.reduce(c, dtype.F64, sumFloats)
	case a.dtype.Signed():
		return a.reduce(c, dtype.I64, sumIntegers)
	}
	return a.reduce(c, dtype.U64, sumIntegers)
}

// sumFloats adds in float64, and keeps a second sum of what each addition
// rounded away (Neumaier's method).
func sumFloats(a *Array) (starlark.Value, error) {
	t, data := a.dtype, a.storage.Bytes()
	var sum, lost float64
	for i := range a.length {
		x := t.Float64(t.Load(data[a.Offset(i):]))
		next := sum + x
		if math.Abs(sum) >= math.Abs(x) {
			lost += (sum - next) + x
		} else {
			lost += (x - next) + sum
		}
		sum = next
	}
	if math.IsInf(sum, 0) { // Then lost is a NaN that means nothing.
		return starlark.Float(sum), nil
	}
	return starlark.Float(sum + lost), nil
}

// sumIntegers adds in 128 bits, which no array is long enough to overflow.
func sumIntegers(a *Array) (starlark.Value, error) {
	t, data := a.dtype, a.storage.Bytes()
	var high int64
	var low, carry uint64
	for i := range a.length {
		x := t.Int64(t.Load(data[a.Offset(i):]))
		low, carry = bits.Add64(low, uint64(x), 0)
		high += int64(carry)
		if t.Signed() && x < 0 {
			high--
		}
	}
	if high == 0 {
		return starlark.MakeUint64(low), nil
	}
	sum := new(big.Int).Lsh(big.NewInt(high), 64)
	return starlark.MakeBigInt(sum.Add(sum, new(big.Int).SetUint64(low))), nil
}

// extreme says which end of the elements is wanted.
type extreme bool

const (
	least    extreme = false
	greatest extreme = true
)

func (a *Array) callExtreme(c *bind.Call, end extreme) (starlark.Value, error) {
	return a.reduce(c, a.dtype, func(line *Array) (starlark.Value, error) {
		if line.length == 0 {
			return nil, errors.New("there are no elements")
		}
		t, data := line.dtype, line.storage.Bytes()
		best := t.Load(data[line.Offset(0):])
		for i := range line.length {
			x := t.Load(data[line.Offset(i):])
			if t.IsNaN(x) {
				return Number(t, x), nil
			}
			if end == least && less(t, x, best) || end == greatest && less(t, best, x) {
				best = x
			}
		}
		return Number(t, best), nil
	})
}

func less(t dtype.Type, x, y uint64) bool {
	switch {
	case t.IsFloat():
		return t.Float64(x) < t.Float64(y)
	case t.Signed():
		return t.Int64(x) < t.Int64(y)
	}
	return x < y
}
