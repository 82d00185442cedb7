package objects

import (
	"fmt"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"example.com/lxsh/internal/plural"
	"example.com/lxsh/machine"
	"example.com/lxsh/machine/fault"
	"example.com/lxsh/starlib/internal/bind"
)

// touch is the bytes that one lane read or wrote.
type touch struct {
	bind.Object
	machine.Touch
	block *machine.Run
}

func (touch) Type() string                               { return touchClass.Name }
func (t touch) Attr(name string) (starlark.Value, error) { return touchClass.Attr(t, name) }
func (touch) AttrNames() []string                        { return touchClass.AttrNames() }

func (t touch) CompareSameType(op syntax.Token, y starlark.Value, _ int) (bool, error) {
	return touchClass.Compare(op, t, y)
}

var touchClass = bind.Class[touch]{
	Doc: bind.Doc{Name: "access", Text: "The bytes that one lane read or wrote, or one range of those of a block without a body."},
	Members: []bind.Member[touch]{
		field("lane", "The lane; None for the scalar lane and for a whole block.", func(t touch) starlark.Value { return indexOrNone(t.Lane) }),
		field("space", "`\"global\"` or `\"tile\"`.", func(t touch) starlark.Value { return str(t.Space.String()) }),
		field("address", "Where the bytes start.", func(t touch) starlark.Value { return unsigned(t.Address) }),
		field("size", "How many there are.", func(t touch) starlark.Value { return integer(t.Size) }),
	},
}

func (t touch) String() string {
	who := "scalar lane"
	if kind := t.block.Kind(); !kind.HasBody() {
		who = kind.String()
	} else if t.Lane != fault.None {
		who = fmt.Sprintf("lane %d", t.Lane)
	}
	return fmt.Sprintf("<%s: %s at %s>", who, plural.Count(t.Size, "byte"), t.block.Binding().Name(t.Space, t.Address))
}
