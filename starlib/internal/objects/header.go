package objects

import (
	"fmt"
	"slices"

	"go.starlark.net/starlark"

	"example.com/lxsh/internal/tilespace"
	"example.com/lxsh/internal/wrap"
	"example.com/lxsh/machine"
	"example.com/lxsh/machine/isa"
	"example.com/lxsh/starlib/internal/bind"
	"example.com/lxsh/starlib/internal/display"
)

// header is a block's header as the machine read it.
type header struct {
	bind.Object
	launch *launch
	block  *machine.Run
}

func (header) Type() string                               { return headerClass.Name }
func (h header) Attr(name string) (starlark.Value, error) { return headerClass.Attr(h, name) }
func (header) AttrNames() []string                        { return headerClass.AttrNames() }

var headerClass = bind.Class[header]{
	Doc: bind.Doc{Name: "header", Text: "A block's kind, bounds and bindings, with the values that they had when it started."},
	Members: []bind.Member[header]{
		field("kind", "Such as `\"VPAR\"`, `\"STD\"` or `\"TLOAD\"`.", func(h header) starlark.Value { return str(h.block.Kind().String()) }),
		field("lb", "The three loop bounds.", func(h header) starlark.Value {
			lb := h.block.Block().Bounds
			return starlark.Tuple{starlark.MakeInt64(lb[0]), starlark.MakeInt64(lb[1]), starlark.MakeInt64(lb[2])}
		}),
		field("dr", "Whether the iterations are laid end to end before they are cut into groups.", func(h header) starlark.Value { return starlark.Bool(h.block.Block().DR) }),
		field("vs", "The number of vector registers, 8 or 16.", func(h header) starlark.Value { return integer(h.vs()) }),
		field("inputs", "The input tiles.", func(h header) starlark.Value { return bind.FrozenList(h.inputs(), boundTile.value) }),
		field("outputs", "The output tiles, without a stack.", func(h header) starlark.Value { return bind.FrozenList(h.outputs(), boundTile.value) }),
		field("stack", "The bytes of stack that each group has, or 0.", func(h header) starlark.Value { return starlark.MakeInt64(h.stack()) }),
		field("args", "The values of `ri0`, `ri1` and so on.", func(h header) starlark.Value {
			return bind.FrozenList(h.block.Block().Args, func(b machine.Binding) starlark.Value { return unsigned(b.Value) })
		}),
		field("results", "The names of the output GGPRs.", func(h header) starlark.Value {
			return bind.FrozenList(h.block.Block().Results, func(b machine.Binding) starlark.Value { return str(b.Reg.String()) })
		}),
		field("line", "Its line in a program, or None.", func(h header) starlark.Value {
			if written := h.block.Header(); written != nil {
				return integer(written.Line)
			}
			return starlark.None
		}),
		sourceField("it", header.label),
	},
}

func (h header) label() string {
	if written := h.block.Header(); written != nil {
		return h.launch.source.Label(written.Line)
	}
	return h.launch.source.Label(0)
}

func (h header) vs() int {
	if h.block.Block().VS8 {
		return 8
	}
	return 16
}

func (h header) stack() int64 {
	for _, o := range h.block.Block().Outputs {
		if o.Queue == isa.QueueS {
			return o.Bytes
		}
	}
	return 0
}

// boundTile is a tile with the name by which a body reaches it.
type boundTile struct {
	tile
	slot string
}

func (b boundTile) value() starlark.Value { return b.tile }

func (h header) inputs() (bound []boundTile) {
	for i, core := range h.block.Inputs() {
		t := h.launch.m.tile(core)
		if core.Tag == nil && i < len(h.launch.inputTypes) {
			t.Array = layout{elem: h.launch.inputTypes[i]}.over(tileStorage{core}, core.Length())
		}
		bound = append(bound, boundTile{t, tilespace.SlotName(i, false)})
	}
	return bound
}

func (h header) outputs() (bound []boundTile) {
	binding := h.block.Binding()
	for _, core := range h.block.Outputs() {
		name := "out" // a tile move has no body to name it
		if slot := slices.Index(binding.Tiles[:], core); slot >= 0 {
			name = tilespace.SlotName(slot, binding.Stack)
		}
		bound = append(bound, boundTile{h.launch.m.tile(core), name})
	}
	return bound
}

func (h header) String() string {
	b := h.block.Block()
	title := fmt.Sprintf("%s <LB0:%d, LB1:%d, LB2:%d", b.Kind, b.Bounds[0], b.Bounds[1], b.Bounds[2])
	if b.VS8 {
		title += ", VS8"
	}
	if b.DR {
		title += ", DR"
	}
	title += ">"
	argument := "ri"
	if !b.Kind.HasBody() { // Its operands are more than its bounds, and no body names them.
		argument = "arg"
		if b.Header != nil {
			title = b.Header.String()
		}
	}
	var rows [][]string
	for _, t := range slices.Concat(h.inputs(), h.outputs()) {
		rows = append(rows, []string{"  " + t.slot, fmt.Sprintf("%s in %s", t.Spec(), isa.SizeText(int64(t.core.Size()))), t.name()})
	}
	if size := h.stack(); size != 0 {
		rows = append(rows, []string{"  ts", isa.SizeText(size) + " for each group"})
	}
	rows = slices.Concat(rows, bindingRows(argument, "", b.Args), bindingRows("ro", "from ", b.Results))
	if len(rows) == 0 {
		return title
	}
	return title + "\n" + wrap.Table(rows)
}

func bindingRows(file, before string, bindings []machine.Binding) (rows [][]string) {
	for i, b := range bindings {
		row := []string{fmt.Sprintf("  %s%d", file, i), before + display.Word(b.Value)}
		if b.Reg != 0 {
			row = append(row, b.Reg.String())
		}
		rows = append(rows, row)
	}
	return rows
}
