package isa

import (
	"cmp"
	"slices"
	"sort"
	"strings"
)

// Symbol is a name for an address.
type Symbol struct {
	Name string
	Addr uint64
}

// Local reports whether the symbol names a place inside a function, as the
// compiler's .LBB0_3 does, and not a function or a variable.
func (s Symbol) Local() bool { return strings.HasPrefix(s.Name, ".") }

// addressIndex answers questions about addresses without a search of the
// whole program. It is built when the first one is asked.
type addressIndex struct {
	headerAt  map[uint64]int
	addressOf map[string]uint64
	// nonLocal rises by address. Of the symbols at one address, the last is the
	// one to show.
	nonLocal []Symbol
}

func (p *Program) addresses() *addressIndex {
	p.indexOnce.Do(p.buildIndex)
	return &p.index
}

func (p *Program) buildIndex() {
	x := &p.index
	x.headerAt = make(map[uint64]int, len(p.Headers)+1)
	x.headerAt[p.End] = len(p.Headers)
	for i, h := range slices.Backward(p.Headers) {
		x.headerAt[h.Addr] = i
	}
	// Going backward lets the first of several symbols with one name, or at one
	// address, win.
	x.addressOf = make(map[string]uint64, len(p.Symbols))
	for _, s := range slices.Backward(p.Symbols) {
		x.addressOf[s.Name] = s.Addr
		if !s.Local() {
			x.nonLocal = append(x.nonLocal, s)
		}
	}
	slices.SortStableFunc(x.nonLocal, func(a, b Symbol) int { return cmp.Compare(a.Addr, b.Addr) })
}

// HeaderAt returns the index of the header that starts at an address. For the
// end of the text it returns the number of headers, and otherwise NoHeader.
func (p *Program) HeaderAt(addr uint64) int {
	if i, ok := p.addresses().headerAt[addr]; ok {
		return i
	}
	return NoHeader
}

// AddressOf returns the address of the first symbol with a name.
func (p *Program) AddressOf(name string) (addr uint64, ok bool) {
	addr, ok = p.addresses().addressOf[name]
	return addr, ok
}

// FunctionAt returns the nearest symbol at or below an address that is not
// local. The address lies addr - Symbol.Addr bytes past it.
func (p *Program) FunctionAt(addr uint64) (Symbol, bool) {
	symbols := p.addresses().nonLocal
	above := sort.Search(len(symbols), func(i int) bool { return symbols[i].Addr > addr })
	if above == 0 {
		return Symbol{}, false
	}
	return symbols[above-1], true
}
