package objects

import (
	"errors"
	"fmt"

	"go.starlark.net/starlark"

	"example.com/lxsh/internal/plural"
	"example.com/lxsh/machine/memory"
	"example.com/lxsh/starlib/internal/bind"
)

// fifo is a hardware queue. It is a sequence of the words that it holds.
type fifo struct {
	bind.Object
	m    *Machine
	core memory.FIFO
}

func (fifo) Type() string                               { return fifoClass.Name }
func (f fifo) Attr(name string) (starlark.Value, error) { return fifoClass.Attr(f, name) }
func (fifo) AttrNames() []string                        { return fifoClass.AttrNames() }
func (f fifo) words() *starlark.List                    { return bind.FrozenList(f.core.Words(), unsigned) }
func (f fifo) Len() int                                 { return len(f.core.Words()) }
func (f fifo) Index(i int) starlark.Value               { return unsigned(f.core.Words()[i]) }
func (f fifo) Iterate() starlark.Iterator               { return f.words().Iterate() }

var fifoClass = bind.Class[fifo]{
	Doc: bind.Doc{
		Name: "fifo", Text: "A hardware queue of 64-bit words. `list(q)` gives what it holds, oldest first. In `args` or a register it stands for its address.",
		Example: "q = m.fifo(8)\nm.mseq(\"v.qpush ri0.ud, lc0.uh, ->vt.d\", lb=3, args=[q])\nassert.eq(list(q), [0, 1, 2])",
	},
	Members: []bind.Member[fifo]{
		field("addr", "The address that names it.", func(f fifo) starlark.Value { return unsigned(f.core.Addr()) }),
		field("slots", "How many words it can hold.", func(f fifo) starlark.Value { return integer(f.core.Slots()) }),
	},
}

func (m *Machine) newFIFO(c *bind.Call) (starlark.Value, error) {
	var slots count
	if err := c.Unpack("slots", &slots); err != nil {
		return nil, err
	}
	core, err := m.core.Memory().NewFIFO(int(slots))
	if err != nil {
		return nil, c.Errorf("%w", err)
	}
	return fifo{m: m, core: core}, nil
}

func (f fifo) addressIn(m *Machine) (uint64, error) {
	switch {
	case f.m.core != m.core:
		return 0, errors.New("the FIFO belongs to another machine")
	case f.core.Freed():
		return 0, errors.New("the FIFO went when the machine was reset")
	}
	return f.core.Addr(), nil
}

func (f fifo) String() string {
	if f.core.Freed() {
		return fmt.Sprintf("<fifo at %#x, gone since the machine was reset>", f.core.Addr())
	}
	return fmt.Sprintf("<fifo at %#x, %d of %s: %s>", f.core.Addr(), f.Len(), plural.Count(f.core.Slots(), "slot"), f.words())
}
