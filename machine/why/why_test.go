package why_test

import (
	"errors"
	"fmt"
	"maps"
	"math/bits"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"example.com/lxsh/internal/lanemask"
	"example.com/lxsh/machine"
	"example.com/lxsh/machine/asm"
	"example.com/lxsh/machine/isa"
	"example.com/lxsh/machine/memory"
	"example.com/lxsh/machine/trace"
	"example.com/lxsh/machine/why"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// randomKernel returns a body that mixes all that a value can come through. It
// keeps four words in vt and one scalar in t, reads ta, and ends by storing vt#1
// to the region at ri1, 64 words for each group.
func randomKernel(rng *rand.Rand) string {
	var lines []string
	emit := func(format string, args ...any) { lines = append(lines, fmt.Sprintf(format, args...)) }
	vector := func() string { return fmt.Sprintf("vt#%d.reuse.uw", 1+rng.IntN(4)) }
	either := func() string { return []string{vector(), vector(), "t#1.uw", "ri0.uw", "lc0.uw"}[rng.IntN(5)] }
	var statement func(depth int)
	statement = func(depth int) {
		switch choice := rng.IntN(13); {
		case choice < 2:
			emit("v.%s %s, %s, ->vt.w", []string{"add", "xor", "mul"}[rng.IntN(3)], vector(), either())
		case choice == 2:
			emit("v.lwi [ta, lc0<<2, %d], ->vt.w", 4*rng.IntN(64))
		case choice == 3:
			emit("v.andi %s, 127, ->vu.w\nv.lw [ta, vu#1.uw<<2], ->vt.w", either())
		case choice == 4:
			emit("v.shfli.%s %s, zero, %d, ->vt.w", []string{"up", "down", "idx"}[rng.IntN(3)], vector(), rng.IntN(64))
		case choice == 5:
			emit("v.shfl.bfly %s, %s, ->vt.w", vector(), either())
		case choice == 6:
			emit("v.rd%s %s, ->t.d", []string{"add", "max"}[rng.IntN(2)], vector())
		case choice == 7:
			emit("v.cmp.ltu %s, %s, ->vu.b\nv.csel vu#1.ub, %s, %s, ->vt.w", vector(), vector(), vector(), either())
		case choice == 8:
			emit("v.swi.u %s, [ts, lc0<<2, %d]", vector(), rng.IntN(9))
		case choice == 9:
			emit("v.lwi.u [ts, lc0<<2, %d], ->vt.w", rng.IntN(9))
		case choice == 10:
			emit("v.lwi.brg [ta, lc0<<2, 8], ->t.d\nv.swi.brg t#1.ud, [ts, lc0<<2, 4]\naddi t#2, 1, ->t")
		case choice == 11 && depth < 2:
			emit("l.addi p, 0, ->u.d\nv.cmp.ltu %s, %s, ->p", vector(), vector())
			statement(2)
			emit("l.addi p, 0, ->u.d\nl.addi u#2, 0, ->p\nv.psel u#1.ud, %s, %s, ->vt.w", vector(), vector())
		case choice == 12 && depth == 0:
			label := len(lines)
			emit("v.addi zero.uw, %d, ->vn.w\n.l%d:", 2+rng.IntN(3), label)
			for range 1 + rng.IntN(4) {
				statement(1)
			}
			emit("v.subi vn#1.uw, 1, ->vn.w\nl.addi vn#1.reuse.uw, 0, ->u.d\nb.ne u#1, zero, .l%d", label)
		}
	}
	emit("v.swi lc0.uw, [ts, lc0<<2, 8]\nv.swi zero.uw, [ts, lc0<<2, 0]\nl.lwi [ta, 0], ->t.d")
	for i := range 4 {
		emit("v.lwi [ta, lc0<<2, %d], ->vt.w", 16*i)
	}
	for range 5 + rng.IntN(20) {
		statement(0)
	}
	emit("v.sw vt#1.uw, [ri1.ud, lc0<<2, lc1.uh<<8]")
	return strings.Join(lines, "\n")
}

// step names an instruction of a group by its number, and a lane or -1.
type step struct{ index, lane int }

// ancestry is every step behind a value, with the value that each wrote.
type ancestry map[step]uint64

// contents is what the naive slicer knows of a register.
type contents struct {
	lanes    []ancestry // one for a scalar
	values   []uint64
	fromData bool
	// compare is the compare behind a mask, if one is.
	compare *contents
}

func (c *contents) in(lane int) int { return min(lane, len(c.lanes)-1) }

type storedByte struct {
	behind   ancestry
	fromData bool
}

// naiveSlicer goes forwards through a full trace, and carries with every lane of
// every register, and with every byte, the whole set of steps behind it.
type naiveSlicer struct {
	ri0    uint64
	index  int
	queues map[isa.File][]*contents
	memory map[uint64]storedByte
}

func (s *naiveSlicer) register(o isa.Operand) *contents {
	if queue := s.queues[o.File]; len(queue) > 0 {
		return queue[len(queue)-max(int(o.Index), 1)]
	}
	header := &contents{}
	for lane := range uint64(isa.Lanes) {
		header.lanes = append(header.lanes, nil)
		header.values = append(header.values, map[isa.File]uint64{isa.LC: lane, isa.RI: s.ri0}[o.File])
	}
	return header
}

// unknown stands for the value of a step that the slicer does not check.
const unknown = 1 << 63

func (s *naiveSlicer) see(_ *machine.Run, ev *machine.Event) error {
	in := ev.Instruction
	var sources []*contents
	result := &contents{values: slices.Clone(ev.Values)}
	for _, o := range in.AppendSources(nil) {
		sources = append(sources, s.register(o))
		result.fromData = result.fromData || sources[len(sources)-1].fromData
	}
	lanes := 1
	if ev.PerLane && in.Op.Class != isa.Reduce {
		lanes = ev.Lanes
	}
	for lane := range lanes {
		own, value, behind := step{s.index, lane}, uint64(unknown), ancestry{}
		if lanes == 1 {
			own.lane = -1
		}
		if len(ev.Values) == lanes {
			value = ev.Values[lane]
		}
		if lanes == 1 || ev.P>>lane&1 != 0 || in.Op.Class == isa.MaskSelect {
			s.gather(ev, sources, lane, behind, result)
		}
		behind[own] = value
		result.lanes = append(result.lanes, behind)
	}
	for _, t := range ev.Writes {
		for i := range uint64(t.Size) {
			s.memory[t.Address+i] = storedByte{result.lanes[max(t.Lane, 0)], result.fromData}
		}
	}
	if in.Op.Class == isa.Compare {
		result.compare = result
	} else if len(sources) == 1 {
		result.compare = sources[0].compare
	}
	s.queues[in.Dest.File] = append(s.queues[in.Dest.File], result)
	s.index++
	return nil
}

// gather adds to behind what one lane of an instruction read.
func (s *naiveSlicer) gather(ev *machine.Event, sources []*contents, lane int, behind ancestry, result *contents) {
	in := ev.Instruction
	if !ev.PerLane {
		lane = bits.TrailingZeros64(ev.P) % 64
	}
	take := func(c *contents, lane int) { maps.Copy(behind, c.lanes[c.in(lane)]) }
	value := func(i int) uint64 { return sources[i].values[sources[i].in(lane)] }
	data := len(in.Src)
	switch {
	case in.Op.Class == isa.Reduce:
		for lane := range lanemask.Lanes(ev.P) {
			take(sources[0], lane)
		}
	case in.Op.Class == isa.Shuffle:
		k := int(in.Imm[0])
		from := map[string]int{"up": lane - k, "down": lane + k, "idx": k, "bfly": lane ^ int(value(1)%64)}[in.Op.Operation]
		if from < 0 || from > 63 {
			from = lane
		}
		take(sources[0], from)
		data = 1
	case in.Op.Class == isa.MaskSelect:
		take(sources[0].compare, lane)
		take(sources[2-value(0)>>lane&1], lane)
	case in.Op.Operation == "csel":
		take(sources[0], lane)
		take(sources[2-value(0)], lane)
	default:
		for _, c := range sources[:data] {
			take(c, lane)
		}
	}
	for _, c := range sources[data:] {
		if c.fromData {
			take(c, lane)
		}
	}
	for _, t := range ev.Reads {
		for i := 0; i < t.Size && (t.Lane == lane || t.Lane < 0); i++ {
			stored, own := s.memory[t.Address+uint64(i)]
			maps.Copy(behind, stored.behind)
			result.fromData = result.fromData || stored.fromData || !own
		}
	}
}

func TestAnswersAgreeWithANaiveSliceOfTheFullTrace(t *testing.T) {
	const groups = 3
	for seed := range uint64(40) {
		rng := rand.New(rand.NewPCG(seed, 0))
		text := randomKernel(rng)
		data := make([]uint32, 128)
		for i := range data {
			data[i] = rng.Uint32()
		}
		m := machine.New(machine.Config{Order: machine.Order{Kind: machine.OrderKind(seed % 3), Seed: seed}})
		out := must(m.Memory().Alloc(memory.Mapping{Size: groups * 256}))
		block := machine.Block{
			Kind: []isa.BlockKind{isa.MPAR, isa.MSEQ}[seed%2], Entry: must(asm.Body(text)), Bounds: []int64{64, groups},
			Inputs: []machine.Input{{Data: memory.BytesOf(data)}}, Outputs: []machine.Output{{Queue: isa.QueueS, Bytes: 512}},
			Args: []machine.Binding{{Value: 77}, {Value: out.Addr()}},
		}
		group := rng.IntN(groups)
		naive := &naiveSlicer{ri0: 77, queues: map[isa.File][]*contents{}, memory: map[uint64]storedByte{}}
		observed := block
		observed.Observers = []machine.Observer{machine.EventFunc(func(r *machine.Run, ev *machine.Event) error {
			if ev.Group != group {
				return nil
			}
			return naive.see(r, ev)
		})}
		must(m.Run(t.Context(), observed))
		r := must(m.Run(t.Context(), block))

		for range 4 {
			offset := 256*group + 4*rng.IntN(64)
			answer := must(why.Element(t.Context(), r, why.Question{Element: machine.Span{Region: out, Offset: offset, Size: 4}}))
			if err := differs(answer, naive.memory[out.Addr()+uint64(offset)].behind); err != nil || answer.Group() != group {
				t.Fatalf("seed %d, byte %d, group %d: %v\n%s\n%s", seed, offset, answer.Group(), err, answer.Tree(nil), text)
			}
			if rows := strings.Count(answer.Tree(nil), "\n"); rows > len(block.Entry.Body.Instructions)+2 {
				t.Errorf("seed %d: the tree has %d rows", seed, rows)
			}
		}
	}
}

func differs(answer *why.Answer, want ancestry) error {
	for i := range answer.Len() {
		s := answer.Step(i)
		value, ok := want[step{s.Index, s.Lane}]
		switch {
		case !ok:
			return fmt.Errorf("step %d, %s in lane %d, is not behind it", s.Index, s.Instruction.Text, s.Lane)
		case value != unknown && s.Value != isa.Truncate(value, s.Type.Size()):
			return fmt.Errorf("step %d in lane %d has %#x, want %#x", s.Index, s.Lane, s.Value, value)
		case i > 0 && s.Index > answer.Step(i-1).Index:
			return fmt.Errorf("step %d comes after an older one", s.Index)
		}
	}
	if answer.Len() != len(want) {
		return fmt.Errorf("%d steps, want %d", answer.Len(), len(want))
	}
	return nil
}

func TestAKernelThatWorksInPlaceNeedsATrace(t *testing.T) {
	m, recorder := machine.New(machine.Config{}), &trace.Recorder{}
	x := must(m.Memory().Alloc(memory.Mapping{Name: "x", Data: memory.BytesOf(slices.Repeat([]int32{5}, 200))}))
	r := must(m.Run(t.Context(), machine.Block{
		Kind: isa.MPAR, Bounds: []int64{200}, Args: []machine.Binding{{Value: x.Addr()}}, Observers: []machine.Observer{recorder},
		Entry: must(asm.Body("v.lw [ri0.ud, lc0<<2], ->vt.w\nv.addi vt#1.sw, 1, ->vt.w\nv.sw vt#1.sw, [ri0.ud, lc0<<2]")),
	}))
	question := why.Question{Element: machine.Span{Region: x, Offset: 4 * 130, Size: 4}}
	_, err := why.Element(t.Context(), r, question)
	if stale, ok := errors.AsType[*machine.StaleError](err); !ok || stale.Group != 2 {
		t.Errorf("without a trace: %v", err)
	}
	question.Trace = recorder.Of(r)
	const want = `x[130] comes from lane 2 of group 2, in 3 steps:
x[130] = 6          line 3
└ 6 = v.addi(5, 1)  line 2
  └ 5 = x[130]      line 1`
	if got := must(why.Element(t.Context(), r, question)).Tree(nil); got != want {
		t.Errorf("got\n%s", got)
	}
	if got := must(memory.Elements[int32](x)); !slices.Equal(got, slices.Repeat([]int32{6}, 200)) {
		t.Errorf("the questions changed memory to %v", got)
	}
}
