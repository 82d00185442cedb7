package elffile

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"example.com/lxsh/machine/asm"
	"example.com/lxsh/machine/isa"
)

const sample = `
        .at 0x10000
_start: BSTART   CALL, main, ra=.back
.back:  BSTART.SYS
        addi     zero, 93, ->x1
        acrc     1
main:   FENTRY   [ra ~ s0], sp!, 16
        BSTART
        addtpc   table, ->a0
        TLOAD    <LB0:64, S32>, [a0], D#1, ->T<256B>, D
        MPAR     .copy, <LB0:64, DR>, T#1, [a0], ->T<256B>
        FRET.STK [ra ~ s0], sp!, 16
.copy:  v.lwi.brg [ri0.ud, lc0<<2, 0], ->t.d
        v.swi.brg t#1.ud, [to, lc0<<2, 0]
        .rodata
table:  .quad    main, 7
        .zero    240
        .data
count:  .long    3
        .bss
spare:  .zero    100000
`

func sampleFile(t testing.TB) []byte { return written(t, assembled(t, sample)) }

func TestAProgramComesBackWhole(t *testing.T) {
	p := read(t, sampleFile(t))
	var kinds []isa.BlockKind
	for _, h := range p.Headers {
		kinds = append(kinds, h.Kind)
	}
	if want := []isa.BlockKind{isa.STD, isa.SYS, isa.FENTRY, isa.STD, isa.TLOAD, isa.MPAR, isa.FRETSTK}; !slices.Equal(kinds, want) {
		t.Fatalf("got the blocks %v, want %v", kinds, want)
	}
	if load := p.Headers[4]; !slices.Equal(load.Waits, []int{1}) || !load.Marks || !p.Headers[5].DR {
		t.Errorf("the marks or DR were lost:\n%s", p.Source)
	}
	// The call takes 4 + 2 bytes, and the system block 12.
	main, _ := p.AddressOf("main")
	if p.Start != 0x10000 || main != 0x10012 {
		t.Errorf("got the entry %#x and main at %#x", p.Start, main)
	}
	var segments []string
	for _, s := range p.Segments {
		segments = append(segments, fmt.Sprintf("%s %#x %d %t", s.Name, s.Addr, s.Size, s.Writable))
	}
	if want := []string{".rodata 0x11000 256 false", ".data 0x12000 4 true", ".bss 0x13000 100000 true"}; !slices.Equal(segments, want) {
		t.Fatalf("got the segments %q, want %q", segments, want)
	}
	if pointer := binary.LittleEndian.Uint64(p.Segments[0].Data); pointer != main {
		t.Errorf("the pointer to main is %#x", pointer)
	}
	if in := p.Headers[3].Body.Instructions[0]; in.Op.Name != "l.addli" || in.Imm[0] != 0x11000 {
		t.Errorf("the address of the table is taken by %s", in.Text)
	}
}

func TestWritingWhatWasReadChangesNothing(t *testing.T) {
	first := sampleFile(t)
	second := written(t, read(t, first))
	if third := written(t, read(t, second)); !bytes.Equal(codeOf(t, first), codeOf(t, second)) || !bytes.Equal(second, third) {
		t.Error("the file changed")
	}
}

func TestABlankedListingAtALowAddressGivesItsCode(t *testing.T) {
	data := written(t, assembled(t, strings.Replace(sample, "0x10000", "0", 1)))
	listing, _ := Disassemble("odd:name/*.elf", data)
	again := written(t, assembled(t, encodingColumn.ReplaceAllString(listing, "$1\t")))
	if !bytes.Equal(codeOf(t, again), codeOf(t, data)) {
		t.Errorf("the code changed:\n%s", listing)
	}
}

func TestEncodeErrorNamesTheLine(t *testing.T) {
	_, err := Write(assembled(t, "bstop\naddi lb0, 1, ->t"))
	refusal, ok := errors.AsType[*EncodeError](err)
	if !ok || refusal.Line != 2 || !strings.HasPrefix(err.Error(), "k.s:2: cannot encode addi lb0, 1, ->t: ") {
		t.Errorf("got %v", err)
	}
}

func TestReadelfAcceptsTheFile(t *testing.T) {
	if _, err := exec.LookPath("readelf"); err != nil {
		t.Skip("readelf is not installed")
	}
	path := filepath.Join(t.TempDir(), "k.elf")
	if err := WriteBytes(path, sampleFile(t)); err != nil {
		t.Fatal(err)
	}
	var complaints bytes.Buffer
	command := exec.Command("readelf", "--all", "--wide", path)
	command.Env, command.Stderr = append(os.Environ(), "LC_ALL=C"), &complaints
	out, err := command.Output()
	if err != nil || complaints.Len() > 0 {
		t.Fatalf("%v: %s", err, &complaints)
	}
	for _, want := range []string{"EXEC (Executable file)", "0x105", " main\n", ".bss"} {
		if !strings.Contains(string(out), want) {
			t.Errorf("readelf does not show %q:\n%s", want, out)
		}
	}
}

// The offsets of fields in the file's header, and in a segment's and a section's.
const (
	classAt, endianAt, typeAt, machineAt = 4, 5, 16, 18
	sectionsAt, sectionCountAt, namesAt  = 40, 60, 62

	segmentFlagsAt, offsetAt, addressAt, fileSizeAt, memorySizeAt = 4, 8, 16, 32, 40
	sectionFlagsAt, sectionSizeAt, linkAt                         = 8, 32, 40
)

func segmentAt(i int) int { return headerSize + i*segmentEntrySize }

func sectionEntry(t testing.TB, data []byte, name string) int {
	i := slices.IndexFunc(opened(t, data).Sections, func(s *elf.Section) bool { return s.Name == name })
	return int(binary.LittleEndian.Uint64(data[sectionsAt:])) + i*sectionEntrySize
}

// patched returns a copy of a file with a value of some bytes at an offset.
func patched(data []byte, offset, size int, value uint64) []byte {
	data = bytes.Clone(data)
	copy(data[offset:offset+size], binary.LittleEndian.AppendUint64(nil, value))
	return data
}

func TestFaultyFilesSayWhatIsWrong(t *testing.T) {
	good := sampleFile(t)
	symbols := sectionEntry(t, good, ".symtab")
	for i, c := range []struct {
		data []byte
		want string
	}{
		{nil, "not an ELF file"},
		{[]byte(sample), "not an ELF file"},
		{patched(good, machineAt, 2, 62), "for another machine: its number is 62 (X86_64)"},
		{patched(good, machineAt, 2, 999), "its number is 999 (unknown)"},
		{patched(good, classAt, 1, 1), "not a 64-bit file"},
		{patched(good, endianAt, 1, 2), "big-endian"},
		{patched(good, typeAt, 2, uint64(elf.ET_REL)), "not yet linked"},
		{patched(good, typeAt, 2, uint64(elf.ET_DYN)), "dynamic"},
		{patched(good, segmentAt(1), 4, uint64(elf.PT_INTERP)), "dynamic"},
		{patched(good, typeAt, 2, uint64(elf.ET_CORE)), "not an executable"},
		{patched(good, segmentAt(0)+segmentFlagsAt, 4, uint64(elf.PF_R)), "has no code"},
		{patched(good, segmentAt(0)+fileSizeAt, 8, 1<<40), "cut short or damaged"},
		{patched(good, segmentAt(0)+offsetAt, 8, 1<<62), "cut short or damaged"},
		{patched(good, segmentAt(1)+memorySizeAt, 8, 1), "in the file and only 1 in memory"},
		{patched(good, segmentAt(3)+memorySizeAt, 8, 1<<50), "more than the limit of 4 GB"},
		{patched(good, segmentAt(3)+addressAt, 8, 1<<64-8), "past the highest address"},
		{patched(good, segmentAt(2)+addressAt, 8, 0x11008), "overlaps"},
		{patched(good, symbols+sectionSizeAt, 8, 1<<40), "cut short or damaged"},
		{patched(good, symbols+sectionSizeAt, 8, 25), "damaged"},
		{patched(good, symbols+linkAt, 4, 99), "damaged"},
		{patched(good, sectionEntry(t, good, ".strtab")+sectionFlagsAt, 8, uint64(elf.SHF_COMPRESSED)), "damaged"},
		{patched(good, namesAt, 2, 99), "damaged"},
	} {
		if _, err := Read("k.elf", c.data); err == nil || !strings.HasPrefix(err.Error(), "k.elf: ") || !strings.Contains(err.Error(), c.want) {
			t.Errorf("case %d: got %v, want %q", i, err, c.want)
		}
	}
}

func TestEveryCutIsNoticed(t *testing.T) {
	data := sampleFile(t)
	for size := len(elf.ELFMAG); size < len(data); size += 1 + size/200 {
		if _, err := Read("", data[:size]); err == nil || !strings.Contains(err.Error(), "cut short") {
			t.Fatalf("with %d of %d bytes: %v", size, len(data), err)
		}
	}
}

// stripped returns a file with no sections, and so no symbols.
func stripped(data []byte) []byte {
	return patched(patched(data, sectionsAt, 8, 0), sectionCountAt, 4, 0)
}

func TestAStrippedFileHasTheSameBlocks(t *testing.T) {
	whole, bare := read(t, sampleFile(t)), read(t, stripped(sampleFile(t)))
	same := func(a, b *isa.Header) bool { return a.Kind == b.Kind && a.Addr == b.Addr && a.Target == b.Target }
	if len(bare.Symbols) > 0 || bare.Start != whole.Start || !slices.EqualFunc(bare.Headers, whole.Headers, same) || undecodable(bare) > 0 {
		t.Errorf("got\n%s", bare.Source)
	}
	if body := bare.Headers[5].Body; len(body.Instructions) != 3 || body.Instructions[0].Op.Class != isa.LoadBridge {
		t.Errorf("got the body %v", body.Instructions)
	}
}

// fileOf returns a file that holds some code at 0x1000, and symbols.
func fileOf(code []byte, symbols ...isa.Symbol) []byte {
	text := isa.Segment{Name: textSection, Addr: 0x1000, Size: uint64(len(code)), Data: code}
	return newImage([]load{{text, elf.PF_X}}, symbols).bytes(text.Addr)
}

func TestMisplacedWordsLoadAndRaiseLater(t *testing.T) {
	const (
		std, cond, stop = "\x00\x08", "\x04\x00", "\x00\x00"
		addi, junk      = "\x15\x01\x10\x00", "\xfb\xff\xff\xff"
		vpar, dim, odd  = "\x81\x11\x02\x02", "\x43\x00\x10\x00", "\xf3\xff\xff\xff"
		bodyAt8, bodyAt = "\x03\x01\x00\x00", "\x03\x00\x00\x70"
	)
	for code, want := range map[string]string{
		std + addi + junk + addi:           "STD[addi <unknown> addi]",
		std + stop + junk + std:            "STD[c.bstop] <unknown> STD[]",
		std + addi + dim + std:             "STD[addi <unknown>] STD[]",
		cond + addi + std:                  "<unknown> STD[]",
		std + vpar + dim + std:             "STD[] <unknown> <unknown> STD[]",
		std + vpar + bodyAt + std:          "STD[] <unknown> <unknown> STD[]",
		vpar + bodyAt8 + odd + std + addi:  "<unknown> <unknown> <unknown> STD[addi]",
		vpar + bodyAt8 + junk + junk + std: "VPAR STD[]",
		vpar + bodyAt8 + std + stop:        "<unknown> <unknown> STD[c.bstop]",
		std + addi + "\x7f":                "STD[addi <unknown>]",
	} {
		data := fileOf([]byte(code))
		p := read(t, data)
		var blocks []string
		for _, h := range p.Headers {
			block := h.Kind.String()
			if h.Kind == isa.STD {
				var names []string
				for _, in := range h.Body.Instructions {
					if !in.Implied {
						names = append(names, in.Op.Name)
					}
				}
				block += fmt.Sprint(names)
			}
			blocks = append(blocks, block)
		}
		if got := strings.Join(blocks, " "); got != want {
			t.Errorf("got %s, want %s, for%s", got, want, p.Source)
		}
		if again := codeOf(t, written(t, p)); !bytes.Equal(again, []byte(code)) {
			t.Errorf("%x is written back as %x", code, again)
		}
	}
}

func TestNoSymbolChangesTheCode(t *testing.T) {
	code := codeOf(t, written(t, assembled(t, "a: BSTART DIRECT, b\nb: VPAR k\nBSTART DIRECT, a\nk: j k")))
	want := read(t, fileOf(code))
	for _, name := range []string{"dr", "1f", "0x10", "a0", "x /* y", "x\n 1000: 0000 C.BSTOP", "ra=3", "operator<<>", "é;#"} {
		var symbols []isa.Symbol
		for offset := range code {
			symbols = append(symbols, isa.Symbol{Name: name, Addr: 0x1000 + uint64(offset)})
		}
		p := read(t, fileOf(code, symbols...))
		if undecodable(p) > 0 || len(p.Headers) != 3 || p.Headers[0].Target != want.Headers[0].Target || p.Symbols[0].Name != name {
			t.Errorf("with the name %q:%s", name, p.Source)
		}
	}
}

// checkLoads holds a file to the promise that it is refused with a message about
// the file, or loads whatever its code is.
func checkLoads(t *testing.T, data []byte) {
	p, err := Read("", data)
	if _, isAssemblyError := errors.AsType[asm.ErrorList](err); isAssemblyError {
		t.Fatalf("%x: %v", data, err)
	}
	if err != nil {
		return
	}
	for _, h := range p.Headers {
		if h.Kind.HasBody() && h.Body == nil {
			t.Fatalf("%s has no body in%s", h.Text, p.Source)
		}
	}
	// Writing may be refused, but must not panic.
	if again, err := Write(p); err == nil {
		read(t, again)
	}
}

func TestShuffledWordsAlwaysLoad(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	good := codeOf(t, sampleFile(t))
	for range 1500 {
		var code []byte
		for range 1 + random.IntN(6) {
			from := 2 * random.IntN(len(good)/2)
			code = append(code, good[from:from+2*random.IntN((len(good)-from)/2+1)]...)
		}
		for range min(len(code), random.IntN(4)) {
			code[random.IntN(len(code))] ^= 1 << random.IntN(8)
		}
		checkLoads(t, fileOf(code))
	}
}

func FuzzRead(f *testing.F) {
	small := written(f, assembled(f, strings.Replace(sample, "0x10000", "0x200", 1)))
	f.Add(small)
	f.Add(stripped(small))
	f.Fuzz(checkLoads)
}

func FuzzCode(f *testing.F) {
	f.Add(codeOf(f, sampleFile(f)))
	f.Fuzz(func(t *testing.T, code []byte) { checkLoads(t, fileOf(code)) })
}

// BenchmarkRead reads a file of 300 KB that is all code.
func BenchmarkRead(b *testing.B) {
	const body = `v.lw [ta, lc0<<2, lc1.uh<<8], ->vt.w
		v.fmadd vt#1.reuse.fs, ri0.fs, vt#1.fs, ->vu.w
		addi t#1, 1, ->t
		v.sw vu#1.sw, [to, lc0<<2, lc1.uh<<8]
		`
	data := written(b, assembled(b, "VPAR k, <LB0:64>, T#1, [a0], ->T<1KB>\nk:"+strings.Repeat(body, 300<<10/28)))
	b.SetBytes(int64(len(data)))
	for b.Loop() {
		read(b, data)
	}
}
