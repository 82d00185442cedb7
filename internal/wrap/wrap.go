// Package wrap breaks text into lines.
package wrap

import (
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
