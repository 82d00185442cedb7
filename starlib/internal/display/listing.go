package display

import (
	"fmt"
	"strings"

	"example.com/lxsh/machine/isa"
	"example.com/lxsh/starlib/internal/positions"
)

// How many lines a listing shows on each side of the current one.
const (
	nearby    = 5
	wholeBody = 1 << 30
)

// listing returns the lines of a body as written, numbered, with one marked.
func listing(b *isa.Body, current, reach int) string {
	first, last := b.Instructions[0].Line, b.Instructions[len(b.Instructions)-1].Line
	from := max(first, min(current-reach, last-2*reach))
	to := min(last, from+2*reach)
	source := strings.SplitN(b.Program.Source, "\n", to+1)
	if from < 1 || to > len(source) {
		return fmt.Sprintf("=> %2d", current)
	}
	lines, margin := source[from-1:to], wholeBody
	for i, line := range lines {
		lines[i] = strings.TrimRight(strings.ReplaceAll(line, "\t", "    "), " ")
		if text := strings.TrimLeft(lines[i], " "); text != "" {
			margin = min(margin, len(lines[i])-len(text))
		}
	}
	for i, line := range lines {
		mark := "  "
		if from+i == current {
			mark = "=>"
		}
		lines[i] = strings.TrimRight(fmt.Sprintf("%s %*d  %s", mark, max(len(fmt.Sprint(to)), 2), from+i, line[min(margin, len(line)):]), " ")
	}
	return strings.Join(lines, "\n")
}

// place returns the listing around an instruction, and says where the script has it.
func place(source *positions.Source, b *isa.Body, next *isa.Instruction) string {
	text := listing(b, next.Line, nearby)
	if next.Implied {
		return strings.Replace(text, "=>", "  ", 1) + "\n=>     (the end of the body)"
	}
	if at := source.Position(next.Line, 0); at.IsValid() && int(at.Line) != next.Line {
		text += fmt.Sprintf("\n       (line %d of the assembly is at %s)", next.Line, at)
	}
	return text
}

// Body returns the whole listing of a body, with one line marked.
func Body(b *isa.Body, current int) string { return listing(b, current, wholeBody) }
