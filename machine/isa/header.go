package isa

import (
	"fmt"
	"strconv"
	"strings"
)

// BlockKind is the kind of block that a header opens.
type BlockKind uint8

// The kinds of block.
const (
	VPAR BlockKind = iota
	VSEQ
	MPAR
	MSEQ
	STD // the standard scalar block
	TLOAD
	TSTORE
	TMOV
)

func (k BlockKind) String() string {
	return [...]string{"VPAR", "VSEQ", "MPAR", "MSEQ", "STD", "TLOAD", "TSTORE", "TMOV"}[k]
}

// Parallel reports whether the block's groups may run in any order.
func (k BlockKind) Parallel() bool { return k == VPAR || k == MPAR }

// ReachesMemory reports whether the block's instructions may touch global memory.
func (k BlockKind) ReachesMemory() bool { return k != VPAR && k != VSEQ }

// MovesTiles reports whether the block is a header with no instructions.
func (k BlockKind) MovesTiles() bool { return k >= TLOAD }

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

const tileQueueNames = "TUMNS"

// TileQueueDepth is the number of tiles that a queue holds.
const TileQueueDepth = 16

func (q TileQueue) String() string { return tileQueueNames[q : q+1] }

// ParseTileQueue finds a queue, or the stack, by its letter in either case.
func ParseTileQueue(name string) (TileQueue, bool) {
	i := strings.Index(tileQueueNames, strings.ToUpper(name))
	return TileQueue(max(i, 0)), len(name) == 1 && i >= 0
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

// Flow says which header follows a scalar block.
type Flow uint8

// The flows.
const (
	Fall   Flow = iota // the next one
	Direct             // the target
	Cond               // the target if the block's setc held, else the next
)

// Header is a block's header, whether it was written on one line or split.
// It may break the header rules, which are raised when it executes.
type Header struct {
	Kind    BlockKind
	Bounds  [3]Value // LB0..LB2; those left out are 1, but a tile move's LB2 is its LB0
	DR, VS8 bool

	Inputs  []TileRef
	Outputs []TileOut
	Args    []GGPR // ri0.., never zero; for a tile move, the base and perhaps the stride, which may be zero
	Results []GGPR // ro0.., never zero
	BadLast bool   // the tile descriptors break the rule tile-list-last

	// Body is nil for a tile move. A scalar block's is its inline
	// instructions, and is not among the program's Bodies.
	Body *Body
	Move TileMove

	Flow        Flow
	Target      int // an index into the program's Headers; their number means the end
	TargetLabel string

	Labels     []string // those that stand before it
	Addr, Next uint64   // its address, and the address that follows it
	Line       int
	Text       string // its first line, as written
}
