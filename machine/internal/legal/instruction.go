package legal

import (
	"strings"

	"example.com/lxsh/internal/tilespace"
	"example.com/lxsh/machine/fault"
	"example.com/lxsh/machine/isa"
)

// Instruction returns the first exception that an instruction raises under a
// header whenever it runs, or nil.
func (s *Signature) Instruction(in *isa.Instruction) *fault.Exception {
	var buffer [5]isa.Operand
	first := fault.First(s.checkBlock(in), s.checkDest(in))
	for _, o := range in.AppendSources(buffer[:0]) {
		first = fault.First(first, s.checkSource(o.Reg))
	}
	if in.Contiguous && (s.PerLane(in.Base.Reg) || s.PerLane(in.Offset.Reg)) {
		first = fault.First(first, s.notContiguous(in))
	}
	return fault.First(fault.First(first, s.checkOperands(in)), checkSSR(in))
}

// checkBlock finds an instruction that has no place in this kind of block.
func (s *Signature) checkBlock(in *isa.Instruction) *fault.Exception {
	op := in.Op
	switch {
	case op.Class == isa.Undecodable:
		return fault.New(fault.BadEncoding, "the word at %#x is no instruction that lxsh knows", in.Addr)
	case op.Has(isa.Loads|isa.Stores) && !in.Local && !s.Kind.ReachesMemory():
		return s.globalAccess(op)
	case op.Blocks.Has(s.Kind):
		return nil
	case op.Blocks == isa.ScalarFamily.Kinds() && op.Form != isa.Plain:
		return fault.New(fault.NotAllowedInBlock, "%s is a 16- or 48-bit form, which only a scalar block may hold", op.Name)
	case op.Blocks == isa.VectorFamily.Kinds():
		return fault.New(fault.NotAllowedInBlock, "%s is not allowed in a scalar block", op.Name)
	}
	e := fault.New(fault.NotAllowedInBlock, "%s is not allowed in a %s block", op.Name, s.Kind)
	if homes := op.Blocks.List(); len(homes) > 0 {
		return e.WithHint("it belongs in a block that opens with BSTART.%s", homes[0])
	}
	return e
}

func (s *Signature) globalAccess(op *isa.Op) *fault.Exception {
	twin := "MSEQ (m.mseq), or MPAR (m.mpar)"
	if s.Kind.Parallel() {
		twin = "MPAR (m.mpar)"
	}
	e := fault.New(fault.GlobalAccessInVectorBlock, "%s reaches global memory, which a %s block may not", op.Name, s.Kind)
	if op.TakesLocal() {
		return e.WithHint("run it in a memory block, %s; or, for an address in a tile, add .local", twin).OrIgnore()
	}
	return e.WithHint("run it in a memory block, %s", twin).OrIgnore()
}

func (s *Signature) checkDest(in *isa.Instruction) *fault.Exception {
	d := in.Dest.Reg
	if global := d.File == isa.Global || d.File == isa.RO || d.File == isa.Zero; global && !s.scalar() {
		if in.Op.Class != isa.Reduce {
			e := fault.New(fault.GGPRWriteNotReduce, "%s writes %s, and only a reduction may write a GGPR", in.Op.Name, d)
			if d.File == isa.Zero {
				return e.WithHint("only a scalar block can drop a result: write to a queue")
			}
			return e.WithHint("write to t or u, or reduce into it with v.rdadd or the like")
		}
		if s.Resolve(d).File == isa.RI {
			return fault.New(fault.ReduceOutputIsInput, "the reduction writes %s, which is an input of the block", d)
		}
	}
	return s.checkNamed(d)
}

func (s *Signature) checkSource(r isa.Reg) *fault.Exception {
	if !s.scalar() && s.Resolve(r).File == isa.RO {
		return fault.New(fault.ReduceOutputIsInput, "%s names an output GGPR, which a body may not read", r).
			WithHint("reduce into t or u to use the result in the body")
	}
	return s.checkNamed(r)
}

// checkNamed holds the rules that are the same for sources and destinations.
func (s *Signature) checkNamed(r isa.Reg) *fault.Exception {
	switch {
	case r.File == isa.NoFile:
	case s.scalar() && !r.File.Scalar() && r.File != isa.Zero && r.File != isa.Global:
		return fault.New(fault.NotAllowedInBlock, "a scalar block has no %s", r)
	case s.VS8 && (r.File == isa.VM || r.File == isa.VN):
		return fault.New(fault.QueueNotAvailable, "%s does not exist under VS8, which has only vt and vu", r).WithHint("VS16 has all four queues")
	case s.Bound(r):
	case r.File.Tile():
		return fault.New(fault.TileNotBound, "the header binds no tile to %s", r).WithHint("it binds %s", s.boundNames(isa.File.Tile))
	default:
		return fault.New(fault.GGPRNotBound, "the header does not list %s", r).
			WithHint("it binds %s", s.boundNames(func(f isa.File) bool { return f == isa.RI || f == isa.RO }))
	}
	return nil
}

// boundNames lists the bound registers of some files, each with its other name.
func (s *Signature) boundNames(of func(isa.File) bool) string {
	var names []string
	for _, r := range isa.Regs() {
		if !of(r.File) || r.File == isa.Stack || !s.Bound(r) {
			continue
		}
		name := r.String()
		switch {
		case r.File == isa.RI && s.Args[r.Index] != 0:
			name += " (" + s.Args[r.Index].String() + ")"
		case r.File == isa.RO:
			name += " (" + s.Results[r.Index].String() + ")"
		case r.File.Tile() && s.Stack && tilespace.SlotOf(r) == tilespace.StackSlot:
			name = "ts (" + name + ")"
		}
		names = append(names, name)
	}
	if names == nil {
		return "none"
	}
	return strings.Join(names, ", ")
}

func (s *Signature) notContiguous(in *isa.Instruction) *fault.Exception {
	r := in.Base.Reg
	if !s.PerLane(r) {
		r = in.Offset.Reg
	}
	e := fault.New(fault.ContiguousNeedsScalar, "an address with a bare lc0 term needs a scalar base and offset, and %s is per lane", r)
	if r.File == isa.LC && r.Index > 0 {
		return e.WithHint("under DR, lc1 and lc2 differ from lane to lane")
	}
	return e.WithHint("add lc0 into the offset register and leave the term out")
}

func checkSSR(in *isa.Instruction) *fault.Exception {
	if !in.Op.Has(isa.ReadsSSR | isa.WritesSSR) {
		return nil
	}
	id := isa.SSR(in.Imm[0])
	switch info, known := id.Info(); {
	case !known:
		return fault.New(fault.SSRUnknown, "no system register has the id %s", id)
	case info.ReadOnly && in.Op.Has(isa.WritesSSR):
		return fault.New(fault.SSRReadOnly, "the system register %s is read-only", id)
	}
	return nil
}
