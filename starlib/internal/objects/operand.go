package objects

import (
	"fmt"

	"go.starlark.net/starlark"

	"example.com/lxsh/internal/plural"
	"example.com/lxsh/machine"
	"example.com/lxsh/starlib/dtype"
	"example.com/lxsh/starlib/internal/arrays"
	"example.com/lxsh/starlib/internal/display"
)

func (r register) number(bits uint64) starlark.Value { return arrays.Number(r.Elem, bits) }

// encode returns the bits of a number. A whole word takes either sign, as a GGPR does.
func (r register) encode(v starlark.Value) (uint64, error) {
	if _, isBool := v.(starlark.Bool); isBool || r.Elem == dtype.U64 {
		return toWord(v)
	}
	if _, isFloat := v.(starlark.Float); isFloat && !r.Elem.IsFloat() {
		return 0, fmt.Errorf("got the float %s for the integer type %s: name a float type, as in %s.fs", v, r.Operand.Type, r.Operand.Reg)
	}
	return arrays.Encode(r.Elem, v)
}

// encodeAll takes one number, or a sequence with one for each lane.
func (r register) encodeAll(v starlark.Value) ([]uint64, error) {
	seq, ok := arrays.AsSequence(v)
	switch {
	case !ok:
		seq = starlark.Tuple{v}
	case !r.PerLane:
		return nil, fmt.Errorf("%s takes one number, not a sequence", r.Operand.Reg)
	case seq.Len() != len(r.Values):
		return nil, fmt.Errorf("got %s for %s", plural.Count(seq.Len(), "value"), plural.Count(len(r.Values), "lane"))
	}
	values := make([]uint64, seq.Len())
	for i := range values {
		var err error
		values[i], err = r.encode(seq.Index(i))
		if err != nil {
			return nil, err
		}
	}
	return values, nil
}

// register is a group's register, as scripts read and write it.
type register struct{ display.Register }

func readRegister(g *machine.Group, name string) (register, error) {
	r, err := display.ReadRegister(g, name)
	return register{r}, err
}
