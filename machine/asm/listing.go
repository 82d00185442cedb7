package asm

import (
	"strconv"
	"strings"
)

// listingLine reads what a disassembler puts at the start of a line, and
// reports whether that was the whole line.
func (s *splitter) listingLine(p *parser) bool {
	if p.sees("Disassembly of section ") || isBanner(p.rest()) {
		s.inListing = true
		return true
	}
	start := p.scanner
	word, at := p.word()
	addr, isAddress := hexadecimal(word)
	if isAddress && len(word) == 16 && p.sees("<") {
		s.inListing = true
		s.place(addr)
		s.addSymbol(p, p.symbolName(), at)
		p.expect(":")
		p.expectEnd()
		return true
	}
	if !isAddress || !p.sees(":") {
		p.scanner = start
		return false
	}
	p.skip(":")
	// An address whose encoding has been blanked is told from a label such as
	// "1:" or "face:" by its length and its first digit, or by its column.
	size := p.encoding()
	column := at + len(word) - strings.LastIndexByte(p.text[:at], '\n') - 1
	blanked := s.inListing && (len(word) >= 4 && isDigit(word[0]) || column == addressColumns)
	if size == 0 && !blanked {
		p.scanner = start
		return false
	}
	s.place(addr)
	s.next.size, s.next.sized, s.next.listed = size, size > 0, true
	s.program.Compiled = true
	if p.atEnd() {
		p.expected("the instruction that this encodes")
	}
	return false
}

// addressColumns is the width to which a listing pads an address.
const addressColumns = 8

// addSymbol labels an address of a listing. Local symbols of different files
// may have one name, and then only their addresses tell them apart.
func (s *splitter) addSymbol(p *parser, symbol string, at int) {
	name := labelFor(symbol)
	if other := s.labels[name]; other != nil && other.placed {
		put(&s.shared, name, true)
		name = s.freeName(name, at)
	}
	s.addLabel(p, name, symbol, at)
}

// isBanner recognises the first line of a listing: "k.elf: file format elf64-linx".
func isBanner(line string) bool {
	_, after, _ := strings.Cut(line, ":")
	return strings.HasPrefix(strings.TrimLeft(after, " "), "file format ")
}

func hexadecimal(word string) (uint64, bool) {
	// Most words are no numbers, and ParseUint allocates an error for each.
	for _, c := range []byte(word) {
		if !isDigit(c) && (c|0x20 < 'a' || c|0x20 > 'f') {
			return 0, false
		}
	}
	if word == "" {
		return 0, false
	}
	n, err := strconv.ParseUint(word, 16, 64)
	return n, err == nil
}

// encoding skips groups of hex digits, and returns the bytes that they hold.
func (s *scanner) encoding() (size uint64) {
	for {
		ahead := *s
		word, _ := ahead.word()
		if _, ok := hexadecimal(word); !ok || len(word)%2 != 0 || ahead.sees(":") {
			return size
		}
		*s, size = ahead, size+uint64(len(word)/2)
	}
}

// symbolName reads "<name>", where the name may hold anything.
func (s *scanner) symbolName() string {
	s.expect("<")
	end := strings.LastIndexByte(s.rest(), '>')
	if end <= 0 {
		s.expected(`a name and ">"`)
		return "_"
	}
	name := s.rest()[:end]
	s.pos += end + 1
	return name
}

// labelFor turns a symbol into a label that could be written by hand.
func labelFor(symbol string) string {
	name := []byte(symbol)
	for i, c := range name {
		if !isLabelByte(c) {
			name[i] = '_'
		}
	}
	if isDigit(name[0]) {
		return "_" + string(name)
	}
	return string(name)
}
