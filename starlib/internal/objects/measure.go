package objects

import (
	"go.starlark.net/starlark"

	"example.com/lxsh/machine/trace"
	"example.com/lxsh/starlib/internal/bind"
)

func measureMember() bind.Member[*Machine] {
	return bind.Member[*Machine]{Call: (*Machine).measure, Doc: bind.Doc{
		Name: "measure", Params: "(fn)",
		Text: "Calls a function with no arguments, and returns its value with the statistics of every block that it starts, on this machine or any other. " +
			"That measures a library call, which takes no `stats=`.",
		Example: `s = m.measure(lambda: [m.vpar("bstop", lb=128) for _ in range(3)])
assert.eq((len(s.value), s.stats.blocks, s.stats.instructions), (3, 3, 6))`,
	}}
}

// measuring is a call of m.measure that has not returned. A thread keeps its
// innermost one.
type measuring struct {
	meter     trace.Meter
	observers sourceObservers
	outer     *measuring
}

const measuringKey = "lxsh.measuring"

func measuringOn(thread *starlark.Thread) *measuring {
	active, _ := thread.Local(measuringKey).(*measuring)
	return active
}

func (*Machine) measure(c *bind.Call) (starlark.Value, error) {
	var fn starlark.Value
	if err := c.Unpack("fn", &fn); err != nil {
		return nil, err
	}
	if _, ok := fn.(starlark.Callable); !ok {
		return nil, c.Errorf("got %s, want a function to call: write m.measure(lambda: ...)", fn.Type())
	}
	active := &measuring{outer: measuringOn(c.Thread)}
	c.Thread.SetLocal(measuringKey, active)
	defer c.Thread.SetLocal(measuringKey, active.outer)
	value, err := starlark.Call(c.Thread, fn, nil, nil)
	if err != nil {
		return nil, err
	}
	return measurement{value: &value, stats: stats{Stats: new(active.meter.Stats())}}, nil
}

// measurement is what m.measure returns.
type measurement struct {
	bind.Object
	// value is behind a pointer, since Go cannot compare some values, such as a tuple.
	value *starlark.Value
	stats stats
}

func (s measurement) Freeze() { (*s.value).Freeze() }

// String leaves out the value, which may be large or hold the measurement itself.
func (s measurement) String() string                           { return s.stats.String() }
func (measurement) Type() string                               { return measurementClass.Name }
func (s measurement) Attr(name string) (starlark.Value, error) { return measurementClass.Attr(s, name) }
func (measurement) AttrNames() []string                        { return measurementClass.AttrNames() }

var measurementClass = bind.Class[measurement]{
	Doc: bind.Doc{Name: "measurement", Text: "What `m.measure` returns. It prints as its statistics."},
	Members: []bind.Member[measurement]{
		field("value", "What the function returned.", func(s measurement) starlark.Value { return *s.value }),
		field("stats", "The statistics of the blocks that it started.", func(s measurement) starlark.Value { return s.stats }),
	},
}
