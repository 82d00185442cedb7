package objects

import (
	"example.com/lxsh/machine"
	"example.com/lxsh/machine/isa"
	"example.com/lxsh/starlib/internal/positions"
)

// coverObservers has one observer for each program and place of use, since
// finding a program's lines in a script costs far more than a small block.
type coverObservers map[coverKey]machine.Observer

type coverKey struct {
	program *isa.Program
	calls   string // that led to the use, and may each have passed the text on
}

func (m *Machine) coverObserver(s *positions.Source) machine.Observer {
	key := coverKey{s.Program, s.Calls()}
	if m.covering[key] == nil {
		if m.covering == nil || len(m.covering) == maxCachedPrograms {
			m.covering = coverObservers{}
		}
		m.covering[key] = m.host.Cover.Observer(s.CoverOrigin)
	}
	return m.covering[key]
}
