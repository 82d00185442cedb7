package isa

import (
	"math"
	"strconv"
	"strings"
)

// Text spells a value of the type for a message: an integer in decimal, a float
// as "1.5", "1e+20", "inf" or "nan", and the parts of a packed type in brackets.
func (t *ElementType) Text(bits uint64) string {
	parts := make([]string, t.Count)
	for i := range parts {
		part := bits >> (i * t.Bits) & ones(t.Bits)
		switch {
		case t.Format != nil:
			parts[i] = floatText(t.Format.Float64(part), max(t.Bits, 32))
		case t.Signed:
			parts[i] = strconv.FormatInt(int64(SignExtend(part, t.Bits)), 10)
		default:
			parts[i] = strconv.FormatUint(part, 10)
		}
	}
	if t.Count == 1 {
		return parts[0]
	}
	return "[" + strings.Join(parts, ", ") + "]"
}

// floatText gives the fewest digits that tell x from its neighbours of so many bits.
func floatText(x float64, bits int) string {
	if x == math.Trunc(x) && math.Abs(x) < 1e9 {
		return strconv.FormatFloat(x, 'f', 1, bits)
	}
	return strings.ToLower(strings.TrimPrefix(strconv.FormatFloat(x, 'g', -1, bits), "+"))
}
