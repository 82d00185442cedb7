package isa_test

import (
	"slices"
	"strings"
	"testing"

	"example.com/lxsh/machine/isa"
)

const accesses = `lb lh lw ld lbu lhu lwu  lbi lhi lwi ldi lbui lhui lwui  lhi.u lwi.u ldi.u lhui.u lwui.u
	sb sh sw sd  sh.u sw.u sd.u  sbi shi swi sdi  shi.u swi.u sdi.u`

const (
	conditions = "eq ne lt ge ltu geu and or eqi nei lti gei ltui geui andi ori"
	bitFields  = "bxs bxu bic bis ctz clz bcnt rev"
)

// joined returns every way to take one word from each list.
func joined(lists ...string) []string {
	all := []string{""}
	for _, list := range lists {
		var longer []string
		for _, start := range all {
			for word := range strings.FieldsSeq(list) {
				longer = append(longer, start+word)
			}
		}
		all = longer
	}
	return all
}

func TestTheTableHoldsExactlyTheArchitecturesMnemonics(t *testing.T) {
	twinned := func(prefix string) []string {
		return slices.Concat(
			joined(prefix, `add sub and or xor addi subi andi ori xori sll srl sra slli srli srai mul madd div rem max min csel
				fadd fsub fmul fdiv fmadd fmsub fnmadd fnmsub fabs fsqrt frecip fexp fclass fmax fmin
				feq fne flt fge feqs fnes flts fges fcvt fcvti icvt icvtf `+bitFields+" "+accesses),
			joined(prefix, "cmp.", conditions),
			joined(prefix, "lw. ld. sw. sd.", "add and or xor max min"))
	}
	vector := slices.Concat(twinned("v."), joined("v.", accesses, ".brg"), joined("v.", "psel mov qpush qpop"),
		joined("v.rd", "add and or xor max min fadd fmax fmin"), joined("v.shfl. v.shfli.", "up down idx bfly"))
	if len(vector) != 184+1 {
		t.Fatalf("the test lists %d vector mnemonics", len(vector))
	}
	const withWord = "add sub and or xor addi subi andi ori xori sll srl sra slli srli srai mul mulu madd div divu rem remu"
	want := slices.Concat(vector, twinned("l."), joined(withWord), joined(withWord, "w"), joined("cmp. setc.", conditions),
		joined(bitFields+" "+accesses), joined("lb lh lw ld lbu lhu lwu sb sh sw sd", ".pcr"), joined("b.", "eq ne lt ge ltu geu z nz"),
		joined("csel lui addtpc j jr setret setc.tgt ssrget ssrset ssrswap lsrget bstop l.bstop c.bstop l.addli"),
		joined("c.", "movi movr add sub and or addi slli srli cmp.eqi cmp.nei lwi ldi swi sdi"), joined("c.sext. c.zext.", "b h w"),
		joined("hl.", "addi subi lis liu lui bfi setret"), joined("c.setc.eq c.setc.ne c.setc.tgt c.setret acrc ebreak"),
		joined(`fadd fsub fmul fdiv fmax fmin fmadd fmsub fnmadd fnmsub fabs fsqrt frecip fclass feq fne flt fge feqs fnes flts fges
			fcvt scvtf ucvtf fcvta fcvtm fcvtn fcvtp fcvtz max min maxu minu`))
	for _, name := range want {
		if isa.Lookup(name) == nil {
			t.Errorf("the table lacks %s", name)
		}
	}
	for _, op := range isa.Ops() {
		if !slices.Contains(want, op.Name) || isa.Lookup(op.Name) != op {
			t.Errorf("%s is not in the architecture, or is in the table twice", op.Name)
		}
		if op.Doc == "" || op.Section == "" {
			t.Errorf("%s is not documented", op.Name)
		}
	}
}

func TestSyntax(t *testing.T) {
	for _, want := range []string{
		"v.add L.T, R.T{.neg}{<<n}, ->dst.W{, sat}",
		"v.fcvt.<from>2<to> L.T{, R.T}, ->dst.W{, rm}{, sat}",
		"v.sw{.local} D.T, [base{, lc0<<2}{, offset.T{<<n}}]",
		"v.lhi.brg{.local} [base{, lc0<<1}{, imm}], ->t.W",
		"v.sd.or{.rl|.f|.rd|.rlf|.rdf|.rlrd|.rlrdf} [base], R.T",
		"and a, b{.sw|.uw|.not}{<<n}, ->dst",
		"sd c, [base{, offset{.sw|.uw}{<<3}}]",
		"jr a{, offset}",
		"bstop",
	} {
		name := strings.TrimSuffix(want[:strings.IndexAny(want+" ", " {<")], ".")
		if got := isa.Lookup(name).Syntax(); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestExampleShowsTheResult(t *testing.T) {
	for name, want := range map[string]string{
		"v.div":   "v.div vt#1.sw, vu#1.sw, ->vt.w  # vt#1 = -20, vu#1 = 3 gives -6",
		"v.fmul":  "v.fmul vt#1.fs, vu#1.fs, ->vt.w  # vt#1 = 2.25, vu#1 = -1.5 gives -3.375",
		"v.fcvt":  "v.fcvt.fp322fp16 vt#1.fs, ->vt.h  # vt#1 = 2.25 gives 0x4080",
		"v.icvt":  "v.icvt.s322s8 vt#1.sw, ->vt.b  # vt#1 = 300 gives 44",
		"l.icvtf": "l.icvtf.s322fp32 t#1.sw, ->t.d  # t#1 = 300 gives 300",
		"bxu":     "bxu t#1, 4, 8, ->t  # t#1 = 0x12345680 gives 0x68",
	} {
		if got := isa.Lookup(name).Example(); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestRegistersParseAsTheyPrint(t *testing.T) {
	for _, r := range isa.Regs() {
		if got, ok := isa.ParseReg(strings.ToUpper(r.String())); !ok || got != r {
			t.Errorf("%v parses as %v, %v", r, got, ok)
		}
	}
	for name := range strings.FieldsSeq("vt#0 vt#5 t#01 ri12 ro4 lb3 lc ti to0 to4 r24 s9 a8 p1 ts1") {
		if r, ok := isa.ParseReg(name); ok {
			t.Errorf("%s parses as %v", name, r)
		}
	}
}

func TestPadValues(t *testing.T) {
	for name, want := range map[string][2]uint64{
		"S32": {0x7FFFFFFF, 0x80000000}, "U16": {0xFFFF, 0}, "S4x2": {0x77, 0x88}, "FP16": {0x7C00, 0xFC00}, "E5M2": {0x7C, 0xFC},
	} {
		dataType := isa.ParseElementType(name)
		hi, _ := dataType.PadValue(isa.PadMax)
		lo, _ := dataType.PadValue(isa.PadMin)
		if got := [2]uint64{hi, lo}; got != want {
			t.Errorf("%s pads with %#x, want %#x", name, got, want)
		}
	}
}

func TestEveryClassAndKindHasItsRow(t *testing.T) {
	for _, class := range isa.Classes() {
		if class.String() == "" {
			t.Errorf("class %d has no row", class)
		}
	}
	for _, kind := range isa.BlockKinds() {
		row := kind.Info()
		if found, _ := isa.ParseBlockKind(row.Name); found != kind || row.Family == 0 || row.Doc == "" {
			t.Errorf("kind %d has no row of its own: %+v", kind, row)
		}
	}
	if n := len(isa.BlockKinds()); n > 64 {
		t.Errorf("%d kinds do not fit in a KindSet", n)
	}
}
