package objects

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"go.starlark.net/starlark"

	"example.com/lxsh/starlib/internal/arrays"
)

// wordText spells a register whose type is not known: in decimal if it looks
// like a count, and in hexadecimal if it may be an address or a mask.
func wordText(v uint64) string {
	if v < 1<<16 {
		return fmt.Sprint(v)
	}
	return fmt.Sprintf("%#x", v)
}

func joinOr(items []string, none string) string {
	if len(items) == 0 {
		return none
	}
	return strings.Join(items, ", ")
}

// brief names a wrong argument: by its value if that is short, else by its type.
func brief(v starlark.Value) string {
	if seq, ok := v.(starlark.Sequence); !ok || seq.Len() < 10 {
		if text := v.String(); len(text) <= 40 && !strings.Contains(text, "\n") {
			return text
		}
	}
	return v.Type()
}

// preview returns as many of an array's first elements as fit half a line.
func preview(a *arrays.Array) string {
	var texts []string
	for i, width := 0, 0; i < a.Len(); i++ {
		text := a.Text(i)
		if width += len(text) + len(", "); width > 40 {
			texts = append(texts, "...")
			break
		}
		texts = append(texts, text)
	}
	return "[" + strings.Join(texts, ", ") + "]"
}

// wrap breaks a text between words, into lines of at most width.
func wrap(text string, width int) string {
	cut := strings.LastIndexByte(text[:min(width+1, len(text))], ' ')
	if len(text) <= width || cut < 0 {
		return text
	}
	return text[:cut] + "\n" + wrap(text[cut+1:], width)
}

// table lines cells up in columns. The last cell of a row may have several lines.
func table(rows [][]string) string {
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
