package machine

import (
	"errors"
	"fmt"

	"example.com/lxsh/machine/event"
	"example.com/lxsh/machine/internal/access"
	"example.com/lxsh/machine/internal/exec"
	"example.com/lxsh/machine/isa"
	"example.com/lxsh/machine/memory"
	"example.com/lxsh/machine/vector"
)

// Status says where a run stands.
type Status uint8

// The statuses of a run.
const (
	// Paused means that the block has started and not ended. It may be running.
	Paused Status = iota
	// Committed means that it has ended with all its effects.
	Committed
	// Faulted means that an exception ended it.
	Faulted
	// Aborted means that the host, its context or an observer ended it.
	Aborted
)

func (s Status) String() string {
	if s > Aborted {
		return fmt.Sprintf("Status(%d)", uint8(s))
	}
	return [...]string{"paused", "committed", "faulted", "aborted"}[s]
}

// The errors of using a machine or a run at the wrong time.
var (
	ErrBusy    = errors.New("the machine has a paused block: continue or abort it first")
	ErrEnded   = errors.New("the block has ended")
	ErrRunning = errors.New("the block is running, and cannot be driven from inside itself")
)

// Run is one execution of a block: live while it is paused, and its record afterwards.
type Run struct {
	m *Machine
	// program is nil for a block that runs by itself.
	program *ProgramRun
	output  *output

	// header.go fills these. The presets are the arguments that set a GGPR when
	// the block commits, and given is nil unless the host gave the block as values.
	header  exec.Block
	inputs  []Input
	presets []Binding
	given   *Block

	// The grid and the order are those of a block with a body.
	grid  vector.Grid
	order vector.Order
	// startSSRs holds the system registers as the header found them, for replays.
	startSSRs [isa.SSRCount]uint64

	// executor holds the block from the time that its header has passed until
	// it ends, and is nil otherwise. For a block with a body, body is the same
	// executor.
	executor exec.Executor
	body     bodyExecutor
	// running says that a call of the host's is driving the block.
	running bool
	// unseen says that nobody outside this package can keep the run,
	// so that the next block of a call may use it again.
	unseen bool

	audience audience
	debugger debugger
	record   record
}

// record is what stays of a block after its executor has let go.
type record struct {
	status Status
	err    error

	steps   uint64
	results [isa.MaxOutputGGPRs]uint64
	counts  event.Counts
	// position is the place, in the running order, of the last group to run,
	// and registers gives that group's. It is nil if there are none to look at.
	position  int
	registers func() groupRegisters
	// regionCount is how many regions had been allocated when the block ended.
	regionCount int

	// These serve questions afterwards: see replay.go. The index of stores is
	// made for the first one.
	regionsUsed []access.RegionUse
	stores      *storeIndex
}

// shown notes that the host has the run, and with it the machine's tiles. It
// returns the run, which may be nil.
func (r *Run) shown() *Run {
	if r != nil && r.program != nil {
		r.unseen = false
		r.program.tiles = tileRecycler{}
	}
	return r
}

// Machine returns the machine that the block runs on.
func (r *Run) Machine() *Machine { return r.m }

// Program returns the run of the program that the block is part of, or nil.
func (r *Run) Program() *ProgramRun { return r.program }

// Status says whether and how the block has ended.
func (r *Run) Status() Status { return r.record.status }

// Done reports whether the block has ended, in any way.
func (r *Run) Done() bool { return r.record.status != Paused }

// Err returns what ended the block early, or nil.
func (r *Run) Err() error { return r.record.err }

// Inputs returns the input tiles.
func (r *Run) Inputs() []*memory.Tile {
	tiles := make([]*memory.Tile, len(r.header.InputTiles))
	for i, t := range r.header.InputTiles {
		tiles[i] = (*memory.Tile)(t)
	}
	return tiles
}

// Outputs returns the output tiles, without a stack. Until the block commits
// they show what has been written so far.
func (r *Run) Outputs() []*memory.Tile {
	tiles := make([]*memory.Tile, 0, len(r.header.OutputTiles))
	for i, t := range r.header.OutputTiles {
		if r.header.Outputs[i].Queue != isa.QueueS {
			tiles = append(tiles, (*memory.Tile)(t))
		}
	}
	return tiles
}

// Binding returns the tiles by their slots in local space, which names addresses.
func (r *Run) Binding() *memory.Binding {
	return &memory.Binding{Tiles: slotsOf(&r.header), Stack: len(r.header.OutputTiles) > 0 && r.header.HasStack()}
}

// Results returns the values of the output GGPRs, as far as the groups have come.
func (r *Run) Results() []uint64 {
	results := r.record.results
	if e, ok := r.executor.(*vectorExecutor); ok {
		results = e.Results()
	}
	return results[:min(len(r.header.Results), len(results))]
}

// Pausable reports whether the host can step the block, forwards and back.
func (r *Run) Pausable() bool { return r.header.Pausable }

// Counts returns a copy of what the block has counted so far. It is empty unless
// the block has a body and an observer's [Interest] asked for counts.
func (r *Run) Counts() event.Counts {
	counts := r.record.counts
	if r.body != nil {
		counts = r.body.Counts()
	}
	return counts.Clone()
}

// Steps returns the number of instructions that the block has run.
func (r *Run) Steps() uint64 {
	if r.executor != nil {
		return r.executor.Steps()
	}
	return r.record.steps
}
