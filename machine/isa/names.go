package isa

import (
	"fmt"
	"slices"
	"strings"
)

// nameOf returns the name of one value of an enumeration. A host can make a
// value that is none of them, and the error that refuses it must still print.
func nameOf[T ~uint8](value T, names ...string) string {
	if int(value) < len(names) {
		return names[value]
	}
	return fmt.Sprintf("%T(%d)", value, uint8(value))
}

// indexFold returns the place of a name in a list, in any case, or -1.
func indexFold(names []string, name string) int {
	return slices.IndexFunc(names, func(n string) bool { return strings.EqualFold(n, name) })
}
