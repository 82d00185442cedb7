package objects

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"go.starlark.net/starlark"

	"example.com/lxsh/machine"
	"example.com/lxsh/machine/isa"
	"example.com/lxsh/starlib/dtype"
	"example.com/lxsh/starlib/internal/arrays"
	"example.com/lxsh/starlib/internal/bind"
	"example.com/lxsh/starlib/internal/positions"
)

func tileMoveMembers() []bind.Member[*Machine] {
	return []bind.Member[*Machine]{
		{Call: (*Machine).tload, Doc: bind.Doc{
			Name: "tload", Params: "(buf, rows, cols, stride=cols, offset=0, pad=None, pitch=cols)",
			Text: "Runs a TLOAD from a region, and returns the tile, which is pushed on T. All numbers count elements of the region's type: " +
				"`offset` to the first, `stride` from row to row in memory, and `pitch` from row to row in the tile. " +
				"`pad` fills the rest of the tile with `\"zero\"`, `\"max\"` or `\"min\"`; without it, the rest is unwritten.",
			Example: "buf = m.mem.alloc(arange(16, u32))\nassert.eq(m.tload(buf, 2, 2, stride=4, offset=5), [5, 6, 9, 10])",
		}},
		{Call: (*Machine).tstore, Doc: bind.Doc{
			Name: "tstore", Params: "(tile, buf, rows, cols, stride=cols, offset=0, pitch=cols)",
			Text:    "Runs a TSTORE to a region. The tile is given like an input of `vpar`, and the numbers are those of `tload`.",
			Example: "buf = m.mem.alloc(u32[6])\nm.tstore(array([1, 2, 3, 4], u32), buf, 2, 2, stride=3)\nassert.eq(buf, [1, 2, 0, 3, 4, 0])",
		}},
	}
}

// rectangle is the part of a region that a tile move reads or writes, in elements.
type rectangle struct {
	buf                region
	rows, cols, offset count
	pitch              positive // 0 means cols
	stride             starlark.Value
}

func (m *Machine) tload(c *bind.Call) (starlark.Value, error) {
	var r rectangle
	var pad starlark.Value
	if err := c.Unpack("buf", &r.buf, "rows", &r.rows, "cols", &r.cols, "stride??", &r.stride, "offset?", &r.offset, "pad??", &pad, "pitch??", &r.pitch); err != nil {
		return nil, err
	}
	b, err := m.moveBlock(isa.TLOAD, &r)
	if err == nil {
		b.Data.Pad, err = toPad(pad)
	}
	if err != nil {
		return nil, c.Errorf("%w", err)
	}
	elem, pitch := r.buf.DType(), cmp.Or(int(r.pitch), int(r.cols))
	b.Outputs = []machine.Output{{Bytes: int64(int(r.rows) * pitch * elem.Size()), Tag: layout{elem, []int{int(r.rows), pitch}}}}
	run, err := m.newLaunch(positions.OfCall(c.Thread)).block(c, b, false)
	if err != nil {
		return nil, err
	}
	return run.out(), nil
}

func (m *Machine) tstore(c *bind.Call) (starlark.Value, error) {
	var r rectangle
	var from starlark.Value
	if err := c.Unpack("tile", &from, "buf", &r.buf, "rows", &r.rows, "cols", &r.cols, "stride??", &r.stride, "offset?", &r.offset, "pitch??", &r.pitch); err != nil {
		return nil, err
	}
	b, err := m.moveBlock(isa.TSTORE, &r)
	if err != nil {
		return nil, c.Errorf("%w", err)
	}
	input, _, err := m.input(from)
	if err != nil {
		return nil, c.Errorf("tile: %w", err)
	}
	b.Inputs = []machine.Input{input}
	_, err = m.newLaunch(positions.OfCall(c.Thread)).block(c, b, false)
	return starlark.None, err
}

// moveBlock returns a tile move that lacks only its tile.
func (m *Machine) moveBlock(kind isa.BlockKind, r *rectangle) (b machine.Block, err error) {
	base, err := r.buf.addressIn(m)
	if err != nil {
		return b, err
	}
	stride := int64(r.cols)
	if r.stride != nil {
		if stride, err = toInt64(r.stride); err != nil {
			return b, fmt.Errorf("stride: %w", err)
		}
	}
	if err := r.check(stride); err != nil {
		return b, err
	}
	size := uint64(r.buf.DType().Size())
	return machine.Block{
		Kind:   kind,
		Bounds: []int64{int64(r.cols), int64(r.rows), cmp.Or(int64(r.pitch), int64(r.cols), 1)},
		Args:   []machine.Binding{{Value: base + uint64(r.offset)*size}, {Value: uint64(stride) * size}},
		Data:   isa.DataAttributes{Type: moveType(r.buf.DType())},
	}, nil
}

// check refuses a rectangle that would leave a slice for the rest of its
// region unnoticed. One that leaves the region is for the machine to fault on.
func (r *rectangle) check(stride int64) error {
	if largest := max(int64(r.rows), int64(r.cols), int64(r.offset), int64(r.pitch), stride); largest > arrays.MaxBytes || stride < -arrays.MaxBytes {
		return errors.New("a size, stride or offset is larger than any region")
	}
	if r.rows == 0 || r.cols == 0 {
		return nil
	}
	reach := int64(r.rows-1) * stride
	first, last := int64(r.offset)+min(reach, 0), int64(r.offset)+max(reach, 0)+int64(r.cols)-1
	start, size := r.buf.Window()
	if first < 0 && start > 0 || last >= int64(r.buf.Len()) && start+size < len(r.buf.core.Bytes()) {
		return fmt.Errorf("the rows span the elements %d to %d, and the slice has %d", first, last, r.buf.Len())
	}
	return nil
}

// moveType returns the name that tile moves have for an element type.
func moveType(t dtype.Type) *isa.ElementType {
	name := t.String()
	if bits, ok := strings.CutPrefix(name, "i"); ok {
		name = "s" + bits
	} else if bits, ok := strings.CutPrefix(name, "f"); ok {
		name = "fp" + bits
	}
	return isa.ParseElementType(name) // every element type has one
}

func toPad(v starlark.Value) (isa.Pad, error) {
	if v == nil {
		return isa.PadNull, nil
	}
	if name, ok := v.(starlark.String); ok {
		pad, err := choose("pad", string(name), "null", "zero", "max", "min")
		return isa.Pad(pad), err
	}
	if zero, _ := starlark.Equal(v, integer(0)); zero {
		return isa.PadZero, nil
	}
	return 0, fmt.Errorf(`pad: got %s, and TLOAD can pad only with "zero", "max" or "min"`, v)
}
