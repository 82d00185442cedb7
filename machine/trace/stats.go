package trace

import (
	"maps"

	"example.com/lxsh/machine"
	"example.com/lxsh/machine/isa"
	"example.com/lxsh/machine/memory"
)

// Count says how often instructions ran, and how well they used their lanes.
type Count struct {
	Instructions int // of every group, bstop included
	PerLane      int // those that ran under the mask
	LaneOps      int // the active lanes of those, added up
}

// Utilization returns the share of 64 lanes that per-lane instructions used,
// or 0 if there were none.
func (c Count) Utilization() float64 {
	return float64(c.LaneOps) / float64(isa.Lanes*max(c.PerLane, 1))
}

func (c *Count) add(e *Event) {
	c.Instructions++
	if e.PerLane {
		c.PerLane++
		c.LaneOps += e.Active()
	}
}

// Traffic is the bytes that were moved in one space. An atomic both reads and
// writes.
type Traffic struct{ Read, Written int }

// Stats measures a block.
type Stats struct {
	Count
	ByInstruction map[*isa.Instruction]Count

	Global, Tile Traffic
	Bridged      int // bytes, which count in the traffic too

	VectorRegsPeak     int // the most vector registers that one group could still read
	VectorBytesWritten int // to vector registers, in the lanes that exist
	BridgesPeak        int // the most entries open in one group
}

// Stats measures the block as far as it has come.
func (r *Record) Stats() Stats {
	if r.stats.ByInstruction == nil {
		r.stats.ByInstruction = map[*isa.Instruction]Count{}
	}
	for e := range r.from(r.stats.Instructions) {
		r.stats.add(e)
	}
	s := r.stats
	s.ByInstruction = maps.Clone(s.ByInstruction)
	if b := r.run.Block(); b.Kind.MovesTiles() && r.run.Status() == machine.Committed {
		s.addMove(b)
	}
	return s
}

func (s *Stats) add(e *Event) {
	in := e.Instruction
	own := s.ByInstruction[in]
	own.add(e)
	s.ByInstruction[in] = own
	s.Count.add(e)

	traffic := &s.Global
	if e.Access.Space == memory.TileSpace {
		traffic = &s.Tile
	}
	if e.Reads {
		traffic.Read += e.Bytes()
	}
	if e.Writes {
		traffic.Written += e.Bytes()
	}
	if in.Op.Class == isa.StoreBridge {
		s.Bridged += e.Bytes()
	}
	if in.Dest.File.Vector() {
		s.VectorBytesWritten += e.Lanes * in.Dest.Size
	}
	s.VectorRegsPeak = max(s.VectorRegsPeak, e.LiveVectors)
	s.BridgesPeak = max(s.BridgesPeak, e.OpenBridges)
}

// addMove counts the valid elements of a tile move, which has no events.
func (s *Stats) addMove(b *machine.Block) {
	from, to := &s.Tile, &s.Tile
	switch b.Kind {
	case isa.TLOAD:
		from = &s.Global
	case isa.TSTORE:
		to = &s.Global
	}
	bytes := int(b.Bounds[0]*b.Bounds[1]) * b.Data.Type.Size()
	from.Read += bytes
	to.Written += bytes
}
