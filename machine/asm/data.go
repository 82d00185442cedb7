package asm

import (
	"cmp"
	"encoding/binary"
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"example.com/lxsh/machine/fault"
	"example.com/lxsh/machine/isa"
)

// This file lays down the program's data. The first pass finds the size of each
// section and writes all bytes but those of numbers. Numbers may name labels,
// and so are written last, when every label has its address.

const (
	// pageSize is the multiple at which each section starts.
	pageSize = 4096
	// maxSectionSize limits a section, and maxInitialized the bytes of all
	// sections together, apart from the zeros at their ends.
	maxSectionSize = 4 << 30
	maxInitialized = 64 << 20
)

// The names of the sections. A longer name, such as .rodata.cst8, means the
// section that it starts with.
const (
	textSection     = ".text"
	dataSection     = ".data"
	zeroSection     = ".bss"
	readOnlySection = ".rodata"
)

// section is a piece of data while it is being read.
type section struct {
	isa.Segment
	at position
	// placed says that an .at gave the address.
	placed bool
	// alignment is the largest that the section has asked for.
	alignment uint64
	// labels have their offsets as addresses, until layOutData adds the section's.
	labels  []*label
	numbers []numberList
}

// numberList is a directive such as .long, whose operands are still to be read.
type numberList struct {
	scanner
	offset, width uint64
}

var numberWidths = map[string]uint64{".byte": 1, ".short": 2, ".2byte": 2, ".long": 4, ".4byte": 4, ".quad": 8, ".8byte": 8}

// dataDirectives says how the directives other than numbers are read.
var dataDirectives = map[string]func(*splitter, *parser){
	".zero":    (*splitter).zeros,
	".space":   (*splitter).zeros,
	".ascii":   func(s *splitter, p *parser) { s.strings(p, "") },
	".asciz":   func(s *splitter, p *parser) { s.strings(p, "\x00") },
	".string":  func(s *splitter, p *parser) { s.strings(p, "\x00") },
	".p2align": (*splitter).alignByPower,
	".align":   (*splitter).alignByPower,
	".balign": func(s *splitter, p *parser) {
		s.align(p, p.immediate(isa.Arg{Min: 1, Max: 1 << maxAlignPower, Step: 1}, ".balign"))
	},
	".at": (*splitter).placeData,
}

func isDataDirective(name string) bool { return numberWidths[name] > 0 || dataDirectives[name] != nil }

// chooseSection makes the following lines part of the section with a name.
func (s *splitter) chooseSection(name string, at position) {
	s.sectionName, s.data = name, nil
	if strings.HasPrefix(name, textSection) {
		s.sectionName = textSection
		return
	}
	for _, known := range []string{dataSection, zeroSection, readOnlySection} {
		if strings.HasPrefix(name, known) {
			s.sectionName, s.data = known, s.latest[known]
			if s.data == nil {
				s.openSection(at)
			}
		}
	}
}

func (s *splitter) openSection(at position) {
	s.data = &section{Segment: isa.Segment{Name: s.sectionName, Writable: s.sectionName != readOnlySection}, at: at, alignment: pageSize}
	s.sections = append(s.sections, s.data)
	put(&s.latest, s.sectionName, s.data)
}

// placeData reads an .at, which starts a piece of the section at an address.
func (s *splitter) placeData(p *parser) {
	if s.data.Size > 0 || s.data.placed {
		s.openSection(p.position())
	}
	s.data.Addr, s.data.placed = p.address(), true
}

// dataDirective reads a directive that lays down data.
func (s *splitter) dataDirective(p *parser, name string) {
	width := numberWidths[name]
	if width == 0 {
		dataDirectives[name](s, p)
		p.expectEnd()
		return
	}
	p.checkCharacters()
	list := numberList{scanner: p.scanner, offset: s.data.Size, width: width}
	s.put(p, make([]byte, width*uint64(strings.Count(p.rest(), ",")+1)))
	if !p.failed() {
		s.data.numbers = append(s.data.numbers, list)
	}
}

// grow adds n zeros to the section. They take no room unless other bytes follow.
func (s *splitter) grow(p *parser, n uint64) {
	if n > maxSectionSize-s.data.Size {
		p.failAt(p.here(), "the section %s is larger than the limit of %d GB", s.data.Name, maxSectionSize>>30)
		return
	}
	s.data.Size += n
}

// put adds bytes to the section.
func (s *splitter) put(p *parser, data []byte) {
	gap := s.data.Size - uint64(len(s.data.Data))
	if s.initialized+gap+uint64(len(data)) > maxInitialized {
		p.failAt(p.here(), "the data is larger than the limit of %d MB: put large runs of zeros in .bss", maxInitialized>>20)
		return
	}
	s.initialized += gap + uint64(len(data))
	s.data.Data = append(append(s.data.Data, make([]byte, gap)...), data...)
	s.data.Size = uint64(len(s.data.Data))
}

func (s *splitter) zeros(p *parser) {
	s.grow(p, uint64(p.immediate(isa.Arg{Max: maxSectionSize, Step: 1}, "a run of zeros")))
}

const maxAlignPower = 30

func (s *splitter) alignByPower(p *parser) {
	power := p.immediate(isa.Arg{Max: maxAlignPower, Step: 1}, "an alignment in bits")
	if !p.failed() {
		s.align(p, 1<<power)
	}
}

// align pads the section with zeros. Compilers spell that fill out.
func (s *splitter) align(p *parser, multiple int64) {
	if bits.OnesCount64(uint64(multiple)) != 1 {
		p.failAt(p.here(), "an alignment is a power of two, not %d", multiple)
	}
	if p.sees(",") {
		p.skip(",")
		padding := p.expression()
		if padding != 0 {
			p.failAt(p.here(), "data is padded with zeros only")
		}
	}
	if !p.failed() {
		s.data.alignment = max(s.data.alignment, uint64(multiple))
		s.grow(p, -(s.data.Addr+s.data.Size)&uint64(multiple-1))
	}
}

// strings reads quoted strings, and puts a terminator after each.
func (s *splitter) strings(p *parser, terminator string) {
	for {
		at := p.here()
		text := p.quoted()
		if s.data.Name == zeroSection && strings.Trim(text, "\x00") != "" {
			p.failAt(at, onlyZeros)
		}
		s.put(p, []byte(text+terminator))
		if !p.sees(",") {
			return
		}
		p.skip(",")
	}
}

const onlyZeros = "the section .bss holds only zeros: put this in .data"

// quoted reads a string in double quotes, with the escapes of C.
func (s *scanner) quoted() string {
	at := s.here()
	if !s.sees(`"`) {
		s.expected("a string in double quotes")
	}
	s.skip(`"`)
	var text []byte
	for s.pos < len(s.text) {
		c := s.text[s.pos]
		s.pos++
		switch c {
		case '"':
			return string(text)
		case '\\':
			text = append(text, s.escape())
		default:
			text = append(text, c)
		}
	}
	s.failAt(at, "this string has no closing quote")
	return ""
}

// escape reads what follows a backslash in a string.
func (s *scanner) escape() byte {
	const letters, meanings = `abfnrtv\"'`, "\a\b\f\n\r\t\v\\\"'"
	at, rest := s.pos-1, s.text[s.pos:]
	if rest != "" && strings.IndexByte(letters, rest[0]) >= 0 {
		s.pos++
		return meanings[strings.IndexByte(letters, rest[0])]
	}
	digits, base, most := "01234567", 8, 3
	if strings.HasPrefix(rest, "x") {
		digits, base, most, rest = "0123456789abcdefABCDEF", 16, 2, rest[1:]
		s.pos++
	}
	rest = rest[:min(most, len(rest))]
	number := rest[:len(rest)-len(strings.TrimLeft(rest, digits))]
	s.pos += len(number)
	value, err := strconv.ParseUint(number, base, 8)
	if err != nil {
		s.failAt(at, `unknown escape: a string takes \n, \t, \\, \" and the like, \ooo in octal, and \xhh`)
	}
	return byte(value)
}

// layOutData gives each section its address, after the code or the section before it.
func (a *assembler) layOutData(codeEnd uint64) {
	next := codeEnd
	for _, s := range a.sections {
		if !s.placed {
			s.Addr = next + -next&(s.alignment-1)
		}
		if s.Addr+s.Size < s.Addr || !s.placed && s.Addr < next {
			a.errorAt(s.at, "the section %s runs past the end of memory", s.Name)
		}
		next = s.Addr + s.Size
		for _, l := range s.labels {
			l.addr += s.Addr
		}
	}
}

// readData writes the numbers, and gives the program its segments.
func (a *assembler) readData() {
	filled := slices.DeleteFunc(a.sections, func(s *section) bool { return s.Size == 0 })
	for _, s := range filled {
		for _, list := range s.numbers {
			p := &parser{list.scanner, &a.symbols}
			s.writeNumbers(p, list)
			a.report(p)
		}
		// Zeros at the end go without saying, however they were written.
		s.Data = append([]byte(nil), strings.TrimRight(string(s.Data), "\x00")...)
		a.program.Segments = append(a.program.Segments, s.Segment)
	}
	slices.SortStableFunc(filled, func(x, y *section) int { return cmp.Compare(x.Addr, y.Addr) })
	for i := 1; i < len(filled); i++ {
		if below, s := filled[i-1], filled[i]; s.Addr-below.Addr < below.Size {
			a.errorAt(s.at, "this data at %#x overlaps that of %s on %v", s.Addr, below.Name, fault.Place{Line: below.at.line})
		}
	}
}

func (s *section) writeNumbers(p *parser, list numberList) {
	for offset := list.offset; ; offset += list.width {
		at := p.here()
		x := p.sum(true)
		size := int(list.width)
		fitsUnsigned := x.high == 0 && x.low == isa.Truncate(x.low, size)
		fitsSigned := x.isSigned() && x.low == isa.SignExtend(x.low, 8*size)
		switch {
		case !fitsUnsigned && !fitsSigned:
			p.failAt(at, "this value does not fit in %d bits", 8*size)
		case s.Name == zeroSection && x.low != 0:
			p.failAt(at, onlyZeros)
		}
		copy(s.Data[offset:offset+list.width], binary.LittleEndian.AppendUint64(nil, x.low))
		if !p.sees(",") {
			p.expectEnd()
			return
		}
		p.skip(",")
	}
}
