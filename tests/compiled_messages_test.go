package tests

import (
	"strings"
	"testing"
	"unicode/utf16"
)

// readsAConstant reads a word from where a linker would have put its data.
const readsAConstant = `
k.elf:	file format elf64-linxv5

Disassembly of section .text:

0000000000011000 <main>:
   11000:      	BSTART.STD	RET
   11004:      	lwi	[a0, 0], ->a0
   11008:      	setc.tgt	ra
`

func TestAFileThatOnlyHasTheNameOfAnELFFileIsRefused(t *testing.T) {
	s := newShell(t, map[string]string{
		"empty.elf": "", "lfs.elf": "version https://git-lfs.github.com/spec/v1\n", "text.elf": "bstop", "k.diss": listing, "body.s": "bstop",
		"packed.s": "\x1f\x8b\x08\x00\x1b[2J\n\xff\n\xfe",
	})
	for _, command := range []string{"check", "run", "disasm"} {
		s.lxsh(command, "empty.elf").want(1, "", "not an ELF file: it is empty")
		s.lxsh(command, "lfs.elf").want(1, "", "git lfs pull")
		s.lxsh(command, "text.elf").want(1, "", "not an ELF file")
	}
	s.lxsh("disasm", "k.diss").want(1, "", "but the listing of one")
	s.lxsh("run", "body.s").want(1, "", "body.s has no header")
	s.lxsh("check", "packed.s").want(1, "", "packed.s:1:1: a NUL byte: this is a binary file")

	s.lxsh("asm", "k.diss", "-o", "k.elf").want(0, "", "")
	s.lxsh("-c", `asm(file="k.elf")`).want(1, "", `write read_elf("k.elf")`)
	s.lxsh("-c", `m.call("k.elf")`).want(1, "", `write read_elf("k.elf")`)
	s.lxsh("-c", `m.call("k.diss")`).want(1, "", `write asm(file="k.diss")`)
}

func TestAListingRunsHoweverItWasSaved(t *testing.T) {
	var wide []byte
	for _, unit := range utf16.Encode([]rune("\uFEFF" + strings.ReplaceAll(listing, "\n", "\r\n"))) {
		wide = append(wide, byte(unit), byte(unit>>8))
	}
	files := map[string]string{"powershell.txt": string(wide), "pasted.txt": listing[strings.Index(listing, "Disassembly"):]}
	s := newShell(t, files)
	for name := range files {
		s.lxsh("run", "-ignore", "global-access-in-vector-block", name).want(300%256, "", "")
	}
}

func TestAListingThatIsCutShortDoesNotPass(t *testing.T) {
	const framed = "Disassembly of section .text:\n0000000000011000 <main>:\n   11000:  FENTRY [ra ~ ra], sp!, 16\n   11004:  BSTART.STD\n"
	const calling = "Disassembly of section .text:\n0000000000011000 <main>:\n   11000:  BSTART CALL, 0x11008, ra=0x11006\n   11006:  C.BSTART\n" +
		"0000000000011008 <f>:\n   11008:  BSTART.STD\n"
	s := newShell(t, map[string]string{"framed.diss": framed, "calling.diss": calling, "whole.diss": framed + "   11008:  FEXIT [ra ~ ra], sp!, 16\n"})
	s.lxsh("run", "framed.diss").want(1, "", "line 4 (main+0x4), and that function has not returned")
	s.lxsh("run", "calling.diss").want(1, "", "line 6 (f), and that function has not returned")
	s.lxsh("run", "whole.diss").want(0, "", "")
}

func TestOnlyALoadThatMayBeOfAListingsDataIsBlamedOnThat(t *testing.T) {
	s := newShell(t, map[string]string{"k.diss": readsAConstant})
	call := func(address string) string { return `m.call(asm(file="k.diss"), args=[` + address + `])` }
	s.lxsh("-c", call("0x10208")).want(1, "", "a listing holds no data")
	s.lxsh("-c", call("8")).want(1, "", "no region is near 0x8")
	s.lxsh("-c", call("m.mem.alloc(u8[64]).addr + 64")).want(1, "", "the first byte past")
}

func TestABreakpointTakesTheLineThatAMessageGave(t *testing.T) {
	s := newShell(t, map[string]string{"k.diss": readsAConstant})
	s.lxsh("-c", `c = m.call(asm(file="k.diss"), args=[m.mem.alloc(u8[8])], pause=True)
c.break_at(source="k.diss:9")
print(c.cont().group.source)`).want(0, "main+0x8", "")
}
