package asm

import (
	"math"
	"math/bits"
	"strings"

	"example.com/lxsh/machine/isa"
)

func (a *assembler) readInstructions() {
	repeats := repeatedWords{}
	for i := range a.statements {
		st := &a.statements[i]
		if st.role != instruction || a.stopped {
			continue
		}
		if earlier := repeats.find(a, st); earlier != nil {
			st.repeat(earlier)
			continue
		}
		r := instructionReader{parser: a.parser(st), body: st.body, inScalarBlock: st.draft != nil, listed: st.listed}
		if st.body != nil {
			r.in = &st.body.Instructions[st.index]
		} else {
			r.in = new(isa.Instruction) // a header's BSTOP, or a stray that may show what is wrong
		}
		r.in.Addr, r.in.Line, r.in.Text = st.addr, st.line, a.text(st)
		switch {
		case st.link:
			r.link()
		case st.mnemonic == unknownWord:
			r.in.Op, r.in.Text = isa.UndecodableOp(int(st.size)), a.unknownText(st)
		default:
			r.read(st.mnemonic, st.offset)
		}
		a.report(r.parser)
		if a.fromMachineCode() && !r.failed() {
			repeats.remember(a, st, r.in)
		}
		if st.body == nil && st.isStop() {
			a.program.Stops = append(a.program.Stops, *r.in)
		}
	}
}

// instructionReader fills in one instruction, as its row of the table directs.
type instructionReader struct {
	*parser
	in   *isa.Instruction
	body *isa.Body
	// A scalar block raises for the registers that it lacks, so there any
	// instruction may name them.
	inScalarBlock bool
	listed        bool
	numbers       int // how many of Imm are filled
	// suffix is the type that a 32-bit float instruction's mnemonic gives its sources.
	suffix isa.Type
}

// link reads the label of a BSTART's "ra=label", as the c.setret that it stands for.
func (r *instructionReader) link() {
	r.in.Op, r.in.Dest = isa.Lookup("c.setret"), isa.Dest{Reg: isa.Reg{File: isa.Global, Index: uint8(isa.RA)}, Size: 8}
	r.returnAddress()
	r.expectEnd()
}

func (r *instructionReader) read(mnemonic string, at int) {
	r.mnemonic(mnemonic, at)
	if r.failed() || r.in.Op.Class == isa.Excluded {
		return
	}
	op := r.in.Op
	for i, arg := range op.Args {
		if arg.Optional && r.operandsEnd() {
			break
		}
		if i > 0 {
			if !r.sees(",") {
				r.expected(`"," and another operand`)
			}
			r.skip(",")
		}
		r.argument(arg)
	}
	if op.Dest != isa.NoDest {
		r.skip(",")
		r.dest()
		r.options()
	}
	if op.Operation == "setret" && r.sees("<") {
		r.symbolName()
	}
	// A store of scalars has one encoding, which the disassembler prints as v.,
	// and the compiler spills scalars with it whatever the mask holds.
	if r.listed && r.in.StoresScalars() {
		r.in.Op = isa.Lookup("l." + withoutPrefix(op.Name))
	}
	if r.in.Packed() {
		r.in.Op = op.Packed
	}
	r.expectEnd()
	if r.failed() {
		r.advise()
	}
}

// advise adds to a failure the instruction that was likely meant, or else,
// where the operands have the wrong shape, the right one.
func (r *instructionReader) advise() {
	op := r.in.Op
	switch twin := immediateTwin(op); {
	case twin != nil && r.numberForRegister:
		r.problem += " (did you mean " + twin.Name + "?)"
	case r.misshapen || r.numberForRegister:
		r.problem += "; the syntax is " + op.Syntax()
	}
}

// immediateTwin returns the instruction that does the same as op with a number
// in place of a register, or nil. Its name has one more i.
func immediateTwin(op *isa.Op) *isa.Op {
	for i := len(op.Name); i > 0; i-- {
		if twin := isa.Lookup(op.Name[:i] + "i" + op.Name[i:]); twin != nil && twin.Operation == op.Operation && twin.Conversion == nil {
			return twin
		}
	}
	return nil
}

// operandsEnd reports whether no more sources or numbers follow.
func (r *instructionReader) operandsEnd() bool {
	ahead := r.scanner
	ahead.skip(",")
	return r.atEnd() || ahead.sees("->")
}

func (r *instructionReader) argument(arg isa.Arg) {
	in := r.in
	switch arg.Kind {
	case isa.SourceArg:
		if in.Src == nil {
			in.Src = make([]isa.Operand, 0, len(in.Op.Args))
		}
		r.nextSource(arg)
	case isa.ImmediateArg:
		in.Imm[r.numbers] = r.number(arg)
		r.numbers++
	case isa.SSRArg:
		in.Imm[0] = r.systemRegister(arg)
	case isa.LabelArg:
		if in.Op.Has(isa.Jumps) {
			r.branchTarget()
		} else {
			r.returnAddress()
		}
	case isa.AddressArg:
		r.memoryAddress()
	}
}

// nextSource reads a source outside any address, and holds its type against
// the mnemonic and the sources before it.
func (r *instructionReader) nextSource(arg isa.Arg) {
	in, at := r.in, r.here()
	o := r.source(arg)
	if in.Op.Suffixes != 0 {
		o.Type = r.suffix
	}
	switch {
	case o.Type.Count() > 1 && in.Op.Packed == nil:
		r.failAt(at, "%s takes no packed type, such as .%v: only add, sub, mul, madd, max, min and float arithmetic do", in.Op.Name, o.Type)
		return
	case len(in.Src) > 0 && o.Type.Count() != in.Src[0].Type.Count():
		r.failAt(at, "all sources hold the same number of elements, but .%v holds %d and .%v holds %d", in.Src[0].Type, in.Src[0].Type.Count(), o.Type, o.Type.Count())
	case in.From != nil && (o.Type == isa.BF || o.Type == isa.FLB) && o.Type.Format() != in.From.Format:
		r.failAt(at, ".%v means %s, but the mnemonic converts from %s", o.Type, o.Type.Format(), in.From.Name)
	}
	in.Src = append(in.Src, o)
}

// addressSource reads the base or the offset of an address.
func (r *instructionReader) addressSource(arg isa.Arg) isa.Operand {
	at := r.here()
	o := r.source(arg)
	if o.Type.Count() > 1 {
		r.failAt(at, "an address takes no packed type, such as .%v", o.Type)
	}
	return o
}

// long reports whether the instruction has a 64-bit encoding.
func (r *instructionReader) long() bool { return r.in.Op.Form.Bytes() == 8 }

func (r *instructionReader) source(arg isa.Arg) isa.Operand {
	op, at := r.in.Op, r.here()
	untyped := r.defaultType(arg)
	if (op.Class == isa.Branch || op.Class == isa.Compare || op.Class == isa.SetCondition) && r.seesKeyword("0") {
		r.skipWord()
		return isa.Operand{Reg: isa.Reg{File: isa.Zero}, Type: untyped}
	}
	if !r.long() && !r.inScalarBlock {
		name, _, _ := strings.Cut(r.peekWord(), ".")
		if reg, _ := isa.ParseReg(name); reg.File.Vector() || reg == laneCounter {
			r.failAt(at, "%s runs on the scalar lane and cannot read %v, which differs by lane: use a v. instruction", op.Name, reg)
		}
	}
	o, _ := r.operand(arg, untyped)
	if r.long() {
		return o
	}
	if o.Type == isa.SD {
		o.Type = isa.UD
	}
	if o.Type != isa.UD && o.Modifier != isa.NoModifier {
		r.failAt(at, "%s takes .%v or .%v, not both", op.Name, o.Type, o.Modifier)
	}
	return o
}

var laneCounter = isa.Reg{File: isa.LC}

// defaultType returns the type of a source that has none written.
func (r *instructionReader) defaultType(arg isa.Arg) isa.Type {
	if r.in.From != nil && r.long() {
		return r.in.From.SourceType()
	}
	if arg.Types == isa.FloatTypes {
		return isa.FD
	}
	return isa.UD
}

// number reads an immediate. A few instructions take a label in its place.
func (r *instructionReader) number(arg isa.Arg) int64 {
	in, at := r.in, r.here()
	if in.Op.Operation == "addtpc" && r.seesWholeAddress() {
		r.wholeAddress()
		return 0
	}
	if in.Op.Class == isa.JumpRegister {
		if l := r.findLabel(r.peekWord(), at); l != nil {
			r.word()
			distance := int64(l.addr - in.Addr)
			r.checkRange(distance, arg, in.Op.Name, at)
			return distance
		}
	}
	// An immediate of 32 bits has room for an address.
	if arg.Max >= math.MaxInt32 && r.findLabel(r.peekWord(), at) != nil {
		n := r.addressSum()
		r.checkRange(n, arg, in.Op.Name, at)
		return n
	}
	return r.immediate(arg, in.Op.Name)
}

// seesWholeAddress reports whether the operand of addtpc is a label or %tpcrel_hi(label).
func (r *instructionReader) seesWholeAddress() bool {
	if !r.sees("%") {
		return r.findLabel(r.peekWord(), r.here()) != nil
	}
	ahead := r.scanner
	ahead.skip("%")
	return ahead.seesKeyword("tpcrel_hi")
}

// wholeAddress reads the operand that seesWholeAddress found.
func (r *instructionReader) wholeAddress() {
	if !r.sees("%") {
		r.in.Label, r.in.LabelAddr = r.place()
		return
	}
	r.skip("%")
	r.skipWord()
	r.expect("(")
	r.in.Label, r.in.LabelAddr = r.place()
	r.expect(")")
}

// returnAddress reads the operand of setret. A number is an address in a
// listing, and elsewhere a distance from the instruction.
func (r *instructionReader) returnAddress() {
	word := r.peekWord()
	_, err := parseNumber(word)
	_, isConstant := r.constants[word]
	switch {
	case err == nil && r.listed:
		r.in.LabelAddr = r.address()
		if r.sees("<") {
			r.symbolName()
		}
	case err == nil || isConstant || r.sees("-") && !r.sees("->"):
		r.in.LabelAddr = r.in.Addr + uint64(r.expression())
	default:
		r.in.Label, r.in.LabelAddr = r.place()
	}
}

func (r *instructionReader) systemRegister(arg isa.Arg) int64 {
	word, at := r.peekWord(), r.here()
	if _, isConstant := r.constants[word]; word == "" || isDigit(word[0]) || isConstant {
		id := r.expression()
		if id > arg.Max {
			r.failAt(at, "system register ids above %#x need hl.ssrget or hl.ssrset, which are out of scope", arg.Max)
		}
		r.checkRange(id, arg, r.in.Op.Name, at)
		return id
	}
	r.word()
	id, ok := isa.ParseSSR(word)
	if !ok {
		var known []string
		for _, s := range isa.SSRs() {
			known = append(known, s.Name)
		}
		r.failAt(at, "unknown system register %s%s", clip(word), hint(word, known))
	}
	return int64(id)
}

func (r *instructionReader) branchTarget() {
	if addr, err := parseNumber(r.peekWord()); err == nil && r.listed && r.lacks(addr) {
		// No line is at this address, which is no fault until the branch is taken.
		r.in.LabelAddr, r.in.Target = addr, isa.OutOfBody
		r.skipRest()
		return
	}
	l := r.target()
	if l == nil {
		return
	}
	r.in.Label, r.in.LabelAddr, r.in.Target = l.name, l.addr, isa.OutOfBody
	if l.body == r.body {
		r.in.Target = l.index
	}
}

func (r *instructionReader) memoryAddress() {
	in, op := r.in, r.in.Op
	r.expect("[")
	if op.Addressing == isa.AtSymbol {
		in.Base, in.Imm[0] = isa.Operand{Reg: isa.Reg{File: isa.Zero}}, r.addressSum()
		r.expect("]")
		return
	}
	at := r.here()
	in.Base = r.addressSource(op.Base())
	in.Local = in.Local || in.Base.File.Tile()
	more := r.sees(",")
	r.skip(",")
	switch {
	case op.Class == isa.Atomic && in.Local:
		r.failAt(at, "%v is a tile, and atomics reach only global memory", in.Base.Reg)
	case op.Addressing == isa.BaseOnly && more:
		r.failAt(r.here(), "the address of an atomic is one register, with no offset and no lc0 term")
	case more && r.long() && r.seesKeyword("lc0"):
		r.laneTerm()
		in.Contiguous, more = true, r.sees(",")
		r.skip(",")
	}
	if more && op.Addressing == isa.RegisterOffset {
		in.Offset = r.addressSource(op.Offset)
	} else if more && op.Addressing == isa.ImmediateOffset {
		in.Imm[0] = r.immediate(op.Offset, op.Name)
	}
	r.expect("]")
}

// laneTerm reads a bare lc0 term.
func (r *instructionReader) laneTerm() {
	_, at := r.word()
	var shift int64
	if r.sees("<<") {
		r.skip("<<")
		shift = r.expression()
	}
	if op := r.in.Op; shift != int64(bits.TrailingZeros(uint(op.Size))) {
		r.failAt(at, "the bare lc0 term of %s is %s, one element for each lane; for another stride give lc0 a type, as in lc0.uh<<%d", op.Name, op.LaneTerm(), shift)
	}
}

func (r *instructionReader) dest() {
	op := r.in.Op
	d, at := r.destination()
	if d.Size == 0 {
		d.Size = 8
		if r.in.To != nil && d.File.Vector() {
			d.Size = r.in.To.Size()
		}
	}
	r.in.Dest = d
	switch {
	case op.Dest == isa.HandleDest && !d.File.Scalar():
		r.failAt(at, "a load bridge gives a handle, which is a scalar, and no data: write ->t.d or ->u.d")
	case op.Dest == isa.HandleDest:
	case r.inScalarBlock && op.Dest != isa.AnyDest && d.File.Vector():
	case op.Dest == isa.TDest && d.File != isa.T:
		r.failAt(at, "%s has no room to encode a destination: it always writes ->t", op.Name)
	case op.Dest != isa.AnyDest && d.File.Vector():
		r.failAt(at, "%s runs on the scalar lane and cannot write %v: use a v. instruction", op.Name, d.Reg)
	case op.Dest != isa.AnyDest && d.Size != 8:
		r.failAt(at, "%s writes all 64 bits: its destination takes .d or no width", op.Name)
	case op.Class == isa.Load && d.Size < op.Size:
		r.failAt(at, "%s loads %d bytes, which do not fit in ->%v", op.Name, op.Size, d)
	}
}

// options reads the rounding mode and sat that may follow the destination.
func (r *instructionReader) options() {
	in, op := r.in, r.in.Op
	for first, ended := true, false; r.sees(","); first = false {
		r.skip(",")
		word, at := r.expectWord("a rounding mode or sat")
		name := strings.ToLower(word)
		mode, isMode := isa.ParseRounding(name)
		isSat := name == "sat" || name == "nosat"
		switch {
		case isMode && !op.Rounds:
			r.failAt(at, "%s takes no rounding mode", op.Name)
		case isSat && !op.Saturates:
			r.failAt(at, "%s takes no %s", op.Name, name)
		case isMode && first:
			in.Round = mode
		case isSat && !ended:
			in.Sat, ended = name == "sat", true
		case isMode || isSat:
			r.failAt(at, "%s is out of place: one rounding mode may follow the destination, and then sat", word)
		case strings.HasPrefix(name, "vlen"):
			r.failAt(at, "vlen is out of scope: write packed arithmetic with source types such as .bfx2")
		default:
			r.failAt(at, "unexpected %q after the destination%s", clip(word), hint(word, strings.Fields("sat nosat rne rtz rdn rup rna rto rnone")))
		}
	}
}
