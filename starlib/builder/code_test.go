package builder_test

import (
	"context"
	"slices"
	"strings"
	"testing"

	"example.com/lxsh/machine"
	"example.com/lxsh/machine/asm"
	"example.com/lxsh/machine/isa"
	"example.com/lxsh/starlib/builder"
	"example.com/lxsh/starlib/dtype"
)

const (
	saxpyByHand = `
    v.lw   [ta, lc0<<2, lc1.uh<<8], ->vt.w
    v.lw   [tb, lc0<<2, lc1.uh<<8], ->vu.w
    v.fmul vt#1.fs, ri0.fs, ->vt.w
    v.fadd vt#1.fs, vu#1.fs, ->vt.w
    v.sw   vt#1.sw, [to, lc0<<2, lc1.uh<<8]`
	matmulByHand = `
    l.slli  lc1.uh, 8, ->t.d
    l.add   ta, t#1, ->u.d
    addi    zero, 0, ->t
    v.addi  zero.sw, 0, ->vu.w
.k: v.lw.local [u#1.ud, t#1.ud<<2], ->vt.w
    v.lw    [tb, lc0<<2, t#1.ud<<8], ->vt.w
    v.fmadd vt#2.fs, vt#1.fs, vu#1.fs, ->vu.w
    addi    t#1, 1, ->t
    b.lt    t#1, ri0, .k
    v.sw    vu#1.sw, [to, lc0<<2, lc1.uh<<8]`
	// The one above knows that a row has 64 elements, and fuses. This does neither.
	plainMatmulByHand = `
    l.mul   lc1.uh, ri0.sw, ->u.d
    l.add   ta, u#1.ud<<2, ->u.d
    addi    zero, 0, ->t
    v.addi  zero.sw, 0, ->vu.w
.k: v.lw.local [u#1.ud, t#1.ud<<2], ->vt.w
    mul     t#1, ri0, ->t
    v.lw    [tb, lc0<<2, t#1.ud<<2], ->vt.w
    v.fmul  vt#2.fs, vt#1.fs, ->vt.w
    v.fadd  vu#1.fs, vt#1.fs, ->vu.w
    addi    t#2, 1, ->t
    b.lt    t#1, ri0, .k
    v.sw    vu#1.sw, [to, lc0<<2, u#2.ud<<2]`
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// rival runs a kernel and its hand-written twin on small whole numbers, whose
// sums are exact. They must agree, and the kernel take at most a quarter more.
func rival(t *testing.T, k *builder.Kernel, byHand string, arg uint64) {
	t.Helper()
	elements := make([]uint64, 64*64)
	for i := range elements {
		elements[i] = floatBits(dtype.F32, float64(i*i%23))
	}
	in := machine.Input{Data: encode(dtype.F32, elements)}
	block := machine.Block{
		Bounds: []int64{64, 64}, Inputs: []machine.Input{in, in},
		Outputs: []machine.Output{{Bytes: 64 * 64 * 4}}, Args: []machine.Binding{{Value: arg}},
	}
	hand, err := asm.Assemble("", byHand)
	must(t, err)
	block.Entry = isa.Entry{Body: hand.Bodies[0]}
	want, err := machine.New(machine.Config{}).Run(context.Background(), block)
	must(t, err)
	for _, target := range targets {
		p, got, err := launch(k, target, block)
		must(t, err)
		must(t, findings(p))
		if !slices.Equal(got.Outputs()[0].Bytes(), want.Outputs()[0].Bytes()) {
			t.Errorf("%+v: the outputs differ\n%s", target, p.Source)
		}
		t.Logf("%+v: %d instructions against %d\n%s", target, got.Steps(), want.Steps(), p.Source)
		if !target.DR && 4*got.Steps() > 5*want.Steps() {
			t.Errorf("%+v: too many", target)
		}
	}
}

func TestSaxpyIsAsShortAsByHand(t *testing.T) {
	k := builder.New(builder.Options{})
	x, y, out, a := k.Input(dtype.F32), k.Input(dtype.F32), k.Output(dtype.F32), k.Arg(dtype.F32)
	i := k.Add(k.LC(0), k.Mul(k.LC(1), builder.Int(64)))
	must(t, out.Store(i, k.Add(k.Mul(a, x.Load(i)), y.Load(i))))
	rival(t, k, saxpyByHand, floatBits(dtype.F32, 1.7))
}

func TestMatmulIsAsShortAsByHand(t *testing.T) {
	for name, c := range map[string]struct{ fused, strideIsArg bool }{
		"fused": {fused: true}, "unfused": {}, "fused, of any size": {fused: true, strideIsArg: true},
		"unfused, of any size": {strideIsArg: true},
	} {
		t.Run(name, func(t *testing.T) {
			k := builder.New(builder.Options{})
			a, b, out, n := k.Input(dtype.F32), k.Input(dtype.F32), k.Output(dtype.F32), k.Arg(dtype.I32)
			stride := builder.Int(64)
			if c.strideIsArg {
				stride = n
			}
			at := func(row, col builder.Value) builder.Value { return k.Add(k.Mul(row, stride), col) }
			sums, err := k.Loop(n, []builder.Value{builder.Float(0)}, func(i builder.Value, sums []builder.Value) ([]builder.Value, error) {
				x, y := a.Load(at(k.LC(1), i)), b.Load(at(i, k.LC(0)))
				if c.fused {
					return []builder.Value{k.FMA(x, y, sums[0])}, nil
				}
				return []builder.Value{k.Add(sums[0], k.Mul(x, y))}, nil
			})
			must(t, err)
			must(t, out.Store(at(k.LC(1), k.LC(0)), sums[0]))
			byHand := matmulByHand
			if c.strideIsArg && !c.fused {
				byHand = plainMatmulByHand
			}
			rival(t, k, byHand, 64)
		})
	}
}

func TestBridges(t *testing.T) {
	type buffers struct{ in, out, src, dst builder.Buffer }
	for name, c := range map[string]struct {
		options builder.Options
		between func(b buffers, v builder.Value) error
		pairs   int
	}{
		"a plain copy":                 {pairs: 1},
		"turned off":                   {options: builder.Options{NoBridge: true}},
		"a store to a tile in between": {between: func(b buffers, _ builder.Value) error { return b.out.Store(builder.Int(70), builder.Int(1)) }, pairs: 1},
		"a store that may hit it":      {between: func(b buffers, _ builder.Value) error { return b.dst.Store(builder.Int(0), builder.Int(1)) }},
		"a second use":                 {between: func(b buffers, v builder.Value) error { return b.out.Store(builder.Int(70), v) }},
	} {
		k := builder.New(c.options)
		b := buffers{k.Input(dtype.I32), k.Output(dtype.I32), k.Pointer(dtype.I32), k.Pointer(dtype.I32)}
		i := k.Add(k.LC(0), k.Mul(k.LC(1), builder.Int(64)))
		v := b.src.Load(i)
		if c.between != nil {
			must(t, c.between(b, v))
		}
		must(t, b.out.Store(i, v))
		p, err := k.Compile(builder.Target{})
		must(t, err)
		must(t, findings(p))
		if got := strings.Count(p.Source, ".brg"); got != 2*c.pairs {
			t.Errorf("%s: got %d bridge instructions, want %d pairs\n%s", name, got, c.pairs, p.Source)
		}
		if body := p.Bodies[0].Instructions; c.between == nil && (len(body) != 3 || !body[0].Contiguous || !body[1].Contiguous) {
			t.Errorf("%s: want two contiguous accesses and bstop\n%s", name, p.Source)
		}
	}
}

func TestProgramIsKeptUntilTheKernelChanges(t *testing.T) {
	k := builder.New(builder.Options{})
	out := k.Output(dtype.I32)
	first, _ := k.Compile(builder.Target{})
	if again, _ := k.Compile(builder.Target{}); again != first {
		t.Error("compiled twice")
	}
	must(t, out.Store(k.LC(0), builder.Int(1)))
	if changed, _ := k.Compile(builder.Target{}); changed.Source == first.Source {
		t.Error("the store is missing")
	}
}
