package floats_test

import (
	"testing"

	"example.com/lxsh/machine/floats"
)

// BenchmarkOperations times nearest-even, which has short cuts, and
// toward-zero, which always takes the integer arithmetic.
func BenchmarkOperations(b *testing.B) {
	for _, f := range []*floats.Format{floats.FP64, floats.FP32, floats.FP16} {
		x, y := f.FromFloat64(&floats.Env{}, 1.7), f.FromFloat64(&floats.Env{}, -0.3)
		run := func(name string, op operation) {
			for mode, modeName := range []string{"rne", "rtz"} {
				b.Run(f.Name+"/"+name+"/"+modeName, func(b *testing.B) {
					b.ReportAllocs()
					e := floats.Env{Mode: floats.Mode(mode)}
					for b.Loop() {
						op(&e)
					}
				})
			}
		}
		run("add", func(e *floats.Env) uint64 { return f.Add(e, x, y) })
		run("mul", func(e *floats.Env) uint64 { return f.Mul(e, x, y) })
		run("fma", func(e *floats.Env) uint64 { return f.MulAdd(e, x, y, x) })
		run("div", func(e *floats.Env) uint64 { return f.Div(e, x, y) })
		run("sqrt", func(e *floats.Env) uint64 { return f.Sqrt(e, x) })
		run("exp", func(e *floats.Env) uint64 { return f.Exp(e, x) })
		run("max", func(e *floats.Env) uint64 { return f.Max(e, x, y) })
	}
}
