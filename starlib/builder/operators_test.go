package builder_test

import (
	"math"
	"slices"
	"testing"

	"example.com/lxsh/machine"
	"example.com/lxsh/starlib/builder"
	"example.com/lxsh/starlib/dtype"
)

func edges(t dtype.Type) (list []uint64) {
	if t.IsFloat() {
		for _, v := range []float64{0, math.Copysign(0, -1), 1, -1, 0.1, -2.5, 3, 96, -320, 1e-44, 3e9, -1e19, 3e38, math.Inf(1), math.Inf(-1), math.NaN()} {
			if bits, fits := t.FromFloat64(v); fits {
				list = append(list, bits)
			}
		}
		return list
	}
	top := t.Mask() >> 1
	for _, v := range []uint64{0, 1, 7, 32, 64, 2048, 4096, 1 << 32, top} {
		list = append(list, v&t.Mask(), -v&t.Mask())
	}
	list = append(list, top+1, 63, 2047&top)
	slices.Sort(list)
	return slices.Compact(list)
}

func constant(k *builder.Kernel, t dtype.Type, bits uint64) builder.Value {
	return k.Const(builder.Number(t.IsFloat(), func(dtype.Type) (uint64, error) { return bits, nil }), t)
}

// The ways for the n-th element of a tile to reach an instruction.
const (
	perLane = iota
	uniform
	folded
)

// table checks results, each stored by its own instruction, against a model.
type table struct {
	k      *builder.Kernel
	t      dtype.Type
	in     builder.Buffer
	values []uint64
	out    builder.Buffer
	want   []uint64
	what   [][]any
}

func newTable(t, result dtype.Type) *table {
	k := builder.New(builder.Options{})
	return &table{k: k, t: t, in: k.Input(t), values: edges(t), out: k.Output(result)}
}

func (tab *table) source(how, n int) builder.Value {
	switch how {
	case perLane:
		return tab.in.Load(tab.k.Add(tab.k.LC(0), builder.Int(int64(n))))
	case uniform:
		return tab.in.Load(builder.Int(int64(n)))
	}
	return constant(tab.k, tab.t, tab.values[n])
}

func (tab *table) expect(t *testing.T, got builder.Value, want uint64, what ...any) {
	if err := tab.out.Store(builder.Int(int64(len(tab.want))), got); err != nil {
		t.Fatalf("%s %x: %v", tab.t, what, err)
	}
	tab.want, tab.what = append(tab.want, want), append(tab.what, what)
}

func (tab *table) run(t *testing.T) {
	result := tab.out.Type()
	_, run, err := launch(tab.k, builder.Target{}, machine.Block{
		Inputs: []machine.Input{{Data: encode(tab.t, tab.values)}}, Outputs: []machine.Output{{Bytes: int64(len(tab.want) * result.Size())}},
	})
	if err != nil {
		t.Fatalf("%s: %v", tab.t, err)
	}
	out := run.Outputs()[0].Bytes()
	for i, want := range tab.want {
		if got := result.Load(out[i*result.Size():]); got != want && !(result.IsNaN(got) && result.IsNaN(want)) {
			t.Errorf("%s %#v: got the %s %#x, want %#x", tab.t, tab.what[i], result, got, want)
		}
	}
}

func TestOperatorsAtTheEdges(t *testing.T) {
	for _, typ := range []dtype.Type{dtype.U8, dtype.I8, dtype.I16, dtype.U32, dtype.I32, dtype.U64, dtype.I64, dtype.F32, dtype.F64} {
		ops := []string{"+", "-", "*", "//", "%", "&", "|", "^", "<<", ">>", "min", "max"}
		if typ.IsFloat() {
			ops = []string{"+", "-", "*", "/", "//", "%"}
		}
		comparisons := []string{"==", "!=", "<", "<=", ">", ">="}
		for n, op := range append(ops, comparisons...) {
			tab := newTable(typ, typ)
			apply := operators(tab.k)[op]
			for i, x := range tab.values {
				for j, y := range tab.values {
					var want uint64
					switch {
					case n >= len(ops):
						if modelCompare(op, typ, x, y) {
							want, _ = typ.FromInt64(1)
						}
					case typ.IsFloat():
						want = modelFloat(op, typ, x, y)
					case (op == "//" || op == "%") && y == 0, (op == "<<" || op == ">>") && toBig(typ, y).Sign() < 0:
						continue
					default:
						want = modelInt(op, typ, x, y)
					}
					left, right := (i+j+n)%3, (i+n)%3
					tab.expect(t, apply(tab.source(left, i), tab.source(right, j)), want, x, op, y, left, right)
				}
			}
			tab.run(t)
		}
	}
}

func TestConversionsBetweenAllTypes(t *testing.T) {
	hostFloat := func(t dtype.Type) bool { return !t.IsFloat() || t.Size() >= 4 }
	for _, from := range dtype.All() {
		for _, to := range dtype.All() {
			tab := newTable(from, to)
			for i, x := range tab.values {
				want, fits := to.Convert(from, x) // rounds once, but has no answer for an overflow
				if hostFloat(to) {
					want, fits = modelConvert(from, to, x), true
				}
				for how := 0; how <= folded && fits; how++ {
					tab.expect(t, tab.k.To(tab.source(how, i), to), want, x, how)
				}
			}
			tab.run(t)
		}
	}
}

func TestNegAndAbs(t *testing.T) {
	for _, typ := range dtype.All() {
		tab := newTable(typ, typ)
		for i, x := range tab.values {
			neg, abs := -x&typ.Mask(), x
			if sign := typ.Mask()>>1 + 1; typ.IsFloat() {
				neg, abs = x^sign, x&^sign
			} else if toBig(typ, x).Sign() < 0 {
				abs = neg
			}
			for how := range folded + 1 {
				tab.expect(t, tab.k.Neg(tab.source(how, i)), neg, "neg", x, how)
				tab.expect(t, tab.k.Abs(tab.source(how, i)), abs, "abs", x, how)
			}
		}
		tab.run(t)
	}
}
