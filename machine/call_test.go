package machine_test

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"example.com/lxsh/machine"
	"example.com/lxsh/machine/asm"
	"example.com/lxsh/machine/event"
	"example.com/lxsh/machine/fault"
	"example.com/lxsh/machine/isa"
	"example.com/lxsh/machine/memory"
)

func program(text string) *isa.Program { return must(asm.Assemble("", text)) }

const countdown = `
count:  BSTART.STD COND, count
        subi      a0, 1, ->a0
        c.setc.ne a0, zero
        BSTART.STD RET
        c.setc.tgt ra`

// fibonacci calls itself twice. Its base case branches to the place that the
// second call returns to, which a call stack must not take for a return. If a1
// is not 0, the base case loads from there.
const fibonacci = `
_Z3fibl: FENTRY  [ra ~ s1], sp!, 32
        BSTART   COND, .leaf
        c.movi   0, ->s1
        setc.lti a0, 2
        BSTART   DIRECT, _Z3fibl
        setret   .second, ->ra
        c.movr   a0, ->s0
        subi     a0, 1, ->a0
.second: BSTART  CALL, _Z3fibl, ra=.sum
        c.movr   a0, ->s1
        subi     s0, 2, ->a0
.leaf:  BSTART   COND, .sum
        setc.eq  a1, zero
        BSTART
        ldi      [a1, 0], ->t
.sum:   BSTART
        add      a0, s1, ->a0
        FRET.STK [ra ~ s1], sp!, 32`

// mixed loops over a block of each family that has no tiles, and a vector block.
const mixed = `
mixed:  FENTRY [ra ~ s0], sp!, 64
.loop:  MSET   [sp, a0, a1]
        VPAR   .body, <LB0:64>, ->[a2]
        B.HINT TRACE.begin
        BSTART COND, .loop
        subi   a0, 1, ->a0
        setc.ne a0, zero
        FRET.STK [ra ~ s0], sp!, 64
.body:  v.rdadd lc0.uh, ->a2.d`

// tiled loads a tile from its stack, adds 1 to each word and stores it, a0 times.
const tiled = `
tiled:  BSTART
        lui    -2, ->t
        add    sp, t#1, ->a1
.loop:  TLOAD  <LB0:2048, S32>, [a1], ->T<8KB>
        VPAR   .body, <LB0:2048>, T#1, ->U<8KB>
        TSTORE <LB0:2048, S32>, U#1, [a1]
        BSTART COND, .loop
        subi   a0, 1, ->a0
        setc.ne a0, zero
        BSTART RET
        lwi    [a1, 8188], ->a0
        setc.tgt ra
.body:  v.lw   [ta, lc0<<2], ->vt.w
        v.addi vt#1.sw, 1, ->vt.w
        v.sw   vt#1.sw, [to, lc0<<2]`

func call(t testing.TB, m *machine.Machine, text string, args ...uint64) (*machine.ProgramRun, error) {
	return m.Call(t.Context(), program(text), machine.CallOptions{Args: args})
}

// TestEveryKindOfBlockHasAnExecutor runs the smallest block that each kind's row
// allows, after a multiply has filled ACC. It must commit, and send an event.
func TestEveryKindOfBlockHasAnExecutor(t *testing.T) {
	for _, kind := range isa.BlockKinds() {
		m := machine.New(machine.Config{})
		data := must(m.Memory().Alloc(memory.Mapping{Size: 1024}))
		if err := m.SetReg(isa.SP, data.Addr()+512); err != nil {
			t.Fatal(err)
		}
		must(m.Run(t.Context(), smallestBlock(isa.TMATMUL, data)))
		r, err := m.Start(smallestBlock(kind, data))
		if kind == isa.BadBlock {
			exceptionOf(t, err, fault.BadEncoding)
			continue
		}
		if err != nil {
			t.Fatalf("%s: %v", kind, err)
		}
		ev, err := r.Step()
		if err != nil || ev.Whole == kind.HasBody() || r.Status() != machine.Committed {
			t.Errorf("%s: %v, with the status %s", kind, err, r.Status())
		}
	}
	if _, err := machine.New(machine.Config{}).Start(machine.Block{Kind: isa.BlockKind(len(isa.BlockKinds()))}); err == nil {
		t.Error("a number that is no kind was run")
	}
}

func smallestBlock(kind isa.BlockKind, data *memory.Region) machine.Block {
	row := kind.Info()
	b := machine.Block{
		Kind: kind, Frame: isa.Frame{First: isa.RA, Last: isa.RA, Size: 8},
		Inputs:  slices.Repeat([]machine.Input{{Data: make([]byte, 4096)}}, row.Inputs.Min),
		Outputs: slices.Repeat([]machine.Output{{Bytes: 4096}}, row.Outputs.Min),
		Args:    values(data.Addr(), data.Addr()+8, 1)[:row.Args.Min],
	}
	switch {
	case kind.HasBody():
		b.Entry = body("bstop")
	case kind.Reaches(isa.FillsACC):
		b.Bounds, b.Data.Type = []int64{1, 1, 64}, isa.ParseElementType("FP16")
	case row.Family == isa.MoveFamily || row.Family == isa.MatrixFamily:
		b.Data.Type = isa.ParseElementType("FP32")
	}
	return b
}

func TestACallGivesTheSameHoweverItIsDriven(t *testing.T) {
	events := machine.EventFunc(func(*machine.Run, *machine.Event) error { return nil })
	options := machine.CallOptions{Entry: "fib", Args: []uint64{10}}
	drivers := map[string]func(*machine.Machine) *machine.ProgramRun{
		"whole": func(m *machine.Machine) *machine.ProgramRun {
			return must(m.Call(t.Context(), program(fibonacci), options))
		},
		"observed": func(m *machine.Machine) *machine.ProgramRun {
			options := options
			options.Observers = []machine.Observer{events}
			return must(m.Call(t.Context(), program(fibonacci), options))
		},
		"forth and back": func(m *machine.Machine) *machine.ProgramRun {
			c := must(m.StartCall(program(fibonacci), options))
			for !c.Done() {
				r := c.Current()
				step(r, 1)
				if !r.Done() {
					must(r.Back(1))
					step(r, 1)
				}
			}
			return c
		},
	}
	for name, drive := range drivers {
		m := machine.New(machine.Config{})
		c := drive(m)
		// Of the 177 calls, 88 recur and run 6 blocks, and 89 do not and run 5.
		// Their scalar blocks hold 13 and 7 instructions, with the implied stops.
		cycles := must(m.SSR(isa.CYCLE))
		if c.Results()[0] != 55 || c.Blocks() != 88*6+89*5 || cycles != 88*13+89*7 {
			t.Errorf("%s: %d after %d blocks and %d instructions", name, c.Results()[0], c.Blocks(), cycles)
		}
		if len(c.Runs())+len(c.Calls())+len(m.Memory().Regions()) != 0 {
			t.Errorf("%s: left %d runs, %d calls and the regions %v", name, len(c.Runs()), len(c.Calls()), m.Memory().Regions())
		}
	}
}

func TestAnExceptionInACallHasItsCallStack(t *testing.T) {
	_, err := call(t, machine.New(machine.Config{}), fibonacci, 4, 8)
	x := exceptionOf(t, err, fault.UnmappedLoad)
	var lines []int
	for _, place := range x.Calls {
		lines = append(lines, place.Line)
	}
	if !slices.Equal(lines, []int{6, 6, 6}) || x.Symbol != "fib" || x.Line != 16 || x.Calls[0].Function() != "fib+0xe" {
		t.Errorf("%v\n%s", x, x.Details(nil))
	}
}

func TestEndlessRecursionOverflowsTheStack(t *testing.T) {
	p := program("f: FENTRY [ra ~ ra], sp!, 16\nBSTART CALL, f, ra=.back\n.back: FRET.STK [ra ~ ra], sp!, 16")
	_, err := machine.New(machine.Config{}).Call(t.Context(), p, machine.CallOptions{StackSize: 1 << 20})
	x := exceptionOf(t, err, fault.UnmappedStore)
	if report := x.Details(nil); !strings.Contains(x.Hint, "stack") || strings.Count(report, "\n") > 24 || len(x.Calls) > 2048 {
		t.Errorf("%v\n%s", x, report)
	}
}

func TestACallAllocatesNothingForABlock(t *testing.T) {
	for _, text := range []string{countdown, mixed, tiled} {
		m, p := machine.New(machine.Config{Threads: 1}), program(text)
		allocations := func(rounds uint64) float64 {
			return testing.AllocsPerRun(3, func() { must(m.Call(t.Context(), p, machine.CallOptions{Args: []uint64{rounds, 8}})) })
		}
		if few, many := allocations(20), allocations(300); many > few+10 {
			t.Errorf("%v allocations for 300 rounds and %v for 20 of%s", many, few, text)
		}
	}
}

func TestACallUsesAgainOnlyTilesThatTheHostHasNotSeen(t *testing.T) {
	m := machine.New(machine.Config{})
	c := must(m.StartCall(program(tiled), machine.CallOptions{Args: []uint64{100}}))
	// The condition runs in every fiftieth round, and keeps that round's input.
	var kept []*memory.Tile
	err := c.Current().BreakAt(&machine.Breakpoint{Line: 9, Group: machine.AnyGroup, When: func(*machine.Group) (bool, error) {
		if m.Reg(a0)%50 == 0 {
			kept = append(kept, m.Tile(isa.TileRef{Depth: 1}))
		}
		return false, nil
	}})
	if err != nil || must(c.Continue(t.Context())) != nil {
		t.Fatal(err)
	}
	last := m.Tile(isa.TileRef{Queue: isa.QueueU, Depth: 1})
	again := must(call(t, m, tiled, 70))
	var got []int32
	for _, tile := range append(kept, last) {
		got = append(got, must(memory.Elements[int32](tile))[2047])
	}
	if !slices.Equal(got, []int32{0, 50, 100}) || again.Results()[0] != 70 {
		t.Errorf("the kept tiles hold %v, and the second call gave %d", got, again.Results()[0])
	}
}

func TestATileThatIsUsedAgainStartsUnwritten(t *testing.T) {
	// Only the last round leaves the second half of its tile alone.
	_, err := call(t, machine.New(machine.Config{}), `
.loop:  BSTART
        cmp.nei a0, 1, ->t
        slli    t#1, 6, ->t
        addi    t#1, 64, ->a1
        VPAR    .fill, <LB0:a1>, ->T<512B>
        VPAR    .read, T#1
        BSTART  COND, .loop
        subi    a0, 1, ->a0
        setc.ne a0, zero
.fill:  v.sw    lc0.uw, [to, lc0<<2]
        bstop
.read:  l.lwi   [ta, 256], ->t.d`, 40)
	exceptionOf(t, err, fault.UninitializedRead)
}

func TestArgumentsPastTheEighthGoOnTheStack(t *testing.T) {
	c := must(call(t, machine.New(machine.Config{}), `
		BSTART RET
		ldi  [sp, 16], ->t
		add  t#1, a7, ->a0
		andi sp, 15, ->a1
		setc.tgt ra`, 0, 1, 2, 3, 4, 5, 6, 7, 80, 90, 100))
	if c.Results() != [2]uint64{107, 0} {
		t.Errorf("got %v", c.Results())
	}
}

const hello = `
main:   BSTART.SYS
        addi   zero, 64, ->x1
        addtpc text, ->a1
        addi   zero, 3, ->a2
        acrc   1
        addi   zero, 93, ->x1
        acrc   1
        addi   zero, 99, ->a0
.rodata
text:   .ascii "hi\n"`

func TestOutputIsWrittenOnceAndItsFailureEndsTheCall(t *testing.T) {
	var stdout, stderr strings.Builder
	m := machine.New(machine.Config{})
	m.SetOutput(&stdout, io.Discard)
	c := must(m.StartCall(program(hello), machine.CallOptions{Args: []uint64{2}, Stderr: &stderr}))
	step(c.Current(), 5)
	must(c.Current().Back(3))
	must(c.Continue(t.Context()))
	if status, exited := c.ExitStatus(); status != 3 || !exited || stdout.String() != "" || stderr.String() != "hi\n" {
		t.Errorf("status %d (%t), output %q and %q", status, exited, stdout.String(), stderr.String())
	}

	reader, closed := io.Pipe()
	reader.Close()
	if _, err := m.Call(t.Context(), program(hello), machine.CallOptions{Args: []uint64{1}, Stdout: closed}); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("got %v", err)
	}
}

func TestProgramsAtOneAddressEachKeepTheirData(t *testing.T) {
	const counter = "BSTART\naddtpc n, ->t\nldi [t#1, 0], ->a0\naddi a0, 1, ->t\nsdi t#1, [t#2, 0]\n.data\nn: .quad %d"
	m, first, second := machine.New(machine.Config{}), program(fmt.Sprintf(counter, 10)), program(fmt.Sprintf(counter, 20))
	var got []uint64
	next := func(m *machine.Machine, p *isa.Program) {
		got = append(got, must(m.Call(t.Context(), p, machine.CallOptions{})).Results()[0])
	}
	next(m, first)
	next(m, second)
	copied := must(m.Copy())
	for _, m := range []*machine.Machine{m, copied} {
		next(m, second)
		next(m, first)
	}
	if !slices.Equal(got, []uint64{10, 20, 21, 11, 21, 11}) {
		t.Errorf("got %v", got)
	}
}

func TestBreakpointsAndWatchesReachEveryBlockOfACall(t *testing.T) {
	m := machine.New(machine.Config{})
	stack := must(m.Memory().Alloc(memory.Mapping{Size: 1024}))
	c := must(m.StartCall(program(mixed), machine.CallOptions{Args: []uint64{2, 8}, Stack: stack}))
	r := c.Current()
	err := errors.Join(
		r.BreakAt(&machine.Breakpoint{Symbol: ".body", Group: machine.AnyGroup}),
		r.BreakAt(&machine.Breakpoint{Lines: []int{5, 8}, Group: machine.AnyGroup}),
		r.Watch(&machine.Watch{Spans: []machine.Span{{Region: stack, Offset: 1016, Size: 2}, {Region: stack, Offset: 967, Size: 4}}}))
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for stop := must(c.Continue(t.Context())); stop != nil; stop = must(c.Continue(t.Context())) {
		got = append(got, fmt.Sprintf("%s:%d+%d", stop.Run.Block().Kind, stop.Line, stop.Store.Size))
	}
	const round = " MSET:3+1 VPAR:10+0 B.HINT:5+0 STD:8+0"
	if want := "FENTRY:2+2" + round + round; strings.Join(got, " ") != want || m.Reg(a0+2) != 2*2016 {
		t.Errorf("stopped at %v, want %s; a2 is %d", got, want, m.Reg(a0+2))
	}
}

func TestAPausedCallKeepsItsStackAfterAFault(t *testing.T) {
	m := machine.New(machine.Config{})
	c := must(m.StartCall(program(fibonacci), machine.CallOptions{Args: []uint64{4, 8}}))
	_, err := c.Continue(t.Context())
	r := exceptionOf(t, err, fault.UnmappedLoad).Run
	must(r.Back(0))
	if err := r.Current().Write("a1", m.Reg(isa.SP)); err != nil {
		t.Fatal(err)
	}
	if _, err := c.Continue(t.Context()); err != nil || c.Err() != nil || c.Results()[0] != 3 || len(m.Memory().Regions()) != 0 {
		t.Errorf("got %v, %v, with the regions %v", c.Results(), err, m.Memory().Regions())
	}
}

func TestManyWatchesStopInTheOrderOfTheStores(t *testing.T) {
	const words = 6400
	m := machine.New(machine.Config{})
	r := must(m.Start(machine.Block{Entry: body("v.sw zero.uw, [to, lc0<<2]"), Bounds: []int64{words}, Outputs: []machine.Output{{Bytes: 4 * words}}}))
	watches := make([]*machine.Watch, words)
	for i := range watches {
		watches[i] = &machine.Watch{Spans: []machine.Span{{Tile: r.Outputs()[0], Offset: 4*i + i%4, Size: 1}}}
		if err := r.Watch(watches[i]); err != nil {
			t.Fatal(err)
		}
	}
	for i, w := range watches {
		if i%65 != 0 {
			r.ClearWatch(w)
		}
	}
	for i := 0; i < words; i += 65 {
		if stop := must(r.Continue(t.Context())); stop.Watch != watches[i] || stop.Group != i/64 || stop.Store.Lane != i%64 {
			t.Fatalf("for word %d: %+v", i, stop)
		}
	}
}

// someGroups wants the events of two groups, and counts.
type someGroups struct{ machine.EventFunc }

func (someGroups) Wants(*machine.Run) machine.Interest {
	return machine.Interest{Events: true, Groups: []int{7, 2, 99}, Count: event.CountInstructions}
}

func TestASelectiveObserverGetsOnlyItsGroups(t *testing.T) {
	var got []string
	observer := someGroups{func(_ *machine.Run, ev *machine.Event) error {
		got = append(got, fmt.Sprint(ev.Group, "@", ev.Step))
		return nil
	}}
	m := machine.New(machine.Config{Order: machine.Order{Kind: machine.Reverse}, Observers: []machine.Observer{observer}})
	r := must(m.Run(t.Context(), machine.Block{Entry: body("v.addi lc0.uh, 1, ->vt.w"), Bounds: []int64{5, 10}}))
	if counted := r.Counts().Instructions[0]; strings.Join(got, " ") != "7@4 7@5 2@14 2@15" || counted.Runs != 10 || counted.ActiveLanes != 50 {
		t.Errorf("got the events %v and the counts %+v", got, counted)
	}
}

func TestWrongOptionsAreRefused(t *testing.T) {
	m, p := machine.New(machine.Config{}), program(fibonacci)
	foreign := must(machine.New(machine.Config{}).Memory().Alloc(memory.Mapping{Size: 64}))
	errOf := func(_ any, err error) error { return err }
	calling := func(options machine.CallOptions) error { return errOf(m.Call(t.Context(), p, options)) }
	with := func(c machine.Config) error {
		return errOf(machine.New(c).Run(t.Context(), machine.Block{Entry: body("bstop")}))
	}
	for want, err := range map[string]error{
		"the program is nil":             errOf(m.RunProgram(t.Context(), nil)),
		"did you mean fib?":              calling(machine.CallOptions{Entry: "fibb"}),
		"another machine":                calling(machine.CallOptions{Stack: foreign}),
		"too small":                      calling(machine.CallOptions{StackSize: 8, Args: make([]uint64, 10)}),
		"at least 1 byte":                calling(machine.CallOptions{StackSize: -1}),
		"an observer is nil":             calling(machine.CallOptions{Observers: []machine.Observer{nil}}),
		"that is no tile":                errOf(m.PushTile(isa.QueueT, nil)),
		"unmapped-load cannot be ignore": with(machine.Config{Ignore: fault.SetOf(fault.UnmappedLoad)}),
		"step-limit is no trap":          with(machine.Config{Traps: fault.SetOf(fault.StepLimit)}),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q in it", err, want)
		}
	}
	if regions := m.Memory().Regions(); len(regions) != 0 {
		t.Errorf("the refused calls left %v", regions)
	}
}

func TestFunctionNamesAreDemangledAndCutShort(t *testing.T) {
	for symbol, want := range map[string]string{
		"main": "main", "_ZN4demo3addIfEET_S1_S1_": "demo::add", "_Zbroken": "_Zbroken",
		strings.Repeat("x", 200): strings.Repeat("x", 77) + "...",
	} {
		if got := machine.FunctionName(symbol); got != want {
			t.Errorf("%s: got %s", symbol, got)
		}
	}
}

// BenchmarkCall measures what a block costs beyond its instructions.
func BenchmarkCall(b *testing.B) {
	for _, c := range []struct {
		name, text string
		args       []uint64
	}{{"scalar", countdown, []uint64{100000}}, {"frames", fibonacci, []uint64{20}}, {"mixed", mixed, []uint64{10000, 8}}, {"tiles", tiled, []uint64{5000}}} {
		b.Run(c.name, func(b *testing.B) {
			m, p, blocks := machine.New(machine.Config{}), program(c.text), 0
			for b.Loop() {
				blocks += must(m.Call(b.Context(), p, machine.CallOptions{Args: c.args})).Blocks()
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(blocks), "ns/block")
		})
	}
}
