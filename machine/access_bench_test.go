package machine_test

import (
	"strings"
	"testing"

	"example.com/lxsh/machine"
	"example.com/lxsh/machine/fault"
	"example.com/lxsh/machine/isa"
	"example.com/lxsh/machine/memory"
)

// BenchmarkAccess times accesses to global memory whose lanes lie apart, in
// both kinds of memory block. The address in vu#1 is a permutation of a
// region's words. The cases that ignore lane-overlap show what that rule costs.
func BenchmarkAccess(b *testing.B) {
	const repeats, groups = 8, elements / isa.Lanes
	const (
		setup   = "v.lw [ta, lc0<<2, lc1.uh<<8], ->vm.w\nv.add ri0.ud, vm#1.reuse.uw<<2, ->vu.d\n"
		gather  = "v.lw [vu#1.reuse.ud], ->vt.w\n"
		scatter = "v.sw vm#1.reuse.uw, [vu#1.reuse.ud]\n"
	)
	for _, c := range []struct {
		name, text string
		ignore     fault.Set
	}{
		{name: "gather", text: gather},
		{name: "scatter", text: scatter},
		{name: "atomic store", text: "v.sw.add [vu#1.reuse.ud], vm#1.reuse.uw\n"},
		{name: "atomic load", text: "v.lw.add [vu#1.reuse.ud], vm#1.reuse.uw, ->vt.w\n"},
		{name: "update", text: gather + scatter},
		{name: "update, overlap ignored", text: gather + scatter, ignore: fault.SetOf(fault.LaneOverlap)},
	} {
		for _, kind := range []isa.BlockKind{isa.MPAR, isa.MSEQ} {
			b.Run(c.name+"/"+kind.String(), func(b *testing.B) {
				m := machine.New(machine.Config{Threads: 1, Ignore: c.ignore})
				region := must(m.Memory().Alloc(memory.Mapping{Size: 4 * elements}))
				measure(b, m, machine.Block{
					Kind: kind, Entry: body(setup + strings.Repeat(c.text, repeats)), Bounds: []int64{isa.Lanes, groups}, Args: values(region.Addr()),
					Inputs: []machine.Input{input(m, func(i uint32) uint32 { return i * (2*i + 1) % elements })},
				}, repeats*groups, "access")
			})
		}
	}
}

// BenchmarkLaunch times what a block and a group cost beyond their instructions.
func BenchmarkLaunch(b *testing.B) {
	for _, c := range []struct {
		name    string
		groups  int
		outputs []machine.Output
	}{
		{"one group", 1, nil},
		{"one group and a tile of 4 KB", 1, []machine.Output{{Bytes: 4 << 10}}},
		{"one group and a tile of 256 KB", 1, []machine.Output{{Bytes: 256 << 10}}},
		{"many groups", 4096, nil},
	} {
		b.Run(c.name, func(b *testing.B) {
			block := machine.Block{Entry: body("bstop"), Bounds: []int64{isa.Lanes, int64(c.groups)}, Outputs: c.outputs}
			measure(b, machine.New(machine.Config{Threads: 1}), block, c.groups, "group")
		})
	}
}
