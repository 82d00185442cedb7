package machine

import (
	"example.com/lxsh/internal/storage"
	"example.com/lxsh/internal/tilespace"
	"example.com/lxsh/machine/fault"
	"example.com/lxsh/machine/internal/exec"
	"example.com/lxsh/machine/internal/legal"
	"example.com/lxsh/machine/isa"
	"example.com/lxsh/machine/memory"
	"example.com/lxsh/machine/vector"
)

// vectorExecutor runs vector and memory blocks on the engine of package vector.
type vectorExecutor struct {
	vector.Engine
	block *exec.Block
	codes map[codeKey]*vector.Code
	held  exec.HeldPrograms
	// order is that of parallel blocks.
	order vector.Order
	// print is the method printLine, kept so that no block allocates it.
	print func(group int, probe *isa.Probe, text string)
}

func newVectorExecutor(order Order) *vectorExecutor {
	e := &vectorExecutor{order: order.forEngine()}
	e.print = e.printLine
	return e
}

func (e *vectorExecutor) printLine(_ int, _ *isa.Probe, text string) {
	e.block.Control.Output(1, []byte(text+"\n"))
}

type codeKey struct {
	body      *isa.Body
	signature legal.Signature
}

// maxCodes bounds the cache of decoded bodies, which a sweep over generated
// kernels would otherwise grow without end.
const maxCodes = 256

func (e *vectorExecutor) decode(b *exec.Block) *vector.Code {
	key := codeKey{b.Entry.Body, b.Signature()}
	if code := e.codes[key]; code != nil {
		return code
	}
	if e.codes == nil || len(e.codes) == maxCodes || !e.held.Fits(key.body) {
		e.codes, e.held = map[codeKey]*vector.Code{}, exec.HeldPrograms{}
	}
	e.held.Add(key.body)
	code := vector.Decode(key.body, key.signature)
	e.codes[key] = code
	return code
}

func gridOf(h *legal.Header) vector.Grid {
	return vector.Grid{Bounds: [3]int{int(h.Bounds[0]), int(h.Bounds[1]), int(h.Bounds[2])}, DR: h.DR, Groups: int(h.Groups())}
}

// slotsOf returns a block's tiles by their slots in local space. The last four
// of a TLOAD's eight outputs have none.
func slotsOf(b *exec.Block) (slots [tilespace.Slots]*memory.Tile) {
	for i, t := range b.InputTiles {
		slots[i] = (*memory.Tile)(t)
	}
	for i, t := range b.OutputTiles[:min(len(b.OutputTiles), isa.MaxOutputTiles)] {
		slots[b.OutputSlot(i)] = (*memory.Tile)(t)
	}
	return slots
}

// Check returns nil, as all the rules of a vector header are shared ones.
func (e *vectorExecutor) Check(*exec.Block) *fault.Exception { return nil }

func (e *vectorExecutor) Start(b *exec.Block) {
	block := e.engineBlock(b)
	block.Traps, block.Pausable, block.Count, block.Print = b.State.Traps, b.Pausable, b.Count, e.print
	e.block = b
	e.Engine.Start(&block)
}

// engineBlock returns what the engine needs to compute a block's results.
func (e *vectorExecutor) engineBlock(b *exec.Block) vector.Block {
	block := vector.Block{
		Kind: b.Kind, Code: e.decode(b), Entry: b.Entry.Start, Grid: gridOf(&b.Header),
		SSRs: b.State.SSRs, Global: b.State.Global, Tiles: slotsOf(b),
		Ignore: b.Ignore, MaxSteps: b.State.MaxSteps,
	}
	if b.Kind.Parallel() {
		block.Order = e.order
	}
	copy(block.Args[:], b.ArgValues)
	copy(block.Results[:], b.ResultValues)
	if b.Source != nil {
		block.Addr, block.Next = b.Source.Addr, b.Source.Next
	}
	return block
}

func (e *vectorExecutor) Commit() {
	state := e.block.State
	e.CommitSSRs((*vector.SSRs)(&state.SSRs))
	results := e.Results()
	for i, reg := range e.block.Results {
		state.GGPRs[reg] = results[i]
	}
}

func (e *vectorExecutor) Close() {
	e.block = nil
	e.Engine.Close()
}

func (e *vectorExecutor) live() groupRegisters { return &e.Group }
func (e *vectorExecutor) position() int        { return e.Position() }
func (e *vectorExecutor) rewind(step uint64)   { e.Rewind(step) }

func (e *vectorExecutor) Save(r *storage.Region, off, n int) { e.Memory().Save(r, off, n) }

func (e *vectorExecutor) snapshot() func() groupRegisters {
	snapshot := e.Snapshot()
	return func() groupRegisters { return snapshot.Group() }
}

func (e *vectorExecutor) advanceUntil(n uint64, position int, marks []bool) *fault.Exception {
	return e.AdvanceUntil(n, position, marks)
}
