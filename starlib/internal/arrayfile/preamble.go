package arrayfile

import (
	"slices"
	"strconv"
	"strings"

	"go.starlark.net/starlark"
)

// preamble is what stands above the numbers of a CSV file: titles, a header,
// comments and empty rows. Some of those may turn out to be the first rows of
// the table, once its width is known.
type preamble struct {
	// stated is read_array's argument header: True, False or nil.
	stated starlark.Value
	// header is the last row of text.
	header row
	// empty holds the rows since then that have only empty cells, by their width.
	empty map[int]*gap
	// suspects holds, for each number of cells, the first row that starts with
	// "#" and may be failed formulas rather than a comment.
	suspects map[int]row
}

// take reports whether a row belongs above the numbers, and if so records it.
func (p *preamble) take(r row) bool {
	switch {
	case len(r.cells) == 0:
		p.noteEmpty(r)
	case strings.HasPrefix(r.cells[0], "#"):
		p.noteComment(r)
	case p.isHeading(r.cells), p.stated == starlark.True && p.header.line == 0:
		r.cells = slices.Clone(r.cells)
		p.header, p.empty = r, nil
	default:
		return false
	}
	return true
}

func (p *preamble) noteEmpty(r row) {
	if r.width == 1 && !r.quoted { // Only white space.
		return
	}
	if p.empty == nil {
		p.empty = map[int]*gap{}
	}
	if p.empty[r.width] == nil {
		p.empty[r.width] = new(gap)
	}
	p.empty[r.width].add(r.line, 1)
}

func (p *preamble) noteComment(r row) {
	_, seen := p.suspects[len(r.cells)]
	if seen || !mayBeSheetError(r.cells[0]) || slices.ContainsFunc(r.cells, func(cell string) bool { return cell != "" && !isValue(cell) }) {
		return
	}
	if p.suspects == nil {
		p.suspects = map[int]row{}
	}
	r.cells = slices.Clone(r.cells)
	p.suspects[len(r.cells)] = r
}

// isHeading reports whether a row is text. In one column, only its digits tell
// a spoilt first value from a second heading.
func (p *preamble) isHeading(cells []string) bool {
	if len(p.header.cells) == 1 && len(cells) == 1 && strings.ContainsFunc(cells[0], isDigit) {
		return false
	}
	return !slices.ContainsFunc(cells, isValue)
}

func (p *preamble) hasText() bool { return p.header.line != 0 || p.suspects != nil }

// check holds the preamble against the first row of numbers.
func (p *preamble) check(first row, columns int) error {
	for cells := range columns + 1 {
		if r, ok := p.suspects[cells]; ok && (cells == columns || r.width == columns) {
			return position{r.line, 1}.errorf(`%.40q is not a number; if it is a comment, start it with "# "`, r.cells[0])
		}
	}
	h := p.header
	switch {
	case h.line == 0:
		return nil
	case h.cells[0] == "" && first.cells[0] != "":
		return unnamedIndex(h)
	case len(h.cells) <= columns && columns <= h.width:
		return nil
	}
	hint := ""
	if len(h.cells) < columns {
		hint = `; if that is a title, start it with "# "`
	}
	at := position{first.line, min(columns, len(h.cells)) + 1}
	return at.errorf("the row ends after column %d, and the header (line %d) after column %d%s", columns, h.line, len(h.cells), hint)
}

func unnamedIndex(header row) error {
	return position{header.line, 1}.errorf("the first column has no heading, like the row index that pandas adds: save with index=False, or give it a heading to read it as data")
}

// checkColumnNumbers refuses a first row of numbers that looks like the header
// which pandas gives unnamed columns: 0,1,2 above floats, or after the empty
// heading of a row index. Rest is the text below it.
func (p *preamble) checkColumnNumbers(first row, rest []byte, separator rune) error {
	names, indexed := first.cells, first.cells[0] == ""
	if indexed {
		names = names[1:]
	}
	for i, name := range names {
		if name != strconv.Itoa(i) {
			return nil
		}
	}
	rows := newRowReader(rest, separator)
	second, err := rows.next()
	for err == nil && len(second.cells) == 0 {
		second, err = rows.next()
	}
	if p.stated != nil || p.header.line != 0 || err != nil || len(first.cells) < 2 {
		return nil
	}
	isWhole := func(cell string) bool { return cell != "" && !strings.ContainsAny(cell, ".,e") }
	switch {
	case indexed:
		return unnamedIndex(first)
	case slices.ContainsFunc(second.cells, isWhole):
		return nil
	}
	return position{first.line, 1}.errorf("the row counts from 0, like the header that pandas gives unnamed columns: pass header=True to skip it, or header=False to read it as data")
}

// missingRows returns the empty rows that are the table's first, as pandas
// writes rows of NaN: those as wide as the numbers, at the top of the file or
// below a header that names every column. Below a title they are only spacing.
func (p *preamble) missingRows(first row, columns int) gap {
	belowTitle := p.header.line != 0 && len(p.header.cells) < columns
	if empty := p.empty[first.width]; empty != nil && !belowTitle {
		return *empty
	}
	return gap{}
}
