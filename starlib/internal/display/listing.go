package display

import (
	"fmt"
	"path/filepath"
	"strings"

	"example.com/lxsh/machine/fault"
	"example.com/lxsh/machine/isa"
	"example.com/lxsh/starlib/internal/positions"
)

// These say how many lines a listing shows on each side of the current one.
const (
	nearby    = 5
	wholeBody = 1 << 30
)

// listing returns the lines of a body, numbered, with one marked.
func listing(b *isa.Body, current, reach int) string {
	first, last := b.Instructions[0].Line, b.Instructions[len(b.Instructions)-1].Line
	from := max(first, min(current-reach, last-2*reach))
	to := min(last, from+2*reach)
	source := strings.SplitN(b.Program.Source, "\n", to+1)
	if from < 1 || to > len(source) {
		return fmt.Sprintf("=> %2d", current)
	}
	lines := withoutMargin(source[from-1 : to])
	annotate(lines, from, b)
	for i, line := range lines {
		mark := "  "
		if from+i == current {
			mark = "=>"
		}
		lines[i] = strings.TrimRight(fmt.Sprintf("%s %*d  %s", mark, max(len(fmt.Sprint(to)), 2), from+i, line), " ")
	}
	return strings.Join(lines, "\n")
}

// withoutMargin removes the indentation that all the lines share.
func withoutMargin(lines []string) []string {
	margin := wholeBody
	for i, line := range lines {
		lines[i] = strings.TrimRight(strings.ReplaceAll(line, "\t", "    "), " ")
		if text := strings.TrimLeft(lines[i], " "); text != "" {
			margin = min(margin, len(lines[i])-len(text))
		}
	}
	for i, line := range lines {
		lines[i] = line[min(margin, len(line)):]
	}
	return lines
}

// annotate rewrites those of a body's lines, which start at the line from, that
// no person wrote. A compiled instruction loses its encoding. A built one gains
// the line of the script, unless the one before it came from there too.
func annotate(lines []string, from int, b *isa.Body) {
	width := 0
	for _, line := range lines {
		width = max(width, len(line))
	}
	var shown fault.ScriptLine
	for i := range b.Instructions {
		in := &b.Instructions[i]
		switch row := in.Line - from; {
		case row < 0 || row >= len(lines) || in.Implied:
		case b.Program.Compiled:
			lines[row] = fmt.Sprintf("%x:  %s", in.Addr, in.Text)
		case in.Script.IsValid() && in.Script != shown:
			lines[row] = fmt.Sprintf("%-*s  %s:%d", width, lines[row], filepath.Base(in.Script.File), in.Script.Line)
			shown = in.Script
		}
	}
}

// place returns the listing around an instruction, and says where its author has it.
func place(source *positions.Source, b *isa.Body, next *isa.Instruction) string {
	text := listing(b, next.Line, nearby)
	if next.Implied {
		return strings.Replace(text, "=>", "  ", 1) + "\n=>     (the end of the body)"
	}
	return text + whereabouts(source, next.Line)
}

// whereabouts returns a further line that gives the label of a line of the
// assembly, or "" if its number says all.
func whereabouts(source *positions.Source, line int) string {
	at := source.Position(line, 0)
	if !source.Program.Compiled && (!at.IsValid() || source.Verbatim(line) && int(at.Line) == line) {
		return ""
	}
	return fmt.Sprintf("\n       (line %d of the assembly is at %s)", line, source.Label(line))
}

// Body returns the whole listing of a body, with one line marked.
func Body(b *isa.Body, current int) string { return listing(b, current, wholeBody) }

// Header marks a header as the place where a run stands.
func Header(source *positions.Source, h *isa.Header) string {
	return fmt.Sprintf("=> %2d  %s", h.Line, h.Text) + whereabouts(source, h.Line)
}

// Calls returns a line for each of the innermost calls of a call stack.
func Calls(source *positions.Source, calls []fault.Place) []string {
	const shown = 8
	var lines []string
	for _, call := range calls[:min(len(calls), shown)] {
		lines = append(lines, "called from "+source.Name(call))
	}
	if len(calls) > shown {
		lines = append(lines, fmt.Sprintf("and %d more calls", len(calls)-shown))
	}
	return lines
}
