package positions

import (
	"strings"

	"go.starlark.net/syntax"

	"example.com/lxsh/machine/cover"
	"example.com/lxsh/machine/isa"
	"example.com/lxsh/scripts"
)

// CoverOrigin says where coverage credits a line. It leaves out the library's
// kernels, which are not the suite's own.
func (s *Source) CoverOrigin(line int) cover.Origin {
	at := s.Position(line, 0)
	if !at.IsValid() {
		at = s.Call()
	}
	if !at.IsValid() || strings.HasPrefix(at.Filename(), scripts.LibraryPrefix) {
		return cover.Origin{}
	}
	return cover.Origin{File: at.Filename(), Line: int(at.Line), Verbatim: s.Verbatim(line)}
}

// Key is equal for two sources whose lines have the same positions. That takes
// the same program under the same calls, since each may have passed the text on.
type Key struct {
	program *isa.Program
	calls   [mostCalls]syntax.Position
}

// Key returns the source's key.
func (s *Source) Key() Key {
	key := Key{program: s.Program}
	copy(key.calls[:], s.calls)
	return key
}
