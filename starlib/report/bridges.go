package report

import (
	"fmt"
	"math/bits"

	"example.com/lxsh/machine/isa"
	"example.com/lxsh/machine/memory"
	"example.com/lxsh/machine/trace"
)

const maxTransfers = 32

// bridges is a block's transfers: added up for each pair of lines, and the
// first few singly.
type bridges struct {
	Pairs     []*transfer
	Transfers []*transfer
	Total     int
	Open      []*transfer // in the group that stands paused or faulted
}

// transfer is one bridge entry, or the sum of several.
type transfer struct {
	Group, Entry        int
	LoadLine, StoreLine int
	Count, Lanes, Bytes int
	From, To            extent
}

// extent is the lowest and highest bytes of some accesses.
type extent struct {
	names     *memory.Binding
	space     memory.Space
	low, high uint64
}

func (x *extent) add(a *memory.Access, mask uint64) {
	for lane := range memory.Lanes(mask) {
		low, high := a.Address(lane), a.Address(lane)+uint64(a.Size)-1
		if x.space != 0 {
			low, high = min(low, x.low), max(high, x.high)
		}
		x.space, x.low, x.high = a.Space, low, high
	}
}

func (x extent) String() string {
	if x.space == 0 {
		return "no lane"
	}
	return fmt.Sprintf("%s … %s", x.names.Name(x.space, x.low), x.names.Name(x.space, x.high))
}

// add counts the lanes of dst, which are the ones that move.
func (t *transfer) add(src, dst *memory.Access) {
	lanes := bits.OnesCount64(dst.Mask)
	t.Count, t.Lanes, t.Bytes = t.Count+1, t.Lanes+lanes, t.Bytes+lanes*dst.Size
	t.From.add(src, dst.Mask)
	t.To.add(dst, dst.Mask)
}

// bridgeTally builds a bridges.
type bridgeTally struct {
	bridges
	names *memory.Binding
	pairs map[[2]int]*transfer
}

func (b *bridgeTally) newTransfer(group, entry, loadLine, storeLine int) *transfer {
	return &transfer{Group: group, Entry: entry, LoadLine: loadLine, StoreLine: storeLine, From: extent{names: b.names}, To: extent{names: b.names}}
}

func (b *bridgeTally) add(group, entry, loadLine, storeLine int, src, dst *memory.Access) {
	key := [2]int{loadLine, storeLine}
	if b.pairs[key] == nil {
		b.pairs[key] = b.newTransfer(group, entry, loadLine, storeLine)
		b.Pairs = append(b.Pairs, b.pairs[key])
	}
	b.pairs[key].add(src, dst)
	if b.Total++; b.Total <= maxTransfers {
		t := b.newTransfer(group, entry, loadLine, storeLine)
		t.add(src, dst)
		b.Transfers = append(b.Transfers, t)
	}
}

func (b *bridgeTally) addRecord(record *trace.Record) {
	loads := map[int]trace.Event{} // of the open entries
	for e := range record.All() {
		switch e.Instruction.Op.Class {
		case isa.LoadBridge:
			loads[e.Entry] = *e
		case isa.StoreBridge:
			load := loads[e.Entry]
			delete(loads, e.Entry)
			b.add(e.Group, e.Entry, load.Instruction.Line, e.Instruction.Line, &load.Access, &e.Access)
		}
	}
}

// viewBridges falls back on the last group's table if there is no record.
func viewBridges(s Subject) *bridges {
	g := s.Run.Current()
	if g == nil {
		return nil
	}
	b := bridgeTally{names: s.Run.Binding(), pairs: map[[2]int]*transfer{}}
	if s.Record != nil {
		b.addRecord(s.Record)
	}
	regs, _ := g.Registers() // the current group has some
	for _, e := range regs.Bridge() {
		if !e.Done {
			t := b.newTransfer(g.ID(), e.Index, e.LoadLine, 0)
			t.add(&e.Src, &e.Src)
			b.Open = append(b.Open, t)
		} else if s.Record == nil {
			b.add(g.ID(), e.Index, e.LoadLine, e.StoreLine, &e.Src, &e.Dst)
		}
	}
	if b.Total+len(b.Open) == 0 {
		return nil
	}
	return &b.bridges
}
