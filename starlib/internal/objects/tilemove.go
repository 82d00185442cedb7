package objects

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"go.starlark.net/starlark"

	"example.com/lxsh/internal/tilelayout"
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
			Name: "tload", Params: `(buf, rows, cols, stride=cols, offset=0, pad=None, pitch=cols, layout="ND")`,
			Text: "Runs a TLOAD from a region, and returns the tile, which is pushed on T. All numbers count elements of the region's type: " +
				"`offset` to the first, `stride` from row to row in memory, and `pitch` from row to row in the tile. " +
				"`pad` fills the rest of the tile with `\"zero\"`, `\"max\"` or `\"min\"`; without it, the rest is unwritten.\n\n" +
				"`layout` is the tile's order: `\"ND\"`, `\"DN\"`, `\"NZ\"`, `\"ZN\"`, `\"ZZ\"` or `\"NN\"`. The last four get room for whole fractals. " +
				"Memory is row-major, unless `layout` names both sides, as `\"DN2ZN\"` does; `stride` then leads from column to column.",
			Example: "buf = m.mem.alloc(arange(16, u32))\nassert.eq(m.tload(buf, 2, 2, stride=4, offset=5), [5, 6, 9, 10])\n" +
				"t = m.tload(buf, 2, 3, layout=\"ZN\")\nassert.eq((t.tolist(), t.raw.view(u32)[:2]), ([[0, 1, 2], [3, 4, 5]], [0, 3]))",
		}},
		{Call: (*Machine).tstore, Doc: bind.Doc{
			Name: "tstore", Params: "(tile, buf, rows, cols, stride=cols, offset=0, pitch=cols, layout=tile.layout)",
			Text: "Runs a TSTORE to a region. The tile is given like an input of `vpar`, and the numbers are those of `tload`. " +
				"It must hold the region's type, or bare bytes as `tile.raw` does.\n\n" +
				"`layout` is the tile's order, or both sides as in `\"NZ2DN\"`. A tile that has a layout brings its own `layout` and `pitch`, so fewer rows or columns than it has are its top left corner.",
			Example: "buf = m.mem.alloc(u32[6])\nm.tstore(array([1, 2, 3, 4], u32), buf, 2, 2, stride=3)\nassert.eq(buf, [1, 2, 0, 3, 4, 0])",
		}},
	}
}

// rectangle is the part of a region that a tile move reads or writes, in elements.
type rectangle struct {
	buf                region
	rows, cols, offset count
	// pitch is 0 and stride is nil where the script gave none.
	pitch  positive
	stride starlark.Value
	// inMemory and inTile are the orders of the move's two sides.
	inMemory, inTile isa.Order
}

func (m *Machine) tload(c *bind.Call) (starlark.Value, error) {
	var r rectangle
	var pad starlark.Value
	var orders string
	if err := c.Unpack("buf", &r.buf, "rows", &r.rows, "cols", &r.cols, "stride??", &r.stride, "offset?", &r.offset,
		"pad??", &pad, "pitch??", &r.pitch, "layout??", &orders); err != nil {
		return nil, err
	}
	b, err := m.loadBlock(&r, orders, pad)
	if err != nil {
		return nil, c.Errorf("%w", err)
	}
	run, err := m.newLaunch(positions.OfCall(c.Thread)).block(c, b, false)
	if err != nil {
		return nil, err
	}
	return run.out(), nil
}

func (m *Machine) loadBlock(r *rectangle, orders string, pad starlark.Value) (b machine.Block, err error) {
	if err := r.setOrders(isa.TLOAD, orders); err != nil {
		return b, err
	}
	b, err = m.moveBlock(isa.TLOAD, r)
	if err != nil {
		return b, err
	}
	b.Data.Layout = isa.Layout{From: r.inMemory, To: r.inTile}
	b.Outputs = []machine.Output{matrixOutput(r.inTile, r.buf.DType(), int(r.rows), int(r.cols), int(r.pitch))}
	b.Data.Pad, err = toPad(pad)
	return b, err
}

func (m *Machine) tstore(c *bind.Call) (starlark.Value, error) {
	var r rectangle
	var from starlark.Value
	var orders string
	if err := c.Unpack("tile", &from, "buf", &r.buf, "rows", &r.rows, "cols", &r.cols, "stride??", &r.stride, "offset?", &r.offset,
		"pitch??", &r.pitch, "layout??", &orders); err != nil {
		return nil, err
	}
	b, err := m.storeBlock(&r, orders, from)
	if err != nil {
		return nil, c.Errorf("%w", err)
	}
	_, err = m.newLaunch(positions.OfCall(c.Thread)).block(c, b, false)
	return starlark.None, err
}

func (m *Machine) storeBlock(r *rectangle, orders string, from starlark.Value) (b machine.Block, err error) {
	input, elem, err := m.input(from)
	if err != nil {
		return b, fmt.Errorf("tile: %w", err)
	}
	if want := r.buf.DType(); elem != want && elem != 0 && elem != dtype.U8 {
		return b, fmt.Errorf("the tile holds %s and the region %s, and TSTORE copies bits without converting them: "+
			"tile.to(%[2]s) converts the values, and tile.view(%[2]s) keeps the bits", elem, want)
	}
	var note tilelayout.Note
	if t := cmp.Or(input.Tile, m.core.Tile(input.Ref)); t != nil {
		note = noteOf(t)
	}
	r.inTile = note.Order
	if err := r.setOrders(isa.TSTORE, orders); err != nil {
		return b, err
	}
	// A row-major tile may also be stored in a shape that does not fit inside its own.
	isCorner := int(r.rows) <= note.ValidRows && int(r.cols) <= note.Cols
	if r.pitch == 0 && (note.Order != isa.ND || isCorner) {
		r.pitch = positive(note.Cols)
	}
	// The machine raises for a wrong fractal order, but trusts these two.
	if note.Known() && note.Order != r.inTile && !r.inTile.Fractal() {
		return b, fmt.Errorf("the tile's layout is %s, not %s: leave layout out to store its matrix, or give tile.raw to store its bytes", note.Order, r.inTile)
	}
	b, err = m.moveBlock(isa.TSTORE, r)
	b.Inputs, b.Data.Layout = []machine.Input{input}, isa.Layout{From: r.inTile, To: r.inMemory}
	return b, err
}

// setOrders reads a layout, which is the tile's order or both sides' with a 2
// between them. An empty one changes nothing.
func (r *rectangle) setOrders(kind isa.BlockKind, text string) (err error) {
	if text == "" {
		return nil
	}
	inTile, inMemory, both := strings.Cut(text, "2")
	if !both {
		inMemory = isa.ND.String()
	} else if kind == isa.TLOAD {
		inTile, inMemory = inMemory, inTile
	}
	r.inTile, err = toOrder(inTile)
	if err != nil {
		return err
	}
	r.inMemory, err = toOrder(inMemory)
	if err == nil && (r.inMemory.Fractal() || r.inMemory == isa.DN && r.inTile == isa.DN) {
		return fmt.Errorf("%s has no layout %s: memory is ND, or DN when the tile is not", kind, text)
	}
	return err
}

// moveBlock returns a tile move that lacks only its tile and its layout.
func (m *Machine) moveBlock(kind isa.BlockKind, r *rectangle) (b machine.Block, err error) {
	base, err := r.buf.addressIn(m)
	if err != nil {
		return b, err
	}
	lines, length := int64(r.rows), int64(r.cols)
	if r.inMemory == isa.DN {
		lines, length = length, lines
	}
	stride := length
	if r.stride != nil {
		stride, err = toInt64(r.stride)
		if err != nil {
			return b, fmt.Errorf("stride: %w", err)
		}
	}
	if err := r.check(lines, length, stride); err != nil {
		return b, err
	}
	elem := r.buf.DType()
	size, room := uint64(elem.Size()), matrixLayout(r.inTile, elem, int(r.rows), int(r.cols), int(r.pitch))
	return machine.Block{
		Kind:   kind,
		Bounds: []int64{int64(r.cols), int64(r.rows), int64(room.Cols)},
		Args:   []machine.Binding{{Value: base + uint64(r.offset)*size}, {Value: uint64(stride) * size}},
		Data:   isa.DataAttributes{Type: room.Type},
	}, nil
}

// check refuses lines in memory that would leave a slice for the rest of its
// region unnoticed. Those that leave the region are for the machine to fault on.
func (r *rectangle) check(lines, length, stride int64) error {
	if max(lines, length, int64(r.offset), int64(r.pitch), stride) > arrays.MaxBytes || stride < -arrays.MaxBytes {
		return errors.New("a size, stride or offset is larger than any region")
	}
	if lines == 0 || length == 0 {
		return nil
	}
	reach := (lines - 1) * stride
	first, last := int64(r.offset)+min(reach, 0), int64(r.offset)+max(reach, 0)+length-1
	start, size := r.buf.Window()
	if first < 0 && start > 0 || last >= int64(r.buf.Len()) && start+size < r.buf.core.Size() {
		return fmt.Errorf("the rows span the elements %d to %d, and the slice has %d", first, last, r.buf.Len())
	}
	return nil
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
