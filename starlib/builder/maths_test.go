package builder_test

import (
	"errors"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"example.com/lxsh/machine"
	"example.com/lxsh/machine/fault"
	"example.com/lxsh/starlib/builder"
	"example.com/lxsh/starlib/dtype"
)

type function = func(*builder.Kernel, builder.Value) builder.Value

// apply returns f of each element, as a kernel computes it.
func apply(m *machine.Machine, f function, t dtype.Type, elements []uint64) (*builder.Program, []byte, error) {
	k := builder.New(builder.Options{})
	in, out := k.Input(t), k.Output(t)
	if err := out.Store(k.LC(0), f(k, in.Load(k.LC(0)))); err != nil {
		return nil, nil, err
	}
	p, run, err := launchOn(m, k, builder.Target{}, machine.Block{
		Bounds: []int64{int64(len(elements))}, Inputs: []machine.Input{{Data: encode(t, elements)}},
		Outputs: []machine.Output{{Bytes: int64(len(elements) * t.Size())}},
	})
	if err != nil {
		return p, nil, err
	}
	return p, run.Outputs()[0].Bytes(), nil
}

// arguments returns numbers of every magnitude up to limit, and those where the
// functions are hardest: near 1, at the seams between formulas, and near the
// multiples of pi/2.
func arguments(t dtype.Type, limit float64) (elements []uint64) {
	r := rand.New(rand.NewPCG(1, uint64(t)))
	add := func(bits uint64) {
		if !(math.Abs(t.Float64(bits)) > limit) {
			elements = append(elements, bits&t.Mask())
		}
	}
	near := func(v float64) {
		bits, _ := t.FromFloat64(v)
		add(bits + uint64(r.IntN(5)-2))
	}
	for _, bits := range edges(t) {
		add(bits)
	}
	for range 5000 {
		add(r.Uint64())
		near(r.NormFloat64())
		near(1 + r.NormFloat64()/1000)
		near(0.55 + r.NormFloat64()/100)
		near(r.Float64() * 200)
		near(float64(r.IntN(63000)) * math.Pi / 2)
	}
	return elements
}

// ulps returns the distance between a result and the true value, in units of the
// last place of a type at the true value.
func ulps(t dtype.Type, got, want float64) float64 {
	if got == want && math.Signbit(got) == math.Signbit(want) || got != got && want != want {
		return 0
	}
	if want == 0 || math.IsInf(want, 0) || got != got || want != want {
		return math.Inf(1)
	}
	_, exponent := math.Frexp(want)
	return math.Abs(got-want) / max(math.Ldexp(1, exponent-t.Precision()), t.Float64(1))
}

// exactLog is math.Log, which some processors get wrong for subnormals.
func exactLog(x float64) float64 {
	if x > 0 && x < 0x1p-1000 {
		return math.Log(x*0x1p100) - 100*math.Ln2
	}
	return math.Log(x)
}

// sine returns sin(x + shift*pi/2). Near its zeros math.Sin keeps too few digits of
// pi for a float64, so x is first reduced with pi/2 in three parts.
func sine(x float64, shift int) float64 {
	if x == 0 || x != x {
		return [2]float64{x, 1 + x}[shift]
	}
	q := math.Round(x * 2 / math.Pi)
	r := math.FMA(-q, -1.4973849048591698e-33, math.FMA(-q, 6.123233995736766e-17, math.FMA(-q, math.Pi/2, x)))
	return [4]float64{math.Sin(r), math.Cos(r), -math.Sin(r), -math.Cos(r)}[(int(q)+shift)&3]
}

func TestFunctionsAreWithinFourULP(t *testing.T) {
	for name, c := range map[string]struct {
		f          function
		want, wide func(float64) float64
		limit      float64
	}{
		"log":   {f: (*builder.Kernel).Log, want: exactLog, limit: math.Inf(1)},
		"tanh":  {f: (*builder.Kernel).Tanh, want: math.Tanh, limit: math.Inf(1)},
		"rsqrt": {f: (*builder.Kernel).Rsqrt, want: func(x float64) float64 { return 1 / math.Sqrt(x) }, limit: math.Inf(1)},
		"sin":   {f: (*builder.Kernel).Sin, want: math.Sin, wide: func(x float64) float64 { return sine(x, 0) }, limit: 1e5},
		"cos":   {f: (*builder.Kernel).Cos, want: math.Cos, wide: func(x float64) float64 { return sine(x, 1) }, limit: 1e5},
	} {
		for _, typ := range []dtype.Type{dtype.F32, dtype.F64, dtype.F16, dtype.BF16} {
			want := c.want
			if typ == dtype.F64 && c.wide != nil {
				want = c.wide
			}
			elements := arguments(typ, c.limit)
			p, out, err := apply(newMachine(), c.f, typ, elements)
			must(t, err)
			worst, at := 0.0, 0.0
			for i, bits := range elements {
				x := typ.Float64(bits)
				if off := ulps(typ, typ.Float64(typ.Load(out[i*typ.Size():])), want(x)); off > worst {
					worst, at = off, x
				}
			}
			t.Logf("%s of %s: %d instructions, at worst %.2f ulp", name, typ, len(p.Bodies[0].Instructions)-3, worst)
			if worst > 4 {
				t.Errorf("%s of the %s %v is off by %v ulp", name, typ, at, worst)
			}
		}
	}
}

func TestFunctionsSetOnlyTheirOwnFlags(t *testing.T) {
	traps, err := fault.ParseTraps("invalid", "divide_by_zero", "overflow", "underflow")
	must(t, err)
	run := func(f function, values ...float64) error {
		var elements []uint64
		for _, v := range values {
			elements = append(elements, floatBits(dtype.F32, v))
		}
		_, _, err := apply(machine.New(machine.Config{Traps: traps}), f, dtype.F32, elements)
		return err
	}
	must(t, run((*builder.Kernel).Log, 1e-44, 1e-30, 1, 3e38, math.Inf(1), math.NaN()))
	must(t, run((*builder.Kernel).Tanh, 0, 1e-30, -1, 3e38, math.Inf(-1), math.NaN()))
	must(t, run((*builder.Kernel).Sin, 0, 1e-30, -1, 1e5, math.NaN()))
	for x, rule := range map[float64]fault.Rule{0: fault.FloatDivideByZero, -1: fault.FloatInvalid} {
		if e, ok := errors.AsType[*fault.Exception](run((*builder.Kernel).Log, x)); !ok || e.Rule != rule {
			t.Errorf("log of %v: got %v, want %v", x, e, rule)
		}
	}
}

func TestSineOfTooLargeAnAngleFaults(t *testing.T) {
	for _, x := range []float64{100001, -1e30, math.Inf(1)} {
		p, _, err := apply(newMachine(), (*builder.Kernel).Cos, dtype.F32, []uint64{0, floatBits(dtype.F32, x)})
		e, ok := errors.AsType[*fault.Exception](err)
		if !ok {
			t.Fatalf("cos of %v: got %v, want an exception", x, err)
		}
		if cause, _ := p.Cause(e); e.Lane != 1 || !strings.Contains(cause.Trap, "100,000") {
			t.Errorf("cos of %v: got %q in lane %d", x, cause.Trap, e.Lane)
		}
	}
}
