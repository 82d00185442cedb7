package asm

import (
	"cmp"
	"slices"
)

// mark is an address that the text gives to a statement.
type mark struct {
	addr      uint64
	statement int
}

// ambiguous is the statement of an address that several claim.
const ambiguous = -1

// marks finds a statement by its address. A listing marks each of its lines, in
// rising order, so a sorted list costs far less to make than a map.
type marks []mark

// settled returns the marks by rising address, each address once. It leaves out
// those of the end of the text, which is the statement numbered end: several .at
// lines may stand there to define labels, and a branch must not take their
// addresses for the end.
func (list marks) settled(end int) marks {
	slices.SortFunc(list, func(a, b mark) int { return cmp.Compare(a.addr, b.addr) })
	merged := list[:0]
	for _, m := range list {
		last := len(merged) - 1
		switch {
		case last < 0 || merged[last].addr != m.addr:
			merged = append(merged, m)
		case merged[last].statement != m.statement:
			merged[last].statement = ambiguous
		}
	}
	return slices.DeleteFunc(merged, func(m mark) bool { return m.statement == end })
}

// statementAt returns the statement at an address, or ambiguous. The marks must be settled.
func (list marks) statementAt(addr uint64) (statement int, marked bool) {
	i, found := slices.BinarySearchFunc(list, addr, func(m mark, addr uint64) int { return cmp.Compare(m.addr, addr) })
	if !found {
		return 0, false
	}
	return list[i].statement, true
}
