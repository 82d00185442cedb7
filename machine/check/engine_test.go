package check_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"example.com/lxsh/machine"
	"example.com/lxsh/machine/asm"
	"example.com/lxsh/machine/check"
	"example.com/lxsh/machine/fault"
	"example.com/lxsh/machine/isa"
	"example.com/lxsh/machine/memory"
)

// writer makes random programs, and asks the engine what they raise.
type writer struct {
	*rand.Rand
	t     *testing.T
	ops   []*isa.Op
	holes *regexp.Regexp
}

func newWriter(t *testing.T, seed uint64) *writer {
	// The float instructions of scalar blocks are many, and would all raise the same here.
	ops := slices.DeleteFunc(isa.Ops(), func(op *isa.Op) bool { return op.Blocks == isa.KindsOf(isa.FP) })
	return &writer{rand.New(rand.NewPCG(seed, 0)), t, ops, regexp.MustCompile(`\{[^{}]*\}`)}
}

// fill replaces each "{a/b/c}" by one of its words.
func (w *writer) fill(text string) string {
	return w.holes.ReplaceAllStringFunc(text, func(hole string) string {
		words := strings.Split(hole[1:len(hole)-1], "/")
		return words[w.IntN(len(words))]
	})
}

const (
	anyVector = "{vt/vt/vt/vu/vm}#{1/1/1/2/4}{/.reuse}.{sw/sw/uw/sd}"
	anyScalar = "{t#1/t#1/t#2/t#4/u#1/zero/zero/ri0/ri1/ri2/a0/a2/lc1/p}"
	anyPlace  = "[{ta/to/to/to/tb/ts}, lc0<<2, {0/0/0/256/-4}]"
)

var templates = []string{
	"v.lwi " + anyPlace + ", ->{vt/vt/vu/vm}.{w/w/d}",
	"v.add " + anyVector + ", " + anyVector + ", ->{vt/vu}.{w/d}",
	"v.swi " + anyVector + ", " + anyPlace,
	"v.lw [ta, lc0<<2, {lc1.uh<<8/vt#1.uw/t#1.ud}], ->vt.w",
	"v.rdadd " + anyVector + ", ->{t/u/ro0/a2/a0/ro1}.d",
	"{addi/andi/subi} " + anyScalar + ", {0/1/2}, ->{t/t/t/u/u/p/a2}",
	"v.cmp.lt lc0.uw, {ri0/zero/lb0}.uw, ->p",
	"l.lwi [ta, 0], ->{t/u}",
	"v.lwi.brg " + anyPlace + ", ->{t/u}.d",
	"v.swi.brg {t#1/t#1/t#2/u#1/zero}.ud, " + anyPlace,
	"v.shi.brg {t#1/u#1}.ud, [to, lc0<<1, 0]",
	"v.swi zero.sw, [{ta/to}, lc0<<2, 0]",
}

func (w *writer) header(bounds string) string {
	return w.fill("TLOAD <LB0:0, LB2:1, S32>, [a0], ->T<1KB>\n" +
		"{VPAR/VSEQ/MPAR} .k, <" + bounds + "{//, VS8/, DR}>, T#1, [a0, a1], ->T<512B>{/, S<512B>}, [a2]\n.k:\n")
}

func (w *writer) instruction() string {
	op := w.ops[w.IntN(len(w.ops))]
	if w.IntN(3) > 0 || op.Class == isa.Branch || op.Class == isa.JumpRegister || op.Class == isa.Stop || op.Operation == "setret" {
		return w.fill(templates[w.IntN(len(templates))]) + "\n"
	}
	return op.Example() + "\n"
}

// raises runs a program with values in a0 and a1.
func (w *writer) raises(text string, a0, a1 uint64) (*isa.Program, *fault.Exception) {
	p, err := asm.Assemble("", text)
	if err != nil {
		w.t.Fatal(err)
	}
	ignore, _ := fault.ParseIgnore("race", "undefined")
	m := machine.New(machine.Config{Ignore: ignore, MaxSteps: 300})
	if err := errors.Join(m.SetReg(2, a0), m.SetReg(3, a1)); err != nil {
		w.t.Fatal(err)
	}
	_, err = m.RunProgram(w.t.Context(), p)
	x, _ := errors.AsType[*fault.Exception](err)
	if err != nil && x == nil {
		w.t.Fatal(err)
	}
	return p, x
}

// straight returns n instructions, of which few raise.
func (w *writer) straight(text string, n int) string {
	for n > 0 {
		longer := text + w.instruction()
		if _, x := w.raises(longer+"bstop", 1, 2); x == nil || x.Rule == fault.BridgeUnpairedLoad {
			text, n = longer, n-1
		} else if w.IntN(12) == 0 {
			return longer
		}
	}
	return text
}

func TestStraightProgramsAgreeWithTheEngine(t *testing.T) {
	w, seen, clean := newWriter(t, 1), map[fault.Rule]bool{}, 0
	for range 1000 {
		text := w.straight(w.header("LB0:{64/7}"), 1+w.IntN(10)) + "bstop"
		p, x := w.raises(text, 1, 2)
		// What depends on data is marked so; and the engine stops at the first fault.
		found := slices.DeleteFunc(check.Program(p), func(f check.Finding) bool { return f.Conditional || x != nil && f.Line > x.Line })
		switch {
		case x == nil && len(found) == 0:
			clean++
		case x != nil && len(found) == 1 && found[0].Line == x.Line && found[0].Rule == x.Rule && (found[0].Message == x.Message || x.HasAddress):
			seen[x.Rule] = true
		case x != nil && x.HasAddress && (len(found) == 0 || found[0].Rule == fault.StoreToInputTile && found[0].Line == x.Line):
		default:
			t.Fatalf("%s\nthe engine raises %v\ncheck finds %v", text, x, found)
		}
	}
	if len(seen) < 18 || clean < 100 {
		t.Errorf("only %d clean programs, and the rules %v", clean, seen)
	}
}

func TestNoPathOfTheEngineIsMissed(t *testing.T) {
	w, raised := newWriter(t, 2), 0
	for range 600 {
		lines := strings.SplitAfter(w.straight(w.header("LB0:{64/7/100}, LB1:{1/2/3}")+"addi zero, 0, ->t\naddi zero, 3, ->u\n", 12), "\n")
		text := strings.Join(lines[:5], "")
		for i, line := range lines[5:] {
			text += fmt.Sprintf(".l%d: ", i)
			if w.IntN(3) == 0 {
				test := "{b.eq/b.ne/b.lt/b.geu} {ri0/ri1/t#1/u#1}, {zero/ri1/t#1/lc1},"
				text += fmt.Sprintf("%s .l%d\n", w.fill([]string{test, test, "{b.z/b.nz/j}"}[w.IntN(3)]), w.IntN(len(lines)-5))
			}
			text += line
		}
		text += "bstop"
		var found []check.Finding
		for i, a := range [][2]uint64{{0, 0}, {0, 1}, {1, 0}, {3, 3}, {^uint64(0), 2}, {70, ^uint64(0)}} {
			p, x := w.raises(text, a[0], a[1])
			if i == 0 {
				found = check.Program(p)
			}
			if x == nil && slices.ContainsFunc(found, func(f check.Finding) bool { return !f.Conditional }) {
				t.Fatalf("%s\ncommits with %v\ncheck finds %v", text, a, found)
			}
			if x == nil || !needsNoData(x.Rule) {
				continue
			}
			if raised++; !slices.ContainsFunc(found, func(f check.Finding) bool { return f.Line == x.Line && f.Rule == x.Rule }) {
				t.Fatalf("%s\nwith %v the engine raises %v\ncheck finds %v", text, a, x, found)
			}
		}
	}
	if raised < 500 {
		t.Errorf("only %d runs raised", raised)
	}
}

// blockTemplates are blocks whose faults need no data, once the first ones have made their tiles.
var blockTemplates = []string{
	"TLOAD.{NORM/ND2NZ/ND2NZ/DN2NZ} <LB0:16, LB1:{16/8/32}, {FP16/FP16/FP32}>, [a0], ->T<{512B/1KB/2KB}>",
	"TLOAD.{ND2ZN/ND2ZN/ND2NZ} <LB0:16, LB1:16, {FP16/FP16/U8}>, [a0], ->U<{512B/1KB}>",
	"TMOV {T#1/U#1/M#1}{/.reuse}, ->{T/U}<{512B/1KB}>",
	"TMOV {NZ2ZN/ND2NZ/NORM}, <LB0:16, LB1:16, FP16>, {T#1/M#1}.reuse, ->{T/U}<512B>",
	"{TMATMUL/TMATMUL/TMATMUL.ACC/TGEMV} <LB0:{16/16/1}, LB1:16, LB2:{16/16/32}, FP16{/////, S8}>, T#1{/.reuse/.reuse}, U#1.reuse, ->ACC<{1KB/1KB/512B}>",
	"ACCCVT {NZ2ND/NORM/NORM.canon}, <{//LB0:16, LB1:8, }{FP32/FP32/S32}, FP16>, ->{T/M}<{512B/1KB/256B}>",
	"TSTORE.{NORM/NZ2ND} <LB0:16, LB1:16, FP16>, {T#1/M#1}{/.reuse}, [a0]",
	"MGATHER <LB0:{8/300}, U16>, M#1.reuse, [zero], ->M<{512B/1KB/4KB}>",
}

func TestMatrixProgramsAgreeWithTheMachine(t *testing.T) {
	w, seen := newWriter(t, 3), map[fault.Rule]bool{}
	start := strings.ReplaceAll("TLOAD <LB0:0, LB2:1, U8, Zero>, [a0], ->M<1KB>\n"+loadA+loadB+multiply, "|", "\n")
	for range 500 {
		text := start
		for range 1 + w.IntN(4) {
			text += w.fill(blockTemplates[w.IntN(len(blockTemplates))]) + "\n"
		}
		p := assemble(t, text)
		m := machine.New(machine.Config{Ignore: fault.SetOf(fault.UninitializedRead)})
		region, err := m.Memory().Alloc(memory.Mapping{Size: 4096})
		if err != nil {
			t.Fatal(err)
		}
		if err := m.SetReg(isa.A0, region.Addr()); err != nil {
			t.Fatal(err)
		}
		if err := m.SetReg(isa.A0+1, region.Addr()); err != nil {
			t.Fatal(err)
		}
		_, err = m.RunProgram(t.Context(), p)
		x, _ := errors.AsType[*fault.Exception](err)
		switch found := check.Program(p); {
		case err == nil && len(found) == 0:
		case x != nil && x.Kind() == fault.MemoryFault && (len(found) == 0 || found[0].Line > x.Line):
		case x != nil && len(found) > 0 && found[0].Line == x.Line && found[0].Rule == x.Rule:
			seen[x.Rule] = true
		default:
			t.Fatalf("%s\nthe machine gives %v\ncheck finds %v", text, err, found)
		}
	}
	if len(seen) < 7 {
		t.Errorf("only the rules %v were broken", seen)
	}
}
