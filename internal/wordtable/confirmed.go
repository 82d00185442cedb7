package wordtable

import "strings"

// These are the encodings that occur in the programs which the architecture's
// compiler built for SuperNPUBench. A test of package elffile compares the two
// lists with those programs.
const (
	confirmedInstructions = `
		v.add v.sub v.or v.xor v.addi v.andi v.xori v.slli v.srli v.mul v.madd v.div v.rem v.max v.cmp.eq v.cmp.lt
		v.cmp.ge v.cmp.ltu v.cmp.eqi v.cmp.nei v.csel v.psel v.mov v.bxu v.fadd v.fsub v.fmul v.fdiv v.fmadd v.fmsub
		v.fexp v.fmax v.fmin v.fcvt v.fcvti v.icvt v.rdadd v.lbui v.lh v.lhi v.lw v.lwi v.ld v.ldi v.ldi.u v.sb v.sbi v.sh
		v.shi v.sw v.swi v.sw.u v.sd.u v.sdi.u l.add l.and l.or l.addi l.subi l.ori l.xori l.slli l.srli l.madd l.cmp.lt
		l.cmp.eqi l.icvt l.ldi.u add sub and or xor addi subi andi ori xori mul addw subw andw orw xorw addiw subiw andiw
		mulw sll slli sllw srl srli srlw srai divu divuw remuw csel lui addtpc cmp.eq cmp.ne cmp.lt cmp.ge cmp.ltu cmp.geu
		cmp.and cmp.or cmp.eqi cmp.nei cmp.lti cmp.ltui cmp.andi bxs bxu bic bis lb lbi lbu lbui lh lhi.u lhu lhui lhui.u
		lw lwi lwi.u lwu lwui lwui.u ld ldi ldi.u sb sbi sh sw swi swi.u sd sdi sd.u sdi.u b.ne j setret l.bstop c.bstop
		setc.ne setc.lt setc.ge setc.ltu setc.geu setc.and setc.or setc.eqi setc.nei setc.lti setc.gei setc.ltui setc.geui
		setc.andi setc.ori acrc ssrget c.movi c.movr c.add c.sub c.and c.or c.addi c.slli c.srli c.cmp.eqi c.cmp.nei
		c.setc.eq c.setc.ne c.setc.tgt c.setret c.lwi c.ldi c.sdi c.zext.b c.sext.w c.zext.w hl.bfi fmul fdiv scvtf fcvtz`
	confirmedHeaderLines = `
		C.BSTART.STD DIRECT, BSTART.STD DIRECT, C.BSTART.STD COND, BSTART.STD COND, C.BSTART.STD FALL, C.BSTART.STD IND,
		C.BSTART.STD ICALL, C.BSTART.STD RET, C.BSTART.AUX FALL, C.BSTART.FP FALL, BSTART.FP DIRECT, BSTART.FP COND,
		BSTART.FP CALL, C.BSTART.FP RET, BSTART.MPAR, BSTART.VPAR, BSTART.TMA TLOAD, BSTART.TMA TSTORE, BSTART.TMA TMOV,
		BSTART.TMA MGATHER, BSTART.TMA MSCATTER, BSTART.CUBE TMATMUL, BSTART.CUBE TMATMUL.ACC, BSTART.CUBE TMATMULMX,
		BSTART.CUBE TMATMULMX.ACC, BSTART.CUBE ACCCVT, FENTRY, FEXIT, FRET.RA, FRET.STK, MCOPY, MSET, B.HINT TRACE,
		B.TEXT, B.IOR, B.IOT, B.DIM, C.B.DIMI, B.DATR`
)

func markConfirmed(all []*Encoding) {
	confirmed := map[string]bool{}
	for name := range strings.FieldsSeq(confirmedInstructions) {
		confirmed[name] = true
	}
	for name := range strings.SplitSeq(confirmedHeaderLines, ",") {
		confirmed[strings.TrimSpace(name)] = true
	}
	// Of two encodings with one name, the compiler writes only the first.
	for _, e := range all {
		e.Confirmed = confirmed[e.Name]
		delete(confirmed, e.Name)
	}
}
