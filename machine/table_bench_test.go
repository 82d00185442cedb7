package machine_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"example.com/lxsh/internal/storage"
	"example.com/lxsh/machine"
	"example.com/lxsh/machine/floats"
	"example.com/lxsh/machine/isa"
	"example.com/lxsh/machine/memory"
)

// tableCase is one way to use a row of the instruction table. Its sources are
// vu#1 and vu#2, which hold ordinary values of a type.
type tableCase struct {
	name, text string
	data       *isa.ElementType
	size       int // size is the width of the sources, in bytes.
}

// BenchmarkTable times every vector instruction in every type, and every
// conversion between the common types in every mode. It reports each as a
// multiple of an f32 add that is timed beside it, which a busy host disturbs least.
func BenchmarkTable(b *testing.B) {
	add := arithmeticCases(isa.Lookup("v.fadd"), isa.FS)[0].prepare()
	for _, op := range isa.Ops() {
		for _, c := range casesOf(op) {
			b.Run(c.name, func(b *testing.B) {
				run, best, bestAdd := c.prepare(), time.Hour, time.Hour
				for b.Loop() {
					best, bestAdd = min(best, run()), min(bestAdd, add())
				}
				b.ReportMetric(float64(best)/(tableRepeats*tableGroups), "ns/op")
				b.ReportMetric(float64(best)/float64(bestAdd), "adds")
			})
		}
	}
}

const tableRepeats, tableGroups = 64, 16

// prepare returns a function that times one block of the instruction.
func (c tableCase) prepare() func() time.Duration {
	m, rng := machine.New(machine.Config{Threads: 1}), rand.New(rand.NewPCG(1, 2))
	source := func() machine.Input {
		data := make([]byte, tableGroups*isa.Lanes*c.size)
		for at, step := 0, c.data.Bits/8; at < len(data); at += step {
			value := 1 + rng.Uint64N(100)
			if c.data.Format != nil {
				value = c.data.Format.FromFloat64(new(floats.Env), 0.25+4*rng.Float64())
			}
			storage.Put(data[at:], step, value)
		}
		return machine.Input{Tile: must(m.PushTile(isa.QueueU, must(memory.TileOf(data, nil))))}
	}
	setup := fmt.Sprintf(`
		v.madd lc1.uh, lb0.uh, lc0.uh, ->vm.w
		v.l%[1]s [ta, vm#1.reuse.uw<<%[2]d], ->vu.%[1]s
		v.l%[1]s [tb, vm#1.reuse.uw<<%[2]d], ->vu.%[1]s
		v.xori vm#1.reuse.uw, 21, ->vn.w
		v.add  ri0.ud, vn#1.uw<<3, ->vn.d
	`, isa.WidthName(c.size), shiftOf(c.size))
	region := must(m.Memory().Alloc(memory.Mapping{Size: tableGroups * isa.Lanes * 8}))
	block := machine.Block{
		Kind: isa.MPAR, Entry: body(setup + strings.Repeat(c.text+"\n", tableRepeats)), Bounds: []int64{isa.Lanes, tableGroups},
		Inputs: []machine.Input{source(), source()}, Args: values(region.Addr(), must(m.Memory().NewFIFO(isa.Lanes)).Addr()),
	}
	return func() time.Duration {
		start := time.Now()
		must(m.Run(context.Background(), block))
		return time.Since(start)
	}
}

func shiftOf(size int) int { return [...]int{1: 0, 2: 1, 4: 2, 8: 3}[size] }

func casesOf(op *isa.Op) (cases []tableCase) {
	switch {
	case op.Form != isa.Vector:
		return nil
	case op.Conversion != nil:
		return conversionCases(op)
	case op.Has(isa.Loads | isa.Stores):
		return accessCases(op)
	}
	types := []isa.Type{isa.SB, isa.SH, isa.SW, isa.SD}
	if op.Float() {
		types = isa.FloatTypes.List()
	}
	for _, t := range types {
		cases = append(cases, arithmeticCases(op, t)...)
		for _, count := range []int{2, 4} {
			if packed, ok := t.PackedBy(count); ok && op.Packed != nil {
				cases = append(cases, arithmeticCases(op, packed)...)
			}
		}
	}
	return cases
}

func arithmeticCases(op *isa.Op, t isa.Type) []tableCase {
	var operands []string
	for i, arg := range op.Args {
		switch {
		case arg.Kind != isa.SourceArg && op.Operation == "rev":
			operands = append(operands, fmt.Sprint(map[int]int{1: 8 * t.Size(), 2: 1}[i]))
		case arg.Kind != isa.SourceArg:
			operands = append(operands, fmt.Sprint(i+2))
		case op.Class == isa.MaskSelect && i == 0, op.Class == isa.Shuffle && len(op.Args) == 3 && i == 1:
			operands = append(operands, "lb1")
		default:
			operands = append(operands, fmt.Sprintf("vu#%d.reuse.%v", 1+i%2, t))
		}
	}
	dest := "vt." + isa.WidthName(t.Size())
	if op.Class == isa.Reduce {
		dest = "t.d"
	}
	plain := tableCase{op.Name + "/" + t.String(), fmt.Sprintf("%s %s, ->%s", op.Name, strings.Join(operands, ", "), dest), t.Unpacked().Element(), t.Size()}
	cases := []tableCase{plain}
	if op.Saturates {
		cases = append(cases, plain.with("sat"))
	}
	if op.Rounds {
		cases = append(cases, plain.with("rtz"))
	}
	return cases
}

func (c tableCase) with(option string) tableCase {
	c.name, c.text = c.name+"/"+option, c.text+", "+option
	return c
}

func conversionCases(op *isa.Op) (cases []tableCase) {
	common := strings.Fields("fp64 fp32 fp16 bf16 e4m3 e5m2 s64 s32 u32 s16 s8 u8 fp16x2 bf16x2 e4m3x2 e4m3x4 e2m1x2 s8x4")
	for _, fromName := range common {
		for _, toName := range common {
			from, to := isa.ParseElementType(fromName), isa.ParseElementType(toName)
			sources := to.Count / from.Count
			if (from.Format != nil) != op.Conversion.FromFloat || (to.Format != nil) != op.Conversion.ToFloat || from == to ||
				sources != 1 && sources != 2 || from.Bits < 8 {
				continue
			}
			name := fmt.Sprintf("%s.%s2%s", op.Name, from.Name, to.Name)
			operands := []string{"vu#1.reuse", "vu#2.reuse"}[:sources]
			plain := tableCase{name, fmt.Sprintf("%s %s, ->vt", name, strings.Join(operands, ", ")), from, from.Size()}
			cases = append(cases, plain, plain.with("sat"))
			for mode := isa.RTZ; op.Float() && mode <= isa.RTO; mode++ {
				cases = append(cases, plain.with(mode.String()))
			}
		}
	}
	return cases
}

// accessCases reach global memory in a row, and through the shuffled addresses in vn#1.
func accessCases(op *isa.Op) []tableCase {
	size := max(op.Size, 1)
	width, data := isa.WidthName(size), "vu#1.reuse."+isa.Unsigned(size).String()
	one := func(pattern, format string, args ...any) tableCase {
		return tableCase{op.Name + "/" + pattern, fmt.Sprintf(format, args...), isa.Unsigned(size).Element(), size}
	}
	both := func(format string) []tableCase {
		const scattered = "[vn#1.reuse.ud]"
		if op.Addressing != isa.RegisterOffset {
			return []tableCase{one("scattered", format, scattered)}
		}
		return []tableCase{one("row", format, fmt.Sprintf("[ri0.ud, %s, lc1.uh<<9]", op.LaneTerm())), one("scattered", format, scattered)}
	}
	switch op.Class {
	case isa.Load:
		return both(op.Name + " %s, ->vt." + width)
	case isa.Store:
		return both(op.Name + " " + data + ", %s")
	case isa.LoadBridge: // A pair is timed under the name of its load.
		return both(op.Name + " %[1]s, ->t.d\nv.s" + width + ".brg t#1.ud, %[1]s")
	case isa.Atomic:
		if op.Dest == isa.NoDest {
			return both(op.Name + " %s, " + data)
		}
		return both(op.Name + " %s, " + data + ", ->vt." + width)
	case isa.QueuePush: // So is a push and its pop.
		return []tableCase{one("fifo", "v.qpush ri1.ud, %s, ->vt.d\nv.qpop ri1.ud, ->vt.d", data)}
	}
	return nil
}
