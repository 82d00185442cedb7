package trace

import (
	"slices"

	"example.com/lxsh/machine"
	"example.com/lxsh/machine/event"
	"example.com/lxsh/machine/isa"
	"example.com/lxsh/machine/memory"
)

// tally holds what blocks of one program have counted, in the form that is
// quickest to add to. It becomes [Stats] only when someone asks.
type tally struct {
	kinds         map[isa.BlockKind]int
	tileBytesPeak int
	multiplyAdds  int
	bodies        map[*isa.Body]*event.Counts
	// wholes holds the work of blocks without a body, by their line.
	wholes map[int]*wholeCount
}

type wholeCount struct {
	global, tile Traffic
	memoryLines  int
}

// wantedForStats returns what a block must report for its statistics. One
// without a body has no counters, but its one event costs little.
func wantedForStats(r *machine.Run) machine.Interest {
	return machine.Interest{Events: !r.Kind().HasBody(), Count: event.CountMemory}
}

// begin counts a block whose header has been read.
func (t *tally) begin(r *machine.Run) {
	if t.kinds == nil {
		t.kinds = map[isa.BlockKind]int{}
	}
	t.kinds[r.Kind()]++

	inputs, outputs := r.Inputs(), r.Outputs()
	if len(inputs)+len(outputs) == 0 {
		return
	}
	live := r.Machine().LiveTileBytes()
	for i, tile := range slices.Concat(inputs, outputs) {
		_, queued := r.Machine().FindTile(tile)
		if !queued && !slices.Contains(inputs[:min(i, len(inputs))], tile) {
			live += tile.Size()
		}
	}
	t.tileBytesPeak = max(t.tileBytesPeak, live)
}

// addWhole counts the event of a block without a body.
func (t *tally) addWhole(r *machine.Run, ev *machine.Event) {
	if t.wholes == nil {
		t.wholes = map[int]*wholeCount{}
	}
	count := t.wholes[ev.Instruction.Line]
	if count == nil {
		count = new(wholeCount)
		t.wholes[ev.Instruction.Line] = count
	}
	for _, touch := range ev.Reads {
		count.add(touch, Traffic{Read: touch.Size})
	}
	for _, touch := range ev.Writes {
		count.add(touch, Traffic{Written: touch.Size})
	}
	if r.Kind().Reaches(isa.FillsACC) {
		b := r.Block()
		// If A is packed, the third bound counts pairs.
		t.multiplyAdds += int(b.Bounds[0]*b.Bounds[1]*b.Bounds[2]) * b.Data.Type.Count
	}
}

func (c *wholeCount) add(touch machine.Touch, moved Traffic) {
	c.memoryLines += int(event.LinesIn(touch.Address, touch.Size))
	if touch.Space == memory.TileSpace {
		c.tile = c.tile.plus(moved)
	} else {
		c.global = c.global.plus(moved)
	}
}

// addCounts adds the counters of a block that will not run on.
func (t *tally) addCounts(r *machine.Run) {
	counts, body := r.Counts(), r.Entry().Body
	switch {
	case len(counts.Instructions) == 0:
	case t.bodies[body] != nil:
		t.bodies[body].Add(counts)
	case t.bodies == nil:
		t.bodies = map[*isa.Body]*event.Counts{body: &counts}
	default:
		t.bodies[body] = &counts
	}
}

// addTo adds the tally to statistics, and with it what some runs have counted
// so far, which may still change.
func (t *tally) addTo(s *Stats, name RowNamer, unfinished ...*machine.Run) {
	s.makeMaps()
	s.TileBytesPeak = max(s.TileBytesPeak, t.tileBytesPeak)
	s.MultiplyAdds += t.multiplyAdds
	for kind, n := range t.kinds {
		s.ByKind[kind.String()] += n
	}
	for body, counts := range t.bodies {
		s.addBody(body, counts, name)
	}
	for _, r := range unfinished {
		counts := r.Counts()
		s.addBody(r.Entry().Body, &counts, name)
	}
	for line, c := range t.wholes {
		s.Global, s.Tile = s.Global.plus(c.global), s.Tile.plus(c.tile)
		moved := c.global.plus(c.tile)
		s.addLine(line, Count{Bytes: moved.Read + moved.Written, MemoryLines: c.memoryLines}, name)
	}
}
