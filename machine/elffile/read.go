package elffile

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"sort"
	"strconv"
	"strings"

	"example.com/lxsh/internal/wordtable"
	"example.com/lxsh/machine/asm"
	"example.com/lxsh/machine/internal/encoding"
	"example.com/lxsh/machine/isa"
)

// Read returns the program in an ELF file, with its data, its symbols and its
// entry address. The name is for messages. The program does not share data.
//
// A word that decodes to nothing, or that cannot stand where it does, is no
// error here: it raises bad-encoding if it runs.
func Read(name string, data []byte) (*isa.Program, error) {
	f, listing, err := disassemble(name, bytes.Clone(data))
	if err != nil {
		return nil, err
	}
	p, err := asm.AssembleDisassembly(name, listing)
	if err != nil {
		return nil, err
	}
	p.Symbols, p.Segments = f.symbols, f.segments
	p.Start, p.HasStart = f.entry, true
	return p, nil
}

// Disassemble returns the listing of an ELF file's code, as the architecture's
// toolchain prints it. The name is for its first line, and for messages.
func Disassemble(name string, data []byte) (string, error) {
	_, listing, err := disassemble(name, data)
	return listing, err
}

func disassemble(name string, data []byte) (*file, string, error) {
	f, err := parse(data)
	if err != nil {
		return nil, "", named(name, err)
	}
	l := lister{labels: f.labels(), texts: map[encoding.Word]string{}}
	// The toolchain has no name for its own file format.
	fmt.Fprintf(&l.text, "\n%s:\tfile format elf64-unknown\n", bannerName.Replace(name))
	for _, section := range f.code {
		if err := l.section(section); err != nil {
			return nil, "", named(name, err)
		}
	}
	return f, l.text.String(), nil
}

func named(name string, err error) error {
	if name == "" {
		return err
	}
	return fmt.Errorf("%s: %w", name, err)
}

// bannerName keeps a file's name from ending the first line of a listing, or
// from opening a comment there.
var bannerName = strings.NewReplacer("\n", "_", "\r", "_", ":", "_", ";", "_", "#", "_", "*", "_", `"`, "_", "//", "/./")

// labelName replaces what could be taken for a comment or for the end of a
// line, so that no name can change how its listing reads.
func labelName(name string) string {
	return strings.Map(func(r rune) rune {
		if r <= ' ' || r > '~' || strings.ContainsRune(`#;/"<>:=`, r) {
			return '_'
		}
		return r
	}, cmp.Or(name, "_"))
}

// labels returns the name that a listing shows at each address, by rising
// address. A section with no symbol at its start shows its own name there.
func (f *file) labels() []isa.Symbol {
	labels := slices.Clone(f.symbols)
	for _, section := range f.code {
		labels = append(labels, isa.Symbol{Name: section.name, Addr: section.addr})
	}
	slices.SortStableFunc(labels, func(a, b isa.Symbol) int { return cmp.Compare(a.Addr, b.Addr) })
	labels = slices.CompactFunc(labels, func(a, b isa.Symbol) bool { return a.Addr == b.Addr })
	for i := range labels {
		labels[i].Name = labelName(labels[i].Name)
	}
	return labels
}

// lister writes a listing.
type lister struct {
	labels []isa.Symbol
	// texts holds the text of each word so far that reads the same at any address.
	texts map[encoding.Word]string
	text  strings.Builder
}

// firstAbove returns the place of the first label above an address.
func (l *lister) firstAbove(addr uint64) int {
	return sort.Search(len(l.labels), func(i int) bool { return l.labels[i].Addr > addr })
}

// nameOf returns the nearest label at or below an address, and the way from there.
func (l *lister) nameOf(addr uint64) string {
	above := l.firstAbove(addr)
	if above == 0 {
		return ""
	}
	label := l.labels[above-1]
	if label.Addr == addr {
		return label.Name
	}
	return label.Name + "+0x" + strconv.FormatUint(addr-label.Addr, 16)
}

func (l *lister) section(s codeSection) error {
	fmt.Fprintf(&l.text, "\nDisassembly of section %s:\n", s.name)
	const textPerByte = 14 // This is usual, and saves growing the text step by step.
	l.text.Grow(min(textPerByte*len(s.bytes), asm.MaxSource))
	labels := l.labels[l.firstAbove(s.addr)-1:]
	for addr := s.addr; addr < s.end(); {
		// A label that lies inside a word has no line to stand on.
		for ; len(labels) > 0 && labels[0].Addr <= addr; labels = labels[1:] {
			if labels[0].Addr == addr {
				fmt.Fprintf(&l.text, "\n%016x <%s>:\n", addr, labels[0].Name)
			}
		}
		code := s.bytes[addr-s.addr:]
		w := encoding.WordAt(addr, code)
		text := l.textOf(w)
		if text == encoding.Unknown && len(labels) > 0 && labels[0].Addr-addr < uint64(w.Size) {
			// Whatever this is, it must not swallow the start of the next function.
			w = encoding.WordAt(addr, code[:labels[0].Addr-addr])
		}
		l.line(w, text)
		if l.text.Len() > asm.MaxSource {
			return fmt.Errorf("the ELF file has too much code: its listing is larger than the limit of %d MB", asm.MaxSource>>20)
		}
		addr += uint64(w.Size)
	}
	return nil
}

func (l *lister) textOf(w encoding.Word) string {
	anywhere := encoding.Word{Size: w.Size, Bits: w.Bits}
	if text, ok := l.texts[anywhere]; ok {
		return text
	}
	text, e := encoding.Decode(w, l.nameOf)
	if e == nil || !slices.ContainsFunc(e.Fields, func(f wordtable.Field) bool { return f.Role == wordtable.DistanceField }) {
		l.texts[anywhere] = text
	}
	return text
}

// line writes a word in the toolchain's columns.
func (l *lister) line(w encoding.Word, text string) {
	const blanks, addressWidth = "             ", 8
	var scratch [20]byte
	address := strconv.AppendUint(scratch[:0], w.Addr, 16)
	line := make([]byte, 0, 128) // Most lines fit, and then this is on the stack.
	line = append(line, blanks[:max(addressWidth-len(address), 0)]...)
	line = append(append(line, address...), ": "...)
	digits := w.AppendHex(scratch[:0])
	line = append(append(line, digits...), blanks[min(len(digits), len(blanks)-4):]...)
	line = append(append(append(line, '\t'), text...), '\n')
	l.text.Write(line)
}
