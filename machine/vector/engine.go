package vector

import (
	"math"

	"example.com/lxsh/internal/storage"
	"example.com/lxsh/machine/fault"
	"example.com/lxsh/machine/internal/access"
	"example.com/lxsh/machine/internal/simd"
	"example.com/lxsh/machine/isa"
	"example.com/lxsh/machine/memory"
)

// Block is a block whose header has been checked and read.
type Block struct {
	Kind  isa.BlockKind
	Code  *Code
	Entry int // an index into the body
	Grid  Grid
	Order Order

	Args       [isa.MaxInputGGPRs]uint64
	Results    [isa.MaxOutputGGPRs]uint64 // their start values
	GGPRs      [isa.GGPRCount]uint64      // for a scalar block
	SSRs       SSRs
	Addr, Next uint64 // of the header

	Global   *storage.Global
	Tiles    [memory.Slots]*memory.Tile
	Ignore   fault.Set
	MaxSteps uint64 // for each group
	Pausable bool   // the host may step backwards
}

// Engine runs the groups of one block after another. The zero Engine is ready.
type Engine struct {
	Group // the one running, or the last to run

	steps      uint64 // instructions run by all groups
	until      uint64 // the loop stops when steps gets here
	limit      uint64 // the running group may take steps this far
	groupStart uint64
	position   int // of the running group, in running order
	end        int // of the first that this engine does not run
	done       bool

	block  Block
	mem    access.View
	system systemState
	totals totals
	spy    spy

	env      isa.Env
	access   memory.Access
	result   [isa.Lanes]uint64
	storage  [queueCount][ringSize][maxRegBytes]byte
	scratch  [5][maxRegBytes]byte
	shuffles []permutation
}

// Start puts the engine before the first instruction of a block.
func (e *Engine) Start(b *Block) {
	e.block, e.code = *b, b.Code
	everyRace := b.Ignore.Has(fault.WriteWriteRace) && b.Ignore.Has(fault.ReadWriteRace)
	races := b.Kind.Parallel() && b.Grid.Groups > 1 && !everyRace
	e.mem.Open(b.Global, &access.Block{
		Binding: memory.Binding{Tiles: b.Tiles, Stack: b.Code.sig.Stack}, Ignore: b.Ignore,
		Races: races, GlobalStores: b.Code.globalStores, Pausable: b.Pausable,
	})
	e.shuffles = append(e.shuffles[:0], make([]permutation, b.Code.shuffles)...)
	e.begin()
}

// Restart undoes all that the block has done. The block must be Pausable, or
// able to race.
func (e *Engine) Restart() {
	e.mem.Rewind()
	e.begin()
}

// Close lets go of the block's memory.
func (e *Engine) Close() {
	e.mem.Close()
	e.block = Block{}
}

func (e *Engine) begin() {
	b := &e.block
	e.steps, e.totals = 0, totals{results: b.Results}
	e.system.reset(b.SSRs)
	for i, bound := range b.Grid.Bounds {
		e.scalars[slotLB+i] = uint64(bound)
	}
	for slot := range memory.Slots {
		e.scalars[slotTile+slot] = memory.SlotBase(slot)
	}
	copy(e.scalars[slotRI:], b.Args[:])
	copy(e.scalars[slotGGPR:], b.GGPRs[:])
	e.seek(0, b.Grid.Groups)
}

// seek makes the engine run the groups from one position up to another.
func (e *Engine) seek(from, to int) {
	if e.position, e.end, e.done = from, to, from == to; !e.done {
		e.findGroup()
	}
}

// Done reports whether the last group has reached its bstop.
func (e *Engine) Done() bool { return e.done }

// Steps returns the number of instructions that the block has run.
func (e *Engine) Steps() uint64 { return e.steps }

// Position returns the running group's place in the running order.
func (e *Engine) Position() int { return e.position }

// Memory returns the block's view of memory.
func (e *Engine) Memory() *access.View { return &e.mem }

// Results returns the output GGPRs as they stand.
func (e *Engine) Results() [isa.MaxOutputGGPRs]uint64 { return e.totals.results }

// SetResult changes an output GGPR, for the host.
func (e *Engine) SetResult(i int, v uint64) { e.totals.results[i] = v }

// Jump makes an instruction of the body the running group's next, for the host.
func (e *Engine) Jump(index int) { e.pc = index }

// CommitGGPRs writes into ggprs those that a scalar block changed. The others
// keep what the host wrote during a pause.
func (e *Engine) CommitGGPRs(ggprs *[isa.GGPRCount]uint64) {
	for i, v := range e.scalars[slotGGPR:] {
		if v != e.block.GGPRs[i] {
			ggprs[i] = v
		}
	}
}

// Condition reports whether a scalar block's setc held.
func (e *Engine) Condition() bool { return e.totals.condition }

// Advance runs n instructions, or to the end of the block. An instruction that
// raises has no effect, and the engine stays before it.
func (e *Engine) Advance(n uint64) *fault.Exception {
	if e.done {
		return nil
	}
	steps, o := e.code.steps, &e.occupancy
	for e.until = e.steps + n; e.steps < e.until; {
		s := &steps[e.pc]
		e.pc++
		e.steps++
		if e.steps > e.limit || !s.vectors.allows(o.vectors) || !s.scalars.allows(o.scalars) || !s.fast(e, s) {
			if x := e.execute(s); x != nil {
				e.pc = s.pc
				e.steps--
				return e.site(x, s)
			}
		}
		o.vectors, o.scalars = s.vectors.apply(o.vectors), s.scalars.apply(o.scalars)
	}
	return nil
}

// endGroup follows a bstop. The last group's state stays to be looked at.
func (e *Engine) endGroup(s *step) {
	if e.code.usesSSRs || e.block.Pausable || e.spy != nil {
		e.system.endGroup(&e.totals, &e.block)
	}
	if e.position+1 == e.end {
		e.done, e.until, e.pc = true, 0, s.pc
		return
	}
	e.position++
	if b := &e.block; b.Order.Kind != Forward || b.Grid.DR {
		e.findGroup()
		return
	}
	// Counting on spares most groups the divisions of findGroup.
	bounds := &e.block.Grid.Bounds
	lc0, lc1, lc2 := int(e.firstLC0())+isa.Lanes, int(e.scalars[slotLC+1]), int(e.scalars[slotLC+2])
	if lc0 >= bounds[0] {
		if lc0, lc1 = 0, lc1+1; lc1 == bounds[1] {
			lc1, lc2 = 0, lc2+1
		}
	}
	e.startGroup(e.position, min(isa.Lanes, bounds[0]-lc0), lc0, lc1, lc2)
}

// findGroup starts the group at the engine's position.
func (e *Engine) findGroup() {
	grid := &e.block.Grid
	id := e.block.Order.Group(e.position, grid.Groups)
	lc, lanes := grid.first(id)
	e.startGroup(id, lanes, lc[0], lc[1], lc[2])
	if grid.DR {
		e.setFlatCounters(lc)
	}
}

func (e *Engine) startGroup(id, lanes, lc0, lc1, lc2 int) {
	b, exists := &e.block, LaneMask(lanes)
	e.id, e.lanes, e.exists, e.pc = id, lanes, exists, b.Entry
	e.scalars[slotP], e.scalars[slotLC+1], e.scalars[slotLC+2] = exists, uint64(lc1), uint64(lc2)
	e.setCounter(0, lc0, 1)
	e.occupancy = occupancy{}
	clear(e.pushes[:counterQueue])
	e.groupStart, e.limit = e.steps, e.steps+min(b.MaxSteps, math.MaxInt64)
	e.bridge.Reset()
	e.mem.NextGroup()
}

// firstLC0 returns lc0 of lane 0, in a group that lies within one row.
func (g *Group) firstLC0() uint64 { return g.vectors[counterQueue][0].base }

func (e *Engine) setCounter(i, first int, stride uint64) {
	r := &e.vectors[counterQueue][i]
	r.lanes, r.affine, r.size, r.base, r.stride, r.on = nil, true, 8, uint64(first), stride, e.exists
}

// setFlatCounters serves DR, where a group may run over the end of a row.
func (e *Engine) setFlatCounters(lc [3]int) {
	bounds := e.block.Grid.Bounds
	if lc[0]+e.lanes <= bounds[0] {
		e.setCounter(1, lc[1], 0)
		e.setCounter(2, lc[2], 0)
		return
	}
	storage := &e.storage[counterQueue]
	for i := range lc {
		e.vectors[counterQueue][i] = vreg{lanes: simd.Ptr(&storage[i]), size: 8}
		clear(storage[i][8*e.lanes:])
	}
	for lane := range e.lanes {
		for i := range lc {
			memory.Put(storage[i][8*lane:], 8, uint64(lc[i]))
		}
		if lc[0]++; lc[0] == bounds[0] {
			if lc[0], lc[1] = 0, lc[1]+1; lc[1] == bounds[1] {
				lc[1], lc[2] = 0, lc[2]+1
			}
		}
	}
}
