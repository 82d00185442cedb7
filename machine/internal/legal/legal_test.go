package legal_test

import (
	"testing"

	"example.com/lxsh/machine/asm"
	"example.com/lxsh/machine/bridge"
	"example.com/lxsh/machine/fault"
	"example.com/lxsh/machine/internal/legal"
	"example.com/lxsh/machine/isa"
)

func assemble(t *testing.T, text string) *isa.Program {
	t.Helper()
	p, err := asm.Assemble("", text)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// header reads a header, with 512 in every GGPR.
func header(t *testing.T, text string) (legal.Header, isa.DataAttributes) {
	t.Helper()
	h := assemble(t, text+"\nBSTOP\n.k: bstop\nVPAR .k").Headers[0]
	return legal.Evaluate(h, func(v isa.Value, _ bool) int64 { return 512*int64(min(v.Reg, 1)) + v.Imm }), h.Data
}

func instruction(t *testing.T, text string) *isa.Instruction {
	t.Helper()
	return &assemble(t, text).Bodies[0].Instructions[0]
}

func want(t *testing.T, text string, got *fault.Exception, rule fault.Rule) {
	t.Helper()
	if (got == nil) != (rule == 0) || got != nil && got.Rule != rule {
		t.Errorf("%s: got %v, want %v", text, got, rule)
	}
}

func TestAHeaderRaisesItsFirstRule(t *testing.T) {
	for text, rule := range map[string]fault.Rule{
		"<LB0:65535, LB1:0>, ->T<256B>, U<256KB>, M<a0>":                0,
		"<LB0:64, LB1:2>, ->S<256KB>":                                   0,
		"<LB0:65, LB1:2>, ->S<256KB>":                                   fault.TileSize,
		"<LB0:32, LB1:4, DR>, ->S<256KB>":                               0,
		"->T<128B>":                                                     fault.TileSize,
		"->T<512KB>":                                                    fault.TileSize,
		"<LB0:a0+65024>, ->T<768B>":                                     fault.LoopBoundRange,
		"<LB0:65536>, [a0, a0], ->[a1, a1]":                             fault.InputGGPRRepeated,
		"<LB0:65536>, [a1], ->[a1, a1]":                                 fault.OutputGGPRRepeated,
		"[a0], ->T<768B>, [a0]":                                         fault.TileSize,
		"[a0], ->S<256B>, T<256B>, [a0]":                                fault.ReduceOutputIsInput,
		"->T<256B>, T<256B>, S<256B>":                                   fault.StackPosition,
		"[a0, a0], ->T<256B>, T<256B>, T<256B>, T<256B>, S<256B>, [a0]": fault.TooManyOutputTiles,
	} {
		h, _ := header(t, "VPAR .k, "+text)
		want(t, text, h.Check(), rule)
	}
}

func TestGroups(t *testing.T) {
	for text, groups := range map[string]int64{
		"<LB0:100, LB1:2>": 4, "<LB0:100, LB1:2, DR>": 4, "<LB0:1, LB1:8, LB2:8>": 64, "<LB0:1, LB1:8, LB2:8, DR>": 1, "<LB0:64, LB2:0>": 0,
	} {
		if h, _ := header(t, "VPAR .k, "+text); h.Groups() != groups {
			t.Errorf("%s: %d groups, want %d", text, h.Groups(), groups)
		}
	}
}

func TestAnInstructionRaisesItsFirstRule(t *testing.T) {
	h, _ := header(t, "VPAR .k, <LB0:1, VS8, DR>, T#1, [a0], ->S<256B>, [a1]")
	sig := h.Signature()
	for text, rule := range map[string]fault.Rule{
		"v.sw a0.sw, [ts, lc0<<2]":             0,
		"v.sw a0.sw, [to1, lc0<<2]":            0,
		"v.sw a0.sw, [to, lc0<<2]":             fault.TileNotBound,
		"v.lw.local [ri0, lc0<<2], ->vt.w":     0,
		"v.lw [ri5, lc0<<2], ->vm.w":           fault.GlobalAccessInVectorBlock,
		"c.movi 1, ->a1":                       fault.NotAllowedInBlock,
		"c.bstop":                              0,
		"addi a1, 0, ->a5":                     fault.GGPRWriteNotReduce,
		"l.add ro0, a5, ->t":                   fault.ReduceOutputIsInput,
		"v.rdadd vt#1.sw, ->a0.d":              fault.ReduceOutputIsInput,
		"v.rdadd vt#1.sw, ->a1.d":              0,
		"v.rdadd vm#1.sw, ->ro1.d":             fault.GGPRNotBound,
		"v.lw [tb, lc0<<2, vn#1.uw], ->vt.w":   fault.QueueNotAvailable,
		"v.lw [tb, lc0<<2, lc1.uh], ->vt.w":    fault.ContiguousNeedsScalar,
		"v.rdadd vt#1.sw, ->vt.d":              fault.BadOperand,
		"v.fadd vt#1.fs, vt#2.fs, ->vt.w, rhb": fault.BadOperand,
		"v.fcvt.fp322fp16 vt#1.fs, ->vt.w":     fault.BadOperand,
		"v.fcvt.fp322fp16 vt#1.fs, ->vt.h":     0,
		"v.bxu vt#1.uw, 32, 1, ->vt.w":         fault.BadOperand,
		"v.bxu vt#1.uw, 31, 32, ->vt.w":        0,
		"rev t#1, 8, 8, ->t":                   fault.BadOperand,
		"rev t#1, 64, 8, ->t":                  0,
		"ssrswap zero, 0x24, ->t":              fault.SSRReadOnly,
		"ssrget 0x24, ->t":                     0,
		"ssrget 0x26, ->t":                     fault.SSRUnknown,
	} {
		want(t, text, sig.Instruction(instruction(t, text)), rule)
	}
}

func TestTheDestinationDecidesWhereAnInstructionRuns(t *testing.T) {
	var sig legal.Signature
	for text, once := range map[string]bool{
		"v.slli lc1.uh, 6, ->t.d": true, "l.lw [ta, lc0<<2], ->vt.w": false, "l.addi u#1, 0, ->p": true,
		"l.cmp.lt t#1, t#2, ->p": false, "v.rdadd vt#1.sw, ->t.d": false, "v.lwi.brg [ta, 0], ->t.d": false,
		"l.swi t#1, [to, 0]": true, "v.swi t#1, [to, 0]": false, "l.swi vt#1.sw, [to, 0]": false,
	} {
		if sig.Once(instruction(t, text)) != once {
			t.Errorf("%s: once is not %v", text, once)
		}
	}
}

type queues map[string]legal.Slot

func (q queues) Slot(r isa.Reg) legal.Slot { return q[r.String()] }
func (q queues) BridgeDone() bool          { return true }

func TestRegistersRaiseTheirFirstRule(t *testing.T) {
	q := queues{
		"vt#1": {Written: true, Size: 4}, "vt#2": {Written: true, Size: 4, Released: true},
		"t#1": {Written: true}, "t#2": {Written: true, IsHandle: true, Handle: bridge.Handle{Size: 4}},
		"u#4": {Written: true, IsHandle: true, Handle: bridge.Handle{Size: 4, Open: true}},
	}
	for text, rule := range map[string]fault.Rule{
		"v.add vt#1.sw, t#1.sb, ->vt.w":         0,
		"v.add vt#1.sd, t#1.sb, ->vt.w":         fault.RegisterWidthMismatch,
		"v.add vt#1.sd, vt#2.sw, ->vt.w":        fault.RegisterReleased,
		"v.add vt#2.sw, vt#3.sw, ->vt.w":        fault.RegisterEmpty,
		"v.add vt#3.sw, t#2.sw, ->vt.w":         fault.BridgeIllegalRead,
		"addi t#3, 0, ->u":                      fault.BridgeUnpairedLoad,
		"bstop":                                 fault.BridgeUnpairedLoad,
		"v.swi.brg u#4.ub, [to, lc0<<2, 0]":     0,
		"v.sdi.brg u#4.ud, [to, lc0<<3, 0]":     fault.BridgeWidthMismatch,
		"v.swi.brg t#2.ud, [to, lc0<<2, 0]":     fault.BridgeMultipleStores,
		"v.swi.brg t#3.ud, [to, lc0<<2, 0]":     fault.BridgeStoreWithoutLoad,
		"v.sw.brg u#4.ud, [to, lc0<<2, u#4.ud]": fault.BridgeIllegalRead,
	} {
		want(t, text, legal.Registers(instruction(t, text), q), rule)
	}
}
