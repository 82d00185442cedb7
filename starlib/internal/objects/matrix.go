package objects

import (
	"cmp"
	"errors"
	"fmt"

	"go.starlark.net/starlark"

	"example.com/lxsh/machine"
	"example.com/lxsh/machine/isa"
	"example.com/lxsh/machine/memory"
	"example.com/lxsh/starlib/dtype"
	"example.com/lxsh/starlib/internal/arrays"
	"example.com/lxsh/starlib/internal/bind"
	"example.com/lxsh/starlib/internal/positions"
)

func matrixMembers() []bind.Member[*Machine] {
	return []bind.Member[*Machine]{
		{Call: (*Machine).matmul, Doc: bind.Doc{
			Name: "matmul", Params: "(a, b, accumulate=False, bias=None)",
			Text: "Runs a TMATMUL, which leaves the product of `a` and `b` in `m.acc`. Each is a two-dimensional array, " +
				"or a tile that is laid out already: `a` as `\"NZ\"` and `b` as `\"ZN\"`. The tiles are not released.\n\n" +
				"Floats of any types are summed as `f32`, and integers as `i32`, or as `u32` if both are unsigned. " +
				"Each sum starts at 0, with `accumulate` at what `m.acc` held, or at its column's value in `bias`, which has the type of the sums.",
			Example: "m.matmul(array([[1, 2], [3, 4]], f16), array([[5], [6]], f16))\nassert.eq(m.acc.tolist(), [[17], [39]])",
		}},
		{Call: (*Machine).acccvt, Doc: bind.Doc{
			Name: "acccvt", Params: `(dtype=m.acc.dtype, layout="ND", scale=None, rm="rne", sat=False, maxima=False)`,
			Text: "Runs an ACCCVT, which empties `m.acc` into a new tile on T, and returns the tile. Each element is multiplied by `scale`, " +
				"and then converted with the rounding mode `rm`, and with `sat` held to the type's range. With `layout=\"NZ\"` the tile can be the next `a`.\n\n" +
				"With `maxima` it returns two tiles, and the second, on U, holds each row's maximum. That needs the layout `\"ND\"` or `\"DN\"`.",
			Example: "m.matmul(array([[1, 2], [3, 4]], i8), array([[50], [6]], i8))\nassert.eq(m.acccvt(i8, sat=True), [62, 127])",
		}},
		field("acc", "What the accumulator ACC holds now, as a read-only array with its shape, or None if it is empty.", (*Machine).acc),
	}
}

func (m *Machine) acc() starlark.Value {
	acc, full := m.core.ACC()
	if !full {
		return starlark.None
	}
	data := memory.BytesOf(acc.Values)
	return layout{scriptType(acc.Type), []int{acc.Rows, acc.Cols}}.over(accStorage{&data}, len(data))
}

// accStorage is an [arrays.Storage] over a copy of ACC.
type accStorage struct{ data *[]byte }

func (s accStorage) Bytes() []byte         { return *s.data }
func (accStorage) Readable() error         { return nil }
func (accStorage) Unwritten(int, int) bool { return false }

func (accStorage) Write(int, []byte) error {
	return errors.New("m.acc is read-only, since only a multiply fills it: change a copy() of it")
}

// factor is one side of a multiply.
type factor struct {
	input      machine.Input
	elem       *isa.ElementType
	rows, cols int
}

// toFactor takes a tile that has a layout as it is, so that the machine raises
// if that is the wrong one. It lays out any other matrix in the given order.
func toFactor(v starlark.Value, order isa.Order) (factor, error) {
	if t, ok := v.(tile); ok {
		if note := noteOf(t.core); note.Known() {
			return factor{machine.Input{Tile: t.core}, note.Type, note.ValidRows, note.ValidCols}, nil
		}
	}
	a, ok := arrays.From(v)
	if !ok {
		return factor{}, fmt.Errorf("got %s, want a two-dimensional array, or a tile from m.tload(..., layout=%q)", v.Type(), order)
	}
	shape := a.Shape()
	if len(shape) != 2 {
		return factor{}, fmt.Errorf("got the shape %s, want rows and columns: reshape(rows, cols) gives them", arrays.ShapeText(shape))
	}
	rows, cols, size := shape[0], shape[1], a.DType().Size()
	l := matrixLayout(order, a.DType(), rows, cols, 0)
	if tileSize(l) > memory.MaxTileSize {
		return factor{}, fmt.Errorf("%d x %d %s need a tile of %s in whole fractals, and a tile holds at most %s: gemm in @lxsh//matrix.star takes any size",
			rows, cols, a.DType(), isa.SizeText(tileSize(l)), isa.SizeText(memory.MaxTileSize))
	}
	rowMajor, err := a.Packed()
	if err != nil {
		return factor{}, err
	}
	data := make([]byte, tileSize(l))
	l = l.Fitted(l.Cols, int64(len(data)))
	for n := range rows * cols {
		copy(data[l.Offset(n/cols, n%cols):], rowMajor[n*size:][:size])
	}
	return factor{machine.Input{Data: data}, l.Type, rows, cols}, nil
}

func (m *Machine) matmul(c *bind.Call) (starlark.Value, error) {
	var left, right starlark.Value
	var accumulate bool
	var bias arrays.Arg
	if err := c.Unpack("a", &left, "b", &right, "accumulate?", &accumulate, "bias??", &bias); err != nil {
		return nil, err
	}
	block, err := multiplyBlock(left, right)
	switch {
	case err != nil:
	case accumulate && bias.Array != nil:
		err = errors.New("a sum starts at a bias or at what ACC held, not both: give the bias to the first multiply")
	case accumulate:
		block.Kind = isa.TMATMULAcc
	case bias.Array != nil:
		err = addBias(&block, bias.Array)
	}
	if err != nil {
		return nil, c.Errorf("%w", err)
	}
	_, err = m.newLaunch(positions.OfCall(c.Thread)).block(c, block, false)
	return starlark.None, err
}

func multiplyBlock(left, right starlark.Value) (block machine.Block, err error) {
	a, err := toFactor(left, isa.NZ)
	if err != nil {
		return block, fmt.Errorf("a: %w", err)
	}
	b, err := toFactor(right, isa.ZN)
	if err != nil {
		return block, fmt.Errorf("b: %w", err)
	}
	// A packed element holds several values along k.
	if a.cols*a.elem.Count != b.rows*b.elem.Count {
		return block, fmt.Errorf("a is %d x %d and b is %d x %d, but b must have a row for each column of a",
			a.rows, a.cols*a.elem.Count, b.rows*b.elem.Count, b.cols)
	}
	return machine.Block{
		Kind:    isa.TMATMUL,
		Bounds:  []int64{int64(a.rows), int64(b.cols), int64(a.cols)},
		Inputs:  []machine.Input{a.input, b.input},
		Data:    isa.DataAttributes{Type: a.elem, Second: b.elem},
		AccSize: min(memory.TileSizeFor(int64(a.rows*b.cols*dtype.F32.Size())), memory.MaxTileSize),
	}, nil
}

func addBias(block *machine.Block, bias *arrays.Array) error {
	want := scriptType(isa.ProductType(block.Data.Type, block.Data.Second))
	if bias.DType() != want || int64(bias.Len()) != block.Bounds[1] {
		return fmt.Errorf("bias: got %s, want %s, with a value for each column of b", bias.Spec(), arrays.Spec{Elem: want, Len: int(block.Bounds[1])})
	}
	row, err := tileOf(bias)
	if err != nil {
		return fmt.Errorf("bias: %w", err)
	}
	block.Kind, block.Inputs = isa.TMATMULBias, append(block.Inputs, machine.Input{Tile: row})
	return nil
}

// accCall is the arguments of m.acccvt.
type accCall struct {
	elem        arrays.DType
	order, rm   string
	scale       starlark.Value
	sat, maxima bool
}

func (m *Machine) acccvt(c *bind.Call) (starlark.Value, error) {
	call := accCall{order: "ND", rm: "rne"}
	if err := c.Unpack("dtype??", &call.elem, "layout??", &call.order, "scale??", &call.scale, "rm??", &call.rm, "sat?", &call.sat, "maxima?", &call.maxima); err != nil {
		return nil, err
	}
	block, err := m.accBlock(&call)
	if err != nil {
		return nil, c.Errorf("%w", err)
	}
	run, err := m.newLaunch(positions.OfCall(c.Thread)).block(c, block, false)
	if err != nil {
		return nil, err
	}
	if call.maxima {
		return starlark.Tuple{run.out(), m.tile(run.core().Outputs()[1])}, nil
	}
	return run.out(), nil
}

func (m *Machine) accBlock(call *accCall) (block machine.Block, err error) {
	order, err := toOrder(call.order)
	if err != nil {
		return block, err
	}
	mode, err := choose("rounding mode", call.rm, "rne", "rtz", "rdn", "rup", "rna", "rto")
	if err != nil {
		return block, err
	}
	acc, full := m.core.ACC()
	held := dtype.F32 // If ACC is empty, any type will do: the machine raises.
	if full {
		held = scriptType(acc.Type)
	}
	elem := cmp.Or(call.elem.Elem, held)
	block = machine.Block{
		Kind:    isa.ACCCVT,
		Bounds:  []int64{int64(acc.Rows), int64(acc.Cols)},
		Outputs: []machine.Output{matrixOutput(order, elem, acc.Rows, acc.Cols, 0)},
		Data: isa.DataAttributes{
			Layout: isa.Layout{From: isa.NZ, To: order}, Type: held.Element(), Second: elem.Element(), Round: isa.RNE + isa.Rounding(mode), Sat: call.sat,
		},
	}
	if order == isa.NZ {
		block.Data.Layout = isa.Layout{Canon: true}
	}
	if call.maxima {
		if order.Fractal() {
			return block, fmt.Errorf("the architecture gives the rows' maxima only with the layouts ND and DN, not %s", order)
		}
		block.Outputs = append(block.Outputs, machine.Output{Queue: isa.QueueU, Bytes: int64(acc.Rows * elem.Size()), Tag: layout{elem: elem}})
	}
	if call.scale != nil {
		bits, err := arrays.Encode(held, call.scale)
		if err != nil {
			return block, fmt.Errorf("scale: %w", err)
		}
		block.Args = []machine.Binding{{Value: bits}}
	}
	return block, nil
}
