package machine

import (
	"slices"

	"example.com/lxsh/internal/storage"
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
	codes map[codeKey]decodedBody
	order vector.Order
}

type codeKey struct {
	body      *isa.Body
	signature legal.Signature
}

// decodedBody is a body's code, and the kind of block that it runs as.
type decodedBody struct {
	code *vector.Code
	kind isa.BlockKind
}

// maxCodes bounds the cache of decoded bodies, which a sweep over generated
// kernels would otherwise grow without end.
const maxCodes = 256

func (e *vectorExecutor) decode(b *exec.Block) decodedBody {
	key := codeKey{b.Entry.Body, b.Signature()}
	if d, ok := e.codes[key]; ok {
		return d
	}
	if e.codes == nil || len(e.codes) == maxCodes {
		e.codes = map[codeKey]decodedBody{}
	}
	// A vector block that is let into global memory runs as its memory twin,
	// which has no threads. One that does not go there stays as it is.
	d := decodedBody{code: vector.Decode(key.body, key.signature), kind: b.Kind}
	if slices.ContainsFunc(key.body.Instructions, reachesGlobal) {
		d.kind = key.signature.Kind
	}
	e.codes[key] = d
	return d
}

func reachesGlobal(in isa.Instruction) bool {
	return in.Op.Has(isa.Loads|isa.Stores) && !in.Local
}

func gridOf(h *legal.Header) vector.Grid {
	return vector.Grid{Bounds: [3]int{int(h.Bounds[0]), int(h.Bounds[1]), int(h.Bounds[2])}, DR: h.DR, Groups: int(h.Groups())}
}

// slotsOf returns a block's tiles by their slots in local space. The last four
// of a TLOAD's eight outputs have none.
func slotsOf(b *exec.Block) (slots [memory.Slots]*memory.Tile) {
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
	d := e.decode(b)
	block := vector.Block{
		Kind: d.kind, Code: d.code, Entry: b.Entry.Start, Grid: gridOf(&b.Header), Order: e.order,
		SSRs: b.State.SSRs, Global: b.State.Global, Tiles: slotsOf(b),
		Ignore: b.Ignore, MaxSteps: b.State.MaxSteps, Pausable: b.Pausable,
	}
	copy(block.Args[:], b.ArgValues)
	copy(block.Results[:], b.ResultValues)
	if b.Source != nil {
		block.Addr, block.Next = b.Source.Addr, b.Source.Next
	}
	e.block = b
	e.Engine.Start(&block)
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
func (e *vectorExecutor) rewind(uint64)        { e.Restart() }

func (e *vectorExecutor) Save(r *storage.Region, off, n int) { e.Memory().Save(r, off, n) }

func (e *vectorExecutor) snapshot() func() groupRegisters {
	snapshot := e.Snapshot()
	return func() groupRegisters { return snapshot.Group() }
}

func (e *vectorExecutor) advanceUntil(uint64, int, []bool) *fault.Exception { return e.Advance(1) }
