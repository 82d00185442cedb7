package machine

import (
	"cmp"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync/atomic"

	"example.com/lxsh/internal/storage"
	"example.com/lxsh/machine/fault"
	"example.com/lxsh/machine/internal/legal"
	"example.com/lxsh/machine/isa"
	"example.com/lxsh/machine/memory"
	"example.com/lxsh/machine/vector"
)

// The limits of a machine whose [Config] leaves them 0.
const (
	DefaultMaxSteps  = 100_000_000
	DefaultMaxGroups = 1 << 24
	DefaultMaxBlocks = 10_000
)

// Order is the order in which the groups of VPAR and MPAR blocks run.
type Order = vector.Order

// The kinds of [Order].
const (
	Forward = vector.Forward
	Reverse = vector.Reverse
	Shuffle = vector.Shuffle
)

// Config is a machine's options. The zero Config has every check on.
type Config struct {
	// Ignore names the rules to run past, as hardware would. Only those of
	// the kinds race and undefined count.
	Ignore fault.Set

	MaxSteps  uint64 // instructions in one group
	MaxGroups int    // in one block
	MaxBlocks int    // in one program

	// Threads is the most that a long VPAR block may use; 0 means all cores.
	Threads int
	Order   Order

	Observers []Observer // told of every block
}

// Machine is one machine.
type Machine struct {
	config Config
	global *storage.Global
	tiles  storage.Tiles
	ggprs  [isa.GGPRCount]uint64
	ssrs   vector.SSRs

	engine *vector.Engine // made for the first block
	codes  map[codeKey]*vector.Code

	active *Run // started and not ended
	// revivable is a paused run that faulted, until the machine next changes:
	// the engine still holds it, so it can be stepped back.
	revivable *Run
	last      *Run

	polls                   uint
	groupsDone, groupsTotal atomic.Int64
}

// New returns a machine with no memory mapped, empty tile queues and all GGPRs 0.
func New(c Config) *Machine {
	for _, r := range fault.Rules() {
		if !r.Ignorable() {
			c.Ignore = c.Ignore.Without(fault.SetOf(r))
		}
	}
	c.MaxSteps = cmp.Or(c.MaxSteps, DefaultMaxSteps)
	c.MaxGroups = cmp.Or(c.MaxGroups, DefaultMaxGroups)
	c.MaxBlocks = cmp.Or(c.MaxBlocks, DefaultMaxBlocks)
	if cores := runtime.GOMAXPROCS(0); c.Threads <= 0 || c.Threads > cores {
		c.Threads = cores
	}
	c.Observers = slices.Clone(c.Observers)
	m := &Machine{config: c}
	m.global = storage.NewGlobal(memoryHost{m})
	m.resetRegisters()
	return m
}

// Config returns the machine's options, with the defaults filled in.
func (m *Machine) Config() Config { return m.config }

// Reset aborts a paused block and returns the machine to its first state. The
// options stay.
func (m *Machine) Reset() error {
	if r := m.active; r != nil {
		if err := r.Abort(); err != nil {
			return err
		}
	}
	m.changed()
	m.global.Clear()
	m.tiles, m.last = storage.Tiles{}, nil
	m.resetRegisters()
	return nil
}

func (m *Machine) resetRegisters() {
	m.ggprs = [isa.GGPRCount]uint64{}
	for i, s := range isa.SSRs() {
		m.ssrs[i] = s.Reset
	}
}

// Memory returns the machine's global memory.
func (m *Machine) Memory() *memory.Global { return (*memory.Global)(m.global) }

// Reg returns a GGPR.
func (m *Machine) Reg(r isa.GGPR) uint64 {
	if r >= isa.GGPRCount {
		return 0
	}
	return m.ggprs[r]
}

// SetReg writes a GGPR. A block that is paused has read its GGPRs already.
func (m *Machine) SetReg(r isa.GGPR, v uint64) error {
	if r == 0 || r >= isa.GGPRCount {
		return fmt.Errorf("%s cannot be written", r)
	}
	m.changed()
	m.ggprs[r] = v
	if run := m.Paused(); run != nil {
		run.overwritten |= 1 << r
	}
	return nil
}

// SSR returns a system register.
func (m *Machine) SSR(id isa.SSR) (uint64, error) {
	if id.Index() < 0 {
		return 0, unknownSSR(id)
	}
	return m.ssrs[id.Index()], nil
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
	old := &m.ssrs[id.Index()]
	*old = *old&^info.Kept | v&info.Kept
	return nil
}

// PushTile makes a copy of t the newest tile of a queue, and returns the copy.
// [memory.TileOf] makes a tile of bytes.
func (m *Machine) PushTile(q isa.TileQueue, t *memory.Tile) (*memory.Tile, error) {
	if q >= isa.QueueS {
		return nil, errors.New("tiles are pushed on T, U, M or N")
	}
	m.changed()
	t = t.Clone()
	m.tiles.Push(q, (*storage.Tile)(t))
	return t, nil
}

// Tile returns the tile in a place of a queue, released or not, or nil.
func (m *Machine) Tile(ref isa.TileRef) *memory.Tile { return (*memory.Tile)(m.tiles.At(ref)) }

// FindTile returns the place of t, unless it is in none of the machine's queues.
func (m *Machine) FindTile(t *memory.Tile) (isa.TileRef, bool) {
	return m.tiles.Find((*storage.Tile)(t))
}

// Paused returns the block that has started and not ended, or nil. The machine
// takes no other block until it ends.
func (m *Machine) Paused() *Run { return m.active }

// Last returns the latest block to start, ended or not, or nil.
func (m *Machine) Last() *Run { return m.last }

// Progress returns how many groups of the running block are done, and how
// many it has; both 0 between blocks. Any goroutine may call it.
func (m *Machine) Progress() (done, total int) {
	return int(m.groupsDone.Load()), int(m.groupsTotal.Load())
}

// changed notes a change from outside a block. No run steps back past one.
func (m *Machine) changed() {
	if r := m.active; r != nil {
		r.floor = r.Steps()
	}
	if m.revivable != nil {
		m.revivable = nil
		m.engine.Close()
	}
}

// memoryHost keeps a paused block replayable while the host changes memory.
type memoryHost struct{ m *Machine }

func (h memoryHost) Writing(region *storage.Region, off int, data []byte) {
	r := h.m.active
	if r != nil && r.replaying {
		return
	}
	if h.m.changed(); r != nil && r.inEngine {
		h.m.engine.Memory().Save(region, off, len(data))
		data = slices.Clone(data)
		r.remember(func() error { return region.Write(off, data) })
	}
}

func (h memoryHost) Freeing(region *storage.Region) error {
	if h.m.active != nil {
		return fmt.Errorf("%s cannot be freed while a block is paused: continue or abort it first", region)
	}
	h.m.changed()
	return nil
}

type codeKey struct {
	body      *isa.Body
	signature legal.Signature
}

// maxCodes bounds the cache of decoded bodies, which a sweep over generated
// kernels would otherwise grow without end.
const maxCodes = 256

func (m *Machine) decode(body *isa.Body, signature legal.Signature) *vector.Code {
	key := codeKey{body, signature}
	code := m.codes[key]
	if code == nil {
		if m.codes == nil || len(m.codes) == maxCodes {
			m.codes = map[codeKey]*vector.Code{}
		}
		code = vector.Decode(body, signature)
		m.codes[key] = code
	}
	return code
}
