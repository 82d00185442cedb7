package machine_test

import (
	"fmt"
	"slices"
	"testing"

	"example.com/lxsh/machine"
	"example.com/lxsh/machine/asm"
	"example.com/lxsh/machine/isa"
)

// stepLog notes the group and the step of each event. At the event of the step
// narrowAt it asks for group 1 alone.
type stepLog struct {
	machine.EventFunc
	seen     []string
	narrowAt uint64
}

func (l *stepLog) Instruction(r *machine.Run, ev *machine.Event) error {
	l.seen = append(l.seen, fmt.Sprintf("%d:%d", ev.Group, ev.Step))
	if ev.Step == l.narrowAt {
		r.Narrow(l, []int{1})
	}
	return nil
}

// runFourGroups runs groups 3, 2, 1 and 0, in that order, for two steps each.
func runFourGroups(t *testing.T, observers ...machine.Observer) *machine.Run {
	t.Helper()
	program, err := asm.Assemble("", "v.addi lc0.uw, 1, ->vt.w\nbstop")
	if err != nil {
		t.Fatal(err)
	}
	entry, _ := program.Entry("")
	m := machine.New(machine.Config{Order: machine.Order{Kind: machine.Reverse}})
	r, err := m.Run(t.Context(), machine.Block{Kind: isa.VPAR, Entry: entry, Bounds: []int64{256}, Observers: observers})
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestReplayGroupsGivesTheWantedInRunningOrder(t *testing.T) {
	r, log := runFourGroups(t), &stepLog{narrowAt: 99}
	err := r.ReplayGroups(t.Context(), func(group int) bool { return group%2 == 0 }, func(ev *machine.Event) error { return log.Instruction(r, ev) })
	if want := []string{"2:2", "2:3", "0:6", "0:7"}; err != nil || !slices.Equal(log.seen, want) {
		t.Errorf("got %v and %v, want %v", log.seen, err, want)
	}
}

func TestNarrowTakesEventsFromOneObserverOnly(t *testing.T) {
	want := []string{"3:0", "3:1", "2:2", "1:4", "1:5"}
	alone, narrowed, other := &stepLog{narrowAt: 2}, &stepLog{narrowAt: 2}, &stepLog{narrowAt: 99}
	runFourGroups(t, alone)
	runFourGroups(t, narrowed, other)
	if !slices.Equal(alone.seen, want) || !slices.Equal(narrowed.seen, want) || len(other.seen) != 8 {
		t.Errorf("got %v, %v and %v, want %v twice and then all 8", alone.seen, narrowed.seen, other.seen, want)
	}
}
