package check

import "slices"

// orderings is a set of the ways in which one number can compare to another.
// Branches compare both as signed and as unsigned, which makes five.
type orderings uint8

// Each way but the first stands next to its mirror image, which swapped relies on.
const (
	equal orderings = 1 << iota
	// below and above hold both as signed and as unsigned.
	below
	above
	// belowSigned is above as unsigned, and belowUnsigned is above as signed.
	belowSigned
	belowUnsigned

	anyOrdering = belowUnsigned<<1 - 1
)

// orderingSamples holds a pair of numbers for each ordering. Only the equal
// pair starts with 0, so they also serve for the branches that test p alone.
var orderingSamples = [...][2]uint64{{0, 0}, {1, 2}, {2, 1}, {^uint64(0), 1}, {1, ^uint64(0)}}

func orderingOf(a, b uint64) orderings {
	signed, unsigned := int64(a) < int64(b), a < b
	switch {
	case a == b:
		return equal
	case signed && unsigned:
		return below
	case signed:
		return belowSigned
	case unsigned:
		return belowUnsigned
	}
	return above
}

// swapped returns the same set for the operands in the other order.
func (o orderings) swapped() orderings {
	const firstOfPair = below | belowSigned
	return o&equal | (o&firstOfPair)<<1 | (o>>1)&firstOfPair
}

// fact says that a compares to b in one of some ways. The name of a is the
// higher, so if one of them is a constant it is b.
type fact struct {
	a, b value
	ways orderings
}

// facts is what the branches on a path imply. States share lists, so a list is never changed.
type facts []fact

// maxFacts bounds a list.
const maxFacts = 32

// possible returns the ways in which a can compare to b.
func (fs facts) possible(a, b value) orderings {
	switch {
	case a.name < b.name:
		return fs.possible(b, a).swapped()
	case a.isConstant():
		return orderingOf(a.ends[0], b.ends[0])
	case a == b:
		return equal
	case b.isConstant():
		return fs.againstConstant(a, b.ends[0])
	}
	ways := anyOrdering
	for _, f := range fs {
		if f.a == a && f.b == b {
			ways &= f.ways
		}
	}
	return ways
}

// againstConstant returns the ways in which a can compare to n. The constants in
// the facts about a, n itself and the two points where numbers wrap cut all
// numbers into ranges, inside each of which they compare alike. So it is exact
// to try for a only those edges and their neighbours.
func (fs facts) againstConstant(a value, n uint64) (ways orderings) {
	relevant := make([]*fact, 0, maxFacts)
	edges := append(make([]uint64, 0, maxFacts+3), n, 0, 1<<63)
	for i := range fs {
		if f := &fs[i]; f.a == a && f.b.isConstant() {
			relevant, edges = append(relevant, f), append(edges, f.b.ends[0])
		}
	}
	canBe := func(x uint64) bool {
		rulesOut := func(f *fact) bool { return f.ways&orderingOf(x, f.b.ends[0]) == 0 }
		return (!a.positive || int64(x) > 0) && !slices.ContainsFunc(relevant, rulesOut)
	}
	for _, edge := range edges {
		for _, x := range [...]uint64{edge - 1, edge, edge + 1} {
			if way := orderingOf(x, n); ways&way == 0 && canBe(x) {
				ways |= way
			}
		}
	}
	return ways
}

// with returns the facts and one more.
func (fs facts) with(a, b value, ways orderings) facts {
	if a.name < b.name {
		a, b, ways = b, a, ways.swapped()
	}
	if a.isConstant() {
		return fs
	}
	return append(slices.Clip(fs), fact{a, b, ways})
}

// join returns what holds under either list, and whether that is less than fs says.
func (fs facts) join(other facts) (common facts, weaker bool) {
	for i, f := range fs {
		// Two paths share the facts from before they parted, at the same indices.
		if i < len(other) && other[i] == f {
			common = append(common, f)
			continue
		}
		ways := f.ways | other.possible(f.a, f.b)
		weaker = weaker || ways != f.ways
		if rulesOut := facts(nil).possible(f.a, f.b) &^ ways; rulesOut != 0 {
			common = append(common, fact{f.a, f.b, ways})
		}
	}
	return common, weaker
}
