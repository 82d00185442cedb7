package encoding

import (
	"encoding/binary"
	"fmt"
	"strconv"
	"strings"
	"sync"

	"example.com/lxsh/internal/wordtable"
)

// Word is one instruction of machine code, or one line of a header.
type Word struct {
	Addr uint64
	// Size is 2, 4, 6 or 8 bytes. It is less than the word's first bits ask for
	// if the code ends too soon.
	Size int
	Bits uint64
}

// WordAt returns the word that starts some code, which must not be empty.
func WordAt(addr uint64, code []byte) Word {
	size := min(sizeOf(code[0]), len(code))
	var bytes [8]byte
	copy(bytes[:], code[:size])
	return Word{Addr: addr, Size: size, Bits: binary.LittleEndian.Uint64(bytes[:])}
}

// sizeOf returns the length of a word from its first byte. Bit 0 chooses
// between 2 and 4 bytes, and ones in bits 3:1 mark a prefix, which adds 4.
func sizeOf(first byte) int {
	size := 2 << (first & 1)
	if first&0x0e == 0x0e {
		size += 4
	}
	return size
}

// Bytes returns the word as it lies in memory.
func (w Word) Bytes() []byte { return binary.LittleEndian.AppendUint64(nil, w.Bits)[:w.Size] }

// AppendHex appends the word as a listing shows it: in groups of 32 bits if its
// length allows, else of 16, with the lowest group first.
func (w Word) AppendHex(text []byte) []byte {
	const digits = "0123456789abcdef"
	group := 8 * min(w.Size&-w.Size, 4)
	for low := 0; low < 8*w.Size; low += group {
		if low > 0 {
			text = append(text, ' ')
		}
		for at := low + group - 4; at >= low; at -= 4 {
			text = append(text, digits[w.Bits>>at&15])
		}
	}
	return text
}

func (w Word) String() string { return fmt.Sprintf("%x: %s", w.Addr, w.AppendHex(nil)) }

// listedWord returns the word that a line of a listing shows before its text.
func listedWord(line string) (w Word, ok bool) {
	address, rest, _ := strings.Cut(line, ":")
	addr, err := strconv.ParseUint(strings.TrimSpace(address), 16, 64)
	if err != nil {
		return Word{}, false
	}
	w.Addr = addr
	for group := range strings.FieldsSeq(rest) {
		bits, err := strconv.ParseUint(group, 16, 32)
		if err != nil || len(group)%2 != 0 {
			break
		}
		w.Bits |= bits << (8 * w.Size)
		w.Size += len(group) / 2
	}
	return w, w.Size > 0 && w.Size <= 8
}

// pattern is an encoding with the mask of its fixed bits.
type pattern struct {
	*wordtable.Encoding
	mask uint64
}

// opcode is what all the words of an encoding share, and few other words do.
type opcode struct {
	size int
	bits uint64
}

func opcodeOf(size int, word uint64) opcode {
	if size == 2 {
		return opcode{size, word & 0x0f}
	}
	// A longer word is a 32-bit word above a prefix.
	return opcode{size, word >> (8 * max(size-4, 0)) & 0x7f}
}

var patterns = sync.OnceValue(func() map[opcode][]pattern {
	byOpcode := map[opcode][]pattern{}
	for _, e := range wordtable.All() {
		key := opcodeOf(e.Size, e.Fixed)
		byOpcode[key] = append(byOpcode[key], pattern{e, e.Mask()})
	}
	return byOpcode
})

// Namer returns the name of an address, such as "main+0x12", or "" if it has none.
type Namer func(addr uint64) string

// annotation returns what a listing adds to a line that names an address.
func (n Namer) annotation(addr uint64) string {
	if n == nil {
		return ""
	}
	if name := n(addr); name != "" {
		return " <" + name + ">"
	}
	return ""
}

// Unknown is the text of a word that decodes to nothing.
const Unknown = "<unknown>"

// Decode returns a word's text and its encoding, or Unknown and nil. The namer
// may be nil.
func Decode(w Word, namer Namer) (string, *wordtable.Encoding) {
	for _, p := range patterns()[opcodeOf(w.Size, w.Bits)] {
		if w.Bits&p.mask != p.Fixed {
			continue
		}
		textOf := headerLineText
		if p.Op != nil {
			textOf = instructionText
		}
		if text, ok := textOf(w, p.Encoding, namer); ok {
			return text, p.Encoding
		}
	}
	return Unknown, nil
}
