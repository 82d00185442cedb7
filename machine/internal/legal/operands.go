package legal

import (
	"fmt"
	"math/bits"

	"example.com/lxsh/internal/plural"
	"example.com/lxsh/machine/fault"
	"example.com/lxsh/machine/isa"
)

// operandChecks holds the test that each row of the instruction table names.
// A test says why operands that can be encoded are illegal, or returns "".
var operandChecks = [...]func(*Signature, *isa.Instruction) string{
	isa.AnyOperands:    func(*Signature, *isa.Instruction) string { return "" },
	isa.OneFloatType:   (*Signature).badFloats,
	isa.ConvertedTypes: (*Signature).badConversion,
	isa.FieldInSource:  (*Signature).badField,
	isa.ReversedUnits:  (*Signature).badReversal,
	isa.ScalarMask:     (*Signature).badMask,
	isa.ReducedDest:    (*Signature).badReduction,
	isa.AtomicWidths:   (*Signature).badAtomic,
	isa.QueueDest:      (*Signature).badQueueDest,
}

func (s *Signature) checkOperands(in *isa.Instruction) *fault.Exception {
	if in.Round == isa.RHB {
		return fault.New(fault.BadOperand, "the architecture does not define the rounding mode rhb")
	}
	if why := operandChecks[in.Op.Check](s, in); why != "" {
		return fault.New(fault.BadOperand, "%s", why)
	}
	return nil
}

func (*Signature) badReduction(in *isa.Instruction) string {
	f := in.Dest.File
	if !f.Scalar() && f != isa.RO && f != isa.Global || in.Dest.Size != 8 {
		return "a reduction writes t, u or an output GGPR, at width d"
	}
	return ""
}

func (*Signature) badQueueDest(in *isa.Instruction) string {
	if !in.Dest.File.Vector() || in.Dest.Size != 8 {
		return in.Op.Name + " writes a vector queue, at width d"
	}
	return ""
}

func (s *Signature) badMask(in *isa.Instruction) string {
	if mask := in.Src[0].Reg; s.PerLane(mask) {
		return fmt.Sprintf("the mask of %s must be p or a scalar register, and %s is per lane", in.Op.Name, mask)
	}
	return ""
}

func (*Signature) badFloats(in *isa.Instruction) string {
	for _, o := range in.Src[1:] {
		if o.Type != in.Src[0].Type {
			return mixedFloats(in.Src[0], o)
		}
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

func (*Signature) badField(in *isa.Instruction) string {
	m, n, width := in.Imm[0], in.Imm[1], int64(8*in.Src[0].Type.Size())
	if m >= width || n > width {
		return fmt.Sprintf("a field of %s from bit %d does not fit a source of %d bits", plural.Count(int(n), "bit"), m, width)
	}
	return ""
}

func (*Signature) badReversal(in *isa.Instruction) string {
	m, n, width := in.Imm[0], in.Imm[1], int64(8*in.Src[0].Type.Size())
	if bits.OnesCount64(uint64(m)) != 1 || bits.OnesCount64(uint64(n)) != 1 || m <= n || m > width {
		return fmt.Sprintf("rev needs powers of two with N < M <= %d, and M is %d and N is %d", width, m, n)
	}
	return ""
}

func (*Signature) badConversion(in *isa.Instruction) string {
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

func (*Signature) badAtomic(in *isa.Instruction) string {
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
