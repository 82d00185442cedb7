package vector

import (
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"example.com/lxsh/internal/storage"
	"example.com/lxsh/internal/tilespace"
	"example.com/lxsh/machine/event"
	"example.com/lxsh/machine/fault"
	"example.com/lxsh/machine/isa"
)

func checkpointEvery(t *testing.T, steps uint64) {
	oldInterval, oldBytes := checkpointInterval, bytesPerStep
	checkpointInterval, bytesPerStep = steps, 1<<30
	t.Cleanup(func() { checkpointInterval, bytesPerStep = oldInterval, oldBytes })
}

// visibleState lists all that a host can see of a block.
func visibleState(e *Engine, b *Block) []any {
	region := b.Global.At(b.Args[0])
	counts := e.Counts()
	state := []any{e.Steps(), e.ID(), e.pc, e.P(), e.Results(), e.Flags(), counts.Clone(), slices.Clone(region.Data()), slices.Clone(region.Written())}
	for _, slot := range []int{tilespace.FirstOutput, tilespace.StackSlot} {
		tile := (*storage.Tile)(b.Tiles[slot])
		state = append(state, slices.Clone(tile.Data()), slices.Clone(tile.Written()))
	}
	for _, file := range []isa.File{isa.VT, isa.T} {
		o := operand(file, 1, isa.UW)
		values, _ := e.Read(o)
		state = append(state, e.Slot(o.Reg), values)
	}
	for _, entry := range e.Bridge() {
		state = append(state, entry.Index, entry.Done, entry.Src.Address(1))
	}
	return state
}

// This body updates global memory, an output, the stack and a GGPR, and keeps a bridge open.
const busyText = `
	v.lw.brg  [ta, lc0<<2, lc1.uh<<8], ->t.w
	v.lw      [ri0.ud, lc0<<2], ->vt.w
	v.sw      vt#1.reuse.uw, [ts, lc0<<2]
	v.sw.brg  t#1.uw, [to, lc0<<2, lc1.uh<<8]
	v.lw      [to, lc0<<2, lc1.uh<<8], ->vu.w
	v.add     vt#1.uw, vu#1.uw, ->vt.w
	v.rdadd   vt#1.reuse.uw, ->ro0.d
	v.fdiv    vt#1.reuse.fs, vt#1.reuse.fs, ->vu.w
	l.addi    lc1.uh, 1, ->t.d
	v.sw      vt#1.reuse.uw, [ri0.ud, lc0<<2, t#1.ud<<10]`

func TestRewindingGivesTheStateOfAFreshRun(t *testing.T) {
	checkpointEvery(t, 7)
	for _, kind := range []isa.BlockKind{isa.MPAR, isa.MSEQ} {
		b := rig{text: busyText, kind: kind, groups: 12, unwritten: true}.block(t)
		b.Pausable, b.Count = true, event.CountMemory
		e := start(b)
		var want [][]any
		for !e.Done() {
			want = append(want, visibleState(e, b))
			advance(t, e, 1)
		}
		random, fromCheckpoint := rand.New(rand.NewPCG(1, 2)), 0
		for range 200 {
			target := uint64(min(max(int(e.Steps())+random.IntN(40)-22, 0), len(want)-1))
			if target <= 3 {
				target = uint64(random.IntN(len(want)))
			}
			if target < e.Steps() {
				e.Rewind(target)
				fromCheckpoint += int(min(e.Steps(), 1))
			}
			advance(t, e, target-e.Steps())
			if !reflect.DeepEqual(visibleState(e, b), want[target]) {
				t.Fatalf("%s differs at step %d", kind, target)
			}
		}
		if fromCheckpoint < 20 {
			t.Errorf("only %d rewinds used a checkpoint", fromCheckpoint)
		}
	}
}

// After going back the host may send a group elsewhere, so the records of
// accesses must be exactly those of the steps that still stand.
func TestRewindingForgetsLaterAccessesAndKeepsEarlierOnes(t *testing.T) {
	checkpointEvery(t, 4)
	for _, store := range []string{"v.sw lc0.uw, [to, lc0<<2, t#1.ud<<8]", "v.sw lc0.uw, [ri0.ud, lc0<<2, t#1.ud<<8]"} {
		for row, want := range map[uint64]fault.Rule{1: fault.WriteWriteRace, 4: 0} {
			b := rig{text: "l.addi lc1.uh, 0, ->t.d\n" + store, kind: isa.MPAR, groups: 6}.block(t)
			b.Pausable = true
			e := start(b)
			advance(t, e, 15) // Groups 0 to 4 have each stored their row.
			e.Rewind(10)
			if e.Steps() != 8 {
				t.Fatalf("went back to step %d, not to the checkpoint at 8", e.Steps())
			}
			advance(t, e, 2) // Group 3 stands before its store.
			if err := e.Write(operand(isa.T, 1, isa.UD), 1, []uint64{row}); err != nil {
				t.Fatal(err)
			}
			var got fault.Rule
			if x := e.Advance(1); x != nil {
				got = x.Rule
			}
			if got != want {
				t.Errorf("%s to row %d raises %q, want %q", store, row, got, want)
			}
		}
	}
}
