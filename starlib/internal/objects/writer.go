package objects

import (
	"slices"

	"go.starlark.net/starlark"

	"example.com/lxsh/machine"
	"example.com/lxsh/machine/fault"
	"example.com/lxsh/machine/trace"
	"example.com/lxsh/starlib/internal/arrays"
	"example.com/lxsh/starlib/internal/bind"
)

func (r Run) writer(c *bind.Call) (starlark.Value, error) {
	span, err := r.unpackElement(c)
	if err != nil {
		return nil, err
	}
	_, _, ok := r.core().Locate(span)
	if !ok || span.Tile != nil && !slices.Contains(r.core().Outputs(), span.Tile) {
		return nil, c.Errorf("the block can write only its machine's memory as it was mapped then, and its own output tiles: ask the run that made this one")
	}
	return r.lastWriter(r.recorder.Of(r.core()), span), nil
}

func (f functionCall) writer(c *bind.Call) (starlark.Value, error) {
	span, err := f.unpackElement(c)
	if err != nil {
		return nil, err
	}
	for _, record := range slices.Backward(f.recorder.Records()) {
		if who := f.lastWriter(record, span); who != starlark.None {
			return who, nil
		}
	}
	return starlark.None, nil
}

// unpackElement reads the arguments of writer, and returns the element's bytes.
func (l *launch) unpackElement(c *bind.Call) (machine.Span, error) {
	var a arrays.Arg
	var index starlark.Int
	if err := c.Unpack("array", &a, "index", &index); err != nil {
		return machine.Span{}, err
	}
	// With only some groups traced, any of the others may have been the last.
	if l.recorder == nil || l.recorder.Groups != nil {
		return machine.Span{}, c.Errorf("it needs a trace of every group, from trace=True; why(array, index) needs none")
	}
	span, err := elementSpan(a.Array, index)
	if err != nil {
		return machine.Span{}, c.Errorf("%w", err)
	}
	return span, nil
}

// elementSpan returns the bytes of one element of a region or a tile.
func elementSpan(a *arrays.Array, index starlark.Value) (machine.Span, error) {
	i, err := a.Locate(index)
	if err != nil {
		return machine.Span{}, err
	}
	element, _ := arrays.From(a.Slice(i, i+1, 1))
	spans, err := spansOf(element)
	if err != nil {
		return machine.Span{}, err
	}
	return spans[0], nil
}

// lastWriter returns the site in one block that last wrote a span, or None.
func (l *launch) lastWriter(record *trace.Record, span machine.Span) starlark.Value {
	space, addr, ok := record.Run().Locate(span)
	if !ok {
		return starlark.None
	}
	index, lane, ok := record.LastWriter(space, addr, span.Size)
	if !ok {
		return starlark.None
	}
	e := event{record: record, inRecord: index}.core()
	return site{launch: l, Site: fault.Site{Group: e.Group, Lane: lane, Place: machine.PlaceOf(nil, e.Instruction), Instruction: e.Instruction.Text}}
}
