package tests

import (
	endian "encoding/binary"
	"strings"
	"testing"
	"unicode/utf16"
)

const (
	copyKernel    = "v.lw [ri0, lc0<<2], ->vt.w\nv.sw vt#1.sw, [to, lc0<<2]\n"
	releasedTwice = copyKernel + "v.sw vt#1.sw, [to1, lc0<<2]\n"
	releasedText  = ":3: illegal_instruction [register-released]: vt#1 was released by its read on line 2"
)

func TestCheckCommand(t *testing.T) {
	s := newShell(t, map[string]string{"good.s": copyKernel, "bad.s": releasedTwice, "typo.s": "v.ad", "empty.s": "", "dir/k.s": ""})
	s.lxsh("check", "good.s", "empty.s").want(0, "", "")
	s.lxsh("check", "bad.s", "good.s").want(1, "bad.s"+releasedText, "")
	s.lxsh("check", "good.s", "-block", "VPAR").want(1,
		"good.s:1: illegal_instruction [global-access-in-vector-block]: v.lw reaches global memory, which a VPAR block may not", "")
	s.lxsh("check", "-block=mseq", "good.s").want(0, "", "")

	s.lxsh("check", "typo.s", "bad.s").want(1, "bad.s"+releasedText, "typo.s:1:1: ")
	s.lxsh("check", "none.s", "bad.s").want(1, "bad.s"+releasedText, "lxsh: none.s: ")
	s.lxsh("check", "dir").want(1, "", "lxsh: dir: is a directory")
	s.lxsh("check").want(2, "", "usage: lxsh check FILE...")
	s.lxsh("check", "-block", "std", "good.s").want(2, "", "vpar, vseq, mpar or mseq")

	s.stdin = releasedTwice
	s.lxsh("check", "-").want(1, "<stdin>"+releasedText, "")
}

func TestCheckReadsFilesAsEditorsSaveThem(t *testing.T) {
	windows := "\ufeff" + strings.ReplaceAll(releasedTwice, "\n", "\r\n")
	wide := func(order endian.AppendByteOrder) (text []byte) {
		for _, unit := range utf16.Encode([]rune(windows)) {
			text = order.AppendUint16(text, unit)
		}
		return text
	}
	for _, text := range []string{windows, string(wide(endian.LittleEndian)), string(wide(endian.BigEndian))} {
		newShell(t, map[string]string{"k.s": text}).lxsh("check", "k.s").want(1, "k.s"+releasedText, "")
	}
}
