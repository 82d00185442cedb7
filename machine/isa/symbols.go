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
	// Both lists rise by address. Of the symbols at one address, the last is
	// the best to show: it is not local if any is not.
	all, nonLocal []Symbol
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
	var local []Symbol
	for _, s := range slices.Backward(p.Symbols) {
		x.addressOf[s.Name] = s.Addr
		if s.Local() {
			local = append(local, s)
		} else {
			x.nonLocal = append(x.nonLocal, s)
		}
	}
	byAddress := func(a, b Symbol) int { return cmp.Compare(a.Addr, b.Addr) }
	x.all = append(local, x.nonLocal...)
	slices.SortStableFunc(x.all, byAddress)
	slices.SortStableFunc(x.nonLocal, byAddress)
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

// SymbolAt returns the nearest symbol at or below an address. The address lies
// addr - Symbol.Addr bytes past it.
func (p *Program) SymbolAt(addr uint64) (Symbol, bool) { return nearest(p.addresses().all, addr) }

// FunctionAt is as SymbolAt, but passes over local symbols.
func (p *Program) FunctionAt(addr uint64) (Symbol, bool) {
	return nearest(p.addresses().nonLocal, addr)
}

func nearest(symbols []Symbol, addr uint64) (Symbol, bool) {
	above := sort.Search(len(symbols), func(i int) bool { return symbols[i].Addr > addr })
	if above == 0 {
		return Symbol{}, false
	}
	return symbols[above-1], true
}
