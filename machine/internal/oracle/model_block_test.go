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
	tiles   [4][]*tile // newest first

	events []event // of the last program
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
	other      site // of a race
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
	outputs []*tile // the stack included
	slots   [12]*tile
	stack   bool

	newGGPRs  [isa.GGPRCount]uint64
	newSSRs   map[isa.SSR]uint64
	flags     uint64 // that any group raised, as they lie in CSTATE
	steps     uint64
	condition bool
	history   map[place]*history
}

// run runs a program. Each output tile is asked for trim bytes short of its size.
func (m *model) run(p *isa.Program, trim int) violation {
	m.events = m.events[:0]
	for next, count := 0, 1; next < len(p.Headers); count++ {
		h := p.Headers[next]
		b := &block{model: m, Header: h, newGGPRs: m.ggprs, newSSRs: maps.Clone(m.ssrs), history: map[place]*history{}}
		if rule := b.headerRule(count); rule != 0 {
			return violation{rule: rule, site: site{fault.None, fault.None, h.Line}}
		}
		b.bind(trim)
		if v := b.execute(); v.rule != 0 {
			return v
		}
		b.commit()
		if next++; h.Flow == isa.Direct || h.Flow == isa.Cond && b.condition {
			next = h.Target
		}
	}
	return violation{}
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

// headerRule reads the bounds, and returns the first rule that the header of
// the program's count-th block breaks.
func (b *block) headerRule(count int) fault.Rule {
	badBound, badSize, badStack := false, false, false
	for i, v := range b.Bounds {
		badBound = badBound || b.value(v) > 65535
		b.bounds[i] = int(b.value(v) & 65535)
	}
	for i, o := range b.Outputs {
		size := b.value(o.Size)
		badSize = badSize || size < 256 || size > 256<<10 || size&(size-1) != 0 || isStack(o) && size*uint64(b.groupCount()) > 512<<10
		badStack = badStack || isStack(o) && (i != 1 && len(b.Outputs) > 1)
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
	case repeats(b.Args):
		return fault.InputGGPRRepeated
	case repeats(b.Results):
		return fault.OutputGGPRRepeated
	case badBound:
		return fault.LoopBoundRange
	case badSize:
		return fault.TileSize
	case b.BadLast:
		return fault.TileListLast
	case b.Kind.MovesTiles() && b.badShape():
		return fault.TileShape
	case repeats(slices.Concat(b.Args, b.Results)):
		return fault.ReduceOutputIsInput
	case badStack:
		return fault.StackPosition
	case slices.ContainsFunc(b.Inputs, func(r isa.TileRef) bool { return b.tileAt(r) == nil }):
		return fault.TileEmpty
	case slices.ContainsFunc(b.Inputs, func(r isa.TileRef) bool { return b.tileAt(r).released }):
		return fault.TileReleased
	case !b.Kind.MovesTiles() && b.groupCount() > b.config.MaxGroups:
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
	for i, o := range b.Outputs {
		t := newTile(int(b.value(o.Size)))
		b.outputs = append(b.outputs, t)
		switch {
		case isStack(o):
			b.slots[stackSlot], b.stack = t, true
		case !b.Kind.MovesTiles():
			t.length -= trim
			b.slots[firstOutputSlot+i] = t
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

func (b *block) execute() violation {
	if b.Kind.MovesTiles() {
		return b.move()
	}
	groups := b.iterations()
	for position := range groups {
		id, start := position, b.newSSRs
		if b.Kind.Parallel() {
			id, start = b.config.Order.Group(position, len(groups)), b.ssrs
		}
		g := b.newGroup(id, groups[id], start)
		if v := g.run(); v.rule != 0 {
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
	b.ggprs, b.ssrs = b.newGGPRs, b.newSSRs
	b.cycles += b.steps
}

// pushed returns a queue of some depth, newest first, with one more entry.
func pushed[T any](queue []T, newest T, depth int) []T {
	return append([]T{newest}, queue[:min(len(queue), depth-1)]...)
}
