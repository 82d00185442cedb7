package oracle

import (
	"bytes"
	"math/rand/v2"
	"testing"

	"example.com/lxsh/machine"
	"example.com/lxsh/machine/fault"
	"example.com/lxsh/machine/isa"
	"example.com/lxsh/machine/memory"
)

// The stretches of global memory that generated programs use.
const (
	inputBytes  = 5000
	outputBytes = 9000
	atomicBytes = 640
	stackBytes  = 1024
	scaleBytes  = 1024
)

// nearText is an address that the encoding of a .pcr access can reach.
const nearText = 0x8000

// world is a model and some machines that the host keeps in the same state.
type world struct {
	t     *testing.T
	model *model
	rigs  []*rig
	*generator

	stackTop uint64
	pointers [isa.GGPRCount]uint64 // A program that faults may leave its own values in these.
}

// rig is a machine, with its FIFO and what its programs have written.
type rig struct {
	*machine.Machine
	fifo   memory.FIFO
	output [2]bytes.Buffer
}

func must[T any](v T, err error) T {
	check(err)
	return v
}

// check is for the host's own calls, which no test expects to fail.
func check(err error) {
	if err != nil {
		panic(err)
	}
}

func newDice(seed uint64) *dice { return &dice{Rand: rand.New(rand.NewPCG(seed, 0))} }

func (d *dice) config() machine.Config {
	c := machine.Config{MaxSteps: 3000, MaxGroups: 1 << 20, MaxBlocks: 50, Threads: 1}
	c.Order = machine.Order{Kind: oneOf(d, machine.Forward, machine.Forward, machine.Reverse, machine.Shuffle), Seed: d.Uint64()}
	percent := oneOf(d, 0, 0, 0, 50, 100)
	for _, rule := range fault.Rules() {
		if rule.Ignorable() && d.chance(percent) {
			c.Ignore = c.Ignore.With(rule)
		}
	}
	if d.chance(8) {
		c.Traps = must(fault.ParseTraps(oneOf(d, "invalid", "divide_by_zero", "overflow", "underflow"), oneOf(d, "divide_by_zero", "underflow", "inexact")))
	}
	d.choose(choice{30, func() {}},
		choice{1, func() { c.MaxSteps = 1 + d.Uint64N(80) }}, choice{1, func() { c.MaxGroups = 1 + d.IntN(3) }}, choice{1, func() { c.MaxBlocks = 1 + d.IntN(2) }})
	return c
}

// newWorld sets up a machine for each config, and a model with the first.
func newWorld(t *testing.T, d *dice, configs ...machine.Config) *world {
	w := &world{t: t, model: newModel(configs[0])}
	w.generator = &generator{dice: d, model: w.model, ops: isa.Ops(), contents: map[*tile]isa.Type{}, inputAs: d.dataType()}
	slots := oneOf(d, 1, 5, 64, 128)
	for _, c := range configs {
		m := machine.New(c)
		r := &rig{Machine: m, fifo: must(m.Memory().NewFIFO(slots))}
		m.SetOutput(&r.output[0], &r.output[1])
		w.rigs = append(w.rigs, r)
	}
	w.model.fifos[w.rigs[0].fifo.Addr()] = &fifo{slots: slots}
	w.setReg(fifoPointer, w.rigs[0].fifo.Addr())
	w.mapStretch(inputPointer, 0x4000_0000, d.data(w.inputAs, inputBytes), true)
	w.mapStretch(outputPointer, oneOf[uint64](d, nearText, nearText, 0x5000_0000, 0xFFFF_F000, 0x7000_0000_0000), d.data(d.dataType(), outputBytes), false)
	w.mapStretch(atomicPointer, 0x6000_0000, d.data(isa.SW, atomicBytes), false)
	w.mapStretch(scalePointer, 0x6800_0000, d.scales(), true)
	w.mapStretch(stackPointer, 0x6900_0000, d.data(isa.UD, stackBytes), false)
	w.stackTop = w.model.ggprs[stackPointer] + stackBytes
	w.setSSR(isa.BLOCKID, d.Uint64N(9))
	w.pointers = w.model.ggprs
	return w
}

// mapStretch maps data as one region or as two that touch, and points a GGPR at it.
func (w *world) mapStretch(pointer isa.GGPR, addr uint64, data []byte, mayBeReadOnly bool) {
	addr += oneOf[uint64](w.dice, 0, 0, 8, 4040)
	w.setReg(pointer, addr)
	cut := oneOf(w.dice, 0, 0, w.IntN(len(data)), w.IntN(300))
	if cut > 0 {
		w.mapRegion(addr, data[:cut], mayBeReadOnly && w.chance(50))
	}
	w.mapRegion(addr+uint64(cut), data[cut:], mayBeReadOnly && w.chance(50))
}

func (w *world) mapRegion(addr uint64, data []byte, readOnly bool) {
	r := &region{addr, make([]cell, len(data))}
	mapping := memory.Mapping{Size: len(data), Addr: addr, Fixed: true, ReadOnly: readOnly, Unwritten: !readOnly && w.chance(3)}
	if !mapping.Unwritten {
		mapping.Data = data
	}
	for i, v := range mapping.Data {
		r.bytes[i] = cell{v, true, readOnly}
	}
	w.model.regions = append(w.model.regions, r)
	for _, m := range w.rigs {
		must(m.Memory().Alloc(mapping))
	}
}

func (w *world) setReg(r isa.GGPR, v uint64) {
	w.model.ggprs[r] = v
	for _, m := range w.rigs {
		check(m.SetReg(r, v))
	}
}

func (w *world) setSSR(id isa.SSR, v uint64) {
	w.model.ssrs[id] = v
	for _, m := range w.rigs {
		check(m.SetSSR(id, v))
	}
}

// pushTile pushes a tile that holds data, but for the bytes from hole to holeEnd.
func (w *world) pushTile(q isa.TileQueue, data []byte, hole, holeEnd int) *tile {
	unwritten := func(i int) bool { return i >= hole && i < holeEnd }
	t := newTile(max(256, 2<<log2(len(data)-1)))
	for i, v := range data {
		if !unwritten(i) {
			t.bytes[i] = cell{value: v, written: true}
		}
	}
	w.model.tiles[q] = pushed(w.model.tiles[q], t, isa.TileQueueDepth)
	for _, m := range w.rigs {
		must(m.PushTile(q, must(memory.TileOf(data, unwritten))))
	}
	return t
}

// stir gives the next program new tiles and values to work on.
func (w *world) stir() {
	for range 2 {
		as, size := w.dataType(), oneOf(w.dice, 256, 512, 1024, 1024, 4096, 100+w.IntN(2000))
		hole := oneOf(w.dice, size, size, size, w.IntN(size))
		w.contents[w.pushTile(isa.TileQueue(w.IntN(4)), w.data(as, size), hole, hole+1+w.IntN(70))] = as
	}
	for i := range isa.GGPR(4) {
		w.setReg(firstValue+i, w.scalar())
		w.setReg(firstResult+i, w.scalar())
	}
	for _, r := range []isa.GGPR{inputPointer, outputPointer, atomicPointer, fifoPointer, scalePointer} {
		w.setReg(r, w.pointers[r])
	}
	w.setReg(stackPointer, w.stackTop)
	w.setReg(rowStride, oneOf[uint64](w.dice, 4, 8, 16))
	w.setReg(maskValue, w.mask())
	w.setReg(boundValue, w.Uint64N(65))
	w.setReg(sizeValue, 256<<w.IntN(5))
	w.setReg(strideValue, oneOf(w.dice, 0, 3, 64, 64, 100, 256, ^uint64(31)))
	w.setReg(movePointer, w.model.ggprs[oneOf(w.dice, inputPointer, outputPointer)]+w.Uint64N(inputBytes))
	if w.chance(70) {
		w.setSSR(isa.CSTATE, oneOf(w.dice, 0, 0, 0, w.Uint64N(32), w.Uint64N(256))<<isa.FlagsShift)
	}
}
