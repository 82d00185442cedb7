package elffile

import (
	"cmp"
	"debug/elf"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"example.com/lxsh/machine/asm"
	"example.com/lxsh/machine/internal/encoding"
	"example.com/lxsh/machine/isa"
)

// EncodeError says that a line of a program has no machine code that means the same.
type EncodeError struct {
	// Name is the program's file, if it has one. Line counts from 1 in its source.
	Name string
	Line int
	// Text is the instruction or header as it was written.
	Text   string
	Reason string
}

func (e *EncodeError) Error() string {
	place := fmt.Sprintf("line %d", e.Line)
	if e.Name != "" {
		place = fmt.Sprintf("%s:%d", e.Name, e.Line)
	}
	return fmt.Sprintf("%s: cannot encode %s: %s", place, e.Text, e.Reason)
}

// maxCodeSpan is the limit on the bytes from a program's first word to its last.
// Gaps between its blocks are written out.
const maxCodeSpan = 64 << 20

// Write returns a program as a static executable, with its data and symbols. A
// line that has no machine code gives an [*EncodeError].
//
// Everything keeps the address that the assembler gave it, unless an addtpc
// takes a label. Its word cannot hold a whole address, so it becomes an l.addli,
// which moves what follows by 4 bytes.
func Write(p *isa.Program) ([]byte, error) {
	if p == nil {
		return nil, errors.New("there is no program to write")
	}
	p = withWholeAddresses(p)
	words, refusal := encoding.Encode(p)
	if refusal != nil {
		return nil, &EncodeError{Name: p.Name, Line: refusal.Line, Text: refusal.Text, Reason: refusal.Reason}
	}
	code, err := joinWords(words)
	if err != nil {
		return nil, named(p.Name, err)
	}
	loads, err := loadsOf(p, code)
	if err != nil {
		return nil, named(p.Name, err)
	}
	return newImage(loads, p.Symbols).bytes(entryOf(p, code)), nil
}

// withWholeAddresses returns the program with an l.addli in place of each addtpc
// of a label. It edits the source and assembles it again, so that every label
// and every pointer in the data follows. If that fails it returns p, whose
// addtpc the encoder then refuses.
func withWholeAddresses(p *isa.Program) *isa.Program {
	bodies := slices.Clone(p.Bodies)
	for _, h := range p.Headers {
		if h.Kind.Family() == isa.ScalarFamily {
			bodies = append(bodies, h.Body)
		}
	}
	var lines []string
	for _, b := range bodies {
		for i := range b.Instructions {
			in := &b.Instructions[i]
			if in.Op.Name != "addtpc" || in.Label == "" {
				continue
			}
			if lines == nil {
				lines = strings.Split(p.Source, "\n")
			}
			lines[in.Line-1] = addtpcStatement.ReplaceAllString(lines[in.Line-1], "${1}l.addli zero, ${2}${3},${4}")
		}
	}
	if lines == nil {
		return p
	}
	widened, err := asm.Assemble(p.Name, strings.Join(lines, "\n"))
	if err != nil {
		return p
	}
	return widened
}

// addtpcStatement matches what stands before an addtpc, its label in either
// spelling, and its arrow.
var addtpcStatement = regexp.MustCompile(`(?i)(^|[\s:])addtpc\s+(?:%tpcrel_hi\s*\(([^)]*)\)|([^\s,]+))\s*,?(\s*->)`)

// joinWords lays the words side by side. A gap holds zeros, which read as C.BSTOP.
func joinWords(words []encoding.Word) (codeSection, error) {
	if len(words) == 0 {
		return codeSection{}, errors.New("the program has no code to write")
	}
	code := codeSection{name: textSection, addr: words[0].Addr}
	if span := words[len(words)-1].Addr - code.addr; span > maxCodeSpan {
		return codeSection{}, fmt.Errorf("the code is spread over more than the limit of %d MB of addresses", maxCodeSpan>>20)
	}
	for _, w := range words {
		code.bytes = append(code.bytes, make([]byte, w.Addr-code.end())...)
		code.bytes = append(code.bytes, w.Bytes()...)
	}
	return code, nil
}

// entryOf returns the address at which a run of the program starts.
func entryOf(p *isa.Program, code codeSection) uint64 {
	if p.HasStart {
		return p.Start
	}
	for _, name := range []string{"_start", "main"} {
		if addr, ok := p.AddressOf(name); ok {
			return addr
		}
	}
	if len(p.Headers) > 0 {
		return p.Headers[0].Addr
	}
	return code.addr
}

// load is a segment of the file, and the section that holds the same bytes.
type load struct {
	isa.Segment
	flags elf.ProgFlag
}

// loadsOf returns the code and the data by rising address.
//
// Assembled code is in no memory that the program can read, so its segment may
// only be executed. Code that was read from a readable segment stays readable.
func loadsOf(p *isa.Program, code codeSection) ([]load, error) {
	text := load{isa.Segment{Name: code.name, Addr: code.addr, Size: uint64(len(code.bytes)), Data: code.bytes}, elf.PF_X}
	var loads []load
	for _, s := range p.Segments {
		flags := elf.PF_R
		if s.Writable {
			flags |= elf.PF_W
		}
		if s.Addr <= code.addr && code.end() <= s.Addr+s.Size {
			text.flags |= flags
			loads = append(loads, load{partOf(s, s.Addr, code.addr), flags}, load{partOf(s, code.end(), s.Addr+s.Size), flags})
		} else {
			loads = append(loads, load{s, flags})
		}
	}
	loads = slices.DeleteFunc(append(loads, text), func(l load) bool { return l.Size == 0 })
	slices.SortFunc(loads, func(a, b load) int { return cmp.Compare(a.Addr, b.Addr) })
	if len(loads) > maxSections/2 {
		return nil, fmt.Errorf("the program has more than the limit of %d sections of data", maxSections/2)
	}
	for i := 1; i < len(loads); i++ {
		if before := loads[i-1]; loads[i].Addr-before.Addr < before.Size {
			return nil, fmt.Errorf("%s at %#x overlaps %s", loads[i].Name, loads[i].Addr, before.Name)
		}
	}
	return loads, nil
}

// partOf returns the addresses of a segment from one up to another.
func partOf(s isa.Segment, from, to uint64) isa.Segment {
	held := uint64(len(s.Data))
	return isa.Segment{Name: ".rodata", Addr: from, Size: to - from, Data: s.Data[min(from-s.Addr, held):min(to-s.Addr, held)], Writable: s.Writable}
}
