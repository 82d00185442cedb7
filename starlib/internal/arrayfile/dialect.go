package arrayfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	textunicode "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"example.com/lxsh/internal/budget"
	"example.com/lxsh/starlib/dtype"
)

// Limits on CSV text, all of which is in memory while it is read.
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

// commentLine stands for a line that was a comment, which must not pass for a
// blank one. No input has a NUL of its own.
const commentLine = "\x00"

// csvText is a file made ready for package csv: UTF-8, with "\n" line ends,
// plain minus signs and no comments. Every line keeps its number.
type csvText struct {
	bytes []byte
	// separator is what a first line such as Excel's "sep=;" states, or 0.
	separator rune
	// linesWithDigits is about how many rows there are.
	linesWithDigits int
}

func readCSVText(src source) (*csvText, error) {
	if src.size > maxCSVBytes {
		return nil, fmt.Errorf("%d bytes are past the limit of %d MiB for a CSV file; use .npy", src.size, maxCSVBytes>>20)
	}
	if err := budget.Reserve(int(src.size)); err != nil {
		return nil, err
	}
	decoded := bytes.NewBuffer(make([]byte, 0, src.size+bytes.MinRead))
	_, err := decoded.ReadFrom(transform.NewReader(io.LimitReader(src, src.size), textunicode.BOMOverride(textunicode.UTF8.NewDecoder())))
	raw := decoded.Bytes()
	switch {
	case err != nil:
		return nil, err
	case bytes.IndexByte(raw, 0) >= 0:
		return nil, errors.New("the file is binary, or UTF-16 without a byte-order mark; save it as CSV in UTF-8")
	case len(bytes.TrimSpace(raw)) == 0:
		return nil, errors.New("the file is empty")
	}
	// No line grows, so the clean text can overwrite the raw one as it is read.
	text := &csvText{bytes: raw[:0]}
	for number := 1; len(raw) > 0; number++ {
		var line []byte
		line, raw = cutLine(raw)
		if len(line) > maxCSVLine {
			return nil, position{number, 1}.errorf("the line is past the limit of %d MiB; use .npy", maxCSVLine>>20)
		}
		text.addLine(line)
	}
	return text, nil
}

// cutLine splits off a line that ends in LF, CRLF or CR.
func cutLine(text []byte) (line, rest []byte) {
	for i, c := range text {
		if c == '\r' {
			return text[:i], bytes.TrimPrefix(text[i+1:], []byte("\n"))
		}
		if c == '\n' {
			return text[:i], text[i+1:]
		}
	}
	return text, nil
}

var separatorLine = regexp.MustCompile(`(?i)^"?sep=([^"\w])"?[,;\t]*$`)

func (t *csvText) addLine(line []byte) {
	if t.linesWithDigits == 0 && t.separator == 0 {
		if match := separatorLine.FindSubmatch(line); match != nil {
			t.separator, _ = utf8.DecodeRune(match[1])
			line = []byte(commentLine)
		}
	}
	line = bytes.TrimRight(uncommented(line), " ")
	if minus := []byte("\u2212"); bytes.Contains(line, minus) {
		line = bytes.ReplaceAll(line, minus, []byte("-"))
	}
	if bytes.ContainsFunc(line, isDigit) {
		t.linesWithDigits++
	}
	t.bytes = append(append(t.bytes, line...), '\n')
}

// uncommented cuts a comment that is a whole line or follows a number. Only "# "
// starts one: spreadsheets write a failed formula as #N/A, #YOK, #### and the
// like, in every language, but never with a space after the mark.
func uncommented(line []byte) []byte {
	before, _, found := bytes.Cut(line, []byte("# "))
	if !found {
		return line
	}
	trimmed := bytes.TrimSpace(before)
	switch {
	case len(trimmed) == 0:
		return []byte(commentLine)
	case isDigit(rune(trimmed[len(trimmed)-1])) && !bytes.ContainsRune(trimmed, '"'):
		return trimmed
	}
	return line
}

// mayBeSheetError reports whether a cell looks like a spreadsheet's failed
// formula, rather than a comment without its space. It matters only above the
// first row of numbers, where both can stand.
func mayBeSheetError(cell string) bool {
	name, marked := strings.CutPrefix(cell, "#")
	if !marked || name == "" || isDigit(rune(name[0])) || strings.ContainsFunc(name, unicode.IsSpace) {
		return false
	}
	return !strings.ContainsFunc(name, unicode.IsLower) || strings.HasSuffix(name, "!") || strings.HasSuffix(name, "?")
}

func isDigit(r rune) bool { return '0' <= r && r <= '9' }

// missingValue matches what programs write in place of a number, other than a
// spreadsheet's "#" errors. Err:502 is LibreOffice's, and <NA> that of pandas.
var missingValue = regexp.MustCompile(`(?i)^(na|n/a|<na>|null|none|true|false|err:\d+|[-–—?.]|[-+]?∞)$`)

// isValue reports whether a cell is meant as a value, even a faulty one such as
// "$5", "1 kg" or "NA". A row that has one is never skipped as a header.
func isValue(cell string) bool {
	if _, err := dtype.F64.Parse(cell); err == nil || mayBeSheetError(cell) {
		return true
	}
	if missingValue.MatchString(cell) {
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

// guessSeparator finds what stands between the values of the first line that
// starts with one.
func guessSeparator(text []byte, decimal string) rune {
	const separators = ",;\t|， "
	for raw := range bytes.Lines(text) {
		line := strings.TrimSpace(string(raw))
		first := line
		if end := strings.IndexAny(line, separators); end >= 0 {
			first = line[:end]
		}
		// A lone value beside a tab may be indented, or have an empty neighbour.
		undecided := first == line && bytes.ContainsRune(raw, '\t')
		if !undecided && !strings.HasPrefix(line, "#") && isValue(strings.Trim(first, `"`)) {
			return separatorOf(line, decimal)
		}
	}
	return separatorOf("", decimal)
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
