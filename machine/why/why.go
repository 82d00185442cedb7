// Package why says where a value came from.
//
// Ask it about an element that a vector or memory block stored, or about a
// register of the block's current group, and it lists every instruction, lane by
// lane, that the value was computed from. It needs no trace. The machine runs
// the block again to find the group that stored the element, then that group
// alone for its events, and this package follows those backwards.
//
// A value comes from the registers that its instruction read, with these
// refinements:
//
//   - A select comes from its condition and from the arm that was chosen.
//   - A shuffle comes from the lane that it read, and a reduction from every
//     active lane.
//   - A load comes from the group's own stores to those bytes, if there were
//     any. Otherwise the trail ends there, as it does at an argument, a counter
//     or a constant.
//   - An address, or a shuffle's choice of lane, is followed only if it was
//     computed from loaded data, as in a gather. Arithmetic on counters would
//     crowd out the rest, and the step shows the address that it led to.
//   - A lane that was off got 0, from nothing.
//
// Branches and masks decide which instructions ran, and are not followed.
package why

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"example.com/lxsh/internal/lanemask"
	"example.com/lxsh/machine"
	"example.com/lxsh/machine/isa"
	"example.com/lxsh/machine/trace"
)

// Question is an element to ask about.
type Question struct {
	// Element is its bytes, in an output tile of the run or in a region.
	Element machine.Span
	// Type says how to read them. If it is nil, the store's own type is used.
	Type *isa.ElementType
	// Trace is the run's record, if it has one. It answers when the block
	// cannot be run again, as after it has overwritten its own input.
	Trace *trace.Record
}

// Element says what an element that a block stored was computed from. If the
// block did not store it, the answer has no steps.
func Element(ctx context.Context, r *machine.Run, q Question) (*Answer, error) {
	if err := checkKind(r); err != nil {
		return nil, err
	}
	space, addr, ok := r.Locate(q.Element)
	if !ok || q.Element.Region == nil && !slices.Contains(r.Outputs(), q.Element.Tile) {
		return nil, errors.New("the block can write only its own output tiles, and its machine's memory as it was mapped then: ask the run that made this one")
	}
	if q.Element.Size < 1 || q.Element.Size > 8 {
		return nil, fmt.Errorf("an element has from 1 to 8 bytes, not %d", q.Element.Size)
	}
	target := location{space, addr, q.Element.Size}

	h, err := findHistory(ctx, r, q, target)
	if err != nil {
		return nil, err
	}
	a := &Answer{history: h, element: target}
	a.follow(h.storesTo(target), q.Type)
	return a, nil
}

// findHistory returns the history of the group that last stored to an element,
// or an empty one if none did.
func findHistory(ctx context.Context, r *machine.Run, q Question, target location) (*history, error) {
	if isStale(r) && q.Trace != nil {
		if index, _, ok := q.Trace.LastWriter(target.space, target.addr, target.size); ok {
			return tracedHistory(r, q.Trace, q.Trace.Event(index).Group)
		}
	}
	writer, found, err := r.LastWriter(ctx, q.Element)
	switch {
	case err != nil:
		return nil, err
	case !found:
		return newHistory(r, 0), nil
	}
	h := newHistory(r, writer)
	return h, r.Replay(ctx, writer, h.addEvent)
}

// Register says what a register of the run's current group was computed from,
// in one lane. The run may be paused, or have faulted. The record may be nil.
func Register(ctx context.Context, r *machine.Run, name string, lane int, record *trace.Record) (*Answer, error) {
	if err := checkKind(r); err != nil {
		return nil, err
	}
	g := r.Current()
	if g == nil {
		return nil, errors.New("no group of the block has run")
	}
	operand, err := g.Operand(name)
	if err != nil {
		return nil, err
	}
	if _, err := g.Read(name); err != nil {
		return nil, err
	}
	if !operand.File.Queue() && operand.File != isa.P {
		return nil, fmt.Errorf("%s comes from the header, not from an instruction", operand.Reg)
	}
	if lane < 0 || lane >= g.Lanes() {
		return nil, fmt.Errorf("group %d has no lane %d", g.ID(), lane)
	}

	h := newHistory(r, g.ID())
	if isStale(r) && record != nil {
		h, err = tracedHistory(r, record, g.ID())
		if err != nil {
			return nil, err
		}
	}
	if len(h.records) == 0 {
		h = newHistory(r, g.ID())
		if err := r.Replay(ctx, g.ID(), h.addEvent); err != nil {
			return nil, err
		}
	}

	a := &Answer{history: h, register: operand.Reg, lane: lane}
	var roots []node
	if writer := h.writerOf(operand.Reg); writer != none {
		roots = append(roots, h.nodeIn(writer, lane))
	}
	var asked *isa.ElementType
	if operand.String() == name {
		asked = operand.Type.Element()
	}
	a.follow(roots, asked)
	return a, nil
}

// isStale reports whether only a trace can still tell what the block did.
func isStale(r *machine.Run) bool {
	var stale *machine.StaleError
	return errors.As(r.Replayable(), &stale)
}

func checkKind(r *machine.Run) error {
	if r == nil {
		return errors.New("the run is nil")
	}
	if kind := r.Kind(); kind.Family() != isa.VectorFamily {
		return fmt.Errorf("only vector and memory blocks can be followed, and this one is %s: in a program, stop at the block that computes the value, and ask that", kind)
	}
	return nil
}

// tracedHistory takes a group's history from a trace.
func tracedHistory(r *machine.Run, record *trace.Record, group int) (*history, error) {
	h := newHistory(r, group)
	h.fromTrace = true
	index := -1
	for e := range record.All() {
		index++
		if e.Group != group {
			continue
		}
		values, err := record.Values(index)
		if err != nil {
			return nil, err
		}
		var addresses [isa.Lanes]uint64
		for lane := range lanemask.Lanes(e.Access.Mask) {
			addresses[lane] = e.Access.Address(lane)
		}
		if err := h.add(e.Instruction, e.P, e.PerLane, values, e.Access.Mask, &addresses); err != nil {
			return nil, err
		}
	}
	return h, nil
}
