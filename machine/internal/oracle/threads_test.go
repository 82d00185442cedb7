package oracle

import (
	"context"
	"fmt"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"

	"example.com/lxsh/machine"
	"example.com/lxsh/machine/fault"
	"example.com/lxsh/machine/isa"
)

// watcher is a context that notices which goroutines ask whether it has ended.
type watcher struct {
	context.Context
	threads   atomic.Bool  // some other than the test's has asked
	afterward atomic.Int64 // how often the test's own has since
}

// startedOver reports whether the block went on serially after its threads.
func (w *watcher) startedOver() bool { return w.afterward.Load() > 2 }

func (w *watcher) Err() error {
	if !calledByTest() {
		w.threads.Store(true)
	} else if w.threads.Load() {
		w.afterward.Add(1)
	}
	return nil
}

// calledByTest reports whether the goroutine is one that package testing started.
func calledByTest() bool {
	var callers [64]uintptr
	n := runtime.Callers(0, callers[:])
	return runtime.FuncForPC(callers[n-2]).Name() == "testing.tRunner" // the last is the runtime's own
}

// spin makes each group slow, which the model need not pay for: it changes only t.
func spin(rounds int) string {
	return fmt.Sprintf("\tl.addli zero, %d, ->t\n1:\tsubi t#1, 1, ->t\n\tb.ne t#1, zero, 1b\n", rounds)
}

// threadedWorld has a machine with one thread, and one with two.
func threadedWorld(t *testing.T, d *dice, c machine.Config) *world {
	if runtime.GOMAXPROCS(0) < 2 {
		t.Skip("a machine uses no more threads than there are cores")
	}
	c.MaxSteps, c.MaxGroups, c.MaxBlocks = 1<<20, 1<<20, 10
	two := c
	c.Threads, two.Threads = 1, 2
	w := newWorld(t, d, c, two)
	w.stir()
	return w
}

// agreeOnThreads runs a program on both machines, which must end as the model
// does. The model runs quick, the same but for the rounds that it spins.
func (w *world) agreeOnThreads(slow, quick string) (violation, *watcher) {
	w.t.Helper()
	want, j := w.model.run(w.assemble(quick), 0), job{Program: w.assemble(slow)}
	seen := &watcher{Context: w.t.Context()}
	for i, ctx := range []context.Context{w.t.Context(), seen} {
		m := w.rigs[i]
		if got := violationOf(j.run(ctx, m.Machine)); got != want {
			w.t.Fatalf("on %d threads: got %v\nwant %v\n%s", i+1, got, want, numbered(slow))
		}
		if i == 0 {
			w.model.cycles = must(m.SSR(isa.CYCLE))
		}
		if err := w.model.differs(m); err != nil {
			w.t.Fatalf("on %d threads: %v\n%s", i+1, err, numbered(slow))
		}
	}
	return want, seen
}

// In each of these, lc1 is the group's id and vt#1 holds floats that differ by lane and group.
const longBlock = `
	VPAR .k, <LB0:15, LB1:256>, [a4], ->T<16KB>, S<256B>, [s1, s2]
.k:	%s
	v.madd   lc1.uh, lb0.uh, lc0.uh, ->vn.w
	v.icvtf.u322fp32 vn#1.reuse.uw, ->vt.w
	v.fsqrt  vt#1.fs, ->vt.w
	%s
	v.sw     vt#1.uw, [to, vn#1.uw<<2]`

var longBodies = []struct {
	name, text string
	raises     fault.Rule
	overlaps   bool // groups touch the same bytes
}{
	{name: "float reductions", text: `
		v.rdfadd vt#1.reuse.fs, ->ro0.d
		v.rdfmin vt#1.reuse.fs, ->ro1.d`},
	{name: "mixed reductions into one register", text: `
		v.rdadd  vt#1.reuse.uw, ->ro0.d
		v.rdxor  vn#1.reuse.uw, ->ro0.d
		v.rdfadd vt#1.reuse.fs, ->ro1.d
		v.rdmax  vn#1.reuse.sw, ->ro1.d
		v.cmp.andi lc1.uh, 5, ->p
		v.rdadd  vn#1.reuse.uw, ->ro1.d`},
	{name: "system registers", text: `
		ssrget   tp, ->t
		v.rdadd  t#1.ud, ->ro0.d
		andi     lc1, 7, ->t
		b.ne     t#1, zero, .on
		ssrset   lc1, tp
		slli     lc1, 34, ->t
		ssrswap  t#1, cstate, ->t
		v.rdxor  t#1.ud, ->ro1.d
	.on: v.frecip vt#1.fs, ->vt.w`},
	{name: "stack", text: `
		v.sw     vt#1.uw, [ts, lc0<<2]
		v.subi   lb0.uh, 1, ->t.d
		v.sub    t#1.uh, lc0.uh, ->vt.h
		v.lw     [ts, vt#1.uh<<2], ->vt.w`},
	{name: "output read back", text: `
		v.sw     vt#1.uw, [to, vn#1.reuse.uw<<2]
		v.lhu    [to, vn#1.reuse.uw<<2], ->vt.w`},
	{name: "another group's stack", raises: fault.UninitializedRead, text: `
		v.cmp.nei lc1.uh, 131, ->p
		v.sw     vt#1.uw, [ts, lc0<<2]
		l.subi   zero, 1, ->p
		v.lw     [ts, lc0<<2], ->vt.w`},
	{name: "late faults", raises: fault.LocalLoadOutOfRange, text: `
		v.andi   lc1.uh, 0xFD, ->t.d
		v.cmp.eqi t#1.ud, 128, ->p
		v.lwi    [to, lc0<<2, -4], ->vu.w
		l.subi   zero, 1, ->p`},
	{name: "a far group reads a written byte", raises: fault.ReadWriteRace, overlaps: true, text: `
		v.cmp.eqi vn#1.reuse.uw, 1000, ->p
		v.sbi    lc1.ub, [to, 16000]
		l.subi   zero, 1, ->p
		v.cmp.eqi vn#1.reuse.uw, 2040, ->p
		v.lbi    [to, 16000], ->vu.w
		v.rdadd  vu#1.uw, ->ro0.d
		l.subi   zero, 1, ->p`},
	{name: "far groups write one byte", raises: fault.WriteWriteRace, overlaps: true, text: `
		v.cmp.eqi vn#1.reuse.uw, 1000, ->vu.b
		v.cmp.eqi vn#1.reuse.uw, 2040, ->vu.b
		v.cmp.or vu#1.ub, vu#2.ub, ->p
		v.sbi    lc1.ub, [to, 16000]
		l.subi   zero, 1, ->p`},
}

func TestThreadsChangeNothing(t *testing.T) {
	t.Parallel()
	orders := []machine.Order{{}, {Kind: machine.Reverse}, {Kind: machine.Shuffle, Seed: 7}}
	for i, c := range longBodies {
		for n, order := range orders {
			if n != i%len(orders) && (testing.Short() || n != (i+1)%len(orders)) {
				continue
			}
			t.Run(fmt.Sprintf("%s/%d", c.name, order.Kind), func(t *testing.T) {
				run := func(ignore fault.Set) (violation, *watcher) {
					w := threadedWorld(t, newDice(1), machine.Config{Order: order, Ignore: ignore})
					w.setReg(firstResult, 0)
					w.setReg(firstResult+1, 0x4000_0000)
					return w.agreeOnThreads(fmt.Sprintf(longBlock, spin(slowRounds), c.text), fmt.Sprintf(longBlock, spin(1), c.text))
				}
				var ignore fault.Set
				if c.overlaps { // in some orders the read comes first
					ignore = fault.SetOf(fault.UninitializedRead)
				}
				v, seen := run(ignore)
				if v.rule != c.raises {
					t.Errorf("got %v, want %v", v, c.raises)
				}
				if !seen.threads.Load() {
					t.Error("no thread started")
				}
				if c.raises == 0 && seen.startedOver() {
					t.Error("the threads' work was thrown away")
				}
				if c.overlaps {
					run(must(fault.ParseIgnore("race", "undefined")))
				}
			})
		}
	}
}

// slowRounds makes 256 groups take some tens of milliseconds.
const slowRounds = 8000

func TestThreadsChangeNothingInRandomBlocks(t *testing.T) {
	t.Parallel()
	count, ran, threaded := *seeds/40, 0, 0
	if testing.Short() {
		count /= 4
	}
	for seed := *firstSeed; seed < *firstSeed+count; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			d := newDice(seed)
			w := threadedWorld(t, d, d.config())
			ran++
			w.prologue, w.timeless = spin(1), true
			quick := w.launch(isa.VPAR, oneOf(d, [3]int{64, 16, 1}, [3]int{70, 4, 3}, [3]int{1000, 1, 1}))
			if _, seen := w.agreeOnThreads(strings.Replace(quick, spin(1), spin(6*slowRounds), 1), quick); seen.threads.Load() {
				threaded++
			}
		})
	}
	t.Logf("%d of %d blocks ran on threads", threaded, ran)
	if ran >= 5 && threaded == 0 {
		t.Error("no thread started")
	}
}
