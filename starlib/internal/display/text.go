// Package display lays the machine's state out as text for a terminal:
// listings, masks, and registers folded so that 64 lanes fit a few lines. It
// knows nothing of the script's objects, which call it to print themselves.
package display

import (
	"fmt"
	"strings"

	"go.starlark.net/starlark"

	"example.com/lxsh/starlib/internal/arrays"
)

// Word spells a register whose type is not known: in decimal if it looks
// like a count, and in hexadecimal if it may be an address or a mask.
func Word(v uint64) string {
	if v < 1<<16 {
		return fmt.Sprint(v)
	}
	return fmt.Sprintf("%#x", v)
}

// JoinOr lists the items, or returns none if there are none.
func JoinOr(items []string, none string) string {
	if len(items) == 0 {
		return none
	}
	return strings.Join(items, ", ")
}

// Brief names a wrong argument: by its value if that is short, else by its type.
func Brief(v starlark.Value) string {
	if seq, ok := v.(starlark.Sequence); !ok || seq.Len() < 10 {
		if text := v.String(); len(text) <= 40 && !strings.Contains(text, "\n") {
			return text
		}
	}
	return v.Type()
}

// Preview returns as many of an array's first elements as fit half a line.
func Preview(a *arrays.Array) string {
	var texts []string
	for i, width := 0, 0; i < a.Len(); i++ {
		text := a.Text(i)
		width += len(text) + len(", ")
		if width > 40 {
			texts = append(texts, "...")
			break
		}
		texts = append(texts, text)
	}
	return "[" + strings.Join(texts, ", ") + "]"
}
