package arrayfile

import (
	"bytes"
	"cmp"
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"go.starlark.net/starlark"

	"example.com/lxsh/starlib/dtype"
	"example.com/lxsh/starlib/internal/arrays"
)

// A CSV file is any rows of text, and then the numbers. Once those have begun,
// only three things are skipped: a "# " comment, empty rows at the end, and a
// wholly blank line in a file of several columns. Every other line is data or
// an error, so no row is lost in silence.

// row is one record of the file.
type row struct {
	line int
	// cells are trimmed, and stop at the last that is not empty.
	cells []string
	// width counts the empty cells at the end too.
	width int
	// blanksBefore is how many wholly blank lines lie between the record before
	// and this one.
	blanksBefore int
	quoted       bool
}

// rowReader splits a csvText into rows.
type rowReader struct {
	*csv.Reader
	text    []byte
	endLine int // where the last record ended
}

func newRowReader(text []byte, separator rune) *rowReader {
	r := csv.NewReader(bytes.NewReader(text))
	r.Comma, r.FieldsPerRecord, r.ReuseRecord = separator, -1, true
	r.TrimLeadingSpace = separator != '\t' // It would swallow the tab of an empty cell.
	r.LazyQuotes = true                    // A heading may be 5" disk; a stray quote spoils a number anyway.
	return &rowReader{Reader: r, text: text}
}

// next returns the next row, whose cells last until the call after, or io.EOF.
func (r *rowReader) next() (row, error) {
	var next row
	for {
		start := r.InputOffset()
		record, err := r.Read()
		if err != nil {
			return row{}, err
		}
		next.line, _ = r.FieldPos(0)
		next.blanksBefore += next.line - r.endLine - 1
		read := r.text[start:r.InputOffset()]
		r.endLine += bytes.Count(read, []byte("\n"))
		if record[0] != commentLine {
			next.cells, next.width, next.quoted = trimCells(record), len(record), bytes.ContainsRune(read, '"')
			return next, nil
		}
	}
}

// rest returns the text after the last row.
func (r *rowReader) rest() []byte { return r.text[r.InputOffset():] }

// trimCells drops the space around cells, and empty cells at the end.
func trimCells(cells []string) []string {
	end := 0
	for i, cell := range cells {
		cells[i] = strings.TrimSpace(cell)
		if cells[i] != "" {
			end = i + 1
		}
	}
	return cells[:end]
}

// emptyCells is read_array's argument empty. The zero value refuses them.
type emptyCells struct {
	skipRow bool
	fill    starlark.Value
}

func (e *emptyCells) Unpack(v starlark.Value) error {
	_, isNumber := starlark.AsFloat(v)
	switch {
	case v == starlark.String("skip"):
		e.skipRow = true
	case v == starlark.String("nan"):
		e.fill = starlark.Float(math.NaN())
	case isNumber:
		e.fill = v
	default:
		return fmt.Errorf(`got %s, want "skip", "nan" or a number`, v)
	}
	return nil
}

// table gathers the numbers of a CSV file.
type table struct {
	dtype     dtype.Type
	decimal   decimalMark
	empty     emptyCells
	separator rune
	stated    bool // The file or its name gave the separator.

	above     preamble
	firstLine int // of the numbers
	columns   int
	data      []byte
	// gap is the empty rows since the last row with a cell. They are data only
	// if another such row follows.
	gap gap
	// split is the error for the first row that may be one number, cut at its
	// decimal comma. It stands unless the file settles its decimal mark.
	split error
}

// gap is a number of empty rows, and the line of the first.
type gap struct{ line, rows int }

func (g *gap) add(line, rows int) {
	if g.rows == 0 {
		g.line = line
	}
	g.rows += rows
}

func readCSV(ctx context.Context, src source) (*arrays.Array, error) {
	text, err := readCSVText(src)
	if err != nil {
		return nil, err
	}
	t := table{dtype: src.dtype, decimal: decimalMark{mark: src.decimal, given: src.decimal != ""}, empty: src.empty}
	t.above.stated = src.header
	t.separator = cmp.Or(text.separator, src.separator)
	t.stated = t.separator != 0
	if !t.stated {
		t.separator = guessSeparator(text.bytes, src.decimal)
	}
	rows := newRowReader(text.bytes, t.separator)
	for count := 0; ; count++ {
		r, err := rows.next()
		if err == io.EOF {
			return t.array()
		}
		if err := cmp.Or(err, arrays.Interrupted(ctx, count)); err != nil {
			return nil, err
		}
		if t.firstLine == 0 {
			isPreamble := t.above.take(r)
			if isPreamble {
				continue
			}
			if !t.startsWithEmptyCells(r) {
				r.blanksBefore = 0
			}
			if err := t.begin(r, rows.rest(), text.linesWithDigits); err != nil {
				return nil, err
			}
		}
		if err := t.add(r); err != nil {
			return nil, err
		}
	}
}

// startsWithEmptyCells reports whether the blank lines before the first row of
// numbers count as those after it do, which in one column is as empty cells. They
// may be only the space below a title, unless the caller has said that the text
// is a header or that the file has missing values.
func (t *table) startsWithEmptyCells(first row) bool {
	if t.above.header.line == 0 {
		return t.empty.fill != nil && first.blanksBefore == first.line-1
	}
	return t.empty.fill != nil || t.above.stated == starlark.True
}

// begin settles the number of columns from the first row of numbers, and makes
// room for the whole table, so that one too large is refused before it is read.
func (t *table) begin(first row, rest []byte, linesWithDigits int) error {
	t.firstLine, t.columns = first.line, len(first.cells)
	if first.width > t.columns { // Its empty cells are padding only if all rows have them.
		widest := max(t.columns, len(t.above.header.cells), widestRow(rest, t.separator))
		t.columns = min(first.width, widest)
	}
	if err := t.above.checkColumnNumbers(first, rest, t.separator); err != nil {
		return err
	}
	if err := t.above.check(first, t.columns); err != nil {
		return t.withCommaHint(err, len(t.above.header.cells)+t.columns)
	}
	t.gap = t.above.missingRows(first, t.columns)

	// A number and its separator take at least two bytes.
	elements := min((linesWithDigits-first.line+1)*t.columns, t.columns+len(rest)/2)
	elements = max(elements, 0)
	if err := arrays.Reserve(t.dtype, elements); err != nil {
		return err
	}
	t.data = make([]byte, 0, (elements+min(first.line*t.columns, len(rest)))*t.dtype.Size())
	return nil
}

func widestRow(text []byte, separator rune) (widest int) {
	rows := newRowReader(text, separator)
	for {
		r, err := rows.next()
		if err != nil { // A fault is reported when its row is reached.
			return widest
		}
		widest = max(widest, len(r.cells))
	}
}

// add takes a row from the first row of numbers on.
func (t *table) add(r row) error {
	if t.columns == 1 && r.blanksBefore > 0 {
		t.gap.add(r.line-r.blanksBefore, r.blanksBefore)
	}
	// In one column, pandas writes a missing value as "", which no padding is.
	if len(r.cells) == 0 && !(t.columns == 1 && r.quoted) {
		if t.columns == 1 || r.width > 1 {
			t.gap.add(r.line, 1)
		}
		return nil
	}
	if t.empty.skipRow {
		t.gap.rows = 0
	}
	for ; t.gap.rows > 0; t.gap.rows-- {
		if err := t.addCells(row{line: t.gap.line, width: t.columns}); err != nil {
			return err
		}
	}
	if t.split == nil && t.above.header.line == 0 && len(r.cells) == 2 && zeroPadded(r.cells[1]) {
		t.split = position{r.line, 2}.errorf(`"%.20s,%.20s" may be one number or two: pass decimal="," for one column with decimal commas, or decimal="." for two columns`, r.cells[0], r.cells[1])
	}
	return t.addCells(r)
}

// zeroPadded reports whether a cell is digits such as 05, as a fraction may be
// and a whole number seldom is.
func zeroPadded(cell string) bool {
	return len(cell) > 1 && cell[0] == '0' && strings.TrimFunc(cell, isDigit) == ""
}

func (t *table) addCells(r row) error {
	size, start := t.dtype.Size(), len(t.data)
	if err := t.grow(t.columns * size); err != nil {
		return err
	}
	hasEmpty := false
	for i := range min(r.width, t.columns) {
		cell, at := "", position{r.line, i + 1}
		if i < len(r.cells) {
			cell = r.cells[i]
		}
		hasEmpty = hasEmpty || cell == ""
		bits, err := t.element(cell, at)
		if err != nil {
			return err
		}
		t.dtype.Store(t.data[start+i*size:], bits)
	}
	if r.width < t.columns || len(r.cells) > t.columns {
		at := position{r.line, min(len(r.cells), t.columns) + 1}
		err := at.errorf("the row ends after column %d, and the first row (line %d) after column %d", len(r.cells), t.firstLine, t.columns)
		return t.withCommaHint(err, len(r.cells)+t.columns)
	}
	if hasEmpty && t.empty.skipRow {
		t.data = t.data[:start]
	}
	return nil
}

// grow adds n bytes to the data. Only rows without a digit, which begin did not
// count, need more room than it made.
func (t *table) grow(n int) error {
	size := len(t.data) + n
	if size > cap(t.data) || size > arrays.MaxBytes {
		if err := arrays.Reserve(t.dtype, size/t.dtype.Size()); err != nil {
			return err
		}
	}
	t.data = slices.Grow(t.data, n)[:size]
	return nil
}

func (t *table) element(cell string, at position) (uint64, error) {
	if cell == "" {
		return t.emptyElement(at)
	}
	number, err := t.decimal.normalize(cell, at)
	if err != nil {
		return 0, t.withSeparatorHint(err, cell)
	}
	bits, err := t.dtype.Parse(number)
	if err == nil {
		return bits, nil
	}
	hint := ""
	switch {
	case !errors.Is(err, dtype.ErrSyntax):
	case strings.Contains(cell, "#"):
		hint = `; if it is a comment, start it with "# "`
	case at.line == t.firstLine && t.above.header.line != 0:
		hint = "; below the header, every cell must be one"
	case at.line == t.firstLine:
		hint = "; if this row is a header, pass header=True, since it is partly numbers"
	}
	return 0, t.withSeparatorHint(at.errorf("%w%s", err, hint), cell)
}

func (t *table) emptyElement(at position) (uint64, error) {
	switch {
	case t.empty.skipRow:
		return 0, nil
	case t.empty.fill == nil:
		return 0, at.errorf(`the cell is empty: pass empty="skip" to leave out such rows, or empty="nan" to read such cells as NaN`)
	}
	bits, err := arrays.Encode(t.dtype, t.empty.fill)
	if err != nil {
		return 0, at.errorf("the cell is empty, and %w", err)
	}
	return bits, nil
}

// withCommaHint explains an error about one cell against two, which together
// make three.
func (t *table) withCommaHint(err error, cellsTogether int) error {
	if cellsTogether != 3 || t.decimal.mark != "" || t.separator != ',' {
		return err
	}
	return fmt.Errorf(`%w; for one column with decimal commas, pass decimal=","`, err)
}

// withSeparatorHint explains an error about a cell that looks like several.
func (t *table) withSeparatorHint(err error, cell string) error {
	if !t.stated || !strings.ContainsAny(cell, ",;|\t ") {
		return err
	}
	return fmt.Errorf("%w (cells are split at %q, as the file's extension or sep= line says)", err, t.separator)
}

func (t *table) array() (*arrays.Array, error) {
	if t.firstLine == 0 && t.above.hasText() {
		return nil, errors.New("the file has text but no row of numbers")
	}
	if err := t.decimal.check(t.separator); err != nil {
		return nil, err
	}
	if t.split != nil && t.separator == ',' && !t.stated && t.decimal.mark == "" {
		return nil, t.split
	}
	a := arrays.FromBytes(t.dtype, t.data)
	if t.columns <= 1 {
		return a, nil
	}
	return a.Reshape(a.Len()/t.columns, t.columns)
}
