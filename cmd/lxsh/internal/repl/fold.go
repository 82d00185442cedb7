package repl

import (
	"fmt"
	"slices"
	"strings"
)

// tableRows is how much of a value that has laid itself out in lines is shown
// on even a small terminal, since its middle matters as much as its ends.
const tableRows = 100

// fold fits a value's text to a terminal: it breaks long lines between
// elements, and leaves out the middle of what is still too tall.
func fold(text string, width, height int) string {
	lines := strings.Split(strings.TrimSuffix(text, "\n"), "\n")
	limit := max(height-2, 5)
	if len(lines) > 1 {
		limit = max(limit, tableRows)
	}
	var rows []string
	for _, line := range lines {
		rows = append(rows, breakLine([]rune(line), max(width, 20))...)
	}
	if len(rows) > limit {
		tail := limit / 4
		head := limit - tail - 1
		note := fmt.Sprintf(" ... %d more lines; print(_) shows all ...", len(rows)-head-tail)
		rows = slices.Concat(rows[:head], []string{note}, rows[len(rows)-tail:])
	}
	return strings.Join(rows, "\n")
}

// breakLine cuts after the last comma that fits, or else at the width.
func breakLine(line []rune, width int) []string {
	var rows []string
	for len(line) > width {
		cut := width
		for cut > 0 && (line[cut-1] != ',' || line[cut] != ' ') {
			cut--
		}
		if cut == 0 {
			cut = width
		}
		rows, line = append(rows, string(line[:cut])), line[cut:]
	}
	return append(rows, string(line))
}
