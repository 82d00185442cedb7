// Package scalar runs the scalar blocks: STD, FP and SYS.
//
// Such a block is a straight run of instructions on one lane, and a compiled
// program has millions of them, so this executor does as little as it can for a
// block and allocates nothing. It computes with the element functions of the
// instruction table, as the vector engine does.
//
// The block works on a copy of the GGPRs and system registers, and commits only
// those that it wrote. Its stores go straight to global memory. Its branch is
// taken by the instruction that ends it.
package scalar

import (
	"fmt"
	"math/bits"

	"example.com/lxsh/internal/storage"
	"example.com/lxsh/machine/event"
	"example.com/lxsh/machine/fault"
	"example.com/lxsh/machine/floats"
	"example.com/lxsh/machine/internal/access"
	"example.com/lxsh/machine/internal/exec"
	"example.com/lxsh/machine/isa"
)

// maxDecoded bounds the cache of decoded blocks, which a sweep over generated
// programs would otherwise grow without end.
const maxDecoded = 1 << 16

// Executor is the [exec.Executor] of the scalar family. The zero Executor is ready.
type Executor struct {
	Registers
	progress

	block   *exec.Block
	decoded map[*isa.Body]decodedBody
	held    exec.HeldPrograms
	env     isa.Env
	// event is the one being filled, or nil.
	event *event.Event
	// A block that counts does so from events, which it puts in counted.
	counts  event.Counts
	counted event.Event

	// outputStep is the first step that has not yet had its chance to write
	// output. A replay writes none a second time.
	outputStep uint64

	// These serve only a pausable block: its registers at the start, and the
	// memory that it has overwritten, if saving is set.
	initial Registers
	saved   access.View
	saving  bool
}

// progress is what a block has done so far, beside changing registers and memory.
type progress struct {
	steps uint64
	done  bool

	// These have a bit for each register that the block or the host wrote.
	writtenGGPRs, writtenSSRs uint32
	raised                    floats.Flags

	condition bool   // the setc held
	target    uint64 // what setc.tgt read
	link      uint64 // what setret wrote
}

type decodedBody struct {
	kind  isa.BlockKind
	steps []step
}

// Check returns nil, as scalar headers have no rules of their own.
func (e *Executor) Check(*exec.Block) *fault.Exception { return nil }

// Start stands before the block's first instruction.
func (e *Executor) Start(b *exec.Block) {
	e.block, e.progress, e.outputStep = b, progress{}, 0
	*(*[isa.GGPRCount]uint64)(e.slots[:]) = b.State.GGPRs
	e.ssrs, e.heldT, e.heldU = b.State.SSRs, 0, 0
	e.code, e.pc = e.codeOf(b.Entry.Body, b.Kind), b.Entry.Start
	if b.Pausable {
		e.initial = e.Registers
	}
	e.resetCounts()
}

func (e *Executor) resetCounts() {
	e.counts.Instructions = nil
	if e.block.Count != event.CountNothing {
		e.counts.Instructions = make([]event.Counter, len(e.code))
	}
}

// Counts returns what the block has counted so far. The next block leaves it alone.
func (e *Executor) Counts() event.Counts { return e.counts }

func (e *Executor) codeOf(body *isa.Body, kind isa.BlockKind) []step {
	d, ok := e.decoded[body]
	if ok && d.kind == kind {
		return d.steps
	}
	if e.decoded == nil || len(e.decoded) == maxDecoded || !e.held.Fits(body) {
		e.decoded, e.held = map[*isa.Body]decodedBody{}, exec.HeldPrograms{}
	}
	e.held.Add(body)
	d = decodedBody{kind, decode(body, kind)}
	e.decoded[body] = d
	return d.steps
}

// Advance runs n instructions, or to the end of the block.
func (e *Executor) Advance(n uint64) *fault.Exception {
	if e.counts.Instructions == nil {
		return e.run(n)
	}
	for ; n > 0 && !e.done; n-- {
		if x := e.Step(&e.counted); x != nil {
			return x
		}
	}
	return nil
}

func (e *Executor) run(n uint64) *fault.Exception {
	for ; n > 0 && !e.done; n-- {
		if x := e.execute(&e.code[e.pc]); x != nil {
			return x
		}
		e.steps++
		if !e.done {
			e.pc++
		}
	}
	return nil
}

// Step runs one instruction and describes it in ev.
func (e *Executor) Step(ev *event.Event) *fault.Exception {
	ev.Reset()
	ev.Step, ev.Lanes, ev.P, ev.Instruction = e.steps, 1, e.P(), e.Next()
	e.event = ev
	pc := e.pc
	x := e.run(1)
	e.event = nil
	if x == nil && e.counts.Instructions != nil {
		e.counts.Instructions[pc].AddScalarRun(ev.Reads, ev.Writes)
	}
	return x
}

// Done reports whether the block has ended.
func (e *Executor) Done() bool { return e.done }

// Steps returns the number of instructions that the block has run.
func (e *Executor) Steps() uint64 { return e.steps }

// Commit writes the registers that the block wrote. The others keep what the
// host gave them during a pause.
func (e *Executor) Commit() {
	state := e.block.State
	for rest := e.writtenGGPRs; rest != 0; rest &= rest - 1 {
		r := bits.TrailingZeros32(rest)
		state.GGPRs[r] = e.slots[r]
	}
	state.SSRs[cstateIndex] |= uint64(e.raised) << isa.FlagsShift
	for rest := e.writtenSSRs; rest != 0; rest &= rest - 1 {
		i := bits.TrailingZeros32(rest)
		state.SSRs[i] = e.ssrs[i]
	}
	state.SSRs[cycleIndex] += e.steps
	state.SSRs[timeIndex] += e.steps
}

// Close lets go of the block and of what was saved for it.
func (e *Executor) Close() {
	if e.saving {
		e.saved.Close()
	}
	e.block, e.saving = nil, false
}

// Rewind undoes all that a pausable block has done.
func (e *Executor) Rewind() {
	if e.saving {
		e.saved.Rewind()
	}
	e.Registers, e.progress = e.initial, progress{}
	e.resetCounts()
}

// Save keeps the present contents of n bytes of a region for [Executor.Rewind].
func (e *Executor) Save(r *storage.Region, off, n int) {
	if !e.saving {
		e.saved.Open(e.block.State.Global, &access.Block{Pausable: true})
		e.saving = true
	}
	e.saved.Save(r, off, n)
}

// Write sets a register to values[0], for the host.
func (e *Executor) Write(o isa.Operand, _ uint64, values []uint64) error {
	if o.File == isa.Zero || o.File == isa.P {
		return fmt.Errorf("%s cannot be changed in a scalar block", o.Reg)
	}
	if err := e.checkHeld(o.Reg); err != nil {
		return err
	}
	slot := slotOf(o.Reg)
	e.slots[slot] = isa.Truncate(values[0], o.Type.Size())
	if o.File == isa.Global {
		e.writtenGGPRs |= 1 << slot
	}
	return nil
}

// Jump makes an instruction of the block the next, for the host.
func (e *Executor) Jump(index int) { e.pc = index }

// SSR returns the block's copy of a system register, which must exist.
func (e *Executor) SSR(id isa.SSR) uint64 {
	i := id.Index()
	if i == cycleIndex || i == timeIndex {
		return e.ssrs[i] + e.steps
	}
	return e.ssrs[i]
}

// SetSSR writes the block's copy of a system register, as ssrset does.
func (e *Executor) SetSSR(id isa.SSR, v uint64) {
	info, _ := id.Info()
	i := id.Index()
	e.ssrs[i] = e.ssrs[i]&^info.Kept | v&info.Kept
	e.writtenSSRs |= 1 << i
}
