package objects

import (
	"fmt"

	"go.starlark.net/starlark"

	"example.com/lxsh/internal/plural"
	"example.com/lxsh/machine"
	"example.com/lxsh/machine/isa"
	"example.com/lxsh/starlib/dtype"
	"example.com/lxsh/starlib/internal/arrays"
)

var elementTypes = [...]dtype.Type{
	isa.UB: dtype.U8, isa.UH: dtype.U16, isa.UW: dtype.U32, isa.UD: dtype.U64,
	isa.SB: dtype.I8, isa.SH: dtype.I16, isa.SW: dtype.I32, isa.SD: dtype.I64,
	isa.FH: dtype.F16, isa.BF: dtype.BF16, isa.FS: dtype.F32, isa.FD: dtype.F64, isa.FB: dtype.E4M3, isa.FLB: dtype.E5M2,
}

// register is what a group's register holds, and the type to read it as.
type register struct {
	operand isa.Operand
	elem    dtype.Type
	perLane bool
	values  []uint64
}

func readRegister(g *machine.Group, name string) (r register, err error) {
	if r.operand, err = g.Operand(name); err != nil {
		return r, err
	}
	if o := r.operand; o.Modifier != 0 || o.Shift != 0 {
		return r, fmt.Errorf("%s: name only the register and its type", name)
	}
	regs, _ := g.Registers() // Operand has seen that there are some
	r.elem, r.perLane = elementTypes[r.operand.Type], regs.PerLane(r.operand.Reg)
	r.values, err = regs.Read(r.operand)
	return r, err
}

func (r register) number(bits uint64) starlark.Value { return arrays.Number(r.elem, bits) }

// lane returns what one lane sees.
func (r register) lane(i int) uint64 {
	if !r.perLane {
		i = 0
	}
	return r.values[i]
}

// encode returns the bits of a number. A whole word takes either sign, as a GGPR does.
func (r register) encode(v starlark.Value) (uint64, error) {
	if _, isBool := v.(starlark.Bool); isBool || r.elem == dtype.U64 {
		return toWord(v)
	}
	if _, isFloat := v.(starlark.Float); isFloat && !r.elem.IsFloat() {
		return 0, fmt.Errorf("got the float %s for the integer type %s: name a float type, as in %s.fs", v, r.operand.Type, r.operand.Reg)
	}
	return arrays.Encode(r.elem, v)
}

// encodeAll takes one number, or a sequence with one for each lane.
func (r register) encodeAll(v starlark.Value) ([]uint64, error) {
	seq, ok := arrays.AsSequence(v)
	switch {
	case !ok:
		seq = starlark.Tuple{v}
	case !r.perLane:
		return nil, fmt.Errorf("%s takes one number, not a sequence", r.operand.Reg)
	case seq.Len() != len(r.values):
		return nil, fmt.Errorf("got %s for %s", plural.Count(seq.Len(), "value"), plural.Count(len(r.values), "lane"))
	}
	values := make([]uint64, seq.Len())
	for i := range values {
		var err error
		if values[i], err = r.encode(seq.Index(i)); err != nil {
			return nil, err
		}
	}
	return values, nil
}

// text returns one of its values as it prints.
func (r register) text(bits uint64) string {
	if r.elem.Size() == 8 && !r.elem.IsFloat() {
		if r.elem.Signed() && int64(bits) < 0 {
			return fmt.Sprint(int64(bits))
		}
		return wordText(bits)
	}
	return r.elem.Text(bits & r.elem.Mask())
}
