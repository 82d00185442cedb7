package legal

import (
	"fmt"
	"math/bits"

	"example.com/lxsh/internal/plural"
	"example.com/lxsh/machine/fault"
	"example.com/lxsh/machine/isa"
)

// badOperand says why operands that can be encoded are illegal, or returns "".
func (s *Signature) badOperand(in *isa.Instruction) string {
	op := in.Op
	switch {
	case in.Round == isa.RHB:
		return "the architecture does not define the rounding mode rhb"
	case op.Conversion != nil:
		return badConversion(in)
	case op.Class == isa.Reduce:
		if f := in.Dest.File; !f.Scalar() && f != isa.RO && f != isa.Global || in.Dest.Size != 8 {
			return "a reduction writes t, u or an output GGPR, at width d"
		}
	case op.Class == isa.Atomic:
		return badAtomic(in)
	case op.Class == isa.QueuePush || op.Class == isa.QueuePop:
		if !in.Dest.File.Vector() || in.Dest.Size != 8 {
			return op.Name + " writes a vector queue, at width d"
		}
	case op.Class == isa.MaskSelect && s.PerLane(in.Src[0].Reg):
		return fmt.Sprintf("the mask of %s must be p or a scalar register, and %s is per lane", op.Name, in.Src[0].Reg)
	case op.Float():
		for _, o := range in.Src[1:] {
			if o.Type != in.Src[0].Type {
				return mixedFloats(in.Src[0], o)
			}
		}
	case op.Class == isa.Compute && len(op.Args) == 3 && op.Args[1].Kind == isa.ImmediateArg:
		return badField(in)
	}
	return ""
}

func mixedFloats(a, b isa.Operand) string {
	why := fmt.Sprintf("float sources must have one type, and %s is read as %s but %s as %s", a.Reg, a.Type, b.Reg, b.Type)
	if a.Type == isa.FD || b.Type == isa.FD {
		why += "; a source without a type is fd"
	}
	return why
}

func badField(in *isa.Instruction) string {
	m, n, width := in.Imm[0], in.Imm[1], int64(8*in.Src[0].Type.Size())
	if in.Op.Operation != "rev" {
		if m >= width || n > width {
			return fmt.Sprintf("a field of %s from bit %d does not fit a source of %d bits", plural.Count(int(n), "bit"), m, width)
		}
		return ""
	}
	if bits.OnesCount64(uint64(m)) != 1 || bits.OnesCount64(uint64(n)) != 1 || m <= n || m > width {
		return fmt.Sprintf("rev needs powers of two with N < M <= %d, and M is %d and N is %d", width, m, n)
	}
	return ""
}

func badConversion(in *isa.Instruction) string {
	from, to := in.From, in.To
	for _, o := range in.Src {
		if o.Type.Size() != from.Size() {
			return fmt.Sprintf("%s takes %d bits, and %s is read as %s", from.Name, 8*from.Size(), o.Reg, o.Type)
		}
	}
	if d := in.Dest; d.Size != to.Size() && (d.File.Vector() || d.Size != 8) {
		return fmt.Sprintf("%s needs a destination of width %s, not %s", to.Name, isa.WidthName(to.Size()), isa.WidthName(d.Size))
	}
	if given := from.Count * len(in.Src); given != to.Count {
		return fmt.Sprintf("the sources hold %s, and %s holds %d", plural.Count(given, "element"), to.Name, to.Count)
	}
	return ""
}

func badAtomic(in *isa.Instruction) string {
	size, d := in.Op.Size, in.Dest
	switch {
	case in.Src[0].Type.Size() < size:
		return fmt.Sprintf("an atomic of %d bytes cannot take a source of type %s", size, in.Src[0].Type)
	case d.File == isa.NoFile:
	case !d.File.Queue():
		return "an atomic writes a vector queue, t or u"
	case d.Size < size:
		return fmt.Sprintf("an atomic of %d bytes cannot write at width %s", size, isa.WidthName(d.Size))
	}
	return ""
}

// OutOfBody is the exception of a branch that is taken to a place outside its body.
func OutOfBody(target string) *fault.Exception {
	return fault.New(fault.BranchOutOfBody, "the branch goes to %s, which is no instruction of this body", target)
}
