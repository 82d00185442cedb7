package oracle

import (
	"slices"

	"example.com/lxsh/machine/fault"
	"example.com/lxsh/machine/isa"
)

// check judges the running instruction, and changes nothing but the verdict.
// Each stage needs the operands that the stages before it have vouched for.
func (g *group) check() {
	g.checkRequirements()
	if g.rule != 0 {
		return
	}
	g.checkPlacement()
	g.checkNames()
	g.checkHandles()
	g.checkQueues()
	g.when(badOperands(g.in, g.perLane), fault.BadOperand)
	g.checkSSR()
	if g.rule != 0 {
		return
	}
	target, taken := g.branch()
	g.when(taken && target < 0, fault.BranchOutOfBody)
	g.checkAccesses()
	g.checkUniform()
	g.checkTraps()
	if g.in.Op.Class == isa.SystemCall {
		g.systemCall()
	}
	g.when(g.in.Op.Class == isa.Breakpoint, fault.SystemCall)
	g.when(g.count >= g.config.MaxSteps, fault.StepLimit)
}

// checkRequirements runs the probes that stand before the instruction.
func (g *group) checkRequirements() {
	for _, probe := range g.in.Probes {
		for _, lane := range g.lanesIn(g.p) {
			if g.read(probe.Condition, lane) == 0 {
				g.add(violation{rule: fault.AssertionFailed, site: site{lane: lane}})
			}
		}
	}
}

func (g *group) checkPlacement() {
	op := g.in.Op
	global := op.Class == isa.QueuePush || op.Class == isa.QueuePop || op.Addressing != isa.NoAddress && !g.in.Local
	g.when(global && (g.Kind == isa.VPAR || g.Kind == isa.VSEQ), fault.GlobalAccessInVectorBlock)
	g.when(op.Class == isa.Undecodable, fault.BadEncoding)
	g.when(op.Class == isa.Excluded || !mayHold(g.Kind, op), fault.NotAllowedInBlock)
	if !isScalar(g.Kind) {
		return
	}
	for _, o := range append(g.sources, isa.Operand{Reg: g.in.Dest.Reg}) {
		g.when(!slices.Contains([]isa.File{isa.NoFile, isa.T, isa.U, isa.Zero, isa.Global}, o.File), fault.NotAllowedInBlock)
	}
}

// mayHold reports whether a kind of block allows an instruction.
func mayHold(kind isa.BlockKind, op *isa.Op) bool {
	switch {
	case op.Class == isa.Stop:
		return true
	case op.Class == isa.SystemCall:
		return kind == isa.SYS
	case op.Form == isa.Plain && (op.Float() || slices.Contains([]string{"max", "min", "maxu", "minu"}, op.Name)):
		return kind == isa.FP
	case !isScalar(kind):
		return op.Form != isa.Compressed && op.Form != isa.HalfLong && op.Class != isa.Breakpoint
	}
	return op.Form != isa.Vector && (op.Form != isa.Long || op.Name == "l.addli") && op.Class != isa.Branch && op.Class != isa.JumpRegister
}

// checkTraps tries the instruction's arithmetic, for the flags that it would raise.
func (g *group) checkTraps() {
	in := g.in
	if g.config.Traps.Empty() || !in.Op.Float() {
		return
	}
	try := func(lane int, a, b, c uint64) uint64 {
		env := in.Env(g.ownSSRs[isa.CSTATE])
		result := in.Op.Fn(&env, a, b, c)
		if !g.masked {
			lane = fault.None
		}
		for bit, rule := range []fault.Rule{fault.FloatInvalid, fault.FloatDivideByZero, fault.FloatOverflow, fault.FloatUnderflow, fault.FloatInexact} {
			if env.Flags>>bit&1 != 0 && g.config.Traps.Has(rule) {
				g.add(violation{rule: rule, site: site{lane: lane}})
			}
		}
		return result
	}
	if in.Op.Class != isa.Reduce {
		for _, lane := range g.lanes() {
			args := g.arguments(lane)
			try(lane, args[0], args[1], args[2])
		}
		return
	}
	part := in.Op.Identity(in.Src[0].Type)
	for _, lane := range g.lanes() {
		part = try(lane, part, g.read(in.Src[0], lane), 0)
	}
	if !in.Dest.File.Scalar() && g.p != 0 && g.rule == 0 {
		try(fault.None, g.newGGPRs[g.reducedInto()], part, 0)
	}
}

// checkNames judges the registers by what the header has bound.
func (g *group) checkNames() {
	if isScalar(g.Kind) {
		return
	}
	in := g.in
	for _, o := range g.sources {
		input, output := g.listed(o.Reg)
		g.when(o.File == isa.RO || output, fault.ReduceOutputIsInput)
		g.when((o.File == isa.RI || o.File == isa.Global) && !input, fault.GGPRNotBound)
		g.when(g.VS8 && (o.File == isa.VM || o.File == isa.VN), fault.QueueNotAvailable)
		g.when(o.File.Tile() && (g.slots[slotOf(o.Reg)] == nil || o.File == isa.Stack && !g.stack), fault.TileNotBound)
	}
	if d := in.Dest; d.File == isa.RO || d.File == isa.RI || d.File == isa.Global {
		input, output := g.listed(d.Reg)
		g.when(in.Op.Class != isa.Reduce, fault.GGPRWriteNotReduce)
		g.when(input, fault.ReduceOutputIsInput)
		g.when(!output, fault.GGPRNotBound)
	}
	g.when(in.Dest.File == isa.Zero && in.Op.Class != isa.Reduce, fault.GGPRWriteNotReduce)
	g.when(g.VS8 && (in.Dest.File == isa.VM || in.Dest.File == isa.VN), fault.QueueNotAvailable)
	g.when(in.Contiguous && (g.perLane(in.Base.Reg) || g.perLane(in.Offset.Reg)), fault.ContiguousNeedsScalar)
}

// listed reports in which of the header's lists of GGPRs a register stands.
func (g *group) listed(r isa.Reg) (input, output bool) {
	if r.File == isa.Global {
		return slices.Contains(g.Args, isa.GGPR(r.Index)), slices.Contains(g.Results, isa.GGPR(r.Index))
	}
	return r.File == isa.RI && int(r.Index) < len(g.Args), r.File == isa.RO && int(r.Index) < len(g.Results)
}

func (g *group) handleIn(r isa.Reg) *entry {
	if held := g.queued(r); held != nil {
		return held.handle
	}
	return nil
}

func (g *group) checkHandles() {
	in, sources := g.in, g.sources
	anyOpen := slices.ContainsFunc(g.entries, func(e *entry) bool { return !e.done })
	if in.Op.Class == isa.StoreBridge {
		e := g.handleIn(sources[0].Reg)
		g.when(e != nil && e.size != in.Op.Size, fault.BridgeWidthMismatch)
		g.when(e != nil && e.done || e == nil && len(g.entries) > 0 && !anyOpen, fault.BridgeMultipleStores)
		g.when(e == nil, fault.BridgeStoreWithoutLoad)
		sources = sources[1:]
	}
	for _, o := range sources {
		g.when(g.handleIn(o.Reg) != nil, fault.BridgeIllegalRead)
	}
	oldest := g.handleIn(isa.Reg{File: in.Dest.File, Index: 4})
	g.when(oldest != nil && !oldest.done || in.Op.Class == isa.Stop && anyOpen, fault.BridgeUnpairedLoad)
}

func (g *group) checkQueues() {
	for _, o := range g.sources {
		held := g.queued(o.Reg)
		g.when(o.File.Queue() && held == nil, fault.RegisterEmpty)
		if o.File.Vector() && held != nil {
			g.when(held.released, fault.RegisterReleased)
			g.when(held.size != o.Type.Size(), fault.RegisterWidthMismatch)
		}
	}
}

func (g *group) checkSSR() {
	if class := g.in.Op.Class; class == isa.SystemGet || class == isa.SystemSet {
		writable := slices.Contains([]int64{0x000, 0x001, 0x020, 0x025}, g.in.Imm[0])
		readOnly := slices.Contains([]int64{0x010, 0x011, 0xC00, 0x021, 0x022, 0x023, 0x024, 0x050, 0x051}, g.in.Imm[0])
		g.when(!writable && !readOnly, fault.SSRUnknown)
		g.when(readOnly && class == isa.SystemSet, fault.SSRReadOnly)
	}
}

func (g *group) checkUniform() {
	if g.masked {
		return
	}
	first := g.lanes()[0]
	for _, lane := range g.lanesIn(g.p) {
		differs := g.in.Contiguous && g.counters[lane][0] != g.counters[first][0]
		for _, o := range g.sources {
			differs = differs || g.read(o, lane) != g.read(o, first)
		}
		if differs {
			g.add(violation{rule: fault.NonUniformScalar, site: site{lane: lane}})
		}
	}
}

// badOperands reports whether the architecture calls the operands illegal.
func badOperands(in *isa.Instruction, perLane func(isa.Reg) bool) bool {
	op, d := in.Op, in.Dest
	switch {
	case in.Round == isa.RHB:
		return true
	case op.Conversion != nil:
		return badConversion(in)
	case op.Class == isa.Reduce:
		return d.Size != 8 || !d.File.Scalar() && d.File != isa.RO && d.File != isa.Global
	case op.Class == isa.MaskSelect:
		return perLane(in.Src[0].Reg)
	case op.Class == isa.QueuePush || op.Class == isa.QueuePop:
		return d.Size != 8 || !d.File.Vector()
	case op.Class == isa.Atomic:
		return in.Src[0].Type.Size() < op.Size || d.File != isa.NoFile && (d.Size < op.Size || !d.File.Queue())
	case op.Float():
		return slices.ContainsFunc(in.Src, func(o isa.Operand) bool { return o.Type != in.Src[0].Type })
	}
	m, n := in.Imm[0], in.Imm[1]
	switch op.Operation {
	case "rev":
		return !slices.Contains([]int64{2, 4, 8, 16, 32, 64}, m) || !slices.Contains([]int64{1, 2, 4, 8, 16, 32}, n) ||
			m <= n || m > int64(8*in.Src[0].Type.Size())
	case "bxs", "bxu", "bic", "bis", "ctz", "clz", "bcnt":
		w := int64(8 * in.Src[0].Type.Size())
		return m >= w || n > w
	}
	return false
}

func badConversion(in *isa.Instruction) bool {
	wrongSource := slices.ContainsFunc(in.Src, func(o isa.Operand) bool { return o.Type.Size() != in.From.Size() })
	rightWidth := in.Dest.Size == in.To.Size() || in.Dest.Size == 8 && !in.Dest.File.Vector()
	return wrongSource || !rightWidth || in.From.Count*len(in.Src) != in.To.Count
}
