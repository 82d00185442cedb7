package asm

import (
	"slices"
	"strings"

	"example.com/lxsh/machine/isa"
)

// This file reads the first line of a header, and finds its kind.

// unmodelledBlocks are the one-line headers of blocks that are out of scope.
var unmodelledBlocks = strings.Fields("esave ercov tcopy xb")

// olderNames turns the names that the multiplies once had into those of today.
var olderNames = strings.NewReplacer("mamulbmxac", "tmatmulmx.bias", "mamulbac", "tmatmul.bias", "mamulb", "tmatmul")

// namedKinds holds the kinds that open with their own name, by that name in lower case.
var namedKinds = func() map[string]isa.BlockKind {
	byName := map[string]isa.BlockKind{}
	for _, kind := range isa.BlockKinds() {
		if family := kind.Family(); family != isa.ScalarFamily && family != isa.EmptyFamily {
			byName[strings.ToLower(kind.String())] = kind
		}
	}
	return byName
}()

// namedKind finds a kind by its lower-case name, old or new.
func namedKind(name string) (isa.BlockKind, bool) {
	if strings.HasPrefix(name, "mamulb") {
		name = olderNames.Replace(name)
	}
	kind, ok := namedKinds[name]
	return kind, ok
}

// opensHeader reports whether a lower-case mnemonic is the first of a header.
func opensHeader(mnemonic string) bool {
	stem, _, _ := strings.Cut(mnemonic, ".")
	unprefixed, _, _ := strings.Cut(withoutPrefix(mnemonic), ".")
	_, named := namedKind(stem)
	return named || stem == "fret" || unprefixed == "bstart" || slices.Contains(unmodelledBlocks, stem)
}

// blockNames lists the one-line headers, to suggest from.
func blockNames() []string {
	var list []string
	for _, kind := range isa.BlockKinds() {
		if _, named := namedKind(strings.ToLower(kind.String())); named {
			list = append(list, kind.String())
		}
	}
	return list
}

func (r *headerReader) opening(mnemonic string) {
	stem, suffix, dotted := strings.Cut(withoutPrefix(mnemonic), ".")
	whole, wholeIsKind := namedKind(mnemonic)
	kind, stemIsKind := namedKind(stem)
	switch {
	case stem == "bstart":
		r.split = true
		r.splitOpening(isa.FormOf(mnemonic), suffix, dotted)
	case mnemonic == "b.hint":
		r.Kind, r.TraceEnd = isa.HINT, r.seesKeyword("TRACE.end")
		r.skipKeyword("TRACE.begin", "TRACE.end")
	case wholeIsKind:
		r.Kind = whole
		r.oneLine()
	case stemIsKind && (kind.Info().Pitched || kind == isa.ACCCVT):
		r.Kind, r.Data.Layout = kind, r.layout(suffix, r.pos-len(suffix))
		r.oneLine()
	case stemIsKind && kind.Family() != isa.MatrixFamily:
		r.failAt(r.mnemonicAt, "%v takes no suffix", kind)
	case slices.Contains(unmodelledBlocks, stem):
		r.failAt(r.mnemonicAt, "%s is out of scope: lxsh does not model this block", r.mnemonic)
	default:
		r.failAt(r.mnemonicAt, "unknown block %s%s", r.mnemonic, hint(r.mnemonic, blockNames()))
	}
}

// oneLine reads the operands of a one-line header.
func (r *headerReader) oneLine() {
	switch {
	case r.Kind.HasBody():
		r.bodyLabel()
		r.bindings()
	case r.Kind.HasFrame():
		r.frame()
	case r.Kind.Family() == isa.FrameFamily:
		at := r.here()
		r.Args = r.ggprList()
		if !r.Kind.Info().Args.Allows(len(r.Args)) {
			r.failAt(at, "%v takes three GGPRs: where to write, what to write or copy from, and how many bytes", r.Kind)
		}
	default:
		r.dataHeader()
	}
}

// frame reads "[first ~ last], sp!, size".
func (r *headerReader) frame() {
	saved := func() isa.GGPR {
		at := r.here()
		reg := r.ggpr()
		if reg < isa.A0 {
			r.failAt(at, "a frame cannot save %v: its list lies within a0 to x3", reg)
		}
		return reg
	}
	r.expect("[")
	r.Frame.First = saved()
	r.expect("~")
	r.Frame.Last = saved()
	r.expect("]")
	r.skip(",")
	namesSP := r.seesKeyword("sp", "r1")
	r.skipKeyword("sp", "r1")
	if !namesSP || !r.sees("!") {
		r.expected(`"sp!"`)
	}
	r.skip("!")
	r.skip(",")
	r.Frame.Size = r.immediate(isa.Arg{Max: isa.MaxFrameSize, Step: 8}, r.mnemonic)
	if r.Kind == isa.FRETRA || r.Kind == isa.FRETSTK {
		r.Flow = isa.Ret
	}
}

var scalarSuffixes = map[string]isa.BlockKind{"std": isa.STD, "fp": isa.FP, "sys": isa.SYS, "aux": isa.SYS}

// splitOpening reads the BSTART of a split header or of a scalar block.
func (r *headerReader) splitOpening(form isa.Form, suffix string, dotted bool) {
	scalar, isScalar := scalarSuffixes[suffix]
	flow, isFlow := parseFlow(suffix)
	kind, named := namedKind(suffix)
	switch {
	case form == isa.Vector:
		r.failAt(r.mnemonicAt, "%s has no v. form", r.mnemonic)
	case !dotted:
		r.Kind = isa.STD
		r.flow()
	case isScalar:
		r.Kind = scalar
		r.flow()
	case isFlow:
		r.Kind, r.Flow = isa.STD, flow
		r.flowTarget()
	case form != isa.Plain && form != isa.Compressed:
		r.failAt(r.mnemonicAt, "%s does not exist: only a scalar block opens with HL.BSTART or L.BSTART", r.mnemonic)
	case suffix == "tma" || suffix == "tepl" || suffix == "cube":
		r.unitOperation(strings.ToUpper(suffix))
		r.skip(",")
		r.openingType()
	case suffix == "par" || named && kind.HasBody():
		r.Kind = kind
		r.vectorMode(form)
	case named && kind.Info().Unit != "":
		r.Kind = kind
		r.openingType()
	default:
		r.failAt(r.mnemonicAt, "%s is out of scope: lxsh runs the blocks VPAR, VSEQ, MPAR, MSEQ, STD, FP, SYS, TMA, TEPL and CUBE", r.mnemonic)
	}
}

// unitOperation reads the first operand of BSTART.TMA, BSTART.TEPL or BSTART.CUBE.
func (r *headerReader) unitOperation(unit string) {
	word, at := r.expectWord("the name of an operation")
	kind, named := namedKind(strings.ToLower(word))
	switch home := kind.Info().Unit; {
	case named && home == unit:
		r.Kind = kind
	case named && home != "" && !kind.HasBody():
		r.failAt(at, "%v opens with BSTART.%s, not BSTART.%s", kind, home, unit)
	default:
		known := slices.DeleteFunc(isa.BlockKinds(), func(k isa.BlockKind) bool { return k.Info().Unit != unit })
		r.failAt(at, "the operation %s is out of scope: of those of BSTART.%s, lxsh runs %s", clip(word), unit, strings.Join(names(known), ", "))
	}
}

// openingType reads the type that ends a BSTART. A TMOV of a whole tile has none.
func (r *headerReader) openingType() {
	if r.Kind != isa.TMOV || !r.atEnd() {
		r.Data.Type = r.elementType()
	}
}

// conversionCode is the number by which older compilers name TCVT.
const conversionCode = "163"

// vectorMode reads what may follow the BSTART of a vector or memory block.
func (r *headerReader) vectorMode(form isa.Form) {
	r.refuseBranchType()
	at := r.here()
	operands := strings.TrimRight(r.rest(), " ")
	switch {
	case r.Kind == isa.VPAR && r.seesKeyword(conversionCode):
		r.skipWord()
		r.Kind, r.typesSwapped = isa.TCVT, true
		r.skip(",")
		r.openingType()
	case r.seesRegisterSet():
		r.registerSet()
		if form == isa.Compressed && r.VS8 {
			r.failAt(at, "%s is always VS16: VS8 needs BSTART.%v", r.mnemonic, r.Kind)
		}
		r.skip(",")
		r.refuseBranchType()
	case r.atEnd():
	case r.seesKeyword("FALL", "VCALL", "0") && r.peekWord() == operands:
		r.skipWord()
	case strings.Contains(operands, ","):
		r.failAt(at, "%s %s is a built-in tile operation, which is out of scope", r.mnemonic, clip(operands))
	default:
		r.skipKeyword("FALL", "VCALL", "0")
		r.expected("VS8, VS16 or VCALL")
	}
}

// parseFlow finds a branch type by its name, in any case.
func parseFlow(name string) (isa.Flow, bool) {
	for flow := isa.Fall; flow <= isa.Ret; flow++ {
		if strings.EqualFold(name, flow.String()) {
			return flow, true
		}
	}
	return isa.Fall, false
}

// flow reads a scalar block's branch type and target, if it has them.
func (r *headerReader) flow() {
	if r.atEnd() {
		return
	}
	flow, known := parseFlow(r.peekWord())
	if !known {
		r.expected("FALL, DIRECT, COND, CALL, IND, ICALL or RET")
	}
	_, at := r.word()
	if r.Kind == isa.SYS && flow != isa.Fall {
		r.failAt(at, "a SYS block cannot have the branch type %v: it always falls through to the next header", flow)
	}
	r.Flow = flow
	r.flowTarget()
}

// flowTarget reads the place at which a scalar block goes on, if its branch type has one.
func (r *headerReader) flowTarget() {
	if !r.Flow.HasTarget() {
		return
	}
	r.skip(",")
	r.targetAt = r.position()
	// A listing may be cut out of a larger one, so it may lack a target. That
	// is no fault until the branch is taken.
	addr, err := parseNumber(r.peekWord())
	if err == nil && r.marked != nil {
		r.TargetAddr, r.Target, r.byAddress = addr, isa.NoHeader, true
		if r.lacks(addr) {
			r.skipRest()
			return
		}
	}
	r.draft.target = r.parser.target()
	if r.draft.target != nil {
		r.draft.target.continues = true
	}
}

// lacks reports whether the text has neither the address that comes next, nor
// the symbol that may follow it.
func (p parser) lacks(addr uint64) bool {
	_, marked := p.marked.statementAt(addr)
	p.word()
	if p.sees("<") {
		if name := labelFor(p.symbolName()); p.labels[name] != nil && !p.shared[name] {
			return false
		}
	}
	return !marked && p.atEnd()
}

func (r *headerReader) refuseBranchType() {
	if flow, known := parseFlow(r.peekWord()); known && flow != isa.Fall {
		r.failAt(r.here(), "a %v block cannot have the branch type %s: it always falls through to the next header", r.Kind, r.peekWord())
	}
}
