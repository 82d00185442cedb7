package lineedit

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/width"
)

// screen shows one line, which may wrap over several rows, and a cursor in it.
type screen struct {
	out   io.Writer
	width func() int
	// beforeCursor is the text now shown before the cursor. The cursor's row is
	// worked out from it anew each time, since a resized terminal rewraps its text.
	beforeCursor string
}

// cells returns how many columns a terminal gives a character.
func cells(r rune) int {
	if unicode.In(r, unicode.Mn, unicode.Me, unicode.Cf) {
		return 0
	}
	if kind := width.LookupRune(r).Kind(); kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
		return 2
	}
	return 1
}

// place returns the row and column, from 0, of the cell that follows text. A
// wide character that does not fit a row moves whole to the next.
func place(text string, width int) (row, column int) {
	for _, r := range text {
		if column+cells(r) > width {
			row, column = row+1, 0
		}
		column += cells(r)
	}
	if column >= width {
		return row + 1, 0
	}
	return row, column
}

// draw replaces what is shown, and puts the cursor between before and after.
func (s *screen) draw(before, after string) {
	const tab = "    "
	before, after = strings.ReplaceAll(before, "\t", tab), strings.ReplaceAll(after, "\t", tab)
	width := s.width()
	var b strings.Builder
	oldRow, _ := place(s.beforeCursor, width)
	b.WriteString("\r" + move(oldRow, 'A') + before + after)
	endRow, endColumn := place(before+after, width)
	if endColumn == 0 && endRow > 0 {
		b.WriteString(" \r") // A terminal wraps only when the next character comes.
	}
	b.WriteString("\x1b[J")
	if after != "" {
		row, column := place(before, width)
		b.WriteString("\r" + move(endRow-row, 'A') + move(column, 'C'))
	}
	s.beforeCursor = before
	io.WriteString(s.out, b.String())
}

// move returns the code that moves the cursor n cells: 'A' is up, and 'C' right.
func move(n int, direction rune) string {
	if n == 0 {
		return ""
	}
	return fmt.Sprintf("\x1b[%d%c", n, direction)
}

// leave shows text for good, and starts a fresh row below it.
func (s *screen) leave(text string) {
	s.draw(text, "")
	s.beforeCursor = ""
	io.WriteString(s.out, "\r\n")
}

func (s *screen) clear() {
	s.beforeCursor = ""
	io.WriteString(s.out, "\x1b[H\x1b[2J")
}

// list prints words in columns, from the start of a fresh row.
func (s *screen) list(words []string) {
	const maxRows, gap = 20, 2
	widest := 0
	for _, word := range words {
		widest = max(widest, len(word)+gap)
	}
	columns := max(s.width()/widest, 1)
	shown := words[:min(len(words), maxRows*columns)]
	var b strings.Builder
	for row := range slices.Chunk(shown, columns) {
		for _, word := range row[:len(row)-1] {
			fmt.Fprintf(&b, "%-*s", widest, word)
		}
		b.WriteString(row[len(row)-1] + "\r\n")
	}
	if more := len(words) - len(shown); more > 0 {
		fmt.Fprintf(&b, "and %d more\r\n", more)
	}
	io.WriteString(s.out, b.String())
}
