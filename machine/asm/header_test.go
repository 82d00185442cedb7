package asm_test

import (
	"testing"

	"example.com/lxsh/machine/isa"
)

const emptyBody = "\n.k: bstop"

func TestOneLineHeader(t *testing.T) {
	const text = "VPAR .k, <LB0:64, LB1:a3, LB2:a4+1, VS8, DR>, T#1.reuse, U#2, [a0, a1], ->T<8KB>, M<a5>, [a2]"
	p := assemble(t, text+emptyBody)
	equal(t, "header", *p.Headers[0], isa.Header{
		Kind: isa.VPAR, Bounds: [3]isa.Value{{Imm: 64}, {Reg: 5}, {Reg: 6, Imm: 1}}, DR: true, VS8: true,
		Inputs:  []isa.TileRef{{Queue: isa.QueueT, Depth: 1, Reuse: true}, {Queue: isa.QueueU, Depth: 2}},
		Outputs: []isa.TileOut{{Queue: isa.QueueT, Size: isa.Value{Imm: 8192}}, {Queue: isa.QueueM, Size: isa.Value{Reg: 7}}},
		Args:    []isa.GGPR{2, 3}, Results: []isa.GGPR{4}, Body: p.Bodies[0],
		Next: 4 + 4 + 2 + 2 + 4 + 2*4 + 4 + 4, // BSTART, CATR, three bounds, two IOT, IOR, TEXT
		Line: 1, Text: text,
	})
	equal(t, "text", p.Headers[0].String(), text)
}

func TestSplitAndOneLineHeadersGiveTheSameBlock(t *testing.T) {
	for oneLine, others := range map[string][]string{
		"VPAR .k, <LB0:64, LB1:a3+1, VS8, DR>, T#1.reuse, U#2, T#3, [a0, a1], ->T<8KB>, M<256B>, [a2]": {
			`BSTART.VPAR VS8
			 B.CATR   dr
			 C.B.DIMI 64, ->lb0
			 B.DIM    a3, 1, ->lb1
			 B.IOT    T#1.reuse, U#2, ->T<8KB>
			 B.IOT    T#3, last, ->M<256B>
			 B.IOR    a0, a1, ->a2
			 B.TEXT   .k`,
			`bstart.vpar vs8
			 b.text .k
			 b.attr atomic, dr aqrl
			 b.dimi 7, ->lb0
			 c.b.dim 64, ->lb0
			 b.dim a3, 1, ->lb1
			 b.hint trace.begin
			 b.iod D#2, ->D
			 b.ioti [] ->t<8K>
			 b.ioti [t#1.reuse] ->m<256B>
			 b.ioti [u#2, t#3], last
			 b.ior [zero,a0],[]
			 b.ior , ->a2
			 b.ior [a1],[zero]
			 BSTOP`,
			"vpar .k <dr, vs8, lb1:a3 + 1, lb0:0x40> t#1.reuse u#2 t#3 [a0, zero, a1] D#1 ->t<8192> ->m<256b> [a2] ->D",
		},
		"VPAR .k":                   {"BSTART.PAR VCALL\nB.TEXT .k", "BSTART.VPAR 0\nB.TEXT .k", "C.BSTART.VPAR FALL\nB.TEXT .k", "VPAR .k <LB2:1, VS16> []"},
		"MSEQ .k, <LB2:a0>, ->[a2]": {"BSTART.MSEQ VS16\nC.B.DIM a0, ->lb2\nB.IOR [],[a2]\nB.TEXT .k"},
		"TLOAD.DN2ND <LB0:3, LB1:2, LB2:4, S32, Zero>, [a0, a1], ->T<256B>, U<256B>": {
			`BSTART.TMA TLOAD, INT32
			 B.ARG DN2ND.normal, FP16, Zero
			 B.IOT [] ->t<256B>
			 B.IOT [], last ->u<256B>
			 B.IOR [a0,a1],[]
			 C.B.DIMI 3, ->lb0
			 C.B.DIMI 2, ->lb1
			 C.B.DIMI 4, ->lb2`,
			"tload.dn2nd <LB0:3, LB1:2, LB2:4, s32, zero>, [a0, a1], D#1, ->T<256B>, U<256B>, D",
		},
		"TSTORE <LB0:a1, FP16>, T#1.reuse, [a2]": {
			"BSTART.TSTORE FP16\nB.DATR NORM, Null\nC.B.DIM a1, ->lb0\nB.IOT T#1.reuse, last\nB.IOR a2, zero, zero",
			"TSTORE.NORM <LB0:a1, LB1:1, LB2:a1, FP16>, T#1.reuse, [a2], ->D",
		},
		"TMOV ND2DN, <LB0:8, LB2:1, U8, Max>, T#1, ->N<1KB>": {
			"BSTART.TMA TMOV, U8\nB.DATR ND2DN, Max\nC.B.DIMI 8, ->lb0\nC.B.DIMI 1, ->lb2\nB.IOT T#1, last, ->N<1KB>",
		},
	} {
		block := func(text string) isa.Header {
			h := *assemble(t, text+"\nVPAR .k"+emptyBody).Headers[0]
			h.Waits, h.Marks = nil, false
			equal(t, text, h.String(), oneLine)
			h.Body, h.Parts, h.Next, h.Text = nil, nil, 0, ""
			return h
		}
		for _, text := range others {
			equal(t, text, block(text), block(oneLine))
		}
	}
}

func TestTileMoveDefaults(t *testing.T) {
	h := assemble(t, "TLOAD <LB0:a3+2, BF16>, [a0], ->T<1KB>").Headers[0]
	columns := isa.Value{Reg: 5, Imm: 2}
	equal(t, "defaults", []any{h.Bounds, h.Data.Layout, h.Data.Pad, h.Data.Type.Size(), h.Args, h.Body == nil},
		[]any{[3]isa.Value{columns, {Imm: 1}, columns}, isa.Layout{}, isa.PadNull, 2, []isa.GGPR{2}, true})
	equal(t, "a stride of zero", assemble(t, "TLOAD <LB0:1, U8>, [a0, zero], ->T<1KB>").Headers[0].Args, []isa.GGPR{2, 0})
}

func TestIllegalHeadersAssemble(t *testing.T) {
	for _, text := range []string{
		"VPAR .k, <LB0:65536, LB1:-1, LB2:a0+70000>",
		"VPAR .k, T#1, T#2, T#3, T#4, T#5, T#6, T#7, T#8, T#9",
		"VPAR .k, ->S<256B>, T<512KB>, T<300B>, T<0B>, T<1KB>",
		"VPAR .k, [a0, a0, a1, a2, a3, a4, a5, a6, a7, s0, s1, s2, s3], ->[a0, s4, s4, s5, s6]",
	} {
		equal(t, "header", assemble(t, text+emptyBody).Headers[0].String(), text)
	}
}

func TestLastMarksTheFinalTileDescriptor(t *testing.T) {
	for descriptors, bad := range map[string]bool{
		"":                                 false,
		"B.IOT T#1\nB.IOT T#2, last":       false,
		"B.IOT T#1":                        true,
		"B.IOT []":                         true,
		"B.IOT T#1, last\nB.IOT T#2":       true,
		"B.IOT T#1, last\nB.IOT T#2, last": true,
	} {
		equal(t, descriptors, assemble(t, "BSTART.VSEQ\nB.TEXT .k\n"+descriptors+emptyBody).Headers[0].BadLast, bad)
	}
}

func TestScalarBlocks(t *testing.T) {
	p := assemble(t, `
		top:  C.BSTART COND, done
		      c.movi 3, ->a0
		      hl.addi a0, 1, ->a0
		      setc.eqi a0, 4
		      BSTART.STD DIRECT, top
		      BSTOP
		      BSTART FALL
		      VPAR .k
		done:
		.k:   bstop`)
	type block struct {
		flow       isa.Flow
		target     int
		addr, next uint64
		addresses  []uint64
		implied    bool
	}
	var got []block
	for _, h := range p.Headers[:3] {
		got = append(got, block{h.Flow, h.Target, h.Addr, h.Next, addresses(h.Body), h.Body.Instructions[len(h.Body.Instructions)-1].Implied})
	}
	equal(t, "blocks", got, []block{
		{isa.Cond, 4, 0, 2, []uint64{2, 4, 10, 14}, true},
		{isa.Direct, 0, 14, 18, []uint64{18}, false},
		{isa.Fall, 0, 22, 26, []uint64{26}, true},
	})
	equal(t, "bodies", len(p.Bodies), 1)
	equal(t, "labels", p.Headers[0].Labels, []string{"top"})

	for text, target := range map[string]int{
		"BSTART DIRECT, out\nBSTART\nout:":                 2,
		"BSTART DIRECT, out\nBSTART\nout: BSTOP\nBSTART":   2,
		"BSTART DIRECT, 1f\n1: BSTART\n1: BSTART":          1,
		"BSTART DIRECT, on\nk: bstop\non:\nVPAR k\nVPAR k": 1,
	} {
		equal(t, text, assemble(t, text).Headers[0].Target, target)
	}
}
