package builder

import (
	"errors"
	"fmt"

	"example.com/lxsh/machine/isa"
)

// probe is the statement that looks at values while the block runs.
type probe struct {
	isa.Probe
	// cond may be nil. Values has a node for each item that is not text.
	cond   *node
	values []*node
}

// maxPrinted is the most values in one print. All must be in the queues at once,
// and VS8 has only eight vector registers.
const maxPrinted = 6

// Print prints a line for each group that gets here, as the block runs. Each item
// is a string or a [Value]. Printing is no instruction of the machine, but the
// values have to be computed.
func (k *Kernel) Print(items ...any) error { return k.PrintWhen(Int(1), items...) }

// PrintWhen is Print for only the lanes where a condition holds.
func (k *Kernel) PrintWhen(cond Value, items ...any) error {
	c, err := k.condition(cond)
	if err != nil {
		return err
	}
	p := probe{Probe: isa.Probe{Kind: isa.PrintProbe}, cond: c}
	if c.is(1) {
		p.cond = nil
	}
	for _, item := range items {
		switch item := item.(type) {
		case string:
			p.Items = append(p.Items, isa.ProbeItem{Text: item})
		case Value:
			n, err := k.single(item)
			if err != nil {
				return err
			}
			// The backend puts the register that holds the value in place of zero.
			p.Items = append(p.Items, isa.ProbeItem{Value: isa.Operand{Reg: isa.Reg{File: isa.Zero}}})
			p.values = append(p.values, n)
		default:
			return fmt.Errorf("cannot print a %T: want a string or a Value", item)
		}
	}
	if len(p.values) > maxPrinted {
		return fmt.Errorf("one print shows at most %d values, not %d: use several", maxPrinted, len(p.values))
	}
	k.settle(cond)
	k.record(p)
	return nil
}

// Require raises an exception of the kind assertion in the first lane that gets
// here and where a condition fails. Like Print, it is no instruction of the machine.
func (k *Kernel) Require(cond Value, message string) error {
	c, err := k.condition(cond)
	if err != nil {
		return err
	}
	if message == "" {
		return errors.New("a requirement needs a message")
	}
	k.settle(cond)
	if !c.is(1) {
		k.record(probe{Probe: isa.Probe{Kind: isa.RequireProbe, Items: []isa.ProbeItem{{Text: message}}}, cond: c})
	}
	return nil
}

func (s probe) lower(l *lowering) {
	in := &inst{Probe: &s.Probe, HasCondition: s.cond != nil, Effect: true}
	if s.cond != nil {
		in.Args = append(in.Args, l.value(s.cond))
	}
	for _, n := range s.values {
		in.Args = append(in.Args, l.value(n))
	}
	l.add(in)
	l.noteRaise()
}
