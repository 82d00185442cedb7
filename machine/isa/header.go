package isa

import (
	"fmt"
	"strconv"
)

// TileQueue is one of the four tile queues or, among a header's outputs, the stack.
type TileQueue uint8

// The tile queues.
const (
	QueueT TileQueue = iota
	QueueU
	QueueM
	QueueN
	QueueS // not a queue: a private stack for each group
)

var tileQueueNames = []string{"T", "U", "M", "N", "S"}

// TileQueueDepth is the number of tiles that a queue holds.
const TileQueueDepth = 16

func (q TileQueue) String() string { return nameOf(q, tileQueueNames...) }

// ParseTileQueue finds a queue, or the stack, by its letter in either case.
func ParseTileQueue(name string) (TileQueue, bool) {
	i := indexFold(tileQueueNames, name)
	return TileQueue(max(i, 0)), i >= 0
}

// TileRef names a tile by its place in a queue: T#1 is the newest of T.
type TileRef struct {
	Queue TileQueue
	Depth int
	Reuse bool
}

func (r TileRef) String() string {
	name := r.Queue.String() + "#" + strconv.Itoa(r.Depth)
	if r.Reuse {
		return name + ".reuse"
	}
	return name
}

// Value is a bound or a size in a header: a GGPR plus a constant. With the
// register zero it is the constant alone.
type Value struct {
	Reg GGPR
	Imm int64
}

// TileOut asks for a new tile, or for a stack.
type TileOut struct {
	Queue TileQueue
	Size  Value // in bytes
}

// SizeText spells a number of bytes as a header would: 256B, 8KB.
func SizeText(bytes int64) string {
	if bytes > 0 && bytes%1024 == 0 {
		return fmt.Sprintf("%dKB", bytes/1024)
	}
	return fmt.Sprintf("%dB", bytes)
}

// Flow says which header follows a block.
type Flow uint8

// The flows. Call and ICall link nothing by themselves: setret does that.
const (
	Fall   Flow = iota // the next header
	Direct             // the target
	Cond               // the target if the block's setc held, else the next header
	Call               // as Direct
	Ind                // the address that the block's setc.tgt read
	ICall              // as Ind
	Ret                // as Ind; for FRET.RA and FRET.STK, the return address
)

func (f Flow) String() string {
	return nameOf(f, "FALL", "DIRECT", "COND", "CALL", "IND", "ICALL", "RET")
}

// HasTarget reports whether the header names the block to go on at.
func (f Flow) HasTarget() bool { return f == Direct || f == Cond || f == Call }

// Indirect reports whether the block computes the address to go on at.
func (f Flow) Indirect() bool { return f == Ind || f == ICall || f == Ret }

// NoHeader is the Target of a branch to an address where no header starts.
const NoHeader = -1

// Frame is the operand of FENTRY, FEXIT, FRET.RA and FRET.STK.
type Frame struct {
	// First and Last are the ends of the list of saved GGPRs, within a0..x3.
	First, Last GGPR
	// Size is the whole frame's, in bytes.
	Size int64
}

// MaxFrameSize is the largest frame that one block opens or closes, in bytes.
const MaxFrameSize = 32760

// Len returns the number of saved GGPRs.
func (f Frame) Len() int {
	const listed = GGPRCount - int(A0)
	return (int(f.Last)-int(f.First)+listed)%listed + 1
}

// Register returns the saved GGPR number k, from 0. The list wraps from x3 to
// a0. Register k has the 8 bytes that start 8*(k+1) below the top of the frame.
func (f Frame) Register(k int) GGPR {
	const listed = GGPRCount - int(A0)
	return A0 + GGPR((int(f.First-A0)+k)%listed)
}

// Header is a block's header, whether it was written on one line or split.
// It may break the header rules, which are raised when it executes.
type Header struct {
	Kind BlockKind

	// Bounds holds LB0 to LB2. One that was left out is 1, with two exceptions.
	// The LB2 of TLOAD, TSTORE, TMOV and TCVT is then their LB0. The bounds of
	// ACCCVT are then ACC's own, which Data.AllRows and Data.AllColumns say.
	Bounds  [3]Value
	DR, VS8 bool

	Inputs  []TileRef
	Outputs []TileOut
	// Args holds the input GGPRs. In a vector block they are ri0 onward, and
	// never zero. Elsewhere each has a meaning by its place, and may be zero:
	// base and stride; ACCCVT's scale; to, from or value, and count.
	Args []GGPR
	// Results holds ro0 onward, which are never zero.
	Results []GGPR
	// Waits holds the k of each D#k, and Marks stands for the output D. They
	// order blocks on hardware. lxsh runs blocks in program order anyway.
	Waits []int
	Marks bool
	// BadLast says that the tile descriptors break the rule tile-list-last.
	BadLast bool

	// Body is nil unless the kind has one. A scalar block's is its inline
	// instructions, and is not among the program's Bodies.
	Body *Body
	// Data belongs to tile moves and matrix blocks.
	Data DataAttributes
	// AccSize is the size in bytes that a multiply gives in ->ACC<size>.
	AccSize Value
	// Frame belongs to the kinds that have a frame.
	Frame Frame
	// TraceEnd tells a HINT block's TRACE.end from its TRACE.begin.
	TraceEnd bool

	// Flow says which header follows. If it has a target, Target is an index
	// into the program's Headers, their number for the end of the text, or
	// NoHeader. TargetLabel is empty if the target has only an address.
	Flow        Flow
	Target      int
	TargetAddr  uint64
	TargetLabel string

	// Parts holds the lines of a header that was written split, and is otherwise
	// nil. They add nothing to what the other fields say about the block.
	Parts []Part

	// Labels holds the names that stand before the header.
	Labels []string
	// Addr is the header's address, and Next the address that follows its last
	// descriptor. A scalar block's instructions start there.
	Addr, Next uint64
	// Line counts from 1 in the source, and Text is that line as written.
	Line int
	Text string
}
