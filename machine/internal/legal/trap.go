package legal

import (
	"strings"

	"example.com/lxsh/machine/fault"
	"example.com/lxsh/machine/floats"
	"example.com/lxsh/machine/isa"
)

// traps gives the rule of each float flag, in order of precedence.
var traps = [...]struct {
	flag       floats.Flags
	rule       fault.Rule
	what, hint string
}{
	{floats.Invalid, fault.FloatInvalid, "is invalid", "an earlier overflow or division may have made an operand infinite: trap those too"},
	{floats.DivideByZero, fault.FloatDivideByZero, "divides by zero", "mask the lanes whose divisor is 0"},
	{floats.Overflow, fault.FloatOverflow, "overflows", "scale the operands, or compute in a wider type"},
	{floats.Underflow, fault.FloatUnderflow, "underflows", "scale the operands, or compute in a wider type"},
	{floats.Inexact, fault.FloatInexact, "is inexact", "most float results are: trap this only for code that should be exact"},
}

// TrappedFlags returns the float flags whose rules are in a set.
func TrappedFlags(rules fault.Set) (flags floats.Flags) {
	for _, trap := range traps {
		if rules.Has(trap.rule) {
			flags |= trap.flag
		}
	}
	return flags
}

// FloatTrap returns the exception of an instruction that raised these trapped
// flags on these operands, or nil if there are no flags. The operands are the
// arguments of its element function: for a reduction, the value so far and the
// lane's.
func FloatTrap(in *isa.Instruction, flags floats.Flags, operands [3]uint64) *fault.Exception {
	for _, trap := range traps {
		if flags&trap.flag != 0 {
			return fault.New(trap.rule, "%s %s for %s", in.Op.Name, trap.what, operandsText(in, operands)).WithHint("%s", trap.hint)
		}
	}
	return nil
}

func operandsText(in *isa.Instruction, operands [3]uint64) string {
	if in.Op.Class == isa.Reduce {
		t := in.Src[0].Type.Element()
		return t.Text(operands[0]) + " so far and " + in.Src[0].Reg.String() + " = " + t.Text(operands[1])
	}
	var texts []string
	for i, source := range in.Src {
		t := source.Type.Element()
		if in.From != nil {
			t = in.From
		}
		texts = append(texts, source.Reg.String()+" = "+t.Text(operands[i]))
	}
	return strings.Join(texts, ", ")
}
