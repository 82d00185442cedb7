package vector

import (
	"math"

	"example.com/lxsh/internal/storage"
	"example.com/lxsh/internal/tilespace"
	"example.com/lxsh/machine/event"
	"example.com/lxsh/machine/fault"
	"example.com/lxsh/machine/floats"
	"example.com/lxsh/machine/internal/access"
	"example.com/lxsh/machine/isa"
	"example.com/lxsh/machine/memory"
)

// Block is a block whose header has been checked and read.
type Block struct {
	Kind isa.BlockKind
	Code *Code
	// Entry is the index in the body at which each group starts.
	Entry int
	Grid  Grid
	Order Order

	Args [isa.MaxInputGGPRs]uint64
	// Results holds the start values of the output GGPRs.
	Results [isa.MaxOutputGGPRs]uint64
	SSRs    SSRs
	// Addr is the address of the header, and Next that of the one after it.
	Addr, Next uint64

	Global *storage.Global
	Tiles  [tilespace.Slots]*memory.Tile

	Ignore fault.Set
	// Traps is the float flags that raise an exception instead of being set.
	Traps floats.Flags
	// MaxSteps is the most instructions that one group may run.
	MaxSteps uint64
	// Pausable says that the host may step backwards.
	Pausable bool

	Count event.CountLevel
	// Print, if not nil, gets the line of each print probe, in running order. A
	// replay does not print again.
	Print func(group int, probe *isa.Probe, text string)
	// WatchAccess, if not nil, is told of each access once it has taken effect,
	// also in a replay. The access is valid only during the call.
	WatchAccess func(group int, in *isa.Instruction, a *memory.Access, kind access.Kind)
}

// Engine runs the groups of one block after another. The zero Engine is ready.
type Engine struct {
	progress

	block Block
	mem   access.View

	// The instruction loop ends when steps reaches stopStep, and when the group
	// at stopPosition has started. That is noPosition unless a caller waits for one.
	stopStep     uint64
	stopPosition int

	// countsOn says that each group's loop counters follow from the last one's.
	countsOn bool
	// printedThrough is the last step whose probes have printed.
	printedThrough uint64
	observation
	checkpoints
	batching
	scratchSpace
}

const noPosition = -1

// progress is all that changes as a block runs, apart from memory. A
// checkpoint is a copy of it.
type progress struct {
	// Group is the group that is running, or was the last to run.
	Group
	// registerBytes is where the vector registers keep their lanes.
	registerBytes [queueCount][ringSize][maxRegisterBytes]byte

	// steps counts the instructions that all groups have run. It had the value
	// groupStart when the running group began, which may take it to stepLimit.
	steps, groupStart, stepLimit uint64
	// position is the running group's place in the running order. The engine
	// runs the groups up to, but not including, endPosition.
	position, endPosition int
	done                  bool

	totals totals
	counts event.Counts
}

// scratchSpace is what one instruction needs while it runs. Nothing in it
// matters to the next, but for caches that check themselves.
type scratchSpace struct {
	env    isa.Env
	access memory.Access
	// result holds a value for each lane, on its way to the destination.
	result      [isa.Lanes]uint64
	scratch     [scratchCount][maxRegisterBytes]byte
	broadcasts  [sourceCount]broadcast
	shuffles    []permutation
	loopScratch loopScratch
}

// Start puts the engine before the first instruction of a block.
func (e *Engine) Start(b *Block) {
	code := b.Code
	e.block, e.code, e.printedThrough = *b, code, 0
	e.block.MaxSteps = min(b.MaxSteps, math.MaxInt64) // Adding it to steps then cannot wrap.
	e.countsOn = b.Order.Kind == Forward && !b.Grid.DR
	ignoresRaces := b.Ignore.Has(fault.WriteWriteRace) && b.Ignore.Has(fault.ReadWriteRace)
	e.mem.Open(b.Global, &access.Block{
		Binding:        memory.Binding{Tiles: b.Tiles, Stack: code.sig.Stack},
		Ignore:         b.Ignore,
		Races:          b.Kind.Parallel() && b.Grid.Groups > 1 && !ignoresRaces,
		GlobalStores:   code.globalStores,
		GlobalScatters: code.globalScatters,
		LocalScatters:  code.localScatters,
		Pausable:       b.Pausable,
	})
	e.shuffles = append(e.shuffles[:0], make([]permutation, code.shuffles)...)
	e.prepareBatches()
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
	e.block, e.checkpoints = Block{}, checkpoints{}
}

func (e *Engine) begin() {
	b := &e.block
	e.steps, e.totals, e.counts = 0, totals{results: b.Results}, event.Counts{}
	if b.Count != event.CountNothing {
		e.counts.Instructions = make([]event.Counter, len(e.code.steps))
	}
	e.resetCheckpoints()
	for i, bound := range b.Grid.Bounds {
		e.scalars[slotLB+i] = uint64(bound)
	}
	for slot := range tilespace.Slots {
		e.scalars[slotTile+slot] = tilespace.SlotBase(slot)
	}
	copy(e.scalars[slotRI:], b.Args[:])
	e.Seek(0, b.Grid.Groups)
}

// Seek makes the engine run only the groups from one position in the running
// order up to another, starting with the header's system registers. A group of
// a parallel block that uses no atomics does the same alone as among the others.
func (e *Engine) Seek(from, to int) {
	e.system.reset(e.block.SSRs)
	e.position, e.endPosition, e.done = from, to, from == to
	if !e.done {
		e.startGroupAtPosition()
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

// Counts returns what the block has counted so far. It changes as the block
// runs on, and is left alone by the next block.
func (e *Engine) Counts() event.Counts { return e.counts }

// Results returns the output GGPRs as they stand.
func (e *Engine) Results() [isa.MaxOutputGGPRs]uint64 { return e.totals.results }

// SetResult changes an output GGPR, for the host.
func (e *Engine) SetResult(i int, v uint64) { e.totals.results[i] = v }

// Jump makes an instruction of the body the running group's next, for the host.
func (e *Engine) Jump(index int) { e.pc = index }

// Advance runs n instructions, or to the end of the block. An instruction that
// raises has no effect, and the engine stays before it.
func (e *Engine) Advance(n uint64) *fault.Exception { return e.AdvanceUntil(n, noPosition, nil) }

// AdvanceUntil is Advance that also stops once the group at a position is the
// running one, and before any instruction but the first whose index in the body
// is marked. A negative position, or nil marks, stand for none.
func (e *Engine) AdvanceUntil(n uint64, position int, marks []bool) *fault.Exception {
	end := e.steps + min(n, math.MaxInt64)
	e.stopPosition = position
	observed := marks != nil || e.isObserved()
	for !e.done && e.steps < end && e.position != position {
		e.stopStep = min(end, e.nextCheckpoint)
		var x *fault.Exception
		switch {
		case observed:
			x = e.runObserved(marks)
		case e.batches:
			x = e.runBatched()
		default:
			x = e.runUnobserved()
		}
		if x != nil {
			return x
		}
		if e.steps >= e.nextCheckpoint {
			e.takeCheckpoint()
		}
		if marks != nil && marks[e.pc] {
			break
		}
	}
	return nil
}

// runUnobserved is the instruction loop. It is runStep over and over, written
// out because the call would cost a tenth of a quick instruction. It moves the
// occupancy on before a fast path, which never reads it, so that nothing need
// be kept across the call.
func (e *Engine) runUnobserved() *fault.Exception {
	steps := e.code.steps
	for e.steps < e.stopStep {
		s := &steps[e.pc]
		e.pc++
		e.steps++
		before := e.occupancy
		if e.steps <= e.stepLimit && before.allows(&s.queues) {
			e.occupancy = before.after(&s.queues)
			ran := s.fast(e, s)
			if ran {
				continue
			}
			e.occupancy = before
		}
		if x := e.executeOrStay(s); x != nil {
			return x
		}
		e.occupancy = e.occupancy.after(&s.queues)
	}
	return nil
}

// runStep runs the instruction that the group stands before. Whatever runs it
// sees the program counter and the count of steps already moved on.
func (e *Engine) runStep(s *step) *fault.Exception {
	e.pc++
	e.steps++
	ran := false
	if e.steps <= e.stepLimit && e.occupancy.allows(&s.queues) {
		ran = s.fast(e, s)
	}
	if !ran {
		if x := e.executeOrStay(s); x != nil {
			return x
		}
	}
	e.occupancy = e.occupancy.after(&s.queues)
	return nil
}

// executeOrStay runs an instruction by the plain way. If it raises, the group
// is put back before it.
func (e *Engine) executeOrStay(s *step) *fault.Exception {
	x := e.execute(s)
	if x == nil {
		return nil
	}
	e.pc = s.pc
	e.steps--
	return e.completeSite(x, s)
}

// completeSite gives an exception the place where the group stands.
func (e *Engine) completeSite(x *fault.Exception, s *step) *fault.Exception {
	x.Block = e.block.Kind.String()
	script := x.Script // A probe has a line of its own.
	x.Site = e.site(s, x.Lane)
	if script.Line != 0 {
		x.Script = script
	}
	if x.Other != nil { // It is another lane of this instruction.
		*x.Other = e.site(s, x.Other.Lane)
	}
	if x.Lane != fault.None {
		x.LC = e.block.Grid.LC(e.id, x.Lane)
	}
	return x
}

func (g *Group) site(s *step, lane int) fault.Site {
	place := fault.Place{Line: s.in.Line, PC: s.in.Addr, Script: s.in.Script}
	return fault.Site{Group: g.id, Lane: lane, Place: place, Instruction: s.in.Text}
}
