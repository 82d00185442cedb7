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
// Each group of a parallel block starts from the header's. But where neither
// the body nor the host can tell one group's flags from another's, the next
// group inherits the copy, and with it the flags that are known.
type systemState struct {
	ssrs SSRs
	// written has a bit for each register that ssrset or ssrswap wrote.
	written uint
	// nearest says that CSTATE selects round-to-nearest-even.
	nearest bool

	// known is the flags that the block has set and that this copy shows:
	// setting one again would change nothing, so arithmetic need not find it.
	known floats.Flags
	// inherited says that some of them may be those of an earlier group.
	inherited bool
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

// Flags returns the group's sticky float flags. See [Group.FlagsInherited].
func (g *Group) Flags() floats.Flags {
	const all = floats.Inexact<<1 - 1
	return floats.Flags(g.system.cstate()>>isa.FlagsShift) & all
}

// FlagsInherited reports whether the flags may include those of earlier groups
// of a parallel block, which happens only in a run that is neither paused nor traced.
func (g *Group) FlagsInherited() bool { return g.system.inherited }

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

// setFlags sets sticky float flags, none of which may be trapped.
func (e *Engine) setFlags(flags floats.Flags) {
	if flags&^e.system.known != 0 {
		e.system.known |= flags
		e.system.ssrs[cstateIndex] |= uint64(flags) << isa.FlagsShift
		e.totals.flags |= flags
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
		ssrs[cstateIndex] |= uint64(t.flags) << isa.FlagsShift
	}
	ssrs[cycleIndex] += e.steps
	ssrs[timeIndex] += e.steps
}

// totals is what the groups so far leave behind, apart from memory.
type totals struct {
	results [isa.MaxOutputGGPRs]uint64
	// lastPart is the group's own part of the latest reduction.
	lastPart uint64
	// ssrs holds the last value given to each system register that has a bit in written.
	ssrs    SSRs
	written uint
	// flags is all the float flags that any group set.
	flags floats.Flags

	// deferred is nil but in a worker, which cannot fold into results that
	// earlier groups have yet to reach. It lists its parts instead.
	deferred *[isa.MaxOutputGGPRs][]deferredPart
}

func (t *totals) takeSSRs(ssrs *SSRs, written uint) {
	for i := range ssrs {
		if written>>i&1 != 0 {
			t.ssrs[i] = ssrs[i]
		}
	}
	t.written |= written
}
