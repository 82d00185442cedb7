package machine_test

import (
	"context"
	"encoding/binary"
	"fmt"
	"math"
	"strings"
	"sync"
	"testing"
	"time"

	"example.com/lxsh/machine"
	"example.com/lxsh/machine/asm"
	"example.com/lxsh/machine/isa"
	"example.com/lxsh/machine/memory"
)

const elements = 65536

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func body(text string) isa.Entry { return must(asm.Body(text)) }

func words(n int, word func(i uint32) uint32) []byte {
	data := make([]byte, 0, 4*n)
	for i := range uint32(n) {
		data = binary.LittleEndian.AppendUint32(data, word(i))
	}
	return data
}

func input(m *machine.Machine, word func(i uint32) uint32) machine.Input {
	return machine.Input{Tile: must(m.PushTile(isa.QueueU, must(memory.TileOf(words(elements, word), nil))))}
}

func values(list ...uint64) []machine.Binding {
	args := make([]machine.Binding, len(list))
	for i, v := range list {
		args[i].Value = v
	}
	return args
}

func sevenths(i uint32) uint32 { return math.Float32bits(float32(i%251+1) / 7) }
func thirds(i uint32) uint32   { return math.Float32bits(float32(i%241+1) / 3) }
func hashed(i uint32) uint32   { return i * 2654435761 }

const matmul = `
	l.slli  lc1.uh, 8, ->t.d
	l.add   ta, t#1, ->u.d
	addi    zero, 0, ->t
	v.addi  zero.sw, 0, ->vu.w
.k:	v.lw.local [u#1.ud, t#1.ud<<2], ->vt.w
	v.lw    [tb, lc0<<2, t#1.ud<<8], ->vt.w
	v.fmadd vt#2.fs, vt#1.fs, vu#1.fs, ->vu.w
	addi    t#1, 1, ->t
	b.lt    t#1, ri0, .k
	v.sw    vu#1.sw, [to, lc0<<2, lc1.uh<<8]`

// kernels returns the blocks of docs/performance.md, set up on m.
func kernels(m *machine.Machine) map[string]machine.Block {
	x, y, data := input(m, sevenths), input(m, thirds), input(m, hashed)
	order := input(m, func(i uint32) uint32 { return i * (2*i + 1) % elements })
	region := must(m.Memory().Alloc(memory.Mapping{Data: words(elements, hashed)}))
	rows, out := []int64{64, 1024}, []machine.Output{{Bytes: 4 * elements}}
	return map[string]machine.Block{
		"saxpy": {Bounds: rows, Inputs: []machine.Input{x, y}, Args: values(uint64(math.Float32bits(1.7))), Outputs: out, Entry: body(`
			v.lw   [ta, lc0<<2, lc1.uh<<8], ->vt.w
			v.lw   [tb, lc0<<2, lc1.uh<<8], ->vu.w
			v.fmul vt#1.fs, ri0.fs, ->vt.w
			v.fadd vt#1.fs, vu#1.fs, ->vt.w
			v.sw   vt#1.sw, [to, lc0<<2, lc1.uh<<8]`)},
		"matmul": {Bounds: []int64{64, 64}, Inputs: []machine.Input{x, y}, Args: values(64), Outputs: []machine.Output{{Bytes: 4 * 4096}}, Entry: body(matmul)},
		"reduce": {Bounds: rows, Inputs: []machine.Input{data}, Results: []machine.Binding{{Reg: 2, Set: true}}, Entry: body(`
			v.lw    [ta, lc0<<2, lc1.uh<<8], ->vt.w
			v.rdadd vt#1.uw, ->ro0.d`)},
		"transpose": {Bounds: []int64{256, 256}, Inputs: []machine.Input{data}, Args: values(256), Outputs: out, Entry: body(`
			v.lw   [ta, lc0<<2, lc1.uh<<10], ->vt.w
			v.madd lc0.uh, ri0.uh, lc1.uh, ->vu.w
			v.sw   vt#1.sw, [to, vu#1.uw<<2]`)},
		"scatter": {Bounds: rows, Inputs: []machine.Input{data, order}, Outputs: out, Entry: body(`
			v.lw [ta, lc0<<2, lc1.uh<<8], ->vt.w
			v.lw [tb, lc0<<2, lc1.uh<<8], ->vu.w
			v.sw vt#1.sw, [to, vu#1.uw<<2]`)},
		"bridge": {Kind: isa.MPAR, Bounds: rows, Args: values(region.Addr()), Outputs: out, Entry: body(`
			v.lw.brg [ri0.ud, lc0<<2, lc1.uh<<8], ->t.d
			v.sw.brg t#1.ud, [to, lc0<<2, lc1.uh<<8]`)},
	}
}

// measure times a block.
func measure(b *testing.B, m *machine.Machine, block machine.Block, units int, unit string) {
	b.ReportAllocs()
	reportBest(b, units, unit, func() { must(m.Run(context.Background(), block)) })
}

// reportBest calls run again and again. Besides the mean it reports the best
// run, which a busy host disturbs least.
func reportBest(b *testing.B, units int, unit string, run func()) {
	best := time.Hour
	for b.Loop() {
		start := time.Now()
		run()
		best = min(best, time.Since(start))
	}
	b.ReportMetric(float64(best)/float64(units), "best-ns/"+unit)
}

func BenchmarkKernel(b *testing.B) {
	m := machine.New(machine.Config{Threads: 1})
	blocks := kernels(m)
	for _, name := range []string{"saxpy", "matmul", "reduce", "transpose", "bridge", "scatter"} {
		units := elements
		if name == "matmul" {
			units = 64 * 64 * 64
		}
		b.Run(name, func(b *testing.B) { measure(b, m, blocks[name], units, "element") })
	}
}

// BenchmarkInstruction times one instruction, repeated on ordinary data.
func BenchmarkInstruction(b *testing.B) {
	const repeats, groups = 64, 256
	const setup = `
		v.lw [ta, lc0<<2, lc1.uh<<8], ->vu.w
		v.lw [tb, lc0<<2, lc1.uh<<8], ->vu.w
		v.lh [tc, lc0<<1, lc1.uh<<7], ->vm.h
		v.lh [td, lc0<<1, lc1.uh<<7], ->vm.h
		l.addi ri0, 0, ->p
	`
	two := func(op, queue, t, w string) string {
		return fmt.Sprintf("v.%s %s#1.reuse.%s, %[2]s#2.reuse.%[3]s, ->vt.%s\n", op, queue, t, w)
	}
	three := func(queue, t, w string) string {
		return fmt.Sprintf("v.fmadd %s#1.reuse.%s, %[1]s#2.reuse.%[2]s, %[1]s#1.reuse.%[2]s, ->vt.%s\n", queue, t, w)
	}
	for _, c := range []struct{ name, text string }{
		{"f32 add", two("fadd", "vu", "fs", "w")},
		{"f32 fma", three("vu", "fs", "w")},
		{"f16 add", two("fadd", "vm", "fh", "h")},
		{"f16 fma", three("vm", "fh", "h")},
		{"bf16 add", two("fadd", "vm", "bf", "h")},
		{"bf16 fma", three("vm", "bf", "h")},
		{"f32 exp", "v.fexp vu#1.reuse.fs, ->vt.w\n"},
		{"i32 add", two("add", "vu", "sw", "w")},
		{"shuffle", "v.shfli.bfly vu#1.reuse.sw, 5, ->vt.w\n"},
		{"shuffle by lane", "v.shfl.idx vu#1.reuse.sw, zero, vu#2.reuse.uw, ->vt.w\n"},
		{"f32 sum", "v.rdfadd vu#1.reuse.fs, ->t.d\n"},
		{"f32 to f16", "v.fcvt.fp322fp16 vu#1.reuse.fs, ->vt.h\n"},
		{"load", "v.lw [ta, lc0<<2, lc1.uh<<8], ->vt.w\n"},
		{"store", "v.sw vu#1.reuse.sw, [to, lc0<<2, lc1.uh<<8]\n"},
	} {
		for _, mask := range []struct {
			name string
			p    uint64
		}{{"full", math.MaxUint64}, {"half", 0xAAAAAAAAAAAAAAAA}} {
			b.Run(c.name+"/"+mask.name, func(b *testing.B) {
				m := machine.New(machine.Config{Threads: 1})
				// Pairs of 16-bit values that are ordinary as f16 and as bf16.
				halves := func(i uint32) uint32 { return 0x3C003C00 | hashed(i)&0x03FF03FF }
				measure(b, m, machine.Block{
					Entry: body(setup + strings.Repeat(c.text, repeats)), Bounds: []int64{64, groups}, Args: values(mask.p),
					Inputs:  []machine.Input{input(m, thirds), input(m, sevenths), input(m, halves), input(m, halves)},
					Outputs: []machine.Output{{Bytes: 256 * groups}},
				}, repeats*groups, "instruction")
			})
		}
	}
}

// BenchmarkCopy shows how time and bookkeeping (B/op) grow with the data.
func BenchmarkCopy(b *testing.B) {
	for _, size := range []int{256 << 20 / 100, 256 << 20 / 10, 256 << 20} {
		b.Run(fmt.Sprintf("%.1fMB", float64(size)/(1<<20)), func(b *testing.B) {
			m, rows := machine.New(machine.Config{}), size/(64<<10)
			mapping := memory.Mapping{Data: words(rows<<14, hashed)}
			src, dst := must(m.Memory().Alloc(mapping)), must(m.Memory().Alloc(mapping))
			measure(b, m, machine.Block{Kind: isa.MPAR, Bounds: []int64{1 << 14, int64(rows)}, Args: values(src.Addr(), dst.Addr()), Entry: body(`
				v.lw.brg [ri0.ud, lc0<<2, lc1.uh<<16], ->t.d
				v.sw.brg t#1.ud, [ri1.ud, lc0<<2, lc1.uh<<16]`)}, rows<<16, "byte")
		})
	}
}

// BenchmarkThreads compares a long block on one thread, on all cores, and on
// as many machines side by side.
func BenchmarkThreads(b *testing.B) {
	long := func(threads int) func() {
		m := machine.New(machine.Config{Threads: threads})
		block := machine.Block{
			Entry: body(matmul), Bounds: []int64{64, 1000}, Args: values(1000),
			Inputs: []machine.Input{input(m, sevenths), input(m, thirds)}, Outputs: []machine.Output{{Bytes: 256 * 1000}},
		}
		return func() { must(m.Run(context.Background(), block)) }
	}
	cores := machine.New(machine.Config{}).Config().Threads
	for _, c := range []struct {
		name              string
		machines, threads int
	}{{"serial", 1, 1}, {"spread", 1, cores}, {"side by side", cores, 1}} {
		b.Run(c.name, func(b *testing.B) {
			var runs []func()
			for range c.machines {
				runs = append(runs, long(c.threads))
			}
			for b.Loop() {
				var wg sync.WaitGroup
				for _, run := range runs {
					wg.Go(run)
				}
				wg.Wait()
			}
			b.ReportMetric(b.Elapsed().Seconds()*1e3/float64(b.N*c.machines), "ms/block")
		})
	}
}
