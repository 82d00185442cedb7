package objects

import (
	"fmt"

	"go.starlark.net/starlark"

	"example.com/lxsh/internal/wrap"
	"example.com/lxsh/starlib/internal/bind"
	"example.com/lxsh/starlib/internal/display"
)

var lanesDoc = bind.Doc{Name: "lanes", Text: "A group's lanes, to index, slice and loop over. It prints as a table with a column for each live vector register."}

// lanes is the collection of a group's lanes.
type lanes struct{ group group }

func (lanes) className() string             { return lanesDoc.Name }
func (ls lanes) item(id int) starlark.Value { return lane{group: ls.group, id: id} }

func (ls lanes) describe(s sequence) string {
	g := &ls.group.view
	live := display.LiveVectors(g)
	rows := [][]string{{"lane", "lc", "p"}}
	for _, r := range live {
		rows[0] = append(rows[0], r.Operand.String())
	}
	for i := range s.n {
		l := lane{group: ls.group, id: s.id(i)}
		row := []string{fmt.Sprint(l.id), counters(g, l.id).String(), l.maskText()}
		for _, r := range live {
			row = append(row, r.Text(r.Lane(l.id)))
		}
		rows = append(rows, row)
	}
	return wrap.Table(rows)
}

// lane is a live view of one vector lane.
type lane struct {
	bind.Object
	group group
	id    int
}

func (lane) Type() string                               { return laneClass.Name }
func (l lane) Attr(name string) (starlark.Value, error) { return laneClass.Attr(l, name) }
func (lane) AttrNames() []string                        { return laneClass.AttrNames() }

var laneClass = bind.Class[lane]{
	Doc: bind.Doc{Name: "lane", Text: "A live view of one lane of a group."},
	Members: []bind.Member[lane]{
		field("id", "Its number in the group, from 0.", func(l lane) starlark.Value { return integer(l.id) }),
		field("lc", "Its loop counters, as `(lc0, lc1, lc2)`.", func(l lane) starlark.Value { return counters(&l.group.view, l.id) }),
		fallible("active", "Whether its bit in the mask is set.", func(l lane) (starlark.Value, error) {
			on, err := l.active()
			return starlark.Bool(on), err
		}),
		field("group", "Its group.", func(l lane) starlark.Value { return l.group }),
		{Call: lane.reg, Doc: bind.Doc{Name: "reg", Params: "(name)", Text: "Returns the number that this lane sees in a register, such as `\"vt#1.sw\"`."}},
		{Call: lane.setReg, Doc: bind.Doc{Name: "set_reg", Params: "(name, value)", Text: "Changes this lane of a vector register, while the run is paused."}},
	},
}

func (l lane) active() (bool, error) {
	p, err := l.group.view.P()
	return p>>l.id&1 != 0, err
}

func (l lane) maskText() string {
	switch on, err := l.active(); {
	case err != nil:
		return "done" // and its mask is gone
	case on:
		return "on"
	}
	return "off"
}

func (l lane) reg(c *bind.Call) (starlark.Value, error) {
	var name string
	if err := c.Unpack("name", &name); err != nil {
		return nil, err
	}
	r, err := readRegister(&l.group.view, name)
	if err != nil {
		return nil, c.Errorf("%w", err)
	}
	return r.number(r.Lane(l.id)), nil
}

func (l lane) setReg(c *bind.Call) (starlark.Value, error) {
	var name string
	var value starlark.Value
	if err := c.Unpack("name", &name, "value", &value); err != nil {
		return nil, err
	}
	r, err := readRegister(&l.group.view, name)
	if err != nil {
		return nil, c.Errorf("%w", err)
	}
	bits, err := r.encode(value)
	if err != nil {
		return nil, c.Errorf("%w", err)
	}
	return nothing(c, l.group.view.WriteLane(name, l.id, bits))
}

func (l lane) String() string {
	g := &l.group.view
	text := fmt.Sprintf("<lane %d of group %d, lc %s, %s", l.id, g.ID(), counters(g, l.id), l.maskText())
	for _, r := range display.LiveVectors(g) {
		text += fmt.Sprintf(", %s=%s", r.Operand, r.Text(r.Lane(l.id)))
	}
	return text + ">"
}
