package objects

import (
	"fmt"
	"strings"

	"example.com/lxsh/machine"
	"example.com/lxsh/machine/cover"
	"example.com/lxsh/machine/isa"
	"example.com/lxsh/scripts"
)

// coverObservers has one observer for each program and place of use, since
// finding a program's lines in a script costs far more than a small block.
type coverObservers map[coverKey]machine.Observer

type coverKey struct {
	program *isa.Program
	calls   string // that led to the use, and may each have passed the text on
}

func (m *Machine) coverObserver(s *Source) machine.Observer {
	key := coverKey{s.Program, fmt.Sprint(s.calls)}
	if m.covering[key] == nil {
		if m.covering == nil || len(m.covering) == maxCachedPrograms {
			m.covering = coverObservers{}
		}
		m.covering[key] = m.host.Cover.Observer(s.origin)
	}
	return m.covering[key]
}

// origin leaves out the library's kernels, which are not the suite's own.
func (s *Source) origin(line int) cover.Origin {
	at := s.Position(line, 0)
	if !at.IsValid() {
		at = s.call()
	}
	if !at.IsValid() || strings.HasPrefix(at.Filename(), scripts.LibraryPrefix) {
		return cover.Origin{}
	}
	return cover.Origin{File: at.Filename(), Line: int(at.Line), Verbatim: s.verbatim(line)}
}
