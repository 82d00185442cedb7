package oracle

import (
	"maps"
	"slices"

	"example.com/lxsh/machine/fault"
	"example.com/lxsh/machine/isa"
)

// register is one entry of a queue.
type register struct {
	values   []uint64 // one for each lane that exists, or one for a scalar
	size     int
	released bool
	handle   *entry
}

// event is what one instruction did.
type event struct {
	group         int
	in            *isa.Instruction
	p, cstate     uint64 // before it, and after it
	masked        bool
	values        []uint64
	reads, writes []access
}

// group is one run of the body.
type group struct {
	*block
	id       int
	counters [][3]int // of each lane that exists
	exist, p uint64
	queues   map[isa.File][]*register // newest first
	entries  []*entry
	ownSSRs  map[isa.SSR]uint64
	wroteSSR map[isa.SSR]bool
	count    uint64 // count is the instructions so far.
	loaded   map[place]bool

	// The rest is about the running instruction.
	in      *isa.Instruction
	sources []isa.Operand // those of its address included
	masked  bool
	verdict
	event      event
	env        isa.Env
	failedPops uint64
}

func (b *block) newGroup(id int, counters [][3]int, ssrs map[isa.SSR]uint64) *group {
	g := &group{block: b, id: id, counters: counters, queues: map[isa.File][]*register{}, ownSSRs: maps.Clone(ssrs), wroteSSR: map[isa.SSR]bool{}, loaded: map[place]bool{}}
	g.ignore = b.config.Ignore
	g.exist = 1<<len(counters) - 1
	g.p = g.exist
	if b.stack {
		clear(b.slots[stackSlot].bytes)
	}
	return g
}

func (g *group) run() violation {
	for pc := 0; ; g.count++ {
		g.in = &g.Body.Instructions[pc]
		g.sources = g.in.AppendSources(nil)
		g.masked = g.runsMasked()
		g.check()
		if g.rule != 0 {
			g.group, g.line = g.id, g.in.Line
			if isScalar(g.Kind) {
				g.group = fault.None
			}
			return g.violation
		}
		g.event = event{group: g.id, in: g.in, p: g.p, masked: g.masked}
		target, taken := g.branch()
		g.finish(g.compute())
		g.event.cstate = g.ownSSRs[isa.CSTATE]
		g.events = append(g.events, g.event)
		pc++
		if taken {
			pc = target
		}
		if g.in.Op.Class == isa.Stop || g.exited {
			g.count++
			return violation{}
		}
	}
}

func extend(v uint64, size int, signed bool) uint64 {
	spare := 64 - 8*size
	if signed {
		return uint64(int64(v<<spare) >> spare)
	}
	return v << spare >> spare
}

func slotOf(r isa.Reg) int {
	switch r.File {
	case isa.InputTile:
		return int(r.Index)
	case isa.OutputTile:
		return firstOutputSlot + int(r.Index)
	}
	return stackSlot
}

// queued returns what a place in a queue holds, or nil.
func (g *group) queued(r isa.Reg) *register {
	if queue := g.queues[r.File]; r.File.Queue() && int(r.Index) <= len(queue) {
		return queue[r.Index-1]
	}
	return nil
}

func (g *group) perLane(r isa.Reg) bool {
	return r.File.Vector() || r.File == isa.LC && (r.Index == 0 || g.DR)
}

func (g *group) read(o isa.Operand, lane int) uint64 {
	return extend(g.bits(o.Reg, lane), o.Type.Size(), o.Type.Signed())
}

func (g *group) bits(r isa.Reg, lane int) uint64 {
	switch r.File {
	case isa.VT, isa.VU, isa.VM, isa.VN:
		return g.queued(r).values[lane]
	case isa.T, isa.U:
		return g.queued(r).values[0]
	case isa.P:
		return g.p
	case isa.LB:
		return uint64(g.bounds[r.Index])
	case isa.LC:
		return uint64(g.counters[lane][r.Index])
	case isa.RI:
		return g.ggprs[g.Args[r.Index]]
	case isa.Global:
		return g.newGGPRs[r.Index]
	case isa.InputTile, isa.OutputTile, isa.Stack:
		return slotBase(slotOf(r))
	}
	return 0
}

// runsMasked reports whether the instruction runs lane by lane, and not once on
// the scalar lane.
func (g *group) runsMasked() bool {
	in := g.in
	switch class := in.Op.Class; {
	case class == isa.Reduce, class == isa.LoadBridge, class == isa.StoreBridge, class == isa.Compare && in.Dest.File == isa.P:
		return true
	case class == isa.Store, class == isa.Atomic && in.Dest.File == isa.NoFile:
		return in.Op.Form == isa.Vector || in.Contiguous || slices.ContainsFunc(g.sources, func(o isa.Operand) bool { return g.perLane(o.Reg) })
	}
	return in.Dest.File.Vector()
}

func (g *group) lanesIn(mask uint64) []int {
	lanes := make([]int, 0, len(g.counters))
	for lane := range g.counters {
		if mask>>lane&1 == 1 {
			lanes = append(lanes, lane)
		}
	}
	return lanes
}

// lanes lists the lanes in which the instruction runs. For the scalar lane
// that is the one which lends it its sources.
func (g *group) lanes() []int {
	switch class := g.in.Op.Class; {
	case !g.masked:
		return append(g.lanesIn(g.p), 0)[:1]
	case class == isa.Move, class == isa.MaskSelect:
		return g.lanesIn(g.exist)
	}
	return g.lanesIn(g.p)
}

// arguments returns the sources in a lane, and then the immediates.
func (g *group) arguments(lane int) (args [3]uint64) {
	for i, o := range g.in.Src {
		args[i] = g.read(o, lane)
	}
	copy(args[len(g.in.Src):], []uint64{uint64(g.in.Imm[0]), uint64(g.in.Imm[1])})
	return args
}

// apply calls the instruction's element function, and gathers its flags.
func (g *group) apply(args ...uint64) uint64 {
	var a [3]uint64
	copy(a[:], args)
	g.env = g.in.Env(g.ownSSRs[isa.CSTATE])
	result := g.in.Op.Fn(&g.env, a[0], a[1], a[2])
	if flags := uint64(g.env.Flags) << 32; flags != 0 {
		g.ownSSRs[isa.CSTATE] |= flags
		g.flags |= flags
	}
	return result
}

// branch says where the instruction goes, if it is a branch and is taken.
func (g *group) branch() (target int, taken bool) {
	switch {
	case g.in.Op.Class == isa.JumpRegister:
		args := g.arguments(g.lanes()[0])
		return slices.IndexFunc(g.Body.Instructions, func(in isa.Instruction) bool { return in.Addr == args[0]+args[1] }), true
	case g.in.Op.Class != isa.Branch:
		return 0, false
	case len(g.in.Src) == 0:
		return g.in.Target, g.apply(g.p) != 0
	}
	args := g.arguments(g.lanes()[0])
	return g.in.Target, g.apply(args[:]...) != 0
}

// compute does the instruction's work, and returns what goes to its destination.
func (g *group) compute() *register {
	switch g.in.Op.Class {
	case isa.Reduce:
		return &register{values: []uint64{g.reduce()}}
	case isa.LoadBridge:
		return g.openBridge()
	case isa.StoreBridge:
		g.closeBridge()
		return nil
	}
	values := make([]uint64, len(g.counters))
	for _, lane := range g.lanes() {
		values[lane] = g.element(lane)
	}
	switch {
	case !g.masked:
		values = []uint64{values[g.lanes()[0]]}
	case g.in.Dest.File == isa.P:
		var mask uint64
		for lane, bit := range values {
			mask |= bit << lane
		}
		return &register{values: []uint64{mask}}
	}
	for i := range values {
		values[i] = extend(values[i], g.in.Dest.Size, false)
	}
	return &register{values: values, size: g.in.Dest.Size}
}

// element runs the instruction in one lane.
func (g *group) element(lane int) uint64 {
	args := g.arguments(lane)
	switch g.in.Op.Class {
	case isa.Compute, isa.Compare, isa.Move:
		return g.apply(args[:]...)
	case isa.MaskSelect:
		return g.apply(args[0]>>lane&1, args[1], args[2])
	case isa.Shuffle:
		if from := int(g.apply(uint64(lane), args[1], args[2])); from < len(g.counters) {
			return g.read(g.in.Src[0], from)
		}
	case isa.SetCondition:
		g.condition = g.apply(args[:]...) != 0
	case isa.SetTarget:
		g.target = args[0]
	case isa.SystemCall:
		g.makeSystemCall()
	case isa.Load:
		return g.load(lane)
	case isa.Store:
		return g.store(lane)
	case isa.Atomic:
		return g.atomic(lane)
	case isa.QueuePush:
		return g.queuePush(lane)
	case isa.QueuePop:
		return g.queuePop(lane)
	case isa.SystemGet:
		return g.getSSR(isa.SSR(args[0]))
	case isa.SystemSet:
		return g.swapSSR(isa.SSR(args[1]), args[0])
	case isa.BlockState:
		return []uint64{g.Addr, g.Next, 0}[args[0]]
	}
	return 0
}

func (g *group) reduce() uint64 {
	in, source := g.in, g.in.Src[0]
	part := in.Op.Identity(source.Type)
	for _, lane := range g.lanes() {
		v := g.read(source, lane)
		if in.Op.Name == "v.rdor" || in.Op.Name == "v.rdxor" {
			v = extend(v, source.Type.Size(), false)
		}
		part = g.apply(part, v)
	}
	if in.Dest.File.Scalar() || g.p == 0 {
		return part
	}
	r := g.reducedInto()
	if in.Op.Float() {
		g.newGGPRs[r] = extend(g.newGGPRs[r], source.Type.Size(), false)
	}
	g.newGGPRs[r] = g.apply(g.newGGPRs[r], part)
	return part
}

// reducedInto returns the GGPR that a reduction writes.
func (g *group) reducedInto() isa.GGPR {
	if g.in.Dest.File == isa.RO {
		return g.Results[g.in.Dest.Index]
	}
	return isa.GGPR(g.in.Dest.Index)
}

func (g *group) getSSR(id isa.SSR) uint64 {
	if id == isa.TIME || id == isa.CYCLE || id == 0xC00 {
		return g.cycles + g.count
	}
	return g.ownSSRs[id]
}

func (g *group) swapSSR(id isa.SSR, v uint64) (old uint64) {
	old = g.ownSSRs[id]
	switch id {
	case isa.CSTATE:
		v &= 0xFF << 32
	case isa.LCFREn:
		v = old
	}
	g.ownSSRs[id], g.wroteSSR[id] = v, true
	return old
}

// finish releases the sources and writes the destination.
func (g *group) finish(result *register) {
	for _, o := range g.sources {
		if o.File.Vector() && !o.Reuse {
			g.queued(o.Reg).released = true
		}
	}
	g.p &^= g.failedPops
	g.failedPops = 0
	switch d := g.in.Dest; {
	case d.File == isa.NoFile:
		return
	case d.File.Queue():
		g.queues[d.File] = pushed(g.queues[d.File], result, 4)
	case d.File == isa.P:
		result.values[0] &= g.exist
		g.p = result.values[0]
	case d.File == isa.Global && isScalar(g.Kind):
		g.newGGPRs[d.Index] = result.values[0]
	}
	g.event.values = result.values
}
