package elffile

import (
	"bytes"
	"cmp"
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"example.com/lxsh/machine/isa"
)

// file is what lxsh takes from an ELF file. Every size in it has been checked
// against the bytes that are really there.
type file struct {
	entry uint64
	// code rises by address, and no two of its pieces overlap.
	code     []codeSection
	segments []isa.Segment
	symbols  []isa.Symbol
}

type codeSection struct {
	name  string
	addr  uint64
	bytes []byte
}

func (s codeSection) end() uint64 { return s.addr + uint64(len(s.bytes)) }

func damaged(format string, args ...any) error {
	return fmt.Errorf("the ELF file is damaged: "+format, args...)
}

func parse(data []byte) (*file, error) {
	if err := checkHeader(data); err != nil {
		return nil, err
	}
	opened, err := elf.NewFile(bytes.NewReader(data))
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return nil, fmt.Errorf("the ELF file is cut short: a section lies past its %d bytes", len(data))
	} else if err != nil {
		return nil, damaged("%v", err)
	}
	if err := checkLinked(opened); err != nil {
		return nil, err
	}
	f := &file{entry: opened.Entry}
	if err := f.readSegments(opened, data); err != nil {
		return nil, err
	}
	f.useCodeSections(opened)
	if err := f.readSymbols(opened, data); err != nil {
		return nil, err
	}
	return f, nil
}

// within returns a range of the file, which is named for the message.
func within(data []byte, what string, offset, size uint64) ([]byte, error) {
	if size == 0 {
		return nil, nil
	}
	if offset > uint64(len(data)) || size > uint64(len(data))-offset {
		return nil, fmt.Errorf("the ELF file is cut short or damaged: it has %d bytes, and its %s should take %d from byte %d", len(data), what, size, offset)
	}
	return data[offset : offset+size], nil
}

// checkHeader says what is wrong with a file before debug/elf does, whose
// messages do not tell a foreign file from a damaged one.
// notELF says what a file is instead, where that is easy to see.
func notELF(data []byte) error {
	switch {
	case len(data) == 0:
		return errors.New("this is not an ELF file: it is empty")
	case bytes.HasPrefix(data, []byte("version https://git-lfs")):
		return errors.New("this is not an ELF file, but Git LFS's pointer to one: git lfs pull fetches it")
	case IsListing(data):
		return errors.New("this is not an ELF file, but the listing of one, which is read as assembly")
	}
	return errors.New("this is not an ELF file")
}

func checkHeader(data []byte) error {
	if !Is(data) {
		return notELF(data)
	}
	if len(data) > maxFileSize {
		return errTooLarge
	}
	var h elf.Header64
	if _, err := binary.Decode(data, binary.LittleEndian, &h); err != nil {
		return fmt.Errorf("the ELF file is cut short: it has %d bytes, and its header alone takes %d", len(data), binary.Size(h))
	}
	switch machine := elf.Machine(h.Machine); {
	case elf.Data(h.Ident[elf.EI_DATA]) == elf.ELFDATA2MSB:
		return errors.New("the ELF file is for another machine: it is big-endian, and LinxISA is little-endian")
	case machine != machineLinx:
		name, _, _ := strings.Cut(strings.TrimPrefix(machine.String(), "EM_"), "+")
		if machine.String() != "EM_"+name {
			name = "unknown"
		}
		return fmt.Errorf("the ELF file is for another machine: its number is %d (%s), and LinxISA's is %d", h.Machine, name, machineLinx)
	case elf.Class(h.Ident[elf.EI_CLASS]) != elf.ELFCLASS64:
		return errors.New("the ELF file is for another machine: it is not a 64-bit file")
	}
	if _, err := within(data, "table of segments", h.Phoff, uint64(h.Phnum)*uint64(h.Phentsize)); err != nil {
		return err
	}
	sections, err := within(data, "table of sections", h.Shoff, uint64(h.Shnum)*uint64(h.Shentsize))
	if err != nil {
		return err
	}
	return checkSectionNames(sections, &h)
}

// These bound the work that debug/elf does on a file's word: it copies a name
// for each section and symbol, and unpacks a table that says it is compressed.
const (
	maxSections     = 4096
	maxSectionNames = 1 << 16
	maxSymbolNames  = 1 << 26
)

func checkSectionNames(sections []byte, h *elf.Header64) error {
	if h.Shnum > maxSections || h.Shnum == 0 && h.Shoff != 0 {
		return fmt.Errorf("the ELF file has more than the limit of %d sections", maxSections)
	}
	var names elf.Section64
	at := min(int(h.Shstrndx)*int(h.Shentsize), len(sections))
	if _, err := binary.Decode(sections[at:], binary.LittleEndian, &names); err != nil {
		return nil // There are no names, or debug/elf will say what is wrong.
	}
	if names.Size > maxSectionNames || elf.SectionFlag(names.Flags)&elf.SHF_COMPRESSED != 0 {
		return damaged("the names of its sections claim to be compressed, or to take more than %d KB", maxSectionNames>>10)
	}
	return nil
}

func checkLinked(opened *elf.File) error {
	needsLoader := slices.ContainsFunc(opened.Progs, func(p *elf.Prog) bool { return p.Type == elf.PT_INTERP || p.Type == elf.PT_DYNAMIC })
	switch {
	case opened.Type == elf.ET_REL:
		return errors.New("the ELF file is an object file that is not yet linked: link it into a static executable")
	case opened.Type == elf.ET_DYN || needsLoader:
		return errors.New("the ELF file is dynamic, and lxsh has no dynamic loader: link it with -static")
	case opened.Type != elf.ET_EXEC:
		return fmt.Errorf("the ELF file is not an executable: its type is %v", opened.Type)
	}
	return nil
}

// readSegments takes the segments that may be read as data, and those that may
// be executed as code. A segment may be both.
func (f *file) readSegments(opened *elf.File, data []byte) error {
	loads := slices.DeleteFunc(slices.Clone(opened.Progs), func(p *elf.Prog) bool { return p.Type != elf.PT_LOAD || p.Memsz == 0 })
	slices.SortStableFunc(loads, func(a, b *elf.Prog) int { return cmp.Compare(a.Vaddr, b.Vaddr) })
	var end, total uint64
	for _, p := range loads {
		name := fmt.Sprintf("segment at %#x", p.Vaddr)
		contents, err := within(data, name, p.Off, p.Filesz)
		switch {
		case err != nil:
			return err
		case p.Filesz > p.Memsz:
			return damaged("its %s has %d bytes in the file and only %d in memory", name, p.Filesz, p.Memsz)
		case p.Memsz > maxMemory-total:
			return fmt.Errorf("the ELF file's segments ask for more than the limit of %d GB of memory", maxMemory>>30)
		case p.Vaddr+p.Memsz < p.Vaddr:
			return damaged("its %s runs past the highest address", name)
		case p.Vaddr < end:
			return damaged("its %s overlaps the one before", name)
		}
		end, total = p.Vaddr+p.Memsz, total+p.Memsz
		if p.Flags&elf.PF_X != 0 && len(contents) > 0 {
			f.code = append(f.code, codeSection{textSection, p.Vaddr, contents})
		}
		if p.Flags&(elf.PF_R|elf.PF_W) != 0 {
			f.segments = append(f.segments, isa.Segment{Name: segmentName(p), Addr: p.Vaddr, Size: p.Memsz, Data: contents, Writable: p.Flags&elf.PF_W != 0})
		}
	}
	if f.code == nil {
		return errors.New("the ELF file has no code: none of its segments may be executed")
	}
	return nil
}

const textSection = ".text"

// segmentName returns the usual name for what a segment holds.
func segmentName(p *elf.Prog) string {
	switch {
	case p.Flags&elf.PF_X != 0:
		return textSection
	case p.Flags&elf.PF_W == 0:
		return ".rodata"
	case p.Filesz == 0:
		return ".bss"
	}
	return ".data"
}

// useCodeSections narrows the code to the sections that hold instructions,
// since a segment may hold headers and constants too. A file runs from its
// segments, so sections that do not lie inside them are passed over.
func (f *file) useCodeSections(opened *elf.File) {
	sections := slices.Clone(opened.Sections)
	slices.SortStableFunc(sections, func(a, b *elf.Section) int { return cmp.Compare(a.Addr, b.Addr) })
	var code []codeSection
	var end uint64
	for _, s := range sections {
		if s.Flags&elf.SHF_EXECINSTR == 0 || s.Size == 0 || s.Addr < end {
			continue
		}
		i := slices.IndexFunc(f.code, func(c codeSection) bool { return s.Addr >= c.addr && s.Addr < c.end() && s.Size <= c.end()-s.Addr })
		if i >= 0 {
			code = append(code, codeSection{labelName(s.Name), s.Addr, f.code[i].bytes[s.Addr-f.code[i].addr:][:s.Size]})
			end = s.Addr + s.Size
		}
	}
	if code != nil {
		f.code = code
	}
}

func (f *file) readSymbols(opened *elf.File, data []byte) error {
	table := opened.SectionByType(elf.SHT_SYMTAB)
	if table == nil || table.FileSize == 0 {
		return nil
	}
	if err := checkSymbolTable(opened, table, data); err != nil {
		return err
	}
	symbols, err := opened.Symbols()
	if err != nil {
		return damaged("its symbols cannot be read: %v", err)
	}
	for _, s := range symbols {
		kind := elf.ST_TYPE(s.Info)
		isAddress := kind == elf.STT_NOTYPE || kind == elf.STT_OBJECT || kind == elf.STT_FUNC
		if isAddress && s.Name != "" && s.Section != elf.SHN_UNDEF {
			f.symbols = append(f.symbols, isa.Symbol{Name: s.Name, Addr: s.Value})
		}
	}
	// Of the symbols at one address, the toolchain shows the last in the alphabet.
	slices.SortFunc(f.symbols, func(a, b isa.Symbol) int { return cmp.Or(cmp.Compare(a.Addr, b.Addr), cmp.Compare(b.Name, a.Name)) })
	return nil
}

// checkSymbolTable makes sure that reading the symbols costs little more than
// the file's size. Any number of them may share one long name.
func checkSymbolTable(opened *elf.File, table *elf.Section, data []byte) error {
	if int(table.Link) >= len(opened.Sections) {
		return damaged("its symbols have no table of names")
	}
	var contents [2][]byte
	for i, s := range []*elf.Section{table, opened.Sections[table.Link]} {
		if s.Flags&elf.SHF_COMPRESSED != 0 || strings.HasPrefix(s.Name, ".zdebug") {
			return damaged("its symbols claim to be compressed")
		}
		var err error
		contents[i], err = within(data, "table of symbols", s.Offset, s.FileSize)
		if err != nil {
			return err
		}
	}
	entries, names := contents[0], contents[1]
	total := 0
	for ; len(entries) >= elf.Sym64Size; entries = entries[elf.Sym64Size:] {
		name := names[min(uint64(binary.LittleEndian.Uint32(entries)), uint64(len(names))):]
		name, _, _ = bytes.Cut(name, []byte{0})
		total += len(name)
		if total > maxSymbolNames {
			return fmt.Errorf("the names of the ELF file's symbols take more than the limit of %d MB", maxSymbolNames>>20)
		}
	}
	return nil
}
