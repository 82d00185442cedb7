package machine_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"example.com/lxsh/internal/tilespace"
	"example.com/lxsh/machine"
	"example.com/lxsh/machine/asm"
	"example.com/lxsh/machine/fault"
	"example.com/lxsh/machine/isa"
	"example.com/lxsh/machine/memory"
)

func TestTileBlocksTellWhatTheyTouch(t *testing.T) {
	const base = 0x8000
	global := func(off, size int) machine.Touch {
		return machine.Touch{Lane: fault.None, Space: memory.GlobalSpace, Address: base + uint64(off), Size: size}
	}
	tile := func(slot, off, size int) machine.Touch {
		return machine.Touch{Lane: fault.None, Space: memory.TileSpace, Address: tilespace.SlotBase(slot) + uint64(off), Size: size}
	}
	const to = tilespace.FirstOutput
	type touches = []machine.Touch

	m := machine.New(machine.Config{})
	must(m.Memory().Alloc(memory.Mapping{Data: words(64, func(i uint32) uint32 { return 12 - 4*i%16 }), Fixed: true, Addr: base}))
	for reg, value := range map[isa.GGPR]uint64{isa.A0: base, isa.A0 + 1: 16} {
		if err := m.SetReg(reg, value); err != nil {
			t.Fatal(err)
		}
	}
	for _, c := range []struct {
		header        string
		reads, writes touches
	}{
		{"TLOAD.ND2NZ <LB0:3, LB1:2, LB2:8, U32>, [a0, a1], ->T<512B>", touches{global(0, 12), global(16, 12)}, touches{tile(to, 0, 12), tile(to, 32, 12)}},
		{"TLOAD.DN2ZN <LB0:1, LB1:3, LB2:16, U32, Zero>, [a0], ->T<512B>", touches{global(0, 12)}, touches{tile(to, 0, 512)}},
		{"TMATMUL <LB0:2, LB2:3, U32>, T#2, T#1, ->ACC<256B>", touches{tile(0, 0, 12), tile(0, 32, 12), tile(1, 0, 12)}, nil},
		{"ACCCVT NZ2ND, <U32, U8>, ACC, ->T<256B>, U<256B>", nil, touches{tile(to, 0, 2), tile(to+1, 0, 2)}},
		{"TLOAD <LB0:2, U32>, [a0], ->T<256B>", touches{global(0, 8)}, touches{tile(to, 0, 8)}},
		{"MGATHER <LB0:2, U32>, T#1.reuse, [a0], ->U<256B>", touches{tile(0, 0, 8), global(12, 4), global(8, 4)}, touches{tile(to, 0, 8)}},
		{"MSCATTER <LB0:2, U32>, U#1, T#1.reuse, [a0]", touches{tile(0, 0, 8), tile(1, 0, 8)}, touches{global(12, 4), global(8, 4)}},
		{"TSTORE <LB0:1, LB1:2, U32>, T#1, [a0, a1]", touches{tile(0, 0, 8)}, touches{global(0, 4), global(16, 4)}},
	} {
		var reads, writes touches
		must(m.RunProgram(t.Context(), must(asm.Assemble("", c.header)), machine.EventFunc(func(_ *machine.Run, ev *machine.Event) error {
			reads, writes = slices.Clone(ev.Reads), slices.Clone(ev.Writes)
			return nil
		})))
		if !slices.Equal(reads, c.reads) || !slices.Equal(writes, c.writes) {
			t.Errorf("%s\nreads %v and writes %v\nwant %v and %v", c.header, reads, writes, c.reads, c.writes)
		}
	}
}

func oneOf[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

// randomTileBlock returns a block that a host might give, sensible or not.
func randomTileBlock(r *rand.Rand, kind isa.BlockKind, region *memory.Region) machine.Block {
	// Most choices are the usual one, so that many blocks get as far as running.
	rarely := func() bool { return r.IntN(12) == 0 }
	count := func(c isa.Count) int {
		if rarely() {
			return r.IntN(10)
		}
		return c.Min + r.IntN(min(c.Max-c.Min, 2)+1)
	}
	b := machine.Block{Kind: kind, AccSize: 16 << 10}
	b.Data = isa.DataAttributes{Type: oneOf(r, isa.HeaderTypes()...), Pad: isa.Pad(r.IntN(3) / 2), Whole: rarely(), AllRows: r.IntN(2) == 0, AllColumns: r.IntN(2) == 0}
	b.Data.Second = b.Data.Type
	if kind == isa.ACCCVT {
		b.Data.Type = isa.ParseElementType(oneOf(r, "fp32", "s32"))
	}
	if rarely() {
		b.Data.Second, b.Data.Round, b.Data.Pad = oneOf(r, append(isa.ElementTypes(), nil)...), isa.Rounding(r.IntN(10)), isa.Pad(r.IntN(6))
	}
	if r.IntN(3) == 0 {
		b.Data.Layout = isa.Layout{From: isa.Order(r.IntN(7)), To: isa.Order(r.IntN(7))}
	}
	for range 3 {
		b.Bounds = append(b.Bounds, oneOf[int64](r, 0, 1, 1, 1, 3, 16, 32, 64, 64, 65535))
	}
	form := kind.Info()
	for range count(form.Inputs) {
		b.Inputs = append(b.Inputs, machine.Input{Data: make([]byte, oneOf(r, 100, 4096, 4096, 8192))})
	}
	for range count(form.Outputs) {
		b.Outputs = append(b.Outputs, machine.Output{Bytes: oneOf[int64](r, 0, 4096, 4096, 8192)})
	}
	for i := range count(form.Args) {
		value := region.Addr() + oneOf[uint64](r, 0, 1, 30000, 65535)
		if i > 0 {
			value = oneOf[uint64](r, 0, 1, 256, 1<<63, 1<<64-256)
		}
		b.Args = append(b.Args, machine.Binding{Value: value})
	}
	return b
}

func TestAnyTileBlockRunsOrIsRefused(t *testing.T) {
	r, m := rand.New(rand.NewPCG(11, 12)), machine.New(machine.Config{})
	region := must(m.Memory().Alloc(memory.Mapping{Size: 65536}))
	kinds := slices.DeleteFunc(isa.BlockKinds(), func(k isa.BlockKind) bool { return k.Family() != isa.MoveFamily && k.Family() != isa.MatrixFamily })
	ran := map[isa.BlockKind]int{}
	for range 6000 {
		kind := oneOf(r, kinds...)
		if _, err := m.Run(t.Context(), randomTileBlock(r, kind, region)); err == nil {
			ran[kind]++
		}
	}
	for _, kind := range kinds {
		// Chance seldom finds the shape that ACC has, or the types and tiles of an MX form.
		if ran[kind] == 0 && !kind.Reaches(isa.ReadsACC) && !kind.Info().Scaled {
			t.Errorf("no %s ran", kind)
		}
	}
}
