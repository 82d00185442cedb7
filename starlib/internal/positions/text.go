package positions

import (
	"strings"

	"example.com/lxsh/machine/fault"
)

// ScriptText returns what a line of a script says, or "" if that is not known.
func (s *Source) ScriptText(at fault.ScriptLine) string {
	number := 0
	for line := range strings.Lines(s.scripts[at.File]) {
		number++
		if number == at.Line {
			return strings.TrimSpace(line)
		}
	}
	return ""
}
