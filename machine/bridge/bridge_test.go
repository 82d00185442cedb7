package bridge

import (
	"math/rand/v2"
	"slices"
	"testing"

	"example.com/lxsh/internal/tilespace"
	"example.com/lxsh/machine/fault"
	"example.com/lxsh/machine/isa"
	"example.com/lxsh/machine/memory"
)

// words is an access of consecutive words of global memory.
func words(base, mask uint64) *memory.Access {
	return &memory.Access{Space: memory.GlobalSpace, Size: 4, Mask: mask, Base: base, Stride: 4}
}

func openEntry(t *Table, src *memory.Access, line int) *Entry {
	e := t.Open(line)
	e.Src = *src
	return e
}

func complete(t *Table, e *Entry, dst *memory.Access, line int) {
	e.Dst = *dst
	t.Complete(e, line)
}

func ruleOf(e *fault.Exception) fault.Rule {
	if e == nil {
		return 0
	}
	return e.Rule
}

// However entries are opened and completed, the table holds the open ones and
// the last done ones, each with its own addresses.
func TestTableAgainstLists(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	var table Table
	for range 5 {
		var open, done []int
		for table.Reset(); len(done) < 4*KeptDone; {
			if next := len(open) + len(done); len(open) == 0 || len(open) < 8 && r.IntN(2) == 0 {
				openEntry(&table, words(uint64(next), 1), next)
				open = append(open, next)
			} else {
				i := r.IntN(len(open))
				complete(&table, table.Find(open[i]), words(uint64(1000+open[i]), 1), 1)
				done = append(done, open[i])
				open = slices.Delete(open, i, i+1)
			}
			var got []int
			for _, e := range table.Entries() {
				got = append(got, e.Index)
				if e.Done != slices.Contains(done, e.Index) || e.Src.Base != uint64(e.Index) || e.Done && e.Dst.Base != uint64(1000+e.Index) {
					t.Fatalf("entry %d: done %v, from %d to %d", e.Index, e.Done, e.Src.Base, e.Dst.Base)
				}
			}
			want := slices.Sorted(slices.Values(slices.Concat(open, done[max(len(done)-KeptDone, 0):])))
			if !slices.Equal(got, want) || table.OpenCount() != len(open) || table.AnyDone() != (len(done) > 0) {
				t.Fatalf("entries %v with %d open, want %v with %d", got, table.OpenCount(), want, len(open))
			}
		}
		if table.Find(done[0]) != nil {
			t.Error("the first done entry is still there")
		}
	}
}

func TestACloneSharesNothing(t *testing.T) {
	var table Table
	e := openEntry(&table, words(0, 1), 1)
	clone := table.Clone()
	complete(&table, e, words(8, 1), 2)
	if clone.Find(0).Done || clone.OpenCount() != 1 {
		t.Error("the clone's entry was completed too")
	}
}

func TestLanesAtTheStore(t *testing.T) {
	var table Table
	e := openEntry(&table, words(0x100, 0b0111), 1)
	table.NoteStore(&memory.Access{Space: memory.GlobalSpace, Size: 1, Mask: 1, Base: 0x107}) // the last byte of lane 1
	table.NoteStore(words(0x10C, 1))                                                          // where lane 3 would have read
	table.NoteStore(&memory.Access{Space: memory.TileSpace, Size: 4, Mask: 1, Base: 0x100})
	for _, c := range []struct {
		mask   uint64
		ignore fault.Set
		rule   fault.Rule
		lane   int
	}{
		{mask: 0b0101},
		{0b1111, fault.Set{}, fault.BridgeSourceChanged, 1},
		{0b1101, fault.Set{}, fault.BridgeInactiveSource, 3},
		{0b1111, fault.SetOf(fault.BridgeSourceChanged), fault.BridgeInactiveSource, 3},
	} {
		x := e.CheckLanes(c.mask, c.ignore)
		if ruleOf(x) != c.rule || x != nil && x.Lane != c.lane || e.Intact(c.mask) != (x == nil) {
			t.Errorf("mask %b: %+v", c.mask, x)
		}
	}
	table.Reset()
	if !openEntry(&table, words(0x100, 0b0111), 1).Intact(0b0111) {
		t.Error("an entry that is used again remembers old stores")
	}
}

func TestExposed(t *testing.T) {
	var table Table
	inTile := func(slot int) *memory.Access {
		return &memory.Access{Space: memory.TileSpace, Size: 4, Mask: 3, Base: tilespace.SlotBase(slot), Stride: 4}
	}
	if openEntry(&table, inTile(0), 1); table.Exposed(memory.TileSpace, nil) {
		t.Error("a source in an input tile is exposed")
	}
	e := openEntry(&table, inTile(tilespace.FirstOutput), 2)
	if !table.Exposed(memory.TileSpace, nil) || table.Exposed(memory.TileSpace, e) || table.Exposed(memory.GlobalSpace, nil) {
		t.Error("a source in an output tile must be exposed to other stores to tiles, and only to those")
	}
	if complete(&table, e, words(0, 3), 3); table.Exposed(memory.TileSpace, nil) {
		t.Error("a done entry is exposed")
	}
}

func TestPairing(t *testing.T) {
	open, done, from := Handle{Size: 4, Open: true}, Handle{Size: 4}, isa.Reg{File: isa.T, Index: 1}
	for i, c := range []struct {
		got  *fault.Exception
		want fault.Rule
	}{
		{open.CheckStore(4), 0},
		{open.CheckStore(8), fault.BridgeWidthMismatch},
		{done.CheckStore(8), fault.BridgeWidthMismatch},
		{done.CheckStore(4), fault.BridgeMultipleStores},
		{NoHandle(from, false, true), fault.BridgeMultipleStores},
		{NoHandle(from, false, false), fault.BridgeStoreWithoutLoad},
		{NoHandle(from, true, false), fault.BridgeStoreWithoutLoad},
		{NoHandle(from, true, true), fault.BridgeStoreWithoutLoad},
	} {
		if ruleOf(c.got) != c.want {
			t.Errorf("case %d: got %v, want %v", i, c.got, c.want)
		}
	}
}
