package oracle

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"reflect"
	"slices"
	"testing"

	"example.com/lxsh/machine"
	"example.com/lxsh/machine/asm"
	"example.com/lxsh/machine/floats"
	"example.com/lxsh/machine/isa"
	"example.com/lxsh/machine/memory"
)

const (
	probeRegion = 0x4000_0000
	probeFiller = 0xA5
	probeStart  = 0x7FF0_0000_7F80_FC01 // a result's start value: signalling NaNs, which a fold would change
)

// probe is a body around one instruction, whose data is in vt#1 and whose
// addresses are in vu#1.
type probe struct {
	op   *isa.Op
	as   isa.Type
	body *isa.Body
}

func newProbe(op *isa.Op, as isa.Type) probe {
	in := probeInstruction(op, as)
	before, after := "", ""
	switch width := isa.WidthName(max(op.Size, 1)); {
	case op.Class == isa.LoadBridge:
		after = fmt.Sprintf("v.s%s.brg t#1.ud, [to, lc0.uh<<3]", width)
	case op.Class == isa.StoreBridge:
		before, in.Src[0] = fmt.Sprintf("v.l%s.brg [ta, lc0.uh<<3], ->t.d", width), reg(isa.T, 1, isa.UD)
	case in.Dest.File == isa.VM:
		after = fmt.Sprintf("l.subi zero, 1, ->p\nv.sd vm#1.%v, [to, lc0<<3]", isa.Unsigned(in.Dest.Size))
	}
	text := fmt.Sprintf(`
		v.l%s [ta, lc0<<%d], ->vt.%[1]s
		v.ld [tb, lc0<<3], ->vu.d
		l.addi ri0, 0, ->p
		%[3]s
		%v
		%s`, isa.WidthName(as.Size()), log2(as.Size()), before, in, after)
	return probe{op, as, must(asm.Assemble("", text)).Bodies[0]}
}

func probeInstruction(op *isa.Op, as isa.Type) *isa.Instruction {
	in := &isa.Instruction{Op: op, Base: reg(isa.VU, 1, isa.UD)}
	numbers := 0
	for _, arg := range op.Args {
		if arg.Kind == isa.SourceArg && !arg.Optional {
			in.Src = append(in.Src, reg(isa.VT, 1, as))
		} else if arg.Kind == isa.ImmediateArg {
			in.Imm[numbers] = 4 >> numbers
			numbers++
		}
	}
	if op.Dest != isa.NoDest {
		in.Dest = isa.Dest{Reg: isa.Reg{File: isa.VM}, Size: max(as.Size(), op.Size)}
	}
	switch op.Class {
	case isa.Reduce:
		in.Dest = isa.Dest{Reg: isa.Reg{File: isa.RO}, Size: 8}
	case isa.LoadBridge:
		in.Dest = isa.Dest{Reg: isa.Reg{File: isa.T}, Size: 8}
	case isa.MaskSelect:
		in.Src[0] = reg(isa.P, 0, isa.UD)
	case isa.QueuePush, isa.QueuePop:
		in.Src[0] = reg(isa.RI, 1, isa.UD)
	}
	if c := op.Conversion; c != nil {
		in.From, in.To = isa.ParseElementType(as.String()), isa.ParseElementType(map[bool]string{true: "e4m3", false: "u8"}[c.ToFloat])
		in.Dest.Size = 1
	}
	return in
}

// outcome is all that a probe leaves behind.
type outcome struct {
	cstate, result uint64
	memory, output []byte
	written        [isa.Lanes]bool // the first byte of each lane's output
	fifo           []uint64
}

// run gives the lanes that are on harmless data and addresses. The others get
// the data idle and, if wild, addresses that fault.
func (p probe) run(t *testing.T, lanes int, mask, idle uint64, wild bool) outcome {
	harmless := uint64(1)
	if f := p.as.Format(); f != nil {
		harmless = f.Convert(&floats.Env{}, floats.FP64, math.Float64bits(1))
	}
	var data, addresses []byte
	for lane := range isa.Lanes {
		value, address := harmless, uint64(probeRegion+8*lane)
		if lane >= lanes || mask>>lane&1 == 0 {
			value, address = idle, address+uint64(weightIf(wild, 1<<20+1))
		}
		data = binary.LittleEndian.AppendUint64(data, value)[:len(data)+p.as.Size()]
		addresses = binary.LittleEndian.AppendUint64(addresses, address)
	}
	m := machine.New(machine.Config{})
	region := must(m.Memory().Alloc(memory.Mapping{Data: bytes.Repeat([]byte{probeFiller}, 8*isa.Lanes), Addr: probeRegion, Fixed: true}))
	fifo := must(m.Memory().NewFIFO(isa.Lanes))
	r, err := m.Run(t.Context(), machine.Block{
		Kind: isa.MPAR, Entry: isa.Entry{Body: p.body}, Bounds: []int64{int64(lanes)},
		Inputs: []machine.Input{{Data: data}, {Data: addresses}}, Outputs: []machine.Output{{Bytes: 8 * isa.Lanes}},
		Args: []machine.Binding{{Value: mask}, {Value: fifo.Addr()}}, Results: []machine.Binding{{Reg: firstResult, Value: probeStart, Set: true}},
	})
	if err != nil {
		t.Fatalf("%d lanes, mask %#x: %v\n%s", lanes, mask, err, p.body.Program.Source)
	}
	o := outcome{cstate: must(m.SSR(isa.CSTATE)), result: m.Reg(firstResult), memory: region.Bytes(), output: r.Outputs()[0].Bytes(), fifo: fifo.Words()}
	for lane := range o.written {
		o.written[lane] = r.Outputs()[0].FirstUnwritten(8*lane, 1) < 0
	}
	return o
}

func (p probe) check(t *testing.T, lanes int, mask uint64) {
	ignoresMask := p.op.Class == isa.Move || p.op.Class == isa.MaskSelect
	fail := func(format string, args ...any) {
		t.Fatalf("%s of %v, %d lanes, mask %#x: %s", p.op.Name, p.as, lanes, mask, fmt.Sprintf(format, args...))
	}
	poison := uint64(1)<<(8*p.as.Size()-1) - 1
	if f := p.as.Format(); f != nil {
		poison = min(f.Largest(false)+2, poison) // a signalling NaN, if the format has one
	}
	calm, poisoned := p.run(t, lanes, mask, 0, false), p.run(t, lanes, mask, poison, true)
	if ignoresMask || p.op.Class == isa.Shuffle { // these do read lanes that are off
		poisoned.output = calm.output
	}
	if !reflect.DeepEqual(calm, poisoned) {
		fail("what the idle lanes hold matters:\n%+v\n%+v", calm, poisoned)
	}
	for lane := range isa.Lanes {
		exists := lane < lanes
		switch element := func(b []byte) []byte { return b[8*lane:][:8] }; {
		case exists && mask>>lane&1 == 1:
		case bytes.Count(element(calm.memory), []byte{probeFiller}) != 8:
			fail("lane %d wrote to memory", lane)
		case calm.written[lane] && (!exists || p.op.Class == isa.LoadBridge):
			fail("lane %d wrote to the tile", lane)
		case slices.Max(element(calm.output)) != 0 && !ignoresMask:
			fail("lane %d got %x", lane, element(calm.output))
		}
	}
	if mask<<(isa.Lanes-lanes) == 0 && (poisoned.cstate != 0 || poisoned.result != probeStart || len(poisoned.fifo) != 0) {
		fail("with no lane on, it left %+v", poisoned)
	}
}

// The expectations here are the architecture's own words, not the model's.
func TestIdleLanesDoNothing(t *testing.T) {
	t.Parallel()
	for _, op := range isa.Ops() {
		if op.Form != isa.Vector && (op.Form != isa.Long || testing.Short() || op.Class == isa.Stop) {
			continue
		}
		types := []isa.Type{isa.SB, isa.UW, isa.SD}
		if op.Args[0].Types == isa.FloatTypes {
			types = isa.FloatTypes.List()
		} else if op.Size != 0 || op.Class == isa.QueuePush || op.Class == isa.QueuePop {
			types = []isa.Type{isa.SD}
		}
		for _, as := range types {
			p := newProbe(op, as)
			p.check(t, 64, 0)
			p.check(t, 64, 0x8421_00FF_5A5A_F0F6)
			p.check(t, 37, ^uint64(0))
			p.check(t, 37, ^uint64(1<<37-1))
		}
	}
}
