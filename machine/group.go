package machine

import (
	"errors"
	"fmt"
	"slices"

	"example.com/lxsh/machine/asm"
	"example.com/lxsh/machine/floats"
	"example.com/lxsh/machine/isa"
	"example.com/lxsh/machine/vector"
)

// GroupState says how far a group has come.
type GroupState string

// The states of a group.
const (
	GroupWaiting GroupState = "waiting"
	GroupRunning GroupState = "running"
	GroupDone    GroupState = "done"
	// GroupFaulted means that the block raised, or was aborted, in this group.
	GroupFaulted GroupState = "faulted"
)

// Group is a live view of one group of a run. Registers are kept only for the
// group that is running, or was the last to run.
type Group struct {
	run *Run
	id  int
	// frozen holds an exception's registers, which stepping back leaves alone.
	frozen *Registers
}

// Groups returns the number of groups in the block.
func (r *Run) Groups() int { return r.grid.Groups }

// Group returns the group with an id, or nil if there is none.
func (r *Run) Group(id int) *Group {
	if id < 0 || id >= r.grid.Groups {
		return nil
	}
	return &Group{run: r, id: id}
}

// Current returns the group that is running or was the last to run, or nil.
func (r *Run) Current() *Group {
	if g := r.registers(); g != nil {
		return r.Group(g.ID())
	}
	return nil
}

// registers returns those of the current group, or nil.
func (r *Run) registers() groupRegisters {
	if r.body != nil && r.grid.Groups > 0 {
		return r.body.live()
	}
	if r.record.registers == nil {
		return nil
	}
	return r.record.registers()
}

// ID returns the group's id.
func (g *Group) ID() int { return g.id }

// Run returns the run that the group is part of.
func (g *Group) Run() *Run { return g.run }

// Lanes returns the number of lanes that exist in the group.
func (g *Group) Lanes() int { return g.run.grid.Lanes(g.id) }

// LC returns the loop counters of a lane.
func (g *Group) LC(lane int) [3]int { return g.run.grid.LC(g.id, lane) }

// State says how far the group has come.
func (g *Group) State() GroupState {
	r := g.run
	current := r.record.position
	if r.body != nil {
		current = r.body.position()
	}
	position := r.order.Position(g.id, r.grid.Groups)
	switch {
	case g.frozen != nil:
		return GroupFaulted
	case position < current || r.Status() == Committed:
		return GroupDone
	case position > current:
		return GroupWaiting
	case r.Done():
		return GroupFaulted
	}
	return GroupRunning
}

// Registers returns the group's mask, queues and bridge table, valid until
// the run moves. For a group other than the current one the error says how
// to get there.
func (g *Group) Registers() (*Registers, error) {
	if g.frozen != nil {
		return g.frozen, nil
	}
	current := g.run.registers()
	if current == nil {
		return nil, errors.New("the block has kept no registers")
	}
	if current.ID() == g.id {
		return &Registers{current}, nil
	}
	how := "run the block again, paused, and"
	switch {
	case g.run.Done():
	case g.State() == GroupWaiting:
		how = "to get there,"
	default:
		how = "step back to it, or run the block again, paused, and"
	}
	return nil, fmt.Errorf("registers are kept only for the current group, %d: %s break at group %d and continue", current.ID(), how, g.id)
}

// P returns the mask. A waiting group's is the lanes that exist.
func (g *Group) P() (uint64, error) {
	if g.State() == GroupWaiting {
		return vector.LaneMask(g.Lanes()), nil
	}
	regs, err := g.Registers()
	if err != nil {
		return 0, err
	}
	return regs.P(), nil
}

// Flags returns the sticky float flags as the group sees them.
func (g *Group) Flags() (floats.Flags, error) {
	regs, err := g.Registers()
	if err != nil {
		return 0, err
	}
	// For speed, the groups of a parallel block that nobody looks at share their flags.
	if group, ok := regs.group.(*vector.Group); ok && group.FlagsInherited() {
		return 0, fmt.Errorf("the flags of group %d were not kept apart from those of the groups before it: run the block paused, or trace that group", g.id)
	}
	return regs.group.Flags(), nil
}

// Next returns the instruction that the group stands before, or nil once it is done.
func (g *Group) Next() *isa.Instruction {
	if g.State() == GroupDone {
		return nil
	}
	if regs, err := g.Registers(); err == nil {
		return regs.Next()
	}
	entry := g.run.header.Entry
	return &entry.Body.Instructions[entry.Start]
}

// Operand reads a register's name, such as "vt#1.sw". Without a type, a vector
// register is unsigned at the width it was written, and any other is ud.
func (g *Group) Operand(name string) (isa.Operand, error) {
	o, typed, err := asm.ParseOperand(name)
	if err != nil {
		return o, err
	}
	regs, err := g.Registers()
	if err != nil {
		return o, err
	}
	if slot := regs.Slot(o.Reg); !typed && slot.Written {
		o.Type = isa.Unsigned(slot.Size)
	}
	return o, nil
}

// Read returns a register extended by its type: a value for each lane that
// exists, or one value for a scalar. Looking releases nothing.
func (g *Group) Read(name string) ([]uint64, error) {
	o, err := g.Operand(name)
	if err != nil {
		return nil, err
	}
	regs, _ := g.Registers() // Operand has seen that there are some
	return regs.Read(o)
}

// Write sets a register of the running group: p, a place in a queue, ri, or in
// a scalar block a GGPR. A vector register takes one value, or one for each
// lane that exists.
func (g *Group) Write(name string, values ...uint64) error {
	o, err := g.Operand(name)
	lanes := g.Lanes()
	switch {
	case err != nil:
		return err
	case len(values) == 1:
		values = slices.Repeat(values, lanes)
	case !o.File.Vector():
		return fmt.Errorf("%s takes one value, not %d", o.Reg, len(values))
	case len(values) != lanes:
		return fmt.Errorf("%s takes one value or %d, not %d", o.Reg, lanes, len(values))
	}
	values = slices.Clone(values)
	return g.change(func(e bodyExecutor) error { return e.Write(o, vector.LaneMask(len(values)), values) })
}

// WriteLane sets one lane of a vector register of the running group.
func (g *Group) WriteLane(name string, lane int, v uint64) error {
	o, err := g.Operand(name)
	switch {
	case err != nil:
		return err
	case !o.File.Vector():
		return fmt.Errorf("%s is no vector register, so one lane cannot change it", o.Reg)
	case lane < 0 || lane >= g.Lanes():
		return fmt.Errorf("group %d has no lane %d", g.id, lane)
	}
	values := slices.Repeat([]uint64{v}, lane+1)
	return g.change(func(e bodyExecutor) error { return e.Write(o, 1<<lane, values) })
}

// Jump makes the instruction at an address the running group's next.
func (g *Group) Jump(tpc uint64) error {
	index := g.run.header.Entry.Body.At(tpc)
	if index == isa.OutOfBody {
		return fmt.Errorf("no instruction of the body starts at %#x", tpc)
	}
	return g.change(func(e bodyExecutor) error {
		e.Jump(index)
		return nil
	})
}

// SSR returns the running group's own copy of a system register.
func (g *Group) SSR(id isa.SSR) (uint64, error) {
	if id.Index() < 0 {
		return 0, unknownSSR(id)
	}
	if g.State() != GroupRunning || g.run.body == nil {
		return 0, errNotRunning
	}
	return g.run.body.SSR(id), nil
}

// SetSSR writes the running group's copy of a system register, as ssrset would.
func (g *Group) SetSSR(id isa.SSR, v uint64) error {
	if info, ok := id.Info(); !ok || info.ReadOnly {
		return fmt.Errorf("%s is no system register that a group can write", id)
	}
	return g.change(func(e bodyExecutor) error {
		e.SetSSR(id, v)
		return nil
	})
}

// SetResult changes output GGPR i of a paused block.
func (r *Run) SetResult(i int, v uint64) error {
	if i < 0 || i >= len(r.header.Results) || r.Current() == nil {
		return fmt.Errorf("the block has no ro%d", i)
	}
	return r.Current().change(func(e bodyExecutor) error {
		e.(*vectorExecutor).SetResult(i, v) // Only a vector block has results.
		return nil
	})
}

var errNotRunning = errors.New("that needs the running group of a paused block")

// change makes a change to the running group, and remembers it for replays.
func (g *Group) change(apply func(bodyExecutor) error) error {
	if g.State() != GroupRunning || g.run.body == nil {
		return fmt.Errorf("group %d is %s: %w", g.id, g.State(), errNotRunning)
	}
	r := g.run
	if err := apply(r.body); err != nil {
		return err
	}
	r.m.changed()
	r.debugger.registersEdited = true
	r.remember(func() error { return apply(r.body) })
	return nil
}
