package asm

import "strings"

// listingLine reads what a disassembler puts at the start of a line, and
// reports whether that was the whole line.
func (s *splitter) listingLine(p *parser) bool {
	if p.sees("Disassembly of section ") || isBanner(p.rest()) {
		s.inListing = true
		return true
	}
	start := p.pos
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
		p.pos = start
		return false
	}
	p.skip(":")
	// An address whose encoding has been blanked is told from a label such as
	// "1:" or "face:" by its length and its first digit, or by its column.
	size := p.encoding()
	column := at + len(word) - strings.LastIndexByte(p.text[:at], '\n') - 1
	blanked := s.inListing && (len(word) >= 4 && isDigit(word[0]) || column == addressColumns)
	if size == 0 && !blanked {
		p.pos = start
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
	// This reads three words of each line of a listing. ParseUint would take a
	// tenth of the time to load one, and allocate for each word that is no number.
	var n uint64
	for _, c := range []byte(word) {
		digit := hexDigits[c]
		if digit == notADigit || n>>60 != 0 {
			return 0, false
		}
		n = n<<4 | uint64(digit)
	}
	return n, word != ""
}

const notADigit = 0xff

// hexDigits holds the value of each byte as a hexadecimal digit.
var hexDigits = func() (values [256]byte) {
	for c := range values {
		values[c] = notADigit
	}
	for value := range byte(16) {
		values["0123456789abcdef"[value]], values["0123456789ABCDEF"[value]] = value, value
	}
	return values
}()

// encoding skips groups of hex digits, and returns the bytes that they hold.
func (s *scanner) encoding() (size uint64) {
	for {
		before := s.pos
		word, _ := s.word()
		if _, ok := hexadecimal(word); !ok || len(word)%2 != 0 || s.sees(":") {
			s.pos = before
			return size
		}
		size += uint64(len(word) / 2)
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
