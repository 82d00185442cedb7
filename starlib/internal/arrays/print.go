package arrays

import (
	"fmt"
	"slices"
	"strings"
)

// An array of more than foldAbove elements prints only its ends.
const (
	foldAbove = 64
	foldEnds  = 8
)

// String returns a short array as the call that makes it, and folds a long one.
func (a *Array) String() string {
	if err := a.storage.Readable(); err != nil {
		return fmt.Sprintf("<%s: %v>", a.Spec(), err)
	}
	text := fmt.Sprintf("array(%s, %s)", a.Elements(), a.dtype)
	if a.length > foldAbove {
		text = fmt.Sprintf("array(%s, %s)", a.Elements(), a.Spec())
	}
	if a.shape != nil {
		text += ".reshape" + ShapeText(a.shape)
	}
	return text
}

// Elements returns the elements as a list on one line, folded if it is long.
func (a *Array) Elements() string {
	var texts []string
	for i := 0; i < a.length; i++ {
		if a.length > foldAbove && i == foldEnds {
			texts, i = append(texts, "..."), a.length-foldEnds
		}
		texts = append(texts, a.Text(i))
	}
	return "[" + strings.Join(texts, ", ") + "]"
}

// Text returns element i as it prints.
func (a *Array) Text(i int) string {
	if a.storage.Readable() == nil {
		if bits, written := a.Bits(i); written {
			return a.dtype.Text(bits)
		}
	}
	return "None"
}

const (
	dumpWidth = 16 // bytes in a line
	// DumpLines is how many lines a hex dump has unless asked for more.
	DumpLines = 64
	unwritten = -1 // in place of a byte
)

// Hexdump returns the bytes of the elements, 16 to a line, numbered from base.
// An unwritten byte shows as "..", and a run of equal lines as "*". It stops
// after maxLines lines and says how much is left.
func (a *Array) Hexdump(base uint64, maxLines int) (string, error) {
	if err := a.storage.Readable(); err != nil {
		return "", err
	}
	var lines []string
	var row, last []int
	for at, size := 0, a.Spec().Size(); at < size; at += dumpWidth {
		row, last = a.dumpRow(last[:0], at, min(at+dumpWidth, size)), row
		repeat := slices.Equal(row, last) && at+dumpWidth < size
		switch {
		case repeat && lines[len(lines)-1] == "*":
		case len(lines) >= maxLines:
			return strings.Join(append(lines, fmt.Sprintf("... %d more bytes", size-at)), "\n"), nil
		case repeat:
			lines = append(lines, "*")
		default:
			lines = append(lines, dumpLine(base+uint64(at), row))
		}
	}
	return strings.Join(lines, "\n"), nil
}

// dumpRow appends the bytes from start to end, counted over the elements.
func (a *Array) dumpRow(row []int, start, end int) []int {
	all, size := a.storage.Bytes(), a.dtype.Size()
	for i := start / size; i < end/size; i++ {
		for off := a.Offset(i); off < a.Offset(i)+size; off++ {
			if a.storage.Unwritten(off, 1) {
				row = append(row, unwritten)
			} else {
				row = append(row, int(all[off]))
			}
		}
	}
	return row
}

func dumpLine(address uint64, row []int) string {
	var b strings.Builder
	fmt.Fprintf(&b, "%08x", address)
	for i, v := range row {
		if i%8 == 0 {
			b.WriteByte(' ')
		}
		if v == unwritten {
			b.WriteString(" ..")
		} else {
			fmt.Fprintf(&b, " %02x", v)
		}
	}
	return b.String()
}
