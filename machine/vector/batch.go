package vector

import (
	"unsafe"

	"example.com/lxsh/machine/fault"
	"example.com/lxsh/machine/floats"
	"example.com/lxsh/machine/internal/simd"
	"example.com/lxsh/machine/isa"
	"example.com/lxsh/machine/memory"
)

// Many bodies load rows, compute on them and store rows, with no branch or
// mask. Most of their time would go into starting groups and dispatching
// instructions, so such a body runs in batches: each instruction once for
// several consecutive full groups, whose rows lie end to end.
//
// A batch reads only what no group can change, and stores only to bytes of an
// output tile that nothing has written, so the order of its groups cannot
// matter. Like any fast path it does the same as those groups or declines, and
// they then run one by one. The block's last group always does, since the host
// may look at its registers.

const (
	minBatchGroups = 4
	// maxBatchGroups keeps the values of a short body in the processor's cache.
	maxBatchGroups = 32
)

// batching is the engine's state for batches.
type batching struct {
	// batches says that the running block may use them, and acrossRows that one
	// may have groups with different lc1.
	batches, acrossRows bool
	// rows has, for each step, the lanes that it gave in all groups of the batch.
	// For a store they are the bytes that it has claimed.
	rows [maxBatchedSteps][]byte
	// claimedAt has the address of each store's bytes.
	claimedAt [maxBatchedSteps]uint64
	// buffers hold the computed rows. They are kept from block to block.
	buffers [maxBatchedSteps]*[maxBatchGroups * maxRegisterBytes]byte
}

// prepareBatches decides whether the block that is starting runs in batches.
func (e *Engine) prepareBatches() {
	b, plan := &e.block, e.code.batch
	enoughGroups := b.Grid.Groups > minBatchGroups // The last group is in no batch.
	e.batches = plan != nil && enoughGroups && b.Entry == 0 && e.countsOn && !b.Pausable && uint64(len(plan)) < b.MaxSteps
	if e.batches {
		e.acrossRows = rowsFollowOn(plan, &b.Grid)
		longest := b.Grid.Bounds[0] / isa.Lanes * choose(e.acrossRows, b.Grid.Bounds[1], 1)
		e.batches = longest >= minBatchGroups
	}
}

// runBatched runs one batch, or else at least the rest of the running group.
func (e *Engine) runBatched() *fault.Exception {
	groupSteps := uint64(len(e.code.batch) + 1)
	groups := e.batchSize(groupSteps)
	if groups >= minBatchGroups {
		ran := e.tryBatch(groups)
		if ran {
			e.position += groups
			e.steps += uint64(groups) * groupSteps
			e.system.inherited = e.system.known != 0
			e.startGroupAtPosition()
			return nil
		}
	}
	e.stopStep = min(e.stopStep, e.groupStart+uint64(max(groups, 1))*groupSteps)
	return e.runUnobserved()
}

// batchSize returns how many groups, from the running one on, a batch may have.
func (e *Engine) batchSize(groupSteps uint64) int {
	if e.steps != e.groupStart {
		return 0
	}
	bounds := &e.block.Grid.Bounds
	lanesLeft := bounds[0] - int(e.counter(0).base)
	if e.acrossRows {
		lanesLeft += bounds[0] * (bounds[1] - 1 - int(e.scalars[slotLC+1]))
	}
	end := e.endPosition
	if e.stopPosition > e.position {
		end = min(end, e.stopPosition)
	}
	affordable := min((e.stopStep-e.steps)/groupSteps, maxBatchGroups)
	return min(lanesLeft/isa.Lanes, end-1-e.position, int(affordable))
}

// tryBatch runs some groups, or reports false having changed nothing.
func (e *Engine) tryBatch(groups int) bool {
	if !e.system.nearest {
		return false
	}
	plan, flags := e.code.batch, e.system.known
	for i := range plan {
		prepared := e.prepareRows(&plan[i], groups, &flags)
		if !prepared {
			e.abandonBatch(plan[:i])
			return false
		}
	}
	e.setFlags(flags)
	for i := range plan {
		switch b := &plan[i]; b.action {
		case storeRows:
			copy(e.rows[i], e.rows[b.inputs[0].producer])
		case sumRows:
			e.writePart(b.step, e.sumOfRows(b, groups))
		}
	}
	clear(e.rows[:len(plan)]) // They would keep the block's tiles alive.
	return true
}

// prepareRows does all of a step that can be taken back, and reports whether
// the batch can go on. The scalar queues of the running group serve all groups.
func (e *Engine) prepareRows(b *batchStep, groups int, flags *floats.Flags) bool {
	switch b.action {
	case computeScalar:
		return b.fast(e, b.step)
	case computeRows:
		return e.computeRows(b, groups, flags)
	case sumRows:
		return true
	}
	addr, _ := e.rowAddress(b.step, e.scalarAddress(b.step))
	n := groups * isa.Lanes * b.accessSize
	switch {
	case b.action == storeRows:
		e.rows[b.pc], e.claimedAt[b.pc] = e.mem.ClaimAhead(addr, n), addr
	case b.space == memory.TileSpace:
		e.rows[b.pc] = e.mem.Constant(addr, n)
	default:
		e.rows[b.pc] = e.mem.TryRead(b.space, addr, n)
	}
	if b.in.Op.Class == isa.LoadBridge {
		e.writeScalar(b.step, packHandle(0, b.pc)) // The handle ages its queue.
	}
	return e.rows[b.pc] != nil
}

func (e *Engine) computeRows(b *batchStep, groups int, flags *floats.Flags) bool {
	var sources [sourceCount]simd.Ptr
	var strides [sourceCount]int
	for k, input := range b.inputs {
		if input.producer == scalarInput {
			sources[k] = e.broadcast(e.scalar(&b.src[k]), input.size, k)
		} else {
			sources[k], strides[k] = simd.Ptr(&e.rows[input.producer][0]), isa.Lanes*input.size
		}
	}
	if e.buffers[b.pc] == nil {
		e.buffers[b.pc] = new([maxBatchGroups * maxRegisterBytes]byte)
	}
	rowBytes := isa.Lanes * b.size
	rows := e.buffers[b.pc][:groups*rowBytes]
	for g := range groups {
		x, y, z := unsafe.Add(sources[0], g*strides[0]), unsafe.Add(sources[1], g*strides[1]), unsafe.Add(sources[2], g*strides[2])
		raised, ok := b.loop(&e.loopScratch, simd.Ptr(&rows[g*rowBytes]), x, y, z, allLanes, *flags)
		if !ok || e.traps(raised) {
			return false
		}
		*flags |= raised
	}
	e.rows[b.pc] = rows
	return true
}

func (e *Engine) sumOfRows(b *batchStep, groups int) (sum uint64) {
	rows, size := e.rows[b.inputs[0].producer], b.inputs[0].size
	for g := range groups {
		sum += simd.Sum(simd.Ptr(&rows[g*isa.Lanes*size]), size, b.src[0].sign != 0)
	}
	return sum
}

// abandonBatch takes back the steps that were prepared.
func (e *Engine) abandonBatch(prepared []batchStep) {
	for i, b := range prepared {
		if b.action == storeRows {
			e.mem.Unclaim(e.claimedAt[i], len(e.rows[i]))
		}
	}
	clear(e.rows[:len(prepared)])
	clear(e.scalars[slotT:slotP])
}
