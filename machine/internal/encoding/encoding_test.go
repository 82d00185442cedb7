package encoding_test

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"example.com/lxsh/internal/wordtable"
	"example.com/lxsh/machine/asm"
	"example.com/lxsh/machine/internal/encoding"
	"example.com/lxsh/machine/isa"
)

func wordsOf(t *testing.T, text string) ([]encoding.Word, *encoding.Refusal) {
	t.Helper()
	p, err := asm.Assemble("", text)
	if err != nil {
		t.Fatal(err)
	}
	return encoding.Encode(p)
}

// These words were worked out by hand from the published fields. They are the
// kinds that no compiled program holds.
func TestWordsFromTheTables(t *testing.T) {
	for text, want := range map[string]uint64{
		"v.lwi.brg [ri0.ud, lc0<<2, 8], ->t.d":       0x00202f99_0000b0ff,
		"v.swi.brg t#1.ud, [to, lc0<<2, -4]":         0xff8c2fd9_ff20ffff,
		"v.lb.brg.local [t#2.ud, vu#1.uh<<3], ->u.w": 0x188c8f09_0080e2ff,
		"v.fadd vt#1.fs, vu#1.fs, ->vt.w, rna, sat":  0x0280004b_0242127f,
		"v.fmul vt#1.bfx2, vt#2.bfx2, ->vu.w":        0x001020cb_018c227f,
		"v.add vt#1.ub, vt#2.ub.neg<<1, ->vt.b, sat": 0x0e100005_00c6167f,
		"v.ld.max.aqf [vt#1.ud], vt#2.sd, ->vm.d":    0x0410410b_0300207f,
		"v.sw.or.rlrd [vt#1.ud], vt#2.uw":            0x0210200b_0440107f,
		"v.shfli.down vt#1.sw, zero.ud, 130, ->vt.w": 0x05f0102d_022a027f,
		"v.rdfmax vn#4.reuse.fh, ->ro1.d":            0x000da08d_000590ff,
		"v.icvtf.u8x42e4m3x4 vt#1.uw, ->vt.w":        0x9000706b_3002027f,
		"l.addli t#1, 0x12345678, ->u":               0x678c0f15_1234500f,
		"rev t#1, 32, 8, ->t":                        0x7c8c7fe7,
		"setc.eqi t#1, 0x5000":                       0x500c0275,
		"lui 0x80000, ->t":                           0x80000f97,
		"BSTART\nhl.liu 0xfedcba98, ->a0":            0xcba9811d_fede,
		"BSTART.FP\nfcvtn.fh2ub a0, ->a1":            0x1c0131eb,
		"BSTART.CUBE TGEMVMX.BIAS, E5M2\nB.IOT T#1, T#2\n" + "B.IOT T#3, T#4\nB.IOT T#5, last, ->acc<256B>\nB.IOD D#3, ->D": 0x00019093,
	} {
		words, refusal := wordsOf(t, text)
		if refusal != nil {
			t.Errorf("%s: %s", text, refusal.Reason)
		} else if got := words[strings.Count(text, "\n")].Bits; got != want {
			t.Errorf("%s: got %#x, want %#x", text, got, want)
		}
	}
}

func TestEveryMnemonicEncodesAndDecodes(t *testing.T) {
	for _, op := range isa.Ops() {
		text := op.Example()
		if op.Operation == "setret" {
			text = op.Name + " 4, ->ra"
		} else if op.Name == "l.addli" {
			text = "l.addli t#1, 4, ->t" // Its word has no room for the example's type.
		}
		header := "VPAR .k, [a0], ->[a1]\n.k: "
		if !op.Blocks.Has(isa.VPAR) {
			header = "BSTART.FP\n"
		}
		p, err := asm.Assemble("", header+text)
		if err != nil {
			t.Fatal(err)
		}
		in := &p.Headers[0].Body.Instructions[0]
		words, refusal := encoding.Encode(p)
		if wordtable.Of(op) == nil {
			if op.Name != "fclass" || refusal == nil || !strings.Contains(refusal.Reason, op.Name) {
				t.Errorf("%s has no encoding, and gives %+v", op.Name, refusal)
			}
			continue
		}
		if refusal != nil {
			t.Errorf("%s: %s", text, refusal.Reason)
			continue
		}
		w := words[len(p.Headers[0].SplitParts())]
		back, e := encoding.Decode(w, nil)
		// Only the operands tell a v. word from its l. twin.
		stem := func(name string) string { return strings.TrimPrefix(strings.TrimPrefix(name, "v."), "l.") }
		if e == nil || e.Size != op.Form.Bytes() || stem(e.Name) != stem(in.Op.Name) {
			t.Errorf("%s gives %v, which reads as %s", text, w, back)
		}
	}
}

func TestFieldsNeitherOverlapNorHideFixedBits(t *testing.T) {
	for _, e := range wordtable.All() {
		used := e.Fixed
		for i := range e.Fields {
			bits := e.Fields[i].Place(^uint64(0))
			if used&bits != 0 || e.Size < 8 && bits>>(8*e.Size) != 0 {
				t.Errorf("%s: the field %v overlaps another or leaves the word", e.Name, &e.Fields[i])
			}
			used |= bits
		}
		if size := encoding.WordAt(0, encoding.Word{Size: 8, Bits: e.Fixed}.Bytes()).Size; size != e.Size {
			t.Errorf("%s has %d bytes, and its first bits say %d", e.Name, e.Size, size)
		}
	}
}

const wordAddr = 0x10000

// surroundings returns the lines that must stand before and after a word for it
// to assemble, or false if it needs more than a fixed text can give.
func surroundings(e *wordtable.Encoding, text string) (before, after string, ok bool) {
	const body = "B.TEXT k\nk: bstop\n"
	switch {
	case e.Op != nil:
		return "VPAR k\n.at 0x10000\nk:\n", "", true
	case e.Name == "B.TEXT":
		return "BSTART.VPAR\n", ".at " + strings.TrimPrefix(text, "B.TEXT\t") + "\nbstop\n", !strings.HasSuffix(text, fmt.Sprintf("%#x", wordAddr))
	case e.Name == "B.DATR" && strings.HasPrefix(text, "B.DATR\tNZ2"):
		return "BSTART.CUBE ACCCVT, FP32\n", "B.IOT last, ->T<1KB>\n", true
	case e.Name == "B.DATR":
		return "BSTART.TEPL TCVT, FP32\n", "B.DIM zero, 1, ->lb0\nB.IOT T#1, last, ->T<1KB>\n", true
	case strings.Contains(text, "->acc"):
		return "BSTART.TMATMUL FP16\n", strings.Repeat("B.IOT T#1\n", 2-strings.Count(text, "#")), true
	case !e.Opens:
		return "BSTART.VPAR\n", body, true
	case e.Kind.Family() == isa.VectorFamily:
		return "", body, true
	case e.Flow == isa.Cond:
		return "", "setc.eq a0, a1\n", true
	case e.Flow.Indirect():
		return "", "setc.tgt ra\n", true
	case e.Kind.Info().Unit == "" || e.Kind.HasBody():
		return "", "", true
	}
	row := e.Kind.Info()
	after = "C.B.DIMI 1, ->lb0\n" + strings.Repeat("B.IOT T#1\n", row.Inputs.Min) + strings.Repeat("B.IOR a0\n", row.Args.Min) +
		strings.Repeat("B.IOT ->T<1KB>\n", row.Outputs.Min)
	if e.Kind.Reaches(isa.FillsACC) {
		after += "B.IOT ->acc<1KB>\n"
	}
	return "", after, true
}

// encodeLine assembles one line of a listing amid others, and returns its word.
func encodeLine(before, line, after string) (encoding.Word, error) {
	p, err := asm.Assemble("", "k.elf: file format elf64\n"+before+line+"\n"+after)
	if err != nil {
		return encoding.Word{}, err
	}
	return encoding.EncodeLine(p, 2+strings.Count(before, "\n"))
}

// checkWord holds a word to the promise that it is refused, or decodes and
// encodes back to itself. It reports whether the word went both ways.
func checkWord(t *testing.T, w encoding.Word) bool {
	text, e := encoding.Decode(w, nil)
	if e == nil {
		return false
	}
	before, after, ok := surroundings(e, text)
	if !ok {
		return false
	}
	listed, err := encodeLine(before, w.String()+"\t"+text, after)
	if _, notAssembled := err.(asm.ErrorList); notAssembled && (e.Name == "B.DATR" || e.Opens && !e.Kind.HasBody() && e.Kind.Info().Unit != "") {
		// Whether a type, a layout or a pad is allowed depends on the rest of the header.
		return false
	}
	if err != nil || listed != w {
		t.Fatalf("%v reads as %s, which gives %v: %v", w, text, listed, err)
	}
	// From its text alone, a word may come back as another only where the
	// toolchain prints both alike.
	blanked, err := encodeLine(before, fmt.Sprintf("%x:\t%s", w.Addr, text), after)
	again, _ := encoding.Decode(blanked, nil)
	if err != nil || again != text || blanked != w && !sharesItsText(e, text) {
		t.Fatalf("%v reads as %s, which alone gives %v: %v", w, text, blanked, err)
	}
	return true
}

var tileName = regexp.MustCompile(`[\[\s](t[a-h]|to[123]?)\b`)

// sharesItsText reports whether the toolchain leaves out a part of the word: a
// tile's type, a number's shift, or which of two opcodes a branch has.
func sharesItsText(e *wordtable.Encoding, text string) bool {
	shifted := slices.ContainsFunc(e.Fields, func(f wordtable.Field) bool { return f.Role == wordtable.ShiftedNumberField })
	return shifted || tileName.MatchString(text) || e.Name == "BSTART.STD DIRECT" || e.Name == "BSTART.STD COND"
}

// randomWord fills an encoding's fields, often with small codes, since many of
// the larger ones are reserved.
func randomWord(random *rand.Rand, e *wordtable.Encoding) encoding.Word {
	w := encoding.Word{Addr: wordAddr, Size: e.Size, Bits: e.Fixed}
	for i := range e.Fields {
		code := random.Uint64()
		switch random.IntN(4) {
		case 0:
			code &= 3
		case 1:
			code = code&^0x7f | 62 // This is a place in u, and as a destination u itself.
		}
		w.Bits |= e.Fields[i].Place(code)
	}
	return w
}

func TestEveryEncodingGoesBothWays(t *testing.T) {
	const wanted, attempts = 12, 20_000
	random := rand.New(rand.NewPCG(1, 2))
	for _, e := range wordtable.All() {
		done := 0
		for i := 0; i < attempts && done < wanted; i++ {
			w := randomWord(random, e)
			if _, found := encoding.Decode(w, nil); found == e && checkWord(t, w) {
				done++
			}
		}
		if done == 0 {
			t.Errorf("no word of %s went both ways", e.Name)
		}
	}
}

func FuzzWord(f *testing.F) {
	for i, e := range wordtable.All() {
		if i%8 == 0 || e.Op == nil {
			f.Add(e.Fixed)
		}
	}
	f.Fuzz(func(t *testing.T, bits uint64) {
		checkWord(t, encoding.WordAt(wordAddr, encoding.Word{Size: 8, Bits: bits}.Bytes()))
	})
}

func TestAGGPRTakesTheNameThatItsFieldHas(t *testing.T) {
	words, refusal := wordsOf(t, "MPAR k, [s1, a3], ->[x0]\nk: addi ri1, 1, ->t\nv.add s1.sw, a3.sw, ->vt.w\nv.rdadd vt#1.sw, ->x0.d")
	if refusal != nil {
		t.Fatal(refusal.Reason)
	}
	want := []string{"addi\ta3, 1, ->t", "v.add\tri0.sw, ri1.sw, ->vt.w, nosat", "v.rdadd\tvt#1.sw, ->ro0.d", "BSTOP"}
	for i, w := range words[len(words)-len(want):] {
		if got, _ := encoding.Decode(w, nil); got != want[i] {
			t.Errorf("got %q, want %q", got, want[i])
		}
	}
}

func TestRefusals(t *testing.T) {
	far := strings.Repeat("v.addi zero.sw, 0, ->vt.w\n", 512)
	for _, c := range []struct {
		text   string
		line   int
		reason string
	}{
		{"b.eq t#1, t#2, end\n" + far + "end: bstop", 1, "4100 bytes away, and it reaches from -4096 to 4094"},
		{"C.BSTART DIRECT, end\nVPAR k\nk: " + far + "end: BSTART", 1, "it reaches from -4096 to 4094"},
		{"a: BSTART\nsetret a, ->ra", 2, "-4 bytes away, and it reaches from 0"},
		{"BSTART\nsetret a, ->a0\na:", 2, "always writes ra"},
		{"BSTART\nc.movi 1, ->ra", 2, "that of c.setret"},
		{"BSTART\naddtpc 1, ->ra", 2, "that of setret"},
		{"BSTART\nc.slli a0, 1, ->t", 2, "always reads t#1"},
		{"BSTART\nlw.pcr [0x20000], ->t", 2, "it reaches from -65536 to 65535"},
		{"BSTART.FP\nfclass.fs a0, ->t", 2, "no source gives the encoding of fclass"},
		{"C.BSTART.FP DIRECT, a\na:", 1, "no source gives the encoding of C.BSTART.FP DIRECT"},
		{"fence.i", 1, "no source gives the encoding of fence.i"},
		{"addi lb0, 1, ->t", 1, "cannot read lb0"},
		{"addi t#1, 1, ->p", 1, "cannot write p"},
		{"addi ri0, 1, ->t", 1, "no header runs this body"},
		{"VPAR k\nk: v.addi a0.sw, 1, ->vt.w", 2, "the header on line 1 binds nothing"},
		{"VPAR k, [a0]\nVPAR k, [a1]\nk: addi ri0, 1, ->t", 3, "a0 on line 1 and a1 on line 2"},
		{"VPAR k, ->T<256B>, U<256B>\nk: v.sw vt#1.sw, [ts, lc0<<2]", 2, "the code of to1"},
		{"v.addi ro0.sw, 1, ->vt.w", 1, "ro0 has no code"},
		{"rev t#1, 0, 1, ->t", 1, "holds 1 to 64, and not 0"},
		{"v.fcvt.fp322fp16x2 vt#1.fs, ->vt.w", 1, "has 2 sources, and this has 1"},
		{"v.sw.add [ri0.ud], t#1.sw", 1, "that of l.sw.add"},
		{"l.addi zero, 0, ->p\nv.swi t#1.sw, [to, 0]", 2, "that of l.swi"},
		{"VPAR k, ->T<a0>\nk: bstop", 1, "no room for a0"},
		{"VPAR k, ->T<300B>\nk: bstop", 1, "powers of two"},
		{"TLOAD <LB0:4, S32>, [a0, zero], ->T<256B>", 1, "cannot be the stride"},
		{"BSTART\nB.HINT soon", 2, "the hint soon"},
		{"BSTART\n.at 0x100\naddi a0, 1, ->a0", 3, "a gap of 252 bytes"},
		{"BSTART\n.at 2\nBSTART", 3, "inside the word of line 1"},
		{".at 8\nBSTART\n.at 0\nBSTART", 2, "a higher address than a later line"},
		{".at 1\nBSTART", 2, "odd"},
	} {
		_, refusal := wordsOf(t, c.text)
		if refusal == nil || refusal.Line != c.line || !strings.Contains(refusal.Reason, c.reason) {
			t.Errorf("%.60s:\n got %+v\nwant line %d, %q", c.text, refusal, c.line, c.reason)
		}
	}
}
