package dtype

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"
)

// ErrSyntax is what [Type.Parse] wraps for text that is no number.
var ErrSyntax = errors.New("not a number")

// Text returns an element in decimal. A float takes the shortest form that
// reads back as the same element, and always looks like a float: "1.0", "1e+20",
// "inf", "nan".
func (t Type) Text(bits uint64) string {
	switch {
	case t.Signed():
		return strconv.FormatInt(t.Int64(bits), 10)
	case !t.IsFloat():
		return strconv.FormatUint(bits&t.Mask(), 10)
	}
	x := t.Float64(bits)
	switch {
	case math.IsNaN(x):
		return "nan"
	case math.IsInf(x, 1):
		return "inf"
	case math.IsInf(x, -1):
		return "-inf"
	case x == math.Trunc(x) && math.Abs(x) < 1e9:
		return strconv.FormatFloat(x, 'f', 1, 64) // 448.0 is no longer than 450.0, and true
	}
	return strconv.FormatFloat(t.shortest(bits&t.Mask(), x), 'g', -1, 64)
}

// shortest returns the number with the fewest decimal digits that rounds to the
// element bits, whose value is x.
func (t Type) shortest(bits uint64, x float64) float64 {
	// The text may come back through Parse or, in a script, through a float64.
	readsBack := func(text string) (float64, bool) {
		y, _ := strconv.ParseFloat(text, 64)
		viaFloat, ok := t.FromFloat64(y)
		if !ok || viaFloat != bits {
			return 0, false
		}
		direct, ok := t.fromDecimal(text, y)
		return y, ok && direct == bits
	}
	switch t {
	case F64:
		return x
	case F32:
		if y, ok := readsBack(strconv.FormatFloat(x, 'e', -1, 32)); ok {
			return y
		}
	}
	for decimals := range 16 {
		if y, ok := readsBack(strconv.FormatFloat(x, 'e', decimals, 64)); ok {
			return y
		}
	}
	return x
}

// Parse returns the element for a number in text: a decimal such as -12 or
// 1.5e3, a hexadecimal integer such as 0xff, inf or nan.
func (t Type) Parse(text string) (uint64, error) {
	bits, isNumber, fits := t.parse(text)
	switch {
	case !isNumber:
		return 0, fmt.Errorf("%.40q is %w", text, ErrSyntax)
	case !fits:
		return 0, t.Misfit(text)
	}
	return bits, nil
}

// longestNumber is room for every digit of any float64. It keeps exact
// arithmetic on a number cheap.
const longestNumber = 1100

func (t Type) parse(text string) (bits uint64, isNumber, fits bool) {
	if len(text) > longestNumber || strings.Contains(text, "_") {
		return 0, false, false
	}
	if strings.ContainsAny(text, "xX") {
		v, isNumber := new(big.Int).SetString(text, 0)
		if isNumber {
			bits, fits = t.FromBig(v)
		}
		return bits, isNumber, fits
	}
	if strings.EqualFold(text, "-nan") { // as C prints it
		text = "nan"
	}
	near, err := strconv.ParseFloat(text, 64)
	switch {
	case err != nil:
		return 0, errors.Is(err, strconv.ErrRange), false
	case t.IsFloat():
		bits, fits = t.fromDecimal(text, near)
	default:
		bits, fits = t.wholeFromDecimal(text, near)
	}
	return bits, true, fits
}

// fromDecimal rounds a decimal to a float type, given the float64 nearest to it.
func (t Type) fromDecimal(text string, near float64) (uint64, bool) {
	// Only a float64 with one bit more than the type holds can be a tie.
	mayTie := t != F64 && math.Float64bits(near)<<(64-52+t.Precision()) == 0
	bits, fits := t.FromFloat64(near)
	if !mayTie || t.Float64(bits) == near || math.IsInf(near, 0) || math.IsNaN(near) {
		return bits, fits
	}
	exact, ok := new(big.Rat).SetString(text)
	if !ok {
		return 0, false
	}
	return t.fromNearest(near, exact.Cmp(new(big.Rat).SetFloat64(near)))
}

// wholeFromDecimal takes a decimal for an integer type if it is exactly whole,
// like the 3.000000e+00 that NumPy writes.
func (t Type) wholeFromDecimal(text string, near float64) (uint64, bool) {
	digits := text
	if exponent := strings.IndexAny(text, "eE"); exponent >= 0 {
		digits = text[:exponent]
	}
	digits = strings.Trim(digits, "+-.0")
	switch {
	case near == 0: // decided without expanding an exponent like e-999999
		return 0, digits == ""
	case len(digits) <= 15 && math.Abs(near) < 1e15: // no two such decimals share a float64
		return t.FromFloat64(near)
	}
	exact, ok := new(big.Rat).SetString(text)
	if !ok || !exact.IsInt() {
		return 0, false
	}
	return t.FromBig(exact.Num())
}
