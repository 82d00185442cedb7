package builder_test

import (
	"errors"
	"math/rand/v2"
	"testing"

	"example.com/lxsh/machine"
	"example.com/lxsh/machine/fault"
	"example.com/lxsh/machine/isa"
	"example.com/lxsh/machine/memory"
	"example.com/lxsh/starlib/builder"
	"example.com/lxsh/starlib/dtype"
)

const indexRounds = 3

// randomIndex is the index
//
//	a*lc0 + b*lc1 + c*round + d*arg + e + (f*round + g*lc1 + h)*stride
//
// with numbers chosen so that it often wraps, into the buffer or out of it.
type randomIndex struct {
	typ         dtype.Type
	coefs       [8]uint64
	arg, stride uint64
	// A guarded index is not used in round 1. A carried one is stepped by the
	// kernel itself, and a widened one is converted to i64 before its use.
	guarded, carried, widened bool
}

func newRandomIndex(r *rand.Rand) randomIndex {
	typ := []dtype.Type{dtype.I32, dtype.I32, dtype.I32, dtype.I32, dtype.U32, dtype.U8, dtype.I16, dtype.I64, dtype.U64}[r.IntN(9)]
	number := func() uint64 {
		if top := 8*typ.Size() - 1; r.IntN(8) == 0 {
			return []uint64{1 << top, 1 << (top - 1), 1<<top - 1, 1 << (top / 2), 1 << (top - 7), typ.Mask()}[r.IntN(6)]
		}
		return []uint64{0, 0, 1, 1, 1, 2, 3, 8}[r.IntN(8)]
	}
	x := randomIndex{typ: typ, arg: number() * number(), stride: number(), guarded: r.IntN(3) == 0, carried: r.IntN(4) == 0, widened: r.IntN(8) == 0}
	for i := range x.coefs[:5+3*r.IntN(2)] {
		x.coefs[i] = number()
	}
	return x
}

func (x randomIndex) at(lc0, lc1, round uint64) int64 {
	c := x.coefs
	return x.typ.Int64(c[0]*lc0 + c[1]*lc1 + c[2]*round + c[3]*x.arg + c[4] + (c[5]*round+c[6]*lc1+c[7])*x.stride)
}

// build records a loop that sums the elements at the index, and at the one after it.
func (x randomIndex) build(k *builder.Kernel, buffer builder.Buffer) error {
	arg, stride := k.Arg(x.typ), k.Arg(x.typ)
	sum, _ := k.Result()
	times := func(v builder.Value, coef int) builder.Value {
		return k.Mul(k.To(v, x.typ), constant(k, x.typ, x.coefs[coef]))
	}
	index := func(round builder.Value) builder.Value {
		factor := k.Add(k.Add(times(round, 5), times(k.LC(1), 6)), times(builder.Int(1), 7))
		i := k.Add(times(builder.Int(1), 4), k.Mul(factor, stride))
		for coef, v := range []builder.Value{k.LC(0), k.LC(1), round, arg} {
			i = k.Add(i, times(v, coef))
		}
		return i
	}
	step := k.Add(times(builder.Int(1), 2), times(stride, 5))
	_, err := k.Loop(builder.Int(indexRounds), []builder.Value{index(builder.Int(0))}, func(round builder.Value, carries []builder.Value) ([]builder.Value, error) {
		i := carries[0]
		if !x.carried {
			i = index(round)
		}
		load := func(i builder.Value) builder.Value {
			if x.widened {
				i = k.To(i, dtype.I64)
			}
			return buffer.Load(i)
		}
		read := func() ([]builder.Value, error) {
			return nil, k.ReduceInto("add", k.Add(load(i), load(k.Add(i, builder.Int(1)))), sum)
		}
		guard := builder.Int(1)
		if x.guarded {
			guard = k.Ne(round, builder.Int(1))
		}
		_, err := k.When(guard, read, nil)
		return []builder.Value{k.Add(carries[0], step)}, err
	})
	return err
}

// However an index is folded into an address, a kernel must read the element that
// the wrapped index names, or fault if there is none.
func TestIndicesWrapAndNeverAlias(t *testing.T) {
	const length = 256
	r := rand.New(rand.NewPCG(*firstSeed, 1))
	elements := make([]uint64, length)
	for i := range elements {
		elements[i] = uint64(i*i + 1)
	}
	data := encode(dtype.I32, elements)
	var reads, faults uint64
	for range 50 * *seeds {
		x, m, k := newRandomIndex(r), newMachine(), builder.New(builder.Options{})
		block := machine.Block{Kind: isa.MPAR, Bounds: []int64{3, 3}, Results: []machine.Binding{{Reg: 2, Set: true}}}
		// The buffer starts at the element first. A pointer may be into the middle of its region.
		var first int64
		var refused error
		if r.IntN(2) == 0 {
			refused = x.build(k, k.Input(dtype.I32))
			block.Inputs = []machine.Input{{Data: data}}
		} else {
			must(t, x.build(k, k.Pointer(dtype.I32)))
			region, err := m.Memory().Alloc(memory.Mapping{Data: data})
			must(t, err)
			first = 16
			block.Args = []machine.Binding{{Value: region.Addr() + uint64(4*first)}}
		}
		block.Args = append(block.Args, machine.Binding{Value: x.arg}, machine.Binding{Value: x.stride})

		want, inside := uint64(0), true
		for n := range uint64(3 * 3 * indexRounds) {
			if x.guarded && n/9 == 1 {
				continue
			}
			index := x.at(n%3, n/3%3, n/9)
			for _, i := range []int64{index, x.typ.Int64(uint64(index + 1))} {
				// Only a widened u64 can be negative.
				inside = inside && i >= -first && i < length-first && (i >= 0 || x.typ != dtype.U64 || x.widened)
				if inside {
					want += elements[i+first]
				}
			}
		}
		if refused != nil && !inside {
			continue // The index was a negative constant.
		}
		must(t, refused)
		p, run, err := launchOn(m, k, builder.Target{DR: r.IntN(4) == 0, Regions: r.IntN(3) > 0}, block)
		_, raised := errors.AsType[*fault.Exception](err)
		switch {
		case inside && err == nil && run.Results()[0] == want:
			reads++
		case !inside && raised:
			faults++
		default:
			t.Fatalf("%+v: inside the buffer is %v, and the error %v\n%s", x, inside, err, p.Source)
		}
	}
	if min(reads, faults) < 10**seeds {
		t.Errorf("%d kernels read and %d faulted: too few of one", reads, faults)
	}
}
