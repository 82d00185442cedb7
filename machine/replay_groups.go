package machine

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"example.com/lxsh/machine/vector"
)

var errNilFunction = errors.New("a replay was given a nil function")

// ReplayGroups runs a vector or memory block again, as far as it has come, and
// changes nothing in the machine. Before each group it asks wanted, and gives
// visit the events of the groups that are. The others run at full speed. Unlike
// those of [Run.Replay], the events count their Step from the block's start.
func (r *Run) ReplayGroups(ctx context.Context, wanted func(group int) bool, visit func(*Event) error) error {
	if wanted == nil || visit == nil {
		return errNilFunction
	}
	if err := r.Replayable(); err != nil || r.Groups() == 0 {
		return err
	}
	p, err := r.newReplica(nil)
	if err != nil {
		return err
	}
	defer p.close()

	var ev Event
	for !p.finished() {
		position := p.Position()
		if !wanted(r.order.Group(position, r.Groups())) {
			if err := p.runTo(ctx, position+1); err != nil {
				return err
			}
			continue
		}
		for !p.finished() && p.Position() == position {
			if p.Steps()%vector.Slice == 0 && ctx.Err() != nil {
				return context.Cause(ctx)
			}
			if x := p.Step(&ev); x != nil {
				return fmt.Errorf("the block raises when it is run again: %s", x.Error())
			}
			if err := visit(&ev); err != nil {
				return err
			}
		}
	}
	return nil
}

// Narrow tells a running block that, from its next step on, an observer wants
// only the events of some groups. The observer must be of a type that == can
// compare, such as a pointer.
func (r *Run) Narrow(o Observer, groups []int) {
	a := &r.audience
	a.everyGroup, a.positions = false, nil
	for i := range a.members {
		m := &a.members[i]
		if m.Observer == o {
			m.Groups = append([]int{}, groups...) // A nil list would mean all groups.
			slices.Sort(m.Groups)
		}
		a.everyGroup = a.everyGroup || m.Events && m.Groups == nil
		for _, id := range m.Groups {
			if m.Events && r.Group(id) != nil {
				a.positions = append(a.positions, r.order.Position(id, r.Groups()))
			}
		}
	}
	slices.Sort(a.positions)
}

// RegistersEdited reports whether the host changed a register, or jumped, while
// the block was paused. Its events then do not explain all that it did.
func (r *Run) RegistersEdited() bool { return r.debugger.registersEdited }
