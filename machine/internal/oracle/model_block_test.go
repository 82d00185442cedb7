package oracle

import (
	"maps"
	"slices"

	"example.com/lxsh/machine"
	"example.com/lxsh/machine/fault"
	"example.com/lxsh/machine/isa"
)

// model is the naive machine: what outlives a block.
type model struct {
	config  machine.Config
	ggprs   [isa.GGPRCount]uint64
	ssrs    map[isa.SSR]uint64
	cycles  uint64
	regions []*region
	fifos   map[uint64]*fifo
	tiles   [4][]*tile // Each queue has its newest tile first.
	acc     *accumulator
	output  [2][]byte // output is what programs wrote to descriptors 1 and 2.

	// These tell of the last program.
	events    []event
	committed []isa.BlockKind
}

func newModel(c machine.Config) *model {
	const features = 0x000001FF0000600D
	return &model{config: c, fifos: map[uint64]*fifo{}, ssrs: map[isa.SSR]uint64{isa.LCFR: features, isa.LCFREn: features}}
}

// site is a place in a run.
type site struct{ group, lane, line int }

// violation is a broken rule. The zero violation is none.
type violation struct {
	rule fault.Rule
	site
	address    uint64
	hasAddress bool
	other      site // other is the second party to a race or to an overlap of lanes.
}

// verdict gathers the rules that are broken at once, and keeps the one to
// raise: the first in the tables, and then the lowest lane.
type verdict struct {
	violation
	ignore fault.Set
}

func (v *verdict) add(w violation) {
	if !v.ignore.Has(w.rule) && (v.rule == 0 || w.rule < v.rule || w.rule == v.rule && w.lane < v.lane) {
		v.violation = w
	}
}

func (v *verdict) when(broken bool, rule fault.Rule) {
	if broken {
		v.add(violation{rule: rule, site: site{lane: fault.None}})
	}
}

// block is a header as it was read, and what is not yet committed.
type block struct {
	*model
	*isa.Header
	bounds  [3]int
	inputs  []*tile
	outputs []*tile // The stack is among the outputs.
	slots   [12]*tile
	stack   bool

	newGGPRs  [isa.GGPRCount]uint64
	newSSRs   map[isa.SSR]uint64
	newACC    *accumulator
	flags     uint64 // flags is those that any group raised, as they lie in CSTATE.
	steps     uint64
	condition bool
	target    uint64 // target is where an indirect block goes on.
	exited    bool
	history   map[place]*history
}

func (b *block) isVector() bool {
	return slices.Contains([]isa.BlockKind{isa.VPAR, isa.VSEQ, isa.MPAR, isa.MSEQ}, b.Kind)
}

func isScalar(k isa.BlockKind) bool { return k == isa.STD || k == isa.FP || k == isa.SYS }

// run runs a program. Each output tile is asked for trim bytes short of its size.
func (m *model) run(p *isa.Program, trim int) violation {
	m.events, m.committed = m.events[:0], m.committed[:0]
	for next := 0; next < len(p.Headers); {
		h := p.Headers[next]
		if trim != 0 { // A block that the host gives as values has no address.
			hosted := *h
			hosted.Addr, hosted.Next, hosted.Line, h = 0, 0, 0, &hosted
		}
		b := &block{model: m, Header: h, newGGPRs: m.ggprs, newSSRs: maps.Clone(m.ssrs), newACC: m.acc, history: map[place]*history{}}
		rule := b.headerRule(len(m.committed) + 1)
		if rule != 0 {
			return b.atHeader(rule)
		}
		b.bind(trim)
		v := b.execute()
		if v.rule != 0 {
			return v
		}
		next = b.successor(p, next)
		if next < 0 {
			// In a scalar block it is the bstop that raises, so that has no event.
			m.events = m.events[:len(m.events)-weightIf(isScalar(h.Kind), 1)]
			return b.atHeader(fault.BranchTarget)
		}
		b.commit()
	}
	return violation{}
}

func (b *block) atHeader(rule fault.Rule) violation {
	if rule == 0 {
		return violation{}
	}
	return violation{rule: rule, site: site{fault.None, fault.None, b.Line}}
}

// successor returns the index of the header that follows the one at index, the
// number of headers at the end of the run, or -1 if a branch finds neither.
func (b *block) successor(p *isa.Program, index int) int {
	target := b.TargetAddr
	switch {
	case b.exited:
		return len(p.Headers)
	case b.Flow == isa.Fall, b.Flow == isa.Cond && !b.condition:
		return index + 1
	case b.Flow == isa.Ind, b.Flow == isa.ICall, b.Flow == isa.Ret:
		target = b.target
	}
	if target == p.End {
		return len(p.Headers)
	}
	return slices.IndexFunc(p.Headers, func(h *isa.Header) bool { return h.Addr == target })
}

func (m *model) value(v isa.Value) uint64 { return m.ggprs[v.Reg] + uint64(v.Imm) }

func (m *model) tileAt(r isa.TileRef) *tile {
	if queue := m.tiles[r.Queue]; r.Depth <= len(queue) {
		return queue[r.Depth-1]
	}
	return nil
}

func repeats(list []isa.GGPR) bool {
	return len(slices.Compact(slices.Sorted(slices.Values(list)))) < len(list)
}

func isStack(o isa.TileOut) bool { return o.Queue == isa.QueueS }

func (m *model) badTileSize(size uint64) bool {
	smallest := uint64(256)
	if m.config.Ignore.Has(fault.TileSize) {
		smallest = 32
	}
	return size < smallest || size > 256<<10 || size&(size-1) != 0
}

// headerRule reads the bounds, and returns the first rule that the header of
// the program's count-th block breaks.
func (b *block) headerRule(count int) fault.Rule {
	badBound, badSize, badStack, stacks := false, false, false, 0
	for i, v := range b.Bounds {
		badBound = badBound || b.value(v) > 65535
		b.bounds[i] = int(b.value(v) & 65535)
	}
	ignored := b.config.Ignore.Has
	for i, o := range b.Outputs {
		size := b.value(o.Size)
		badSize = badSize || b.badTileSize(size) || isStack(o) && size*uint64(b.groupCount()) > 512<<10
		badStack = badStack || isStack(o) && i != 1 && len(b.Outputs) > 1 && !ignored(fault.StackPosition)
		stacks += weightIf(isStack(o), 1)
	}
	maxOutputs := 4
	if b.Kind == isa.TLOAD {
		maxOutputs = 8
	}
	switch {
	case len(b.Inputs) > 8:
		return fault.TooManyInputTiles
	case len(b.Outputs) > maxOutputs:
		return fault.TooManyOutputTiles
	case len(b.Args) > 12:
		return fault.TooManyInputGGPRs
	case len(b.Results) > 4:
		return fault.TooManyOutputGGPRs
	case b.Kind != isa.MCOPY && b.Kind != isa.MSET && repeats(b.Args) && !ignored(fault.InputGGPRRepeated):
		return fault.InputGGPRRepeated
	case repeats(b.Results):
		return fault.OutputGGPRRepeated
	case badBound:
		return fault.LoopBoundRange
	case badSize, isMultiply(b.Kind) && b.badTileSize(b.value(b.AccSize)):
		return fault.TileSize
	case b.BadLast:
		return fault.TileListLast
	case slices.ContainsFunc(b.Results, func(r isa.GGPR) bool { return slices.Contains(b.Args, r) }):
		return fault.ReduceOutputIsInput
	case badStack, stacks > 1:
		return fault.StackPosition
	case slices.ContainsFunc(b.Inputs, func(r isa.TileRef) bool { return b.tileAt(r) == nil }):
		return fault.TileEmpty
	case slices.ContainsFunc(b.Inputs, func(r isa.TileRef) bool { return b.tileAt(r).released }):
		return fault.TileReleased
	case b.isVector() && b.groupCount() > b.config.MaxGroups:
		return fault.GroupLimit
	case count > b.config.MaxBlocks:
		return fault.BlockLimit
	}
	return 0
}

const (
	firstOutputSlot = 8
	stackSlot       = 9
)

func (b *block) bind(trim int) {
	for i, r := range b.Inputs {
		b.inputs = append(b.inputs, b.tileAt(r))
		b.slots[i] = b.tileAt(r)
	}
	b.stack = slices.ContainsFunc(b.Outputs, isStack)
	slot := firstOutputSlot
	for _, o := range b.Outputs {
		t := newTile(int(b.value(o.Size)))
		b.outputs = append(b.outputs, t)
		switch {
		case isStack(o):
			b.slots[stackSlot] = t
		case b.isVector():
			slot += weightIf(b.stack && slot == stackSlot, 1)
			t.length -= trim
			b.slots[slot] = t
			slot++
		}
	}
}

func groupsFor(lanes int) int { return (lanes + 63) / 64 }

func (b *block) groupCount() int {
	if b.DR {
		return groupsFor(b.bounds[0] * b.bounds[1] * b.bounds[2])
	}
	return groupsFor(b.bounds[0]) * b.bounds[1] * b.bounds[2]
}

// iterations returns, for each group, the loop counters of each of its lanes.
func (b *block) iterations() (groups [][][3]int) {
	for lc2 := range b.bounds[2] {
		for lc1 := range b.bounds[1] {
			for lc0 := range b.bounds[0] {
				if len(groups) == 0 || len(groups[len(groups)-1]) == 64 || lc0 == 0 && !b.DR {
					groups = append(groups, nil)
				}
				groups[len(groups)-1] = append(groups[len(groups)-1], [3]int{lc0, lc1, lc2})
			}
		}
	}
	return groups
}

func isMultiply(k isa.BlockKind) bool { return k >= isa.TMATMUL && k <= isa.TGEMVMXAcc }

func (b *block) execute() violation {
	v := &verdict{ignore: b.config.Ignore}
	switch b.Kind {
	case isa.VPAR, isa.VSEQ, isa.MPAR, isa.MSEQ, isa.STD, isa.FP, isa.SYS:
		return b.runGroups()
	case isa.TLOAD, isa.TSTORE, isa.TMOV, isa.TCVT, isa.MGATHER, isa.MSCATTER:
		b.move(v)
	case isa.ACCCVT:
		b.convertAccumulator(v)
	case isa.FENTRY, isa.FEXIT, isa.FRETRA, isa.FRETSTK:
		b.frame(v)
	case isa.MCOPY, isa.MSET:
		b.copyOrFill(v)
	case isa.HINT:
	case isa.BadBlock:
		v.when(true, fault.BadEncoding)
	default:
		if !isMultiply(b.Kind) {
			panic("the model does not know the block " + b.Kind.String())
		}
		b.multiply(v)
	}
	return b.atHeader(v.rule)
}

func (b *block) runGroups() violation {
	groups := b.iterations()
	for position := range groups {
		id, start := position, b.newSSRs
		if b.Kind.Parallel() {
			id, start = b.config.Order.Group(position, len(groups)), b.ssrs
		}
		g := b.newGroup(id, groups[id], start)
		v := g.run()
		if v.rule != 0 {
			return v
		}
		b.steps += g.count
		for id, value := range g.ownSSRs {
			if g.wroteSSR[id] || !b.Kind.Parallel() {
				b.newSSRs[id] = value
			}
		}
	}
	if b.Kind.Parallel() {
		b.newSSRs[isa.CSTATE] |= b.flags
	}
	return violation{}
}

func (b *block) commit() {
	for i, r := range b.Inputs {
		if !r.Reuse {
			b.inputs[i].released = true
		}
	}
	for i, o := range b.Outputs {
		if !isStack(o) {
			b.tiles[o.Queue] = pushed(b.tiles[o.Queue], b.outputs[i], 16)
		}
	}
	b.ggprs, b.ssrs, b.acc = b.newGGPRs, b.newSSRs, b.newACC
	b.cycles += b.steps
	b.committed = append(b.committed, b.Kind)
}

// pushed returns a queue of some depth, newest first, with one more entry.
func pushed[T any](queue []T, newest T, depth int) []T {
	return append([]T{newest}, queue[:min(len(queue), depth-1)]...)
}
