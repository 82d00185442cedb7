package vector

import (
	"example.com/lxsh/machine/floats"
	"example.com/lxsh/machine/isa"
)

// SSRs holds the system registers, in the order of [isa.SSRs].
type SSRs [isa.SSRCount]uint64

var (
	cstateIndex = isa.CSTATE.Index()
	cycleIndex  = isa.CYCLE.Index()
	timeIndex   = isa.TIME.Index()
)

// systemState is the running group's copy of the system registers.
//
// Where neither the body nor the host can tell one group's flags from
// another's, the groups share one copy.
type systemState struct {
	ssrs    SSRs
	written uint // a bit for each register that ssrset or ssrswap wrote
	nearest bool // CSTATE selects round-to-nearest-even

	// known is the flags that the block has raised and that this copy shows:
	// raising one again would change nothing, so arithmetic need not find it.
	known floats.Flags
}

func (s *systemState) reset(ssrs SSRs) {
	*s = systemState{ssrs: ssrs}
	s.changed()
}

func (s *systemState) cstate() uint64 { return s.ssrs[cstateIndex] }

func (s *systemState) changed() {
	s.nearest, s.known = isa.DynamicMode(s.cstate()) == floats.NearestEven, 0
}

func (s *systemState) write(id isa.SSR, v uint64) {
	info, _ := id.Info()
	i := id.Index()
	s.ssrs[i] = s.ssrs[i]&^info.Kept | v&info.Kept
	s.written |= 1 << i
	s.changed()
}

// endGroup hands on what a group wrote. In a sequential block the next group
// goes on with the same copy.
func (s *systemState) endGroup(t *totals, b *Block) {
	t.takeSSRs(&s.ssrs, s.written)
	if b.Kind.Parallel() {
		s.reset(b.SSRs)
	}
}

// SSR returns the running group's copy of a system register, which must exist.
func (e *Engine) SSR(id isa.SSR) uint64 { return e.ssrAfter(id, e.steps) }

// SetSSR writes the running group's copy as ssrset would, for the host.
func (e *Engine) SetSSR(id isa.SSR, v uint64) { e.system.write(id, v) }

func (e *Engine) ssrAfter(id isa.SSR, steps uint64) uint64 {
	i := id.Index()
	if i == cycleIndex || i == timeIndex {
		return e.system.ssrs[i] + steps - e.groupStart
	}
	return e.system.ssrs[i]
}

// raise sets sticky float flags.
func (e *Engine) raise(flags floats.Flags) {
	if flags&^e.system.known != 0 {
		e.system.known |= flags
		e.system.ssrs[cstateIndex] |= uint64(flags) << isa.FlagsShift
		e.totals.raised |= flags
	}
}

// CommitSSRs writes into ssrs what the finished block leaves there.
func (e *Engine) CommitSSRs(ssrs *SSRs) {
	t := &e.totals
	for i := range ssrs {
		if t.written>>i&1 != 0 {
			ssrs[i] = t.ssrs[i]
		}
	}
	if e.block.Kind.Parallel() || t.written>>cstateIndex&1 == 0 {
		ssrs[cstateIndex] |= uint64(t.raised) << isa.FlagsShift
	}
	ssrs[cycleIndex] += e.steps
	ssrs[timeIndex] += e.steps
}

// totals is what the groups so far leave behind, apart from memory.
type totals struct {
	results   [isa.MaxOutputGGPRs]uint64
	part      uint64 // of the latest reduction
	ssrs      SSRs
	written   uint
	raised    floats.Flags
	condition bool

	// A worker cannot fold into results, which earlier groups have yet to
	// reach. It lists its parts instead.
	deferred *[isa.MaxOutputGGPRs][]fold
}

func (t *totals) takeSSRs(ssrs *SSRs, written uint) {
	for i := range ssrs {
		if written>>i&1 != 0 {
			t.ssrs[i] = ssrs[i]
		}
	}
	t.written |= written
}
