package vector

import (
	"math/rand/v2"
	"reflect"
	"slices"
	"sync/atomic"
	"testing"

	"example.com/lxsh/internal/lanemask"
	"example.com/lxsh/machine/event"
	"example.com/lxsh/machine/floats"
	"example.com/lxsh/machine/isa"
	"example.com/lxsh/machine/memory"
)

func TestCountsOnOneThreadAndOnSeveral(t *testing.T) {
	const groups = 40
	text := `
		v.lw   [ta, lc0.uh<<8], ->vt.w
		v.sw   lc1.uw, [to, lc1.uh<<2]
		l.addi zero, 5, ->p
		v.lw   [ta, lc0<<2], ->vu.w
		b.eq   zero, zero, .over
		v.lw   [ta, lc0<<2], ->vu.w
	.over:
		l.addi zero, 0, ->p
		v.lw   [ta, lc0<<2], ->vu.w`
	each := []event.Counter{
		{Runs: 1, PerLaneRuns: 1, ActiveLanes: 64, ExistingLanes: 64, BytesRead: 256, Lines: 64},
		{Runs: 1, PerLaneRuns: 1, ActiveLanes: 64, ExistingLanes: 64, BytesWritten: 4, Lines: 1},
		{Runs: 1},
		{Runs: 1, PerLaneRuns: 1, ActiveLanes: 2, ExistingLanes: 64, BytesRead: 8, Lines: 1},
		{Runs: 1, Taken: 1},
		{},
		{Runs: 1},
		{Runs: 1, PerLaneRuns: 1, IdleRuns: 1, ExistingLanes: 64},
		{Runs: 1},
	}
	want := event.Counts{Instructions: make([]event.Counter, len(each))}
	for range groups {
		want.Add(event.Counts{Instructions: each, VectorRegsPeak: 3})
	}
	for _, threads := range []int{1, 3} {
		b := rig{text: text, kind: isa.VPAR, groups: groups}.block(t)
		b.Count = event.CountMemory
		e := start(b)
		advance(t, e, 20)
		if threads > 1 {
			e.Spread(t.Context(), threads, new(atomic.Int64))
			if !e.Done() {
				t.Fatal("the block was not spread")
			}
		}
		advance(t, e, toTheEnd)
		if got := e.Counts(); !reflect.DeepEqual(got, want) {
			t.Errorf("%d threads:\ngot  %+v\nwant %+v", threads, got, want)
		}
	}
}

func TestExtentAgreesWithSetsOfBytesAndLines(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 1000 {
		a := memory.Access{Size: 1 << random.IntN(4), Base: 1<<20 + random.Uint64N(200), Listed: random.IntN(4) == 0}
		a.Mask = []uint64{allLanes, 0xFF0, random.Uint64(), 0}[random.IntN(4)]
		a.Stride = []uint64{0, 1, uint64(a.Size), 60, 64, 256, -uint64(a.Size)}[random.IntN(7)]
		for lane := range a.List {
			a.List[lane] = a.Base + random.Uint64N(500)
		}
		bytes, lines := map[uint64]bool{}, map[uint64]bool{}
		for lane := range lanemask.Lanes(a.Mask) {
			for i := range uint64(a.Size) {
				bytes[a.Address(lane)+i], lines[(a.Address(lane)+i)/64] = true, true
			}
		}
		if gotBytes, gotLines := extentOf(&a); int(gotBytes) != len(bytes) || int(gotLines) != len(lines) {
			t.Fatalf("%+v: got %d bytes in %d lines, want %d in %d", a, gotBytes, gotLines, len(bytes), len(lines))
		}
	}
}

func TestAGroupThatIsWaitedForHasItsOwnFlags(t *testing.T) {
	// Group 0 divides 0 by 0, and the others a number by itself.
	b := rig{text: "v.add lc1.uh, zero, ->vt.w\nv.fdiv vt#1.reuse.fs, vt#1.fs, ->vt.w", kind: isa.VPAR, groups: 4}.block(t)
	e := start(b)
	advance(t, e, 5)
	if e.ID() != 1 || !e.FlagsInherited() {
		t.Errorf("group %d does not say that it may show the flags of group 0", e.ID())
	}
	if x := e.AdvanceUntil(toTheEnd, 2, nil); x != nil || e.ID() != 2 || e.Steps() != 6 {
		t.Fatalf("stopped in group %d at step %d: %v", e.ID(), e.Steps(), x)
	}
	advance(t, e, 2)
	if e.Flags() != 0 || e.FlagsInherited() {
		t.Errorf("group 2 has the flags %q", e.Flags())
	}
	advance(t, e, toTheEnd)
	var ssrs SSRs
	e.CommitSSRs(&ssrs)
	if got := floats.Flags(ssrs[cstateIndex] >> isa.FlagsShift); got != floats.Invalid {
		t.Errorf("the block leaves the flags %q", got)
	}
}

func TestAdvanceUntilStopsBeforeEachMarkedInstruction(t *testing.T) {
	e := start(rig{text: "addi zero, 1, ->t\naddi zero, 2, ->t", kind: isa.VPAR, groups: 3}.block(t))
	var stops []uint64
	for !e.Done() {
		if x := e.AdvanceUntil(toTheEnd, noPosition, []bool{false, true, false}); x != nil {
			t.Fatal(x)
		}
		stops = append(stops, e.Steps())
	}
	if want := []uint64{1, 4, 7, 9}; !slices.Equal(stops, want) {
		t.Errorf("stopped at %v, want %v", stops, want)
	}
}
