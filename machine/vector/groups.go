package vector

import (
	"example.com/lxsh/internal/storage"
	"example.com/lxsh/machine/internal/simd"
	"example.com/lxsh/machine/isa"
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
	if e.code.parallel {
		if awaited || e.system.written != 0 || e.code.usesSSRs || e.block.Pausable || e.event != nil {
			e.system.reset(e.block.SSRs)
		}
		e.system.inherited = e.system.known != 0
	}
	if !e.countsOn {
		e.startGroupAtPosition()
		return
	}
	// Counting on spares most groups the divisions of startGroupAtPosition.
	bounds, lc0 := &e.block.Grid.Bounds, e.counter(0)
	first := int(lc0.base) + isa.Lanes
	if first >= bounds[0] {
		first = 0
		e.scalars[slotLC+1]++
		if e.scalars[slotLC+1] == uint64(bounds[1]) {
			e.scalars[slotLC+1] = 0
			e.scalars[slotLC+2]++
		}
	}
	e.startGroup(e.position, min(isa.Lanes, bounds[0]-first))
	lc0.lanes, lc0.base, lc0.on = nil, uint64(first), e.exists
}

func (e *Engine) startGroupAtPosition() {
	grid := &e.block.Grid
	id := e.block.Order.Group(e.position, grid.Groups)
	lc, lanes := grid.first(id)
	e.startGroup(id, lanes)
	e.setCounter(0, lc[0], 1)
	e.scalars[slotLC+1], e.scalars[slotLC+2] = uint64(lc[1]), uint64(lc[2])
	if grid.DR {
		e.setFlatCounters(lc)
	}
}

// startGroup starts a group, but for its loop counters.
func (e *Engine) startGroup(id, lanes int) {
	exists := allLanes >> (uint(isa.Lanes-lanes) % isa.Lanes) // A group has at least one lane.
	e.id, e.lanes, e.exists, e.scalars[slotP] = id, lanes, exists, exists
	e.pc, e.occupancy = e.block.Entry, 0
	clear(e.pushes[:counterQueue])
	clear(e.scalars[slotT:slotP])
	e.groupStart, e.stepLimit = e.steps, e.steps+e.block.MaxSteps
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
			storage.Put(bytes[i][8*lane:], 8, uint64(lc[i]))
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
