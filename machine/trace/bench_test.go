package trace_test

import (
	"io"
	"testing"

	"example.com/lxsh/machine"
	"example.com/lxsh/machine/asm"
	"example.com/lxsh/machine/cover"
	"example.com/lxsh/machine/trace"
)

// BenchmarkScalarBlock measures what each observer adds to the shortest blocks,
// of which compiled code runs millions.
func BenchmarkScalarBlock(b *testing.B) {
	p := must(asm.Assemble("", "count: BSTART.STD COND, count\nsubi a0, 1, ->a0\nsetc.ne a0, zero"))
	for name, observers := range map[string][]machine.Observer{
		"plain": nil,
		"stats": {new(trace.Meter).Observer(nil)},
		"cover": {new(cover.Profile).Observer(nil)},
		"file":  {trace.NewWriter(io.Discard)},
	} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			m := machine.New(machine.Config{Observers: observers, MaxBlocks: b.N})
			must(m.Call(b.Context(), p, machine.CallOptions{Args: []uint64{uint64(b.N)}}))
		})
	}
}
