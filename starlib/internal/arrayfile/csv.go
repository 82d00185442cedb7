package arrayfile

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"example.com/lxsh/starlib/dtype"
	"example.com/lxsh/starlib/internal/arrays"
)

// table gathers the rows of a CSV file: any headings, then the numbers.
type table struct {
	dtype   dtype.Type
	decimal decimalMark
	data    []byte
	rows    int
	header  extent // of the last row before the numbers
	first   extent // of the first row of numbers
	missing int    // a line that is just "", which in one column is a missing value
	indexed bool   // the header leaves the first column unnamed
	split   error  // about the first row that may be one number, cut at its comma
}

// extent says where a row is and how many cells it has, without and with the
// empty ones at its end.
type extent struct{ line, cells, padded int }

func readCSV(ctx context.Context, src source) (*arrays.Array, error) {
	text, err := csvText(src)
	if err != nil {
		return nil, err
	}
	r := csv.NewReader(bytes.NewReader(text))
	r.Comma, r.FieldsPerRecord, r.ReuseRecord = separator(text, src.decimal), -1, true
	r.TrimLeadingSpace = r.Comma != '\t' // it would swallow the tab of an empty cell
	r.LazyQuotes = true                  // for a heading like 5" disk; a stray quote spoils a number anyway
	t := table{dtype: src.dtype, decimal: decimalMark{mark: src.decimal, given: src.decimal != ""}}
	for {
		cells, err := r.Read()
		if err == io.EOF {
			break
		} else if err != nil {
			return nil, err
		}
		line, _ := r.FieldPos(0)
		if err := t.add(ctx, line, cells); err != nil {
			return nil, err
		}
	}
	if err := t.decimal.check(r.Comma); err != nil {
		return nil, err
	}
	if t.split != nil && r.Comma == ',' && t.decimal.mark == "" {
		return nil, t.split
	}
	return t.array()
}

// trimCells drops the space around cells, and empty cells at the end.
func trimCells(cells []string) []string {
	end := 0
	for i, cell := range cells {
		if cells[i] = strings.TrimSpace(cell); cells[i] != "" {
			end = i + 1
		}
	}
	return cells[:end]
}

func (t *table) add(ctx context.Context, line int, record []string) error {
	cells := trimCells(record)
	row := extent{line, len(cells), len(record)}
	switch {
	case len(cells) == 0:
		if len(record) == 1 { // blank lines never get here
			t.missing = cmp.Or(t.missing, line)
		}
		return nil
	case t.rows == 0 && t.isHeading(cells):
		t.header, t.indexed = row, cells[0] == ""
		return nil
	case t.rows == 0 && t.indexed && cells[0] != "":
		return position{t.header.line, 1}.errorf("the first column has no heading, like the row index that pandas adds: save with index=False, or give it a heading to read it as data")
	case t.rows == 0:
		t.first = row
	}
	if t.split == nil && t.header.line == 0 && len(cells) == 2 && zeroPadded(cells[1]) {
		t.split = position{line, 2}.errorf(`"%.20s,%.20s" may be one number or two: pass decimal="," for one column with decimal commas, or decimal="." for two columns`, cells[0], cells[1])
	}
	t.rows++
	if err := arrays.CheckLen(t.dtype, t.rows*t.first.cells); err != nil {
		return err
	}
	for i, cell := range cells[:min(len(cells), t.first.cells)] {
		if err := arrays.Interrupted(ctx, len(t.data)/t.dtype.Size()); err != nil {
			return err
		}
		if err := t.addCell(cell, position{line, i + 1}); err != nil {
			return err
		}
	}
	return t.checkWidth(row)
}

// zeroPadded reports whether a cell is digits such as 05, as a fraction may be
// and a whole number seldom is.
func zeroPadded(cell string) bool {
	return len(cell) > 1 && cell[0] == '0' && strings.TrimFunc(cell, isDigit) == ""
}

// isHeading reports whether a row above the numbers can be skipped. In one
// column, only its digits tell a spoilt first value from a second heading.
func (t *table) isHeading(cells []string) bool {
	if t.header.cells == 1 && len(cells) == 1 && strings.ContainsFunc(cells[0], isDigit) {
		return false
	}
	return !slices.ContainsFunc(cells, isValue)
}

var errEmptyCell = errors.New("the cell is empty; every row needs a number in every column")

func (t *table) addCell(cell string, at position) error {
	if cell == "" {
		return at.errorf("%w", errEmptyCell)
	}
	cell, err := t.decimal.normalize(cell, at)
	if err != nil {
		return err
	}
	bits, err := t.dtype.Parse(cell)
	switch {
	case errors.Is(err, dtype.ErrSyntax) && t.rows == 1 && t.header.line != 0:
		return at.errorf("%w; below the header, every cell must be one", err)
	case errors.Is(err, dtype.ErrSyntax) && t.rows == 1:
		return at.errorf("%w; if this row is a header, start it with #, since it is partly numbers", err)
	case err != nil:
		return at.errorf("%w", err)
	}
	var element [8]byte
	t.dtype.Store(element[:], bits)
	t.data = append(t.data, element[:t.dtype.Size()]...)
	return nil
}

func (t *table) checkWidth(row extent) error {
	want, what, hint := t.first, "the first row", ""
	if t.rows == 1 && t.header.line != 0 {
		want, what = t.header, "the header"
		if want.cells < row.cells {
			hint = "; if that is a title, start it with #"
		}
	}
	if row.cells == want.cells || t.rows == 1 && row.cells == want.padded {
		return nil
	}
	if row.cells+want.cells == 3 && t.decimal.mark == "" {
		hint += `; for one column with decimal commas, pass decimal=","`
	}
	at := position{row.line, min(row.cells, want.cells) + 1}
	return at.errorf("the row ends after column %d, and %s (line %d) after column %d%s", row.cells, what, want.line, want.cells, hint)
}

func (t *table) array() (*arrays.Array, error) {
	if t.rows == 0 && t.header.line != 0 {
		return nil, errors.New("the file has text but no row of numbers")
	}
	if t.missing != 0 && t.first.cells <= 1 {
		return nil, position{t.missing, 1}.errorf("%w", errEmptyCell)
	}
	a := arrays.FromBytes(t.dtype, t.data)
	if t.first.cells <= 1 {
		return a, nil
	}
	return a.Reshape(t.rows, t.first.cells)
}

// csvWriter returns the writer for a file of this name: a row to a line, or an
// element to a line if the array has one dimension.
func csvWriter(name string) func(context.Context, *bufio.Writer, *arrays.Array, []byte) error {
	between := byte(',')
	if strings.EqualFold(filepath.Ext(name), ".tsv") {
		between = '\t'
	}
	return func(ctx context.Context, w *bufio.Writer, a *arrays.Array, data []byte) error {
		t, shape, columns := a.DType(), a.Shape(), 1
		if len(shape) > 2 {
			return fmt.Errorf("rows and columns cannot keep the shape %s: reshape the array, or use .npy", arrays.ShapeText(shape))
		} else if len(shape) == 2 {
			columns = shape[1]
		}
		if a.Len() == 0 {
			w.WriteString("# no elements\n") // an empty file looks like a failed export
		}
		for i := range a.Len() {
			if err := arrays.Interrupted(ctx, i); err != nil {
				return err
			}
			end := between
			if (i+1)%columns == 0 {
				end = '\n'
			}
			w.WriteString(t.Text(t.Load(data[i*t.Size():])))
			if err := w.WriteByte(end); err != nil {
				return err
			}
		}
		return nil
	}
}
