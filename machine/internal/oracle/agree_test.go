package oracle

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"

	"example.com/lxsh/machine"
	"example.com/lxsh/machine/asm"
	"example.com/lxsh/machine/fault"
	"example.com/lxsh/machine/internal/fastpath"
	"example.com/lxsh/machine/isa"
)

const (
	defaultSeeds = 450
	roundsInSeed = 3
)

var (
	seeds     = flag.Uint64("seeds", defaultSeeds, "how many seeds TestEngineAndModelAgree tries")
	firstSeed = flag.Uint64("seed", 0, "the first of them")
)

// job is a program, and how the host starts it.
type job struct {
	*isa.Program
	// If trim is not 0, the program has one header. The host gives it as
	// values, and asks for so many bytes less of each output.
	trim int
}

func (j job) block(m *machine.Machine, observers []machine.Observer) machine.Block {
	h := j.Headers[0]
	value := func(v isa.Value) int64 { return int64(m.Reg(v.Reg)) + v.Imm }
	b := machine.Block{Kind: h.Kind, Entry: isa.Entry{Body: h.Body}, DR: h.DR, VS8: h.VS8, Observers: observers}
	for _, v := range h.Bounds {
		b.Bounds = append(b.Bounds, value(v))
	}
	for _, r := range h.Inputs {
		b.Inputs = append(b.Inputs, machine.Input{Ref: r})
	}
	for _, o := range h.Outputs {
		b.Outputs = append(b.Outputs, machine.Output{Queue: o.Queue, Bytes: value(o.Size) - int64(weightIf(!isStack(o), j.trim))})
	}
	for _, r := range h.Args {
		b.Args = append(b.Args, machine.Binding{Reg: r})
	}
	for _, r := range h.Results {
		b.Results = append(b.Results, machine.Binding{Reg: r})
	}
	return b
}

func (j job) run(ctx context.Context, m *machine.Machine, observers ...machine.Observer) (err error) {
	if j.trim != 0 {
		_, err = m.Run(ctx, j.block(m, observers))
	} else {
		_, err = m.RunProgram(ctx, j.Program, observers...)
	}
	return err
}

// step runs the job an instruction at a time, now and then stepping back,
// from a fault too, and perhaps running on freely.
func (j job) step(ctx context.Context, m *machine.Machine, d *dice, steps int, observers ...machine.Observer) (err error) {
	if j.trim != 0 {
		_, err = m.Start(j.block(m, observers))
	} else {
		_, err = m.StartProgram(j.Program, observers...)
	}
	for backs := 4; m.Paused() != nil; {
		r := m.Paused()
		switch n := d.IntN(steps + 4); {
		case n == 0:
			_, err = r.Continue(ctx)
		case n < 4 && backs > 0:
			backs--
			must(r.Back(oneOf(d, 1, d.Uint64N(20), d.Uint64N(r.Steps()+2))))
		default:
			_, err = r.Step()
		}
		if x := (*machine.Exception)(nil); errors.As(err, &x) && x.State != nil && backs > 0 {
			backs = 0
			must(x.Run.Back(d.Uint64N(30)))
		}
	}
	return err
}

func numbered(text string) string {
	var b strings.Builder
	for i, line := range strings.Split(text, "\n") {
		fmt.Fprintf(&b, "%4d %s\n", i+1, line)
	}
	return b.String()
}

func (w *world) assemble(text string) *isa.Program {
	w.t.Helper()
	p, err := asm.Assemble("", text)
	if err != nil {
		w.t.Fatalf("%v\n%s", err, numbered(text))
	}
	return p
}

// The ways in which a job is run, each on a machine of its own. An event tells
// most about a difference, so the observed run is judged first.
const (
	observed = iota
	plainly
	stepped
	withoutFastPaths
	wayCount
)

var wayNames = [wayCount]string{"observed", "plainly", "stepped", "without fast paths"}

// agree runs a job on the model and in every way, and fails the test unless all
// end alike. It returns the exception.
func (w *world) agree(j job) violation {
	w.t.Helper()
	want, ctx := w.model.run(j.Program, j.trim), w.t.Context()
	observer, stepObserver := &witness{want: w.model.events}, []machine.Observer{&witness{want: w.model.events}}[:w.IntN(2)]
	var errs [wayCount]error
	errs[observed] = j.run(ctx, w.rigs[observed].Machine, observer)
	errs[plainly] = j.run(ctx, w.rigs[plainly].Machine)
	errs[stepped] = j.step(ctx, w.rigs[stepped].Machine, w.dice, len(w.model.events), stepObserver...)
	fastpath.Off.Store(true)
	errs[withoutFastPaths] = j.run(ctx, w.rigs[withoutFastPaths].Machine)
	fastpath.Off.Store(false)
	for i, err := range errs {
		if !errors.As(err, new(mismatch)) {
			if got := violationOf(err); got != want {
				err = fmt.Errorf("got %v\nwant %v\n%v", got, want, err)
			} else {
				err = w.model.differs(w.rigs[i])
			}
		}
		if err == nil && observer.count() != len(w.model.events) {
			err = fmt.Errorf("%d instructions ran, want %d", observer.count(), len(w.model.events))
		}
		if err != nil {
			w.t.Fatalf("run %s: %v\n%+v, trim %d\n%s", wayNames[i], err, w.model.config, j.trim, numbered(j.Source))
		}
	}
	return want
}

// tally is what some programs have done.
type tally struct {
	ran                    map[*isa.Op]bool
	committed              map[isa.BlockKind]bool
	ended                  map[fault.Rule]int // 0 for no exception
	programs, instructions int
}

func newTally() *tally {
	return &tally{ran: map[*isa.Op]bool{}, committed: map[isa.BlockKind]bool{}, ended: map[fault.Rule]int{}}
}

func (c *tally) add(v violation, m *model) {
	c.programs++
	c.ended[v.rule]++
	c.instructions += len(m.events)
	for _, kind := range m.committed {
		c.committed[kind] = true
	}
	for _, ev := range m.events {
		if !ev.masked || ev.p != 0 {
			c.ran[ev.in.Op] = true
		}
	}
}

// expectEverythingRan fails the test unless every kind of block has committed,
// and every instruction that is wanted has taken effect.
func (c *tally) expectEverythingRan(t *testing.T, wanted func(*isa.Op) bool) {
	for _, op := range isa.Ops() {
		if wanted(op) && !c.ran[op] && op.Class != isa.Breakpoint { // That one can only raise.
			t.Errorf("%s never took effect", op.Name)
		}
		if op.Packed != nil && op.Form == isa.Vector && !c.ran[op.Packed] {
			t.Errorf("%s never took effect on a packed type", op.Name)
		}
	}
	for _, kind := range isa.BlockKinds() {
		if !c.committed[kind] && kind != isa.BadBlock {
			t.Errorf("no %v block committed", kind)
		}
	}
}

// trySeed runs a few programs in a row in one world.
func trySeed(t *testing.T, seed uint64, c *tally) {
	d := newDice(seed)
	w := newWorld(t, d, slices.Repeat([]machine.Config{d.config()}, wayCount)...)
	for range roundsInSeed {
		w.stir()
		var j job
		d.choose(
			choice{6, func() { j.Program = w.assemble(w.program()) }},
			choice{1, func() { j = job{w.assemble(w.launch(w.kind(), w.bounds())), 1 + d.IntN(127)} }})
		if d.chance(2) {
			w.require(j.Program)
		}
		for range oneOf(d, 1, 1, 1, 1, 1, 1, 1, 2) {
			c.add(w.agree(j), w.model)
		}
		c.add(w.agree(job{Program: w.assemble(w.contest())}), w.model)
		w.stir()
		c.add(w.agree(job{Program: w.assemble(w.wholeProgram())}), w.model)
	}
}

// The test runs alone, since the switch that turns fast paths off is for the whole process.
func TestEngineAndModelAgree(t *testing.T) {
	count, c := *seeds, newTally()
	if testing.Short() {
		count /= 10
	}
	for seed := *firstSeed; seed < *firstSeed+count; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) { trySeed(t, seed, c) })
	}
	t.Logf("%d programs, %d instructions; endings: %v", c.programs, c.instructions, c.ended)
	if c.programs < 3*roundsInSeed*defaultSeeds {
		return // too few to have tried everything
	}
	// Any change to the generator changes every program, and a rare rule may then need more seeds.
	neverRaised := func(rule fault.Rule) bool { return c.ended[rule] == 0 }
	for seed := *firstSeed + count; seed < *firstSeed+4*count && slices.ContainsFunc(fault.Rules(), neverRaised); seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) { trySeed(t, seed, c) })
	}
	c.expectEverythingRan(t, func(*isa.Op) bool { return true })
	for _, rule := range fault.Rules() {
		if neverRaised(rule) {
			t.Errorf("%v was never raised", rule)
		}
	}
	if c.ended[0] < c.programs/2 {
		t.Errorf("only %d of %d programs ran to their end", c.ended[0], c.programs)
	}
}

func FuzzEngine(f *testing.F) {
	f.Add(uint64(1) << 40)
	f.Fuzz(func(t *testing.T, seed uint64) { trySeed(t, seed, newTally()) })
}
