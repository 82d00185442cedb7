// Package wrap lays text out for a terminal, in lines and in columns.
package wrap

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

// Fill breaks text between words, into lines of at most width characters. The
// first line starts with lead, and the others with as many spaces. A word that
// is too long for a line gets one of its own. No newline ends the last line.
func Fill(lead, text string, width int) string {
	var filled strings.Builder
	line, margin := lead, strings.Repeat(" ", utf8.RuneCountInString(lead))
	for i, word := range strings.Fields(text) {
		switch {
		case i == 0:
			line += word
		case utf8.RuneCountInString(line+" "+word) <= width:
			line += " " + word
		default:
			filled.WriteString(line + "\n")
			line = margin + word
		}
	}
	return filled.String() + strings.TrimRight(line, " ")
}

// Table lines cells up in columns. The last cell of a row may have several lines.
func Table(rows [][]string) string {
	var widths []int
	for _, row := range rows {
		for i, cell := range row[:len(row)-1] {
			if i == len(widths) {
				widths = append(widths, 0)
			}
			widths[i] = max(widths[i], utf8.RuneCountInString(cell))
		}
	}
	lines := make([]string, len(rows))
	for n, row := range rows {
		lead, last := "", len(row)-1
		for i, cell := range row[:last] {
			lead += fmt.Sprintf("%-*s  ", widths[i], cell)
		}
		indent := "\n" + strings.Repeat(" ", utf8.RuneCountInString(lead))
		lines[n] = strings.TrimRight(lead+strings.ReplaceAll(row[last], "\n", indent), " ")
	}
	return strings.Join(lines, "\n")
}
