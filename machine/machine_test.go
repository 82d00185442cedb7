package machine_test

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"sync"
	"testing"

	"example.com/lxsh/machine"
	"example.com/lxsh/machine/asm"
	"example.com/lxsh/machine/fault"
	"example.com/lxsh/machine/isa"
	"example.com/lxsh/machine/memory"
)

const a0 isa.GGPR = 2

func exceptionOf(t *testing.T, err error, want fault.Rule) *machine.Exception {
	t.Helper()
	x, ok := errors.AsType[*machine.Exception](err)
	if !ok || x.Rule != want {
		t.Fatalf("got %v, want %s", err, want)
	}
	return x
}

func step(r *machine.Run, n int) {
	for range n {
		must(r.Step())
	}
}

func TestNothingIsAllocatedForAnInstructionOrGroup(t *testing.T) {
	m := machine.New(machine.Config{Threads: 1})
	for name, block := range kernels(m) {
		allocations := func(rows int64) float64 {
			block.Bounds = []int64{block.Bounds[0], rows}
			return testing.AllocsPerRun(5, func() { must(m.Run(t.Context(), block)) })
		}
		if many, few := allocations(64), allocations(2); many > few {
			t.Errorf("%s: %v allocations for 64 rows and %v for 2", name, many, few)
		}
	}
}

func TestMachinesShareAProgramAndNothingElse(t *testing.T) {
	entry := body("v.mul lc0.uh, ri0.uw, ->vt.w\nv.rdadd vt#1.uw, ->ro0.d")
	var wg sync.WaitGroup
	for k := range uint64(8) {
		wg.Go(func() {
			r := must(machine.New(machine.Config{}).Run(t.Context(), machine.Block{
				Entry: entry, Bounds: []int64{100, 50}, Args: values(k), Results: []machine.Binding{{Reg: a0}},
			}))
			if got, want := r.Results()[0], k*4950*50; got != want {
				t.Errorf("machine %d summed %d, want %d", k, got, want)
			}
		})
	}
	wg.Wait()
}

func TestAContextEndsABlockAsAFaultWould(t *testing.T) {
	m, enough := machine.New(machine.Config{MaxSteps: 1 << 62}), errors.New("enough")
	ctx, cancel := context.WithCancelCause(t.Context())
	go func() {
		for _, total := m.Progress(); total == 0; _, total = m.Progress() {
		}
		cancel(enough)
	}()
	_, err := m.Run(ctx, machine.Block{Entry: body(".spin: j .spin"), Bounds: []int64{1, 8}, Outputs: []machine.Output{{Bytes: 4}}})
	if !errors.Is(err, enough) || m.Paused() != nil || m.Tile(isa.TileRef{Depth: 1}) != nil {
		t.Fatalf("got %v, paused %v", err, m.Paused())
	}
	must(m.Run(t.Context(), machine.Block{Entry: body("bstop")}))
}

func TestBackReplaysTheHostsChanges(t *testing.T) {
	m := machine.New(machine.Config{})
	region := must(m.Memory().Alloc(memory.Mapping{Data: []byte{1, 2, 3, 4}}))
	r := must(m.Start(machine.Block{Kind: isa.MSEQ, Args: values(region.Addr()), Entry: body(`
		lbui [ri0, 0], ->t
		lbui [ri0, 1], ->t
		add  t#1, t#2, ->t
		sbi  t#1, [ri0, 0]
		sbi  t#1, [ri0, 3]`)}))
	step(r, 1)
	if err := errors.Join(region.Write(0, []byte{70, 20}), r.Current().Write("t#1", 5)); err != nil {
		t.Fatal(err)
	}
	step(r, 4)
	if n := must(r.Back(100)); n != 4 || !bytes.Equal(region.Bytes(), []byte{70, 20, 3, 4}) {
		t.Fatalf("went back %d to %v", n, region.Bytes())
	}
	must(r.Continue(t.Context()))
	if !bytes.Equal(region.Bytes(), []byte{25, 20, 3, 25}) {
		t.Errorf("memory is %v", region.Bytes())
	}
	if _, err := r.Back(1); err == nil {
		t.Error("stepped back past a commit")
	}
}

func TestARaceThatTheHostCausedNamesBothSides(t *testing.T) {
	r := must(machine.New(machine.Config{}).Start(machine.Block{
		Entry: body("v.addi lc0.uh, 0, ->vt.w\nv.sb zero.ub, [to, vt#1.uw]"), Bounds: []int64{128}, Outputs: []machine.Output{{Bytes: 128}},
	}))
	step(r, 1)
	if err := r.Current().WriteLane("vt#1", 7, 100); err != nil {
		t.Fatal(err)
	}
	_, err := r.Continue(t.Context())
	if x := exceptionOf(t, err, fault.WriteWriteRace); x.Group != 1 || x.Lane != 36 || x.Other.Group != 0 || x.Other.Lane != 7 {
		t.Errorf("%+v against %+v", x.Site, x.Other)
	}
}

func TestAFaultCanBeSteppedBackFromUntilTheMachineChanges(t *testing.T) {
	m := machine.New(machine.Config{})
	r := must(m.Start(machine.Block{Entry: body("addi zero, 1, ->t\naddi zero, 2, ->t\naddi u#1, 0, ->t")}))
	_, err := r.Continue(t.Context())
	x := exceptionOf(t, err, fault.RegisterEmpty)
	must(r.Back(1))
	if now, then := must(r.Current().Read("t#1")), must(x.State.Read("t#1")); m.Paused() != r || now[0] != 1 || then[0] != 2 {
		t.Fatalf("t#1 is %v, and was %v at the fault", now, then)
	}
	_, err = r.Continue(t.Context())
	exceptionOf(t, err, fault.RegisterEmpty)
	if err := m.SetReg(a0, 1); err != nil {
		t.Fatal(err)
	}
	if _, err := r.Back(1); err == nil {
		t.Error("stepped back past a change")
	}
}

func TestEveryRegisterOfAPausedGroupCanBeSet(t *testing.T) {
	m := machine.New(machine.Config{})
	entry := body("addi zero, 1, ->t\nssrget gp, ->t\nadd t#1, ri0, ->t\nv.rdadd t#1.ud, ->ro0.d")
	r := must(m.Start(machine.Block{Entry: entry, Bounds: []int64{8}, Args: values(0), Results: []machine.Binding{{Reg: a0}}}))
	g := r.Current()
	if err := errors.Join(g.Jump(entry.Body.Instructions[1].Addr), g.SetSSR(isa.GP, 30), g.Write("ri0", 4), g.Write("p", 0xF03), r.SetResult(0, 1000)); err != nil {
		t.Fatal(err)
	}
	if _, err := m.Run(t.Context(), machine.Block{Entry: entry}); !errors.Is(err, machine.ErrBusy) {
		t.Errorf("a second block got %v", err)
	}
	must(r.Continue(t.Context()))
	if got := m.Reg(a0); got != 1000+2*34 || must(m.SSR(isa.GP)) != 30 || r.Steps() != 4 {
		t.Errorf("a0 = %d after %d steps", got, r.Steps())
	}
}

func TestAProgramStopsInLaterBlocks(t *testing.T) {
	m := machine.New(machine.Config{})
	p := must(m.StartProgram(must(asm.Assemble("", `.again: BSTART.STD COND, .again
		addi    a0, 1, ->a0
		setc.lti a0, 3`))))
	if err := p.Current().BreakAt(&machine.Breakpoint{Line: 2, Group: machine.AnyGroup}); err != nil {
		t.Fatal(err)
	}
	var seen []uint64
	for must(p.Continue(t.Context())) != nil {
		seen = append(seen, m.Reg(a0))
	}
	if !slices.Equal(seen, []uint64{0, 1, 2}) || len(p.Runs()) != 3 || !p.Done() {
		t.Errorf("stopped with a0 = %v in %d blocks", seen, len(p.Runs()))
	}
}

func TestAnObserverCanAbortButNotDriveABlock(t *testing.T) {
	m := machine.New(machine.Config{})
	drive := machine.EventFunc(func(r *machine.Run, _ *machine.Event) error {
		_, err := r.Step()
		return err
	})
	_, err := m.Run(t.Context(), machine.Block{Entry: body("addi zero, 1, ->t"), Observers: []machine.Observer{drive}})
	if !errors.Is(err, machine.ErrRunning) || m.Last().Status() != machine.Aborted {
		t.Errorf("got %v, and the block is %s", err, m.Last().Status())
	}
}

func TestAShuffleIsAPermutationThatCanBeInverted(t *testing.T) {
	for _, n := range []int{1, 2, 3, 9, 64, 1000} {
		order, seen := machine.Order{Kind: machine.Shuffle, Seed: uint64(n)}, map[int]bool{}
		for position := range n {
			id := order.Group(position, n)
			if seen[id] || id >= n || order.Position(id, n) != position {
				t.Fatalf("of %d groups, %d runs at %d", n, id, position)
			}
			seen[id] = true
		}
	}
}

func TestBlocksThatNoHeaderCouldExpressAreRefused(t *testing.T) {
	entry := body("bstop")
	for name, b := range map[string]machine.Block{
		"no body":      {},
		"bad entry":    {Entry: isa.Entry{Body: entry.Body, Start: 9}},
		"four bounds":  {Entry: entry, Bounds: []int64{1, 1, 1, 1}},
		"result zero":  {Entry: entry, Results: []machine.Binding{{}}},
		"unknown GGPR": {Entry: entry, Args: []machine.Binding{{Reg: 99}}},
		"no type":      {Kind: isa.TLOAD, Args: values(0)},
		"unknown kind": {Kind: 99, Entry: entry},
	} {
		m := machine.New(machine.Config{})
		if _, err := m.Run(t.Context(), b); err == nil || m.Paused() != nil {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

// Far more pages than a tile has, so that wholly marked ones come to share a record.
func TestRacesAreFoundAfterStreamingThroughARegion(t *testing.T) {
	const groups, late = 4096, 2000*256 + 8
	for _, c := range []struct {
		name, last string
		rule       fault.Rule
		line       int
	}{
		{"load of what was stored", "lwi [ri2, 0], ->t", fault.ReadWriteRace, 3},
		{"store to what was stored", "swi zero, [ri2, 0]", fault.WriteWriteRace, 3},
		{"store to what was loaded", "swi zero, [ri3, 0]", fault.ReadWriteRace, 1},
	} {
		for _, inPlace := range []bool{false, true} {
			m := machine.New(machine.Config{})
			mapping := memory.Mapping{Data: words(64*groups, hashed)}
			src, dst := must(m.Memory().Alloc(mapping)), must(m.Memory().Alloc(mapping))
			if inPlace {
				if dst = src; c.line == 1 {
					continue
				}
			}
			_, err := m.Run(t.Context(), machine.Block{
				Kind: isa.MPAR, Bounds: []int64{64, groups}, Args: values(src.Addr(), dst.Addr(), dst.Addr()+late, src.Addr()+late, groups-1),
				Entry: body(`v.lw [ri0.ud, lc0<<2, lc1.uh<<8], ->vt.w
					v.addi vt#1.uw, 1, ->vt.w
					v.sw vt#1.uw, [ri1.ud, lc0<<2, lc1.uh<<8]
					b.ne lc1, ri4, .end
					` + c.last + "\n.end: bstop"),
			})
			x := exceptionOf(t, err, c.rule)
			if o := x.Other; x.Group != groups-1 || o.Group != 2000 || o.Lane != 2 || o.Line != c.line {
				t.Errorf("%s: group %d against %+v", c.name, x.Group, o)
			}
			// Finding the other side replays the block, which must not add twice.
			if !bytes.Equal(dst.Bytes(), words(64*groups, func(i uint32) uint32 { return hashed(i) + 1 })) {
				t.Errorf("%s, in place %v: the stores before the fault did not stay", c.name, inPlace)
			}
		}
	}
}
