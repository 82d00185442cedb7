package floats

// Order is the outcome of a comparison.
type Order uint8

// The outcomes. Unordered means that a source is NaN.
const (
	Less Order = iota
	Equal
	Greater
	Unordered
)

// Compare orders a against b; the two zeros are equal. A signalling NaN is
// Invalid, and in a signalling comparison so is a quiet one.
func (f *Format) Compare(e *Env, a, b uint64, signalling bool) Order {
	switch x, y := f.Float64(a), f.Float64(b); {
	case x < y:
		return Less
	case x > y:
		return Greater
	case x == y:
		return Equal
	}
	if signalling || max(f.unpack(a).kind, f.unpack(b).kind) == signallingNaN {
		e.Flags |= Invalid
	}
	return Unordered
}

// Max returns the larger source, with -0 below +0. One NaN gives the other
// source, and two give the default NaN. It neither rounds nor saturates.
func (f *Format) Max(e *Env, a, b uint64) uint64 { return f.pick(e, a, b, Greater) }

// Min returns the smaller source, by the rules of [Format.Max].
func (f *Format) Min(e *Env, a, b uint64) uint64 { return f.pick(e, a, b, Less) }

// pick returns the source that stands in the wanted order to the other.
func (f *Format) pick(e *Env, a, b uint64, want Order) uint64 {
	var first bool
	switch order := f.Compare(e, a, b, false); order {
	case Unordered:
		first = !f.IsNaN(a)
		if !first && f.IsNaN(b) {
			return f.nan
		}
	case Equal:
		first = (a&f.sign != 0) == (want == Less)
	default:
		first = order == want
	}
	if first {
		return f.used(a)
	}
	return f.used(b)
}

// Class returns one set bit. From bit 0 up they mean: signalling NaN, quiet NaN,
// -infinity, -normal, -subnormal, -0, +infinity, +normal, +subnormal, +0.
func (f *Format) Class(a uint64) uint64 {
	x := f.unpack(a)
	var bit uint
	switch {
	case x.kind == signallingNaN:
		return 1 << 0
	case x.kind == quietNaN:
		return 1 << 1
	case x.kind == infinite:
		bit = 2
	case x.kind == zero:
		bit = 5
	case x.exp < f.minExp:
		bit = 4
	default:
		bit = 3
	}
	if !x.negative {
		bit += 4
	}
	return 1 << bit
}
