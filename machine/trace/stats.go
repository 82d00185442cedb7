package trace

import (
	"slices"
	"strings"

	"example.com/lxsh/machine/event"
	"example.com/lxsh/machine/isa"
)

// Count is the work of some instructions, or of blocks without a body.
type Count struct {
	// Instructions counts those of every group, bstop included.
	Instructions int
	// PerLane is how many of them ran under the mask, and LaneOps adds up the
	// lanes that were active in those.
	PerLane, LaneOps int
	// Bytes is what they read and wrote, in global memory and in tiles.
	Bytes int
	// MemoryLines adds up the 64-byte lines that each access touched. For the
	// same bytes, a strided access touches more than a contiguous one.
	MemoryLines int
}

// Utilization returns the share of 64 lanes that per-lane instructions used,
// or 0 if there were none.
func (c Count) Utilization() float64 {
	return float64(c.LaneOps) / float64(isa.Lanes*max(c.PerLane, 1))
}

func (c Count) plus(other Count) Count {
	return Count{
		Instructions: c.Instructions + other.Instructions, PerLane: c.PerLane + other.PerLane, LaneOps: c.LaneOps + other.LaneOps,
		Bytes: c.Bytes + other.Bytes, MemoryLines: c.MemoryLines + other.MemoryLines,
	}
}

// Traffic is the bytes that were moved in one space. An atomic both reads and
// writes. A byte that several lanes of one store write counts once.
type Traffic struct{ Read, Written int }

func (t Traffic) plus(other Traffic) Traffic {
	return Traffic{t.Read + other.Read, t.Written + other.Written}
}

// Stats measures any number of blocks. It counts work and not time: the
// architecture fixes no cycle counts. The zero Stats is that of no block.
type Stats struct {
	Count
	Global, Tile Traffic
	// Bridged is the bytes that bridges moved, which count in the traffic too.
	Bridged int
	// VectorBytesWritten is what was pushed on vector queues, in the lanes that exist.
	VectorBytesWritten int
	// MultiplyAdds is the work of the matrix unit: M * N * K for each multiply.
	MultiplyAdds int

	// VectorRegsPeak is the most vector registers that one group could still
	// read, and BridgesPeak the most bridge entries that one had open.
	VectorRegsPeak, BridgesPeak int
	// TileBytesPeak is the most that was in live tiles while a block ran: in its
	// own inputs and outputs, and in the queued tiles that were not released.
	TileBytesPeak int

	// ByKind counts the blocks of each kind, by its name.
	ByKind map[string]int
	// ByClass divides Instructions into classes such as "vector divide".
	ByClass map[string]int
	// ByLine divides the Count by the line in the assembly, of whichever program.
	ByLine map[int]Count
	// BySource divides it by the names that a [RowNamer] gave to the lines.
	BySource map[string]Count
}

// RowNamer names the row of [Stats.BySource] that a line of assembly adds to.
// The line is 0 for a block that has none. A nil RowNamer leaves BySource empty.
type RowNamer func(line int) string

// Blocks returns the number of blocks.
func (s *Stats) Blocks() (n int) {
	for _, count := range s.ByKind {
		n += count
	}
	return n
}

// Add adds the statistics of other blocks. Of a peak it keeps the higher.
func (s *Stats) Add(other Stats) {
	s.Count = s.Count.plus(other.Count)
	s.Global, s.Tile = s.Global.plus(other.Global), s.Tile.plus(other.Tile)
	s.Bridged += other.Bridged
	s.VectorBytesWritten += other.VectorBytesWritten
	s.MultiplyAdds += other.MultiplyAdds
	s.VectorRegsPeak = max(s.VectorRegsPeak, other.VectorRegsPeak)
	s.BridgesPeak = max(s.BridgesPeak, other.BridgesPeak)
	s.TileBytesPeak = max(s.TileBytesPeak, other.TileBytesPeak)

	s.makeMaps()
	for kind, n := range other.ByKind {
		s.ByKind[kind] += n
	}
	for class, n := range other.ByClass {
		s.ByClass[class] += n
	}
	for line, count := range other.ByLine {
		s.ByLine[line] = s.ByLine[line].plus(count)
	}
	for row, count := range other.BySource {
		s.BySource[row] = s.BySource[row].plus(count)
	}
}

func (s *Stats) makeMaps() {
	if s.ByKind == nil {
		s.ByKind, s.ByClass, s.ByLine, s.BySource = map[string]int{}, map[string]int{}, map[int]Count{}, map[string]Count{}
	}
}

// addLine adds the work of one line to the total and to its rows.
func (s *Stats) addLine(line int, count Count, name RowNamer) {
	s.Count = s.Count.plus(count)
	s.ByLine[line] = s.ByLine[line].plus(count)
	if name != nil {
		row := name(line)
		s.BySource[row] = s.BySource[row].plus(count)
	}
}

// addBody adds what the instructions of a body have counted.
func (s *Stats) addBody(body *isa.Body, counts *event.Counts, name RowNamer) {
	s.VectorRegsPeak = max(s.VectorRegsPeak, counts.VectorRegsPeak)
	s.BridgesPeak = max(s.BridgesPeak, counts.BridgesPeak)
	for i, c := range counts.Instructions {
		if c.Runs == 0 {
			continue
		}
		in, moved := &body.Instructions[i], Traffic{int(c.BytesRead), int(c.BytesWritten)}
		s.addLine(in.Line, Count{
			Instructions: int(c.Runs), PerLane: int(c.PerLaneRuns), LaneOps: int(c.ActiveLanes),
			Bytes: moved.Read + moved.Written, MemoryLines: int(c.Lines),
		}, name)

		side := "scalar "
		if c.PerLaneRuns > 0 {
			side = "vector "
		}
		s.ByClass[side+classOf(in.Op)] += int(c.Runs)
		if in.Local {
			s.Tile = s.Tile.plus(moved)
		} else {
			s.Global = s.Global.plus(moved)
		}
		if in.Op.Class == isa.StoreBridge {
			s.Bridged += moved.Written
		}
		if in.Dest.File.Vector() {
			s.VectorBytesWritten += int(c.ExistingLanes) * in.Dest.Size
		}
	}
}

// classNames names every class of the instruction table but Compute, which
// holds instructions whose costs differ too widely for one name.
var classNames = map[isa.Class]string{
	isa.Compare: "compare", isa.Move: "move", isa.MaskSelect: "move", isa.Reduce: "reduce", isa.Shuffle: "shuffle",
	isa.Load: "load", isa.Store: "store", isa.LoadBridge: "bridge", isa.StoreBridge: "bridge", isa.Atomic: "atomic",
	isa.QueuePush: "fifo", isa.QueuePop: "fifo",
	isa.Branch: "branch", isa.JumpRegister: "branch", isa.SetCondition: "branch", isa.SetTarget: "branch",
	isa.SystemGet: "system", isa.SystemSet: "system", isa.BlockState: "system", isa.SystemCall: "system", isa.Breakpoint: "system",
	isa.Stop: "stop",
}

// classOf sorts an instruction by the kind of hardware that it would need.
func classOf(op *isa.Op) string {
	// An operation may have a word such as "packed" or "scalar" before its name.
	operation := op.Operation[strings.LastIndexByte(op.Operation, ' ')+1:]
	startsWith := func(stems ...string) bool {
		return slices.ContainsFunc(stems, func(stem string) bool { return strings.HasPrefix(operation, stem) })
	}
	switch {
	case op.Class != isa.Compute:
		return classNames[op.Class]
	case op.Conversion != nil:
		return "convert"
	case startsWith("div", "rem", "fdiv", "frecip", "fsqrt"):
		return "divide"
	case startsWith("fexp"):
		return "exp"
	case startsWith("f"):
		return "float"
	case startsWith("mul", "madd"):
		return "multiply"
	}
	return "integer"
}
