package builder_test

import (
	"errors"
	"math/rand/v2"
	"testing"

	"example.com/lxsh/machine"
	"example.com/lxsh/machine/fault"
	"example.com/lxsh/starlib/builder"
	"example.com/lxsh/starlib/dtype"
)

// An index is a*lc0 + b*lc1 + c*round + d*arg + e, with numbers chosen so that
// it often wraps, into the tile or out of it. However it is folded, a kernel must
// read the element that the wrapped index names, or fault if there is none.
func TestIndicesWrapAndNeverAlias(t *testing.T) {
	const length, rounds = 256, 3
	r := rand.New(rand.NewPCG(1, 1))
	elements := make([]uint64, length)
	for i := range elements {
		elements[i] = uint64(i*i + 1)
	}
	var reads, faults int
	for range 3000 {
		typ := []dtype.Type{dtype.I32, dtype.I32, dtype.I32, dtype.U32, dtype.U8, dtype.I16, dtype.I64, dtype.U64}[r.IntN(8)]
		number := func() uint64 {
			if top := 8*typ.Size() - 1; r.IntN(6) == 0 {
				return []uint64{1 << top, 1 << (top - 1), 1<<top - 1, 1 << (top / 2), 1 << (top - 7), typ.Mask()}[r.IntN(6)]
			}
			return []uint64{0, 1, 1, 1, 2, 8}[r.IntN(6)]
		}
		coefs, arg, guarded := [5]uint64{number(), number(), number(), number(), number()}, number()*number(), r.IntN(3) == 0

		k := builder.New(builder.Options{})
		x, a := k.Input(dtype.I32), k.Arg(typ)
		sum, _ := k.Result()
		_, err := k.Loop(builder.Int(rounds), nil, func(i builder.Value, _ []builder.Value) ([]builder.Value, error) {
			index := constant(k, typ, coefs[4])
			for n, v := range []builder.Value{k.LC(0), k.LC(1), i, a} {
				index = k.Add(index, k.Mul(k.To(v, typ), constant(k, typ, coefs[n])))
			}
			read := func() ([]builder.Value, error) { return nil, k.ReduceInto("add", x.Load(index), sum) }
			if guarded {
				return k.When(k.Ne(i, builder.Int(1)), read, nil)
			}
			return read()
		})
		if err != nil {
			t.Fatal(err)
		}

		want, inside := uint64(0), true
		for n := range uint64(3 * 3 * rounds) {
			if guarded && n/9 == 1 {
				continue
			}
			index := typ.Int64(n%3*coefs[0] + n/3%3*coefs[1] + n/9*coefs[2] + arg*coefs[3] + coefs[4])
			if inside = inside && index >= 0 && index < length; inside {
				want += elements[index]
			}
		}
		p, run, err := launch(k, builder.Target{DR: r.IntN(4) == 0}, machine.Block{
			Bounds: []int64{3, 3}, Inputs: []machine.Input{{Data: encode(dtype.I32, elements)}},
			Args: []machine.Binding{{Value: arg}}, Results: []machine.Binding{{Reg: 2, Set: true}},
		})
		switch e, raised := errors.AsType[*fault.Exception](err); {
		case inside && err == nil && run.Results()[0] == want:
			reads++
		case !inside && raised && e.Kind() == fault.OutOfBounds:
			faults++
		default:
			t.Fatalf("%s, coefficients %#x, arg %#x: inside the tile is %v, and the error %v\n%s", typ, coefs, arg, inside, err, p.Source)
		}
	}
	if reads < 500 || faults < 500 {
		t.Errorf("%d kernels read and %d faulted: too few of one", reads, faults)
	}
}
