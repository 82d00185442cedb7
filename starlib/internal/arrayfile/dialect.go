package arrayfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	textunicode "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"example.com/lxsh/starlib/dtype"
)

// Limits on CSV text, which takes several times its size to read.
const (
	maxCSVBytes = 256 << 20
	maxCSVLine  = 16 << 20
)

// positionError is a fault at a place in a text file. Lines and columns count
// from 1, and a column is a spreadsheet's: the number of the cell in its row.
type positionError struct {
	position
	err error
}

type position struct{ line, column int }

func (p position) errorf(format string, args ...any) error {
	return &positionError{p, fmt.Errorf(format, args...)}
}

func (e *positionError) Error() string { return fmt.Sprintf("%d:%d: %v", e.line, e.column, e.err) }

// csvText returns a file as UTF-8 with "\n" line ends, plain minus signs, no
// comments and no spaces at the ends of lines. Every line keeps its number.
func csvText(src source) ([]byte, error) {
	if src.size > maxCSVBytes {
		return nil, fmt.Errorf("%d bytes are past the limit of %d MiB for a CSV file; use .npy", src.size, maxCSVBytes>>20)
	}
	text, err := io.ReadAll(transform.NewReader(io.LimitReader(src, src.size), textunicode.BOMOverride(textunicode.UTF8.NewDecoder())))
	if err != nil {
		return nil, err
	}
	if bytes.IndexByte(text, 0) >= 0 {
		return nil, errors.New("the file is binary, or UTF-16 without a byte-order mark; save it as CSV in UTF-8")
	}
	if len(bytes.TrimSpace(text)) == 0 {
		return nil, errors.New("the file is empty")
	}
	text = []byte(strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u2212", "-").Replace(string(text)))
	clean, number := text[:0], 0
	for line := range bytes.Lines(text) {
		if number++; len(line) > maxCSVLine {
			return nil, position{number, 1}.errorf("the line is past the limit of %d MiB; use .npy", maxCSVLine>>20)
		}
		clean = append(append(clean, bytes.TrimRightFunc(uncommented(line), unicode.IsSpace)...), '\n')
	}
	return clean, nil
}

// uncommented cuts a comment that is a whole line or follows a number. Excel's
// "sep=;" line counts as one.
func uncommented(line []byte) []byte {
	if bytes.HasPrefix(line, []byte("sep=")) {
		return nil
	}
	hash := bytes.IndexByte(line, '#')
	if hash < 0 || isSheetError(string(line[hash:])) {
		return line
	}
	before := bytes.TrimSpace(line[:hash])
	if len(before) == 0 || isDigit(rune(before[len(before)-1])) && !bytes.ContainsRune(before, '"') {
		return line[:hash]
	}
	return line
}

// isSheetError reports whether text starts with what a spreadsheet writes for a
// failed formula. Taken for a comment, it would silently drop a row.
func isSheetError(text string) bool {
	name, isHash := strings.CutPrefix(text, "#")
	rest := strings.TrimLeftFunc(name, func(r rune) bool { return unicode.IsUpper(r) || strings.ContainsRune("/0¡¿", r) })
	name = name[:len(name)-len(rest)]
	ends := rest == "" || strings.ContainsAny(rest[:1], ",;\t \n")
	return isHash && name != "" && (strings.IndexAny(rest, "!?") == 0 || ends && (strings.HasPrefix(name, "N/") || name == "NV"))
}

func isDigit(r rune) bool { return '0' <= r && r <= '9' }

// isValue reports whether a cell is meant as a value, even a faulty one such as
// "$5", "1 kg" or "NA". A row that has one is never skipped as a header.
func isValue(cell string) bool {
	if _, err := dtype.F64.Parse(cell); err == nil || isSheetError(cell) {
		return true
	}
	if slices.Contains([]string{"na", "n/a", "null", "none", "true", "false", "-", "?"}, strings.ToLower(cell)) {
		return true
	}
	for _, r := range cell {
		if unicode.IsLetter(r) || r == utf8.RuneError { // a letter in some other encoding
			return false
		} else if unicode.IsNumber(r) {
			return true
		}
	}
	return false
}

// separator finds what stands between the values of the first line that starts
// with one.
func separator(text []byte, decimal string) rune {
	for raw := range bytes.Lines(text) {
		line := strings.TrimSpace(string(raw))
		first := line
		if end := strings.IndexAny(line, ",;\t|， "); end >= 0 {
			first = line[:end]
		}
		if isValue(strings.Trim(first, `"`)) {
			return separatorOf(line, decimal)
		}
	}
	return ','
}

func separatorOf(line, decimal string) rune {
	quoted := strings.Contains(line, `"`)
	for _, r := range ";|，\t, " {
		switch {
		case !strings.ContainsRune(line, r):
		case r == '\t' && (strings.Contains(line, ",\t") || strings.Contains(line, "\t,")): // only padding
		case r == ',' && decimal == "," && !quoted:
		default:
			return r
		}
	}
	if decimal == "," && !quoted {
		return '\t' // one column: anything but a comma
	}
	return ','
}

// decimalMark checks that the numbers of a file agree on a point or a comma, and
// that it cannot be a thousands separator, as in 1,234.
type decimalMark struct {
	mark    string
	given   bool // by the script
	certain bool
	first   string // the first number with the mark
	at      position
}

// normalize returns a cell with a point for its decimal mark.
func (d *decimalMark) normalize(cell string, at position) (string, error) {
	i := strings.IndexAny(cell, ".,")
	if i < 0 || !isValue(cell[:i]+"0") {
		return cell, nil
	}
	mark := cell[i : i+1]
	switch {
	case strings.ContainsAny(cell[i+1:], ".,"):
		return "", at.errorf("%.40q is not a number; write numbers without thousands separators", cell)
	case d.mark == "":
		d.mark, d.first, d.at = mark, cell, at
	case d.mark != mark && d.given:
		return "", at.errorf("%.40q does not have the decimal mark %q; write numbers without thousands separators", cell, d.mark)
	case d.mark != mark:
		return "", at.errorf("%.40q and the %q on line %d differ in their decimal mark; write numbers without thousands separators", cell, d.first, d.at.line)
	}
	d.certain = d.certain || !mayGroupThousands(cell[:i], cell[i+1:])
	if mark == "," {
		return cell[:i] + "." + cell[i+1:], nil
	}
	return cell, nil
}

func mayGroupThousands(before, after string) bool {
	before = strings.TrimLeft(before, "+-")
	return len(before) >= 1 && len(before) <= 3 && before[0] != '0' && len(after) == 3 && strings.TrimFunc(after, isDigit) == ""
}

// check refuses a file that left its mark in doubt. A point is doubted only
// between semicolons, which come from places that group thousands with it.
func (d *decimalMark) check(separator rune) error {
	if d.mark == "" || d.given || d.certain || d.mark == "." && separator != ';' {
		return nil
	}
	return d.at.errorf("the %q in %s may be a decimal mark or a thousands separator: pass decimal=%[1]q, or save the file without thousands separators", d.mark, d.first)
}
