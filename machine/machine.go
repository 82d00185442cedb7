package machine

import (
	"cmp"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync/atomic"

	"example.com/lxsh/internal/storage"
	"example.com/lxsh/machine/internal/exec"
	"example.com/lxsh/machine/internal/legal"
	"example.com/lxsh/machine/isa"
	"example.com/lxsh/machine/memory"
)

// Machine is one machine. Make it with [New].
type Machine struct {
	config Config
	// configErr is what Validate said of the config.
	configErr error
	// maxCallBlocks is MaxBlocks as it applies to a call.
	maxCallBlocks int

	state exec.State
	// executors holds the executor of each family of blocks, by the family's number.
	executors []exec.Executor
	loaded    loadedData
	output    output

	// active is the block that has started and not ended, and last the latest
	// to start.
	active, last *Run
	// revivable is a paused run that faulted, until the machine next changes.
	// Its executor still holds it, so it can be stepped back.
	revivable *Run
	// faultedCall is the program of the last such run. Its stack stays mapped
	// until the machine takes other work.
	faultedCall *ProgramRun

	polls                   uint
	groupsDone, groupsTotal atomic.Int64
}

// New returns a machine with no memory mapped, empty tile queues and all GGPRs 0.
func New(c Config) *Machine {
	m := &Machine{configErr: c.Validate(), maxCallBlocks: cmp.Or(c.MaxBlocks, DefaultMaxCallBlocks)}
	c.MaxSteps = cmp.Or(c.MaxSteps, DefaultMaxSteps)
	c.MaxGroups = cmp.Or(c.MaxGroups, DefaultMaxGroups)
	c.MaxBlocks = cmp.Or(c.MaxBlocks, DefaultMaxBlocks)
	if cores := runtime.GOMAXPROCS(0); c.Threads <= 0 || c.Threads > cores {
		c.Threads = cores
	}
	c.Observers = slices.Clone(c.Observers)
	m.config = c
	m.resetState(storage.NewGlobal(memoryHost{m}))
	return m
}

func (m *Machine) resetState(global *storage.Global) {
	m.state = exec.State{Global: global, Ignore: m.config.Ignore, Traps: legal.TrappedFlags(m.config.Traps), MaxSteps: m.config.MaxSteps}
	for i, s := range isa.SSRs() {
		m.state.SSRs[i] = s.Reset
	}
}

// Config returns the machine's options, with the defaults filled in.
func (m *Machine) Config() Config {
	c := m.config
	c.Observers = slices.Clone(c.Observers)
	return c
}

// Reset aborts a paused block and returns the machine to its first state. The
// options stay.
func (m *Machine) Reset() error {
	if r := m.active; r != nil {
		if err := r.Abort(); err != nil {
			return err
		}
	}
	m.changed()
	m.state.Global.Clear()
	m.resetState(m.state.Global)
	m.last, m.loaded = nil, loadedData{}
	return nil
}

// Copy returns a machine with the same options and in the same state, which
// shares nothing with m but its observers and output. No block may be paused.
func (m *Machine) Copy() (*Machine, error) {
	if err := m.ready(); err != nil {
		return nil, err
	}
	c := &Machine{config: m.config, maxCallBlocks: m.maxCallBlocks, state: m.state, output: m.output}
	global, err := m.state.Global.Copy(memoryHost{c})
	if err != nil {
		return nil, err
	}
	c.state.Global, c.state.Tiles, c.state.ACC = global, m.state.Tiles.Copy(), m.state.ACC.Clone()
	c.loaded = m.loaded.copyInto(global)
	return c, nil
}

// Memory returns the machine's global memory.
func (m *Machine) Memory() *memory.Global { return (*memory.Global)(m.state.Global) }

// Reg returns a GGPR.
func (m *Machine) Reg(r isa.GGPR) uint64 {
	if r >= isa.GGPRCount {
		return 0
	}
	return m.state.GGPRs[r]
}

// SetReg writes a GGPR. A block that is paused has read its GGPRs already.
func (m *Machine) SetReg(r isa.GGPR, v uint64) error {
	if r == 0 || r >= isa.GGPRCount {
		return fmt.Errorf("%s cannot be written", r)
	}
	m.changed()
	m.state.GGPRs[r] = v
	if run := m.active; run != nil {
		// This write is later than an argument's, though that waits for the commit.
		run.presets = slices.DeleteFunc(run.presets, func(b Binding) bool { return b.Reg == r })
	}
	return nil
}

// SSR returns a system register.
func (m *Machine) SSR(id isa.SSR) (uint64, error) {
	if id.Index() < 0 {
		return 0, unknownSSR(id)
	}
	return m.state.SSRs[id.Index()], nil
}

func unknownSSR(id isa.SSR) error { return fmt.Errorf("no system register has the id %s", id) }

// SetSSR writes a system register: one that instructions may write, or
// blocknum or blockid. Bits that the register lacks are dropped.
func (m *Machine) SetSSR(id isa.SSR, v uint64) error {
	info, ok := id.Info()
	switch {
	case !ok:
		return unknownSSR(id)
	case info.ReadOnly && info.Kept == 0:
		return fmt.Errorf("the system register %s is read-only", id)
	}
	m.changed()
	old := &m.state.SSRs[id.Index()]
	*old = *old&^info.Kept | v&info.Kept
	return nil
}

// PushTile makes a copy of t the newest tile of a queue, and returns the copy.
// [memory.TileOf] makes a tile of bytes.
func (m *Machine) PushTile(q isa.TileQueue, t *memory.Tile) (*memory.Tile, error) {
	switch {
	case q >= isa.QueueS:
		return nil, errors.New("tiles are pushed on T, U, M or N")
	case t == nil || t.Size() == 0:
		return nil, errNoTile
	}
	m.changed()
	t = t.Clone()
	m.state.Tiles.Push(q, (*storage.Tile)(t))
	return t, nil
}

var errNoTile = errors.New("that is no tile: make one with memory.TileOf")

// Tile returns the tile in a place of a queue, released or not, or nil.
func (m *Machine) Tile(ref isa.TileRef) *memory.Tile {
	m.active.shown() // An output writer may ask in the middle of a call.
	return (*memory.Tile)(m.state.Tiles.At(ref))
}

// FindTile returns the place of t, unless it is in none of the machine's queues.
func (m *Machine) FindTile(t *memory.Tile) (isa.TileRef, bool) {
	return m.state.Tiles.Find((*storage.Tile)(t))
}

// LiveTileBytes returns the total size of the queued tiles that are not released.
func (m *Machine) LiveTileBytes() int { return m.state.Tiles.LiveBytes() }

// Paused returns the block that has started and not ended, or nil. The machine
// takes no other block until it ends.
func (m *Machine) Paused() *Run { return m.active.shown() }

// Last returns the latest block to start, ended or not, or nil.
func (m *Machine) Last() *Run { return m.last.shown() }

// Progress returns how many groups of the running block are done, and how
// many it has. Both are 0 between blocks, and may be while a block has only
// just started. Any goroutine may call it.
func (m *Machine) Progress() (done, total int) {
	return int(m.groupsDone.Load()), int(m.groupsTotal.Load())
}
