package elffile

import (
	"debug/elf"
	"encoding/binary"
	"slices"
	"sort"

	"example.com/lxsh/machine/isa"
)

// image is an ELF file in the making. Package debug/elf has the records, but
// does not write them. The file holds, in this order: its header, the table of
// segments, the contents of the sections, and the table of sections.
type image struct {
	segments     []elf.Prog64
	sections     []elf.Section64
	sectionNames stringTable
	// file has room at its start for the header and the table of segments.
	file []byte
}

const (
	pageSize         = 4096
	headerSize       = 64
	segmentEntrySize = 56
	sectionEntrySize = 64
)

// stringTable holds names, each followed by a zero byte.
type stringTable []byte

// add returns the offset of a new name. Offset 0 is the empty name.
func (t *stringTable) add(name string) uint32 {
	if len(*t) == 0 {
		*t = append(*t, 0)
	}
	offset := len(*t)
	*t = append(append(*t, name...), 0)
	return uint32(offset)
}

func appendRecord(file []byte, record any) []byte {
	// Append fails only for a type whose size is not fixed.
	file, _ = binary.Append(file, binary.LittleEndian, record)
	return file
}

func newImage(loads []load, symbols []isa.Symbol) *image {
	m := &image{sections: make([]elf.Section64, 1), file: make([]byte, headerSize+segmentEntrySize*len(loads))}
	for _, l := range loads {
		m.addLoad(l)
	}
	m.addSymbols(loads, symbols)
	return m
}

// addSection appends a section's contents, at an offset that leaves the same
// remainder as its address, and returns that offset.
func (m *image) addSection(name string, section elf.Section64, contents []byte, modulus uint64) uint64 {
	m.file = append(m.file, make([]byte, (section.Addr-uint64(len(m.file)))%modulus)...)
	section.Name, section.Off = m.sectionNames.add(name), uint64(len(m.file))
	section.Size = max(section.Size, uint64(len(contents)))
	m.sections = append(m.sections, section)
	m.file = append(m.file, contents...)
	return section.Off
}

func (m *image) addLoad(l load) {
	kind, flags := elf.SHT_PROGBITS, elf.SHF_ALLOC
	section := elf.Section64{Addr: l.Addr, Addralign: 1}
	if len(l.Data) == 0 {
		kind, section.Size = elf.SHT_NOBITS, l.Size
	}
	if l.flags&elf.PF_W != 0 {
		flags |= elf.SHF_WRITE
	}
	if l.flags&elf.PF_X != 0 {
		flags |= elf.SHF_EXECINSTR
	}
	section.Type, section.Flags = uint32(kind), uint64(flags)
	// A loader maps whole pages, so the offset and the address must agree within one.
	offset := m.addSection(l.Name, section, l.Data, pageSize)
	m.segments = append(m.segments, elf.Prog64{
		Type: uint32(elf.PT_LOAD), Flags: uint32(l.flags), Off: offset, Vaddr: l.Addr, Paddr: l.Addr,
		Filesz: uint64(len(l.Data)), Memsz: l.Size, Align: pageSize,
	})
}

// addSymbols adds the table of symbols, in which the local ones must come first.
func (m *image) addSymbols(loads []load, symbols []isa.Symbol) {
	local := slices.DeleteFunc(slices.Clone(symbols), func(s isa.Symbol) bool { return !s.Local() })
	global := slices.DeleteFunc(slices.Clone(symbols), isa.Symbol.Local)
	table, names := make([]elf.Sym64, 1), stringTable{0}
	for _, s := range slices.Concat(local, global) {
		binding := elf.STB_GLOBAL
		if s.Local() {
			binding = elf.STB_LOCAL
		}
		table = append(table, elf.Sym64{Name: names.add(s.Name), Info: elf.ST_INFO(binding, elf.STT_NOTYPE), Shndx: sectionAt(loads, s.Addr), Value: s.Addr})
	}
	m.addSection(".symtab", elf.Section64{
		Type: uint32(elf.SHT_SYMTAB), Link: uint32(len(m.sections) + 1), Info: uint32(len(local) + 1), Addralign: 8, Entsize: elf.Sym64Size,
	}, appendRecord(nil, table), 8)
	m.addSection(".strtab", stringSection, names, 1)
}

var stringSection = elf.Section64{Type: uint32(elf.SHT_STRTAB), Addralign: 1}

// sectionAt returns the number of the section that an address lies in or ends.
// The loads are the sections from 1 onward.
func sectionAt(loads []load, addr uint64) uint16 {
	above := sort.Search(len(loads), func(i int) bool { return loads[i].Addr > addr })
	if above == 0 || addr-loads[above-1].Addr > loads[above-1].Size {
		return uint16(elf.SHN_ABS)
	}
	return uint16(above)
}

// bytes finishes the file.
func (m *image) bytes(entry uint64) []byte {
	// The last section holds the names of all, and addSection is about to add its own.
	const namesSection = ".shstrtab"
	m.addSection(namesSection, stringSection, slices.Concat(m.sectionNames, []byte(namesSection+"\x00")), 1)
	m.file = append(m.file, make([]byte, -len(m.file)&7)...)
	header := elf.Header64{
		Type: uint16(elf.ET_EXEC), Machine: uint16(machineLinx), Version: uint32(elf.EV_CURRENT), Entry: entry, Ehsize: headerSize,
		Phoff: headerSize, Phentsize: segmentEntrySize, Phnum: uint16(len(m.segments)),
		Shoff: uint64(len(m.file)), Shentsize: sectionEntrySize, Shnum: uint16(len(m.sections)), Shstrndx: uint16(len(m.sections) - 1),
	}
	copy(header.Ident[:], elf.ELFMAG)
	header.Ident[elf.EI_CLASS], header.Ident[elf.EI_DATA], header.Ident[elf.EI_VERSION] = byte(elf.ELFCLASS64), byte(elf.ELFDATA2LSB), byte(elf.EV_CURRENT)
	copy(m.file, appendRecord(appendRecord(nil, header), m.segments))
	return appendRecord(m.file, m.sections)
}
