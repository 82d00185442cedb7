package check

import "slices"

// value is what is known of a scalar. Two values that are equal in Go are
// equal in the machine.
type value struct {
	name int // 0 for a constant

	// If placed, ends holds the value in the block's first and last iteration.
	ends   [2]uint64
	placed bool

	tile     uint8 // 1 + the slot of the tile that it points into, or 0
	positive bool  // as a signed number; counters are taken not to wrap
	mask     bool  // has no bit of a lane that does not exist
}

func constant(n uint64) value { return value{ends: [2]uint64{n, n}, placed: true} }

func (v value) constant() bool { return v.name == 0 }

func (v value) number() number {
	if !v.constant() {
		return number{}
	}
	return number{v.ends[0], true}
}

func (v value) isPositive() bool { return v.positive || v.constant() && int64(v.ends[0]) > 0 }

// orders is a set of the ways in which one number can compare to another.
type orders uint8

const (
	equal     orders = 1 << iota
	below            // signed and unsigned
	above            // signed and unsigned
	onlyLess         // below as signed, above as unsigned
	onlyLower        // below as unsigned, above as signed

	anyOrder = onlyLower<<1 - 1
)

// samples holds a pair of numbers for each order. Only the equal pair starts
// with 0, so they also serve for the branches that test p alone.
var samples = [...][2]uint64{{0, 0}, {1, 2}, {2, 1}, {^uint64(0), 1}, {1, ^uint64(0)}}

func orderOf(a, b uint64) orders {
	switch less, lower := int64(a) < int64(b), a < b; {
	case a == b:
		return equal
	case less && lower:
		return below
	case less:
		return onlyLess
	case lower:
		return onlyLower
	}
	return above
}

// swapped returns the same set for the operands in the other order.
func (o orders) swapped() orders {
	const left = below | onlyLess
	return o&equal | o&left<<1 | o>>1&left
}

// fact says that a compares to b in one of some ways. The name of a is the
// higher, so if one of them is a constant it is b.
type fact struct {
	a, b value
	is   orders
}

// facts is what the branches on a path imply. A list is never changed.
type facts []fact

// maxFacts bounds a list.
const maxFacts = 32

// possible returns the ways in which a can compare to b.
func (fs facts) possible(a, b value) orders {
	switch {
	case a.name < b.name:
		return fs.possible(b, a).swapped()
	case a.constant():
		return orderOf(a.ends[0], b.ends[0])
	case a == b:
		return equal
	case b.constant():
		return fs.againstConstant(a, b.ends[0])
	}
	is := anyOrder
	for _, f := range fs {
		if f.a == a && f.b == b {
			is &= f.is
		}
	}
	return is
}

// againstConstant tries a at every edge that the facts or n mark out. Between
// two edges all numbers compare alike, so that is exact.
func (fs facts) againstConstant(a value, n uint64) (is orders) {
	var room [maxFacts]*fact
	about, edges := room[:0], append(make([]uint64, 0, maxFacts+3), n, 0, 1<<63)
	for i := range fs {
		if f := &fs[i]; f.a == a && f.b.constant() {
			about, edges = append(about, f), append(edges, f.b.ends[0])
		}
	}
	for _, edge := range edges {
		for _, x := range [...]uint64{edge - 1, edge, edge + 1} {
			excludes := func(f *fact) bool { return f.is&orderOf(x, f.b.ends[0]) == 0 }
			if o := orderOf(x, n); is&o == 0 && (!a.positive || int64(x) > 0) && !slices.ContainsFunc(about, excludes) {
				is |= o
			}
		}
	}
	return is
}

// with returns the facts and one more.
func (fs facts) with(a, b value, is orders) facts {
	if a.name < b.name {
		a, b, is = b, a, is.swapped()
	}
	if a.constant() {
		return fs
	}
	return append(slices.Clip(fs), fact{a, b, is})
}

// join returns what holds under either list, and whether that is less than fs.
func (fs facts) join(other facts) (both facts, weaker bool) {
	for i, f := range fs {
		if i >= len(other) || other[i] != f {
			is := f.is | other.possible(f.a, f.b)
			weaker, f.is = weaker || is != f.is, is
			if facts(nil).possible(f.a, f.b)&^is == 0 {
				continue
			}
		}
		both = append(both, f)
	}
	return both, weaker
}
