package positions

import (
	"fmt"
	"strings"

	"example.com/lxsh/machine/cover"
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

// Calls names the calls that led to the program's use. Each may have passed the
// text on, so one program has the same positions only under the same calls.
func (s *Source) Calls() string { return fmt.Sprint(s.calls) }
