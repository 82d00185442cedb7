package vector

import (
	"math"

	"example.com/lxsh/machine/internal/simd"
	"example.com/lxsh/machine/isa"
	"example.com/lxsh/machine/memory"
)

// This file takes the engine from one group to the next.

// endGroup follows a bstop. The last group's state stays to be looked at.
func (e *Engine) endGroup(s *step) {
	if e.system.written != 0 {
		e.totals.takeSSRs(&e.system.ssrs, e.system.written)
	}
	if e.position+1 == e.endPosition {
		e.done, e.stopStep, e.pc = true, 0, s.pc
		return
	}
	e.position++
	awaited := e.position == e.stopPosition
	if awaited {
		e.stopStep = 0
	}
	// In a sequential block the next group goes on with the same system registers.
	if b := &e.block; e.code.parallel {
		if awaited || e.system.written != 0 || e.code.usesSSRs || b.Pausable || e.event != nil {
			e.system.reset(b.SSRs)
		} else {
			e.system.inherited = e.system.known != 0
		}
	}
	if b := &e.block; b.Order.Kind != Forward || b.Grid.DR {
		e.startGroupAtPosition()
		return
	}
	// Counting on spares most groups the divisions of startGroupAtPosition.
	bounds := &e.block.Grid.Bounds
	lc0, lc1, lc2 := int(e.counter(0).base)+isa.Lanes, int(e.scalars[slotLC+1]), int(e.scalars[slotLC+2])
	if lc0 >= bounds[0] {
		lc0, lc1 = 0, lc1+1
	}
	if lc1 == bounds[1] {
		lc1, lc2 = 0, lc2+1
	}
	e.startGroup(e.position, min(isa.Lanes, bounds[0]-lc0), lc0, lc1, lc2)
}

func (e *Engine) startGroupAtPosition() {
	grid := &e.block.Grid
	id := e.block.Order.Group(e.position, grid.Groups)
	lc, lanes := grid.first(id)
	e.startGroup(id, lanes, lc[0], lc[1], lc[2])
	if grid.DR {
		e.setFlatCounters(lc)
	}
}

// startGroup starts a group whose lane 0 has the given loop counters.
func (e *Engine) startGroup(id, lanes, lc0, lc1, lc2 int) {
	b, exists := &e.block, LaneMask(lanes)
	e.id, e.lanes, e.exists, e.pc = id, lanes, exists, b.Entry
	e.scalars[slotP], e.scalars[slotLC+1], e.scalars[slotLC+2] = exists, uint64(lc1), uint64(lc2)
	e.setCounter(0, lc0, 1)
	e.occupancy = occupancy{}
	clear(e.pushes[:counterQueue])
	e.groupStart, e.stepLimit = e.steps, e.steps+min(b.MaxSteps, math.MaxInt64)
	e.bridge.Reset()
	e.mem.NextGroup()
}

// counter returns the register of lc0, or under DR that of lc1 or lc2.
func (g *Group) counter(i int) *vectorRegister { return &g.vectors[counterQueue][i] }

func (e *Engine) setCounter(i, first int, stride uint64) {
	r := e.counter(i)
	r.lanes, r.affine, r.size, r.base, r.stride, r.on = nil, true, 8, uint64(first), stride, e.exists
}

// setFlatCounters serves DR, where a group may run over the end of a row. Lc
// holds the counters of lane 0.
func (e *Engine) setFlatCounters(lc [3]int) {
	bounds := e.block.Grid.Bounds
	if lc[0]+e.lanes <= bounds[0] {
		e.setCounter(1, lc[1], 0)
		e.setCounter(2, lc[2], 0)
		return
	}
	bytes := &e.registerBytes[counterQueue]
	for i := range lc {
		*e.counter(i) = vectorRegister{lanes: simd.Ptr(&bytes[i]), size: 8}
		clear(bytes[i][8*e.lanes:])
	}
	for lane := range e.lanes {
		for i := range lc {
			memory.Put(bytes[i][8*lane:], 8, uint64(lc[i]))
		}
		lc[0]++
		if lc[0] == bounds[0] {
			lc[0], lc[1] = 0, lc[1]+1
		}
		if lc[1] == bounds[1] {
			lc[1], lc[2] = 0, lc[2]+1
		}
	}
}
