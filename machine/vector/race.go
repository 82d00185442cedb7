package vector

import (
	"example.com/lxsh/internal/lanemask"
	"example.com/lxsh/machine/fault"
	"example.com/lxsh/machine/internal/access"
	"example.com/lxsh/machine/memory"
)

// racingAccessFinder watches a replay for the other side of a race. The
// shadows know that some group touched a byte but not which, as keeping that
// would cost every block far more than one replay costs a block that races.
type racingAccessFinder struct {
	// These describe the access that raised, in the lane that did.
	rule  fault.Rule
	group int
	kind  access.Kind
	space memory.Space
	addr  uint64
	size  int

	// sites has for each of its bytes the last writer, or the first reader.
	sites [8]*fault.Site
}

// FindRacingAccess returns the other side of the race that the engine has just
// raised. Replay must run the block again from its start, up to the faulting
// instruction.
func (e *Engine) FindRacingAccess(race *fault.Exception, replay func()) *fault.Site {
	s := &e.code.steps[e.pc]
	f := &racingAccessFinder{rule: race.Rule, group: e.id, kind: s.accessKind, space: s.space, addr: race.Address, size: s.accessSize}
	e.racing = f
	replay()
	e.racing = nil
	for _, site := range f.sites {
		if site != nil {
			return site
		}
	}
	return nil
}

func (f *racingAccessFinder) see(e *Engine, s *step, a *memory.Access) {
	if e.id == f.group || a.Space != f.space || access.Race(f.kind, s.accessKind) != f.rule {
		return
	}
	for lane := range lanemask.Lanes(a.Mask) {
		for i := range f.size {
			if f.addr+uint64(i)-a.Address(lane) >= uint64(a.Size) {
				continue
			}
			if f.sites[i] == nil {
				f.sites[i] = new(fault.Site)
			} else if s.accessKind == access.Read {
				continue
			}
			*f.sites[i] = e.site(s, reportedLane(s, lane))
		}
	}
}
