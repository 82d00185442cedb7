package vector

import (
	"example.com/lxsh/machine/fault"
	"example.com/lxsh/machine/internal/access"
	"example.com/lxsh/machine/memory"
)

// rivalFinder watches a replay for the other side of a race. The shadows know
// that some group touched a byte but not which, as that would cost far more
// than one replay when a race is found.
type rivalFinder struct {
	group   int
	space   memory.Space
	addr    uint64
	size    int
	against [3]bool // by access.Kind
	parties [8]*fault.Site
}

// FindRival returns the other side of the race that the engine has just
// raised. Replay must run the block again, up to the faulting instruction.
func (e *Engine) FindRival(race *fault.Exception, replay func()) *fault.Site {
	f := &rivalFinder{group: e.id, space: e.access.Space, addr: race.Address, size: e.access.Size}
	if kind := kindOf(e.Next()); race.Rule == fault.ReadWriteRace && kind != access.Read {
		f.against[access.Read] = true
	} else {
		f.against[access.Write], f.against[access.Atomic] = true, kind != access.Atomic
	}
	e.spy = f
	replay()
	e.spy = nil
	for _, party := range f.parties {
		if party != nil {
			return party
		}
	}
	return nil
}

// saw keeps each byte's last writer, or its first reader.
func (f *rivalFinder) saw(e *Engine, s *step, a *memory.Access, kind access.Kind) {
	if !f.against[kind] || a.Space != f.space || e.id == f.group {
		return
	}
	for lane := range memory.Lanes(a.Mask) {
		for i := range f.size {
			if f.addr+uint64(i)-a.Address(lane) >= uint64(a.Size) {
				continue
			}
			if f.parties[i] == nil {
				f.parties[i] = new(fault.Site)
			} else if kind == access.Read {
				continue
			}
			*f.parties[i] = fault.Site{Group: e.id, Lane: laneOf(s, lane), Place: fault.Place{Line: s.in.Line, PC: s.in.Addr}, Instruction: s.in.Text}
		}
	}
}
