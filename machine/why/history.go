package why

import (
	"fmt"
	"math/bits"
	"slices"

	"example.com/lxsh/internal/lanemask"
	"example.com/lxsh/internal/storage"
	"example.com/lxsh/internal/tilespace"
	"example.com/lxsh/machine"
	"example.com/lxsh/machine/isa"
	"example.com/lxsh/machine/memory"
)

// maxHistoryBytes bounds what is kept of one group. A usual instruction takes
// about 400 bytes, so this is some 600,000 of them.
const maxHistoryBytes = 256 << 20

// history is all that one group did, with each register and each loaded byte
// tied to the instruction that wrote it.
type history struct {
	run       *machine.Run
	block     *machine.Block
	group     int
	fromTrace bool

	records []record
	// lines has an entry for each instruction of the body that ran.
	lines map[*isa.Instruction]*line
	bytes int

	// queues holds the records that pushed the places of vt, vu, vm, vn, t and u,
	// the newest first, and mask the record that last wrote p.
	queues [isa.U + 1][isa.QueueDepth]int32
	mask   int32
	// stored holds the last store to each byte, by the aligned word it lies in.
	stored map[word]*[wordSize]node
}

// none is the index of no record.
const none = -1

// node is one lane of one record: a step. A record with a single result, such as
// a scalar instruction or a reduction, has only lane 0.
type node struct {
	record int32
	lane   uint8
}

var noNode = node{record: none}

const wordSize = 8

type word struct {
	space memory.Space
	index uint64
}

// location is a few bytes of memory.
type location struct {
	space memory.Space
	addr  uint64
	size  int
}

// line is an instruction of the body, as against one of its executions.
type line struct {
	in *isa.Instruction
	// operands lists every register that it reads: Src, then base and offset.
	operands []isa.Operand
	// runs counts its executions by the group.
	runs int32
}

// maxOperands is the most registers that an instruction reads.
const maxOperands = 5

// record is one execution of an instruction.
type record struct {
	*line
	// round counts from 1 among the executions of the line.
	round int32
	// writers holds the record that wrote each operand, or none for a register
	// that the header fills.
	writers [maxOperands]int32
	// active is the mask p before it. If perLane is false, it ran once whatever the mask.
	active  uint64
	perLane bool

	values, addresses lanes
	// accessed has a bit for each lane that has an address.
	accessed uint64
	// reloads lists, by rising lane, the group's own stores that a load read.
	reloads []reload

	// fromData says that some load from outside the group lies behind it, and
	// constant that no load, argument or counter does. Both look at whole
	// instructions, not at lanes.
	fromData, constant bool
}

// reload says that a lane of a load read bytes that a store had written.
type reload struct {
	lane  uint8
	store node
}

// lanes is a number for each lane. Most step evenly, and then take no storage.
type lanes struct {
	first, stride uint64
	// packed is nil, or holds size bytes for each lane.
	packed []byte
	size   uint8
}

func packLanes(values []uint64, size int) lanes {
	l := lanes{size: uint8(size)}
	if len(values) > 0 {
		l.first = values[0]
	}
	if len(values) > 1 {
		l.stride = values[1] - values[0]
	}
	even := true
	for lane, v := range values {
		even = even && v == l.at(lane)
	}
	if !even {
		l.packed = make([]byte, size*len(values))
		for lane, v := range values {
			storage.Put(l.packed[lane*size:], size, v)
		}
	}
	return l
}

func (l *lanes) at(lane int) uint64 {
	if l.packed == nil {
		return l.first + l.stride*uint64(lane)
	}
	return storage.Get(l.packed[lane*int(l.size):], int(l.size))
}

func newHistory(r *machine.Run, group int) *history {
	h := &history{run: r, block: r.Block(), group: group, lines: map[*isa.Instruction]*line{}, mask: none, stored: map[word]*[wordSize]node{}}
	for file := range h.queues {
		h.queues[file] = [isa.QueueDepth]int32{none, none, none, none}
	}
	return h
}

// addEvent appends an event of the group.
func (h *history) addEvent(ev *machine.Event) error {
	touches := ev.Reads
	if len(ev.Writes) > 0 {
		touches = ev.Writes
	}
	var accessed uint64
	var addresses [isa.Lanes]uint64
	for _, t := range touches {
		lane := max(t.Lane, 0)
		accessed |= 1 << lane
		addresses[lane] = t.Address
	}
	return h.add(ev.Instruction, ev.P, ev.PerLane, ev.Values, accessed, &addresses)
}

// add appends an instruction that ran under the mask p, wrote values to its
// destination, and accessed memory in some lanes.
func (h *history) add(in *isa.Instruction, p uint64, perLane bool, values []uint64, accessed uint64, addresses *[isa.Lanes]uint64) error {
	l := h.lines[in]
	if l == nil {
		l = &line{in: in, operands: in.AppendSources(nil)}
		h.lines[in] = l
	}
	l.runs++
	index := int32(len(h.records))
	h.records = append(h.records, record{
		line: l, round: l.runs, active: p, perLane: perLane, accessed: accessed,
		values: packLanes(values, in.Dest.Size), addresses: packLanes(addresses[:bits.Len64(accessed)], wordSize),
	})
	r := &h.records[index]
	for i, o := range l.operands {
		r.writers[i] = h.writerOf(o.Reg)
	}
	h.linkMemory(index)
	h.classify(r)
	h.noteDestination(index)

	const recordBytes, reloadBytes = 200, 12
	h.bytes += recordBytes + len(r.values.packed) + len(r.addresses.packed) + reloadBytes*len(r.reloads)
	if h.bytes > maxHistoryBytes {
		return fmt.Errorf("group %d is too long to follow: its first %d instructions take the limit of %d MiB", h.group, index, maxHistoryBytes>>20)
	}
	return nil
}

// writerOf returns the record that wrote what a register now holds, or none.
func (h *history) writerOf(r isa.Reg) int32 {
	switch {
	case r.File.Queue():
		return h.queues[r.File][r.Index-1]
	case r.File == isa.P:
		return h.mask
	}
	return none
}

func (h *history) noteDestination(index int32) {
	in := h.records[index].in
	if file := in.Dest.File; file.Queue() {
		queue := &h.queues[file]
		copy(queue[1:], queue[:])
		queue[0] = index
	} else if file == isa.P {
		h.mask = index
	}
}

func (r *record) location(lane int) location {
	at := location{memory.GlobalSpace, r.addresses.at(lane), r.in.Op.Size}
	if r.in.Local {
		at.space = memory.TileSpace
	}
	return at
}

// linkMemory ties a load to the stores that it read, and notes a store. The
// lanes of an atomic go in order, so each may read what the one before wrote.
func (h *history) linkMemory(index int32) {
	r := &h.records[index]
	loads, stores := r.in.Op.Has(isa.Loads), r.in.Op.Has(isa.Stores)
	if !stores && len(h.stored) == 0 {
		return
	}
	for lane := range lanemask.Lanes(r.accessed) {
		at := r.location(lane)
		if loads && !at.inInputTile() {
			for _, store := range h.storesTo(at) {
				r.reloads = append(r.reloads, reload{uint8(lane), store})
			}
		}
		if stores {
			h.noteStore(at, node{index, uint8(lane)})
		}
	}
}

func (at location) inInputTile() bool {
	return at.space == memory.TileSpace && at.addr < tilespace.SlotBase(tilespace.FirstOutput)
}

func (h *history) noteStore(at location, store node) {
	const wordBytes = 120
	var stores *[wordSize]node
	for addr := at.addr; addr != at.addr+uint64(at.size); addr++ {
		if stores == nil || addr%wordSize == 0 {
			key := word{at.space, addr / wordSize}
			if h.stored[key] == nil {
				h.stored[key] = (*[wordSize]node)(slices.Repeat([]node{noNode}, wordSize))
				h.bytes += wordBytes
			}
			stores = h.stored[key]
		}
		stores[addr%wordSize] = store
	}
}

// storesTo returns the stores that last wrote some bytes, each once, by rising address.
func (h *history) storesTo(at location) (found []node) {
	var stores *[wordSize]node
	for addr := at.addr; addr != at.addr+uint64(at.size); addr++ {
		if addr == at.addr || addr%wordSize == 0 {
			stores = h.stored[word{at.space, addr / wordSize}]
		}
		if stores != nil && stores[addr%wordSize] != noNode && !slices.Contains(found, stores[addr%wordSize]) {
			found = append(found, stores[addr%wordSize])
		}
	}
	return found
}

// reloadsOf returns the reloads of one lane.
func (r *record) reloadsOf(lane uint8) []reload {
	byLane := func(reload reload, lane uint8) int { return int(reload.lane) - int(lane) }
	from, _ := slices.BinarySearchFunc(r.reloads, lane, byLane)
	to, _ := slices.BinarySearchFunc(r.reloads, lane+1, byLane)
	return r.reloads[from:to]
}

// classify sets fromData and constant.
func (h *history) classify(r *record) {
	op := r.in.Op
	r.constant = !op.Has(isa.Loads | isa.Stores | isa.ReadsSSR)
	for i, o := range r.operands {
		writer := r.writers[i]
		if writer == none {
			r.constant = r.constant && o.File == isa.Zero
			continue
		}
		r.fromData = r.fromData || h.records[writer].fromData
		r.constant = r.constant && h.records[writer].constant
	}
	if !op.Has(isa.Loads) {
		return
	}
	var reloaded uint64
	for _, reload := range r.reloads {
		reloaded |= 1 << reload.lane
		r.fromData = r.fromData || h.records[reload.store.record].fromData
	}
	r.fromData = r.fromData || reloaded != r.accessed || r.accessed == 0
}
