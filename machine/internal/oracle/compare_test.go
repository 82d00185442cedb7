package oracle

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"example.com/lxsh/internal/storage"
	"example.com/lxsh/machine"
	"example.com/lxsh/machine/fault"
	"example.com/lxsh/machine/isa"
	"example.com/lxsh/machine/memory"
)

// violationOf puts a machine's error into the model's terms.
func violationOf(err error) violation {
	var x *fault.Exception
	if !errors.As(err, &x) {
		check(err)
		return violation{}
	}
	v := violation{rule: x.Rule, site: site{x.Group, x.Lane, x.Line}}
	// The architecture does not say which address a branch, a system call or a
	// block without a body reports.
	kind, _ := isa.ParseBlockKind(x.Block)
	isAccess := kind.HasBody() && x.Rule != fault.BranchOutOfBody && x.Rule != fault.BranchTarget && !strings.HasPrefix(x.Instruction, "acrc")
	if x.HasAddress && isAccess {
		v.address, v.hasAddress = x.Address, true
	}
	if x.Other != nil {
		v.other = site{x.Other.Group, x.Other.Lane, x.Other.Line}
	}
	return v
}

func (v violation) String() string {
	if v.rule == 0 {
		return "no exception"
	}
	return fmt.Sprintf("%v at %+v, address %#x (%t), other %+v", v.rule, v.site, v.address, v.hasAddress, v.other)
}

// differs describes the first way in which a machine's state is not the model's, if any.
func (m *model) differs(r *rig) error {
	for i, want := range m.ggprs {
		if got := r.Reg(isa.GGPR(i)); got != want {
			return fmt.Errorf("%v is %#x, want %#x", isa.GGPR(i), got, want)
		}
	}
	for _, info := range isa.SSRs() {
		want := m.ssrs[info.ID]
		if info.ID == isa.CYCLE || info.ID == isa.TIME {
			want = m.cycles
		}
		if got := must(r.SSR(info.ID)); got != want {
			return fmt.Errorf("%s is %#x, want %#x", info.Name, got, want)
		}
	}
	if got, want := r.fifo.Words(), m.fifos[r.fifo.Addr()].words; !slices.Equal(got, want) {
		return fmt.Errorf("the FIFO holds %x, want %x", got, want)
	}
	for _, region := range m.regions {
		if err := bytesDiffer(r.Memory().At(region.addr), region.bytes); err != nil {
			return fmt.Errorf("the region at %#x: %w", region.addr, err)
		}
	}
	for i, want := range m.output {
		if got := r.output[i].Bytes(); !bytes.Equal(got, want) {
			return fmt.Errorf("descriptor %d got %x, want %x", i+1, got, want)
		}
	}
	if got, full := r.ACC(); full != (m.acc != nil) || full && !m.acc.equals(got) {
		return fmt.Errorf("ACC holds\n%v, want\n%v", got, m.acc)
	}
	for _, ref := range tileRefs() {
		if err := tileDiffers(r.Tile(ref), m.tileAt(ref)); err != nil {
			return fmt.Errorf("%v: %w", ref, err)
		}
	}
	return nil
}

func tileRefs() (refs []isa.TileRef) {
	for q := isa.QueueT; q <= isa.QueueN; q++ {
		for depth := 1; depth <= isa.TileQueueDepth; depth++ {
			refs = append(refs, isa.TileRef{Queue: q, Depth: depth})
		}
	}
	return refs
}

func tileDiffers(got *memory.Tile, want *tile) error {
	switch {
	case got == nil && want == nil:
		return nil
	case got == nil || want == nil:
		return fmt.Errorf("exists: %t, want %t", got != nil, want != nil)
	case got.Size() != len(want.bytes) || got.Released() != want.released:
		return fmt.Errorf("%d bytes, released: %t; want %d, %t", got.Size(), got.Released(), len(want.bytes), want.released)
	}
	note := (*storage.Tile)(got).Note()
	if note.Known() != (want.note != nil) || note.Known() && note.Order != want.note.order {
		return fmt.Errorf("its note is %+v, want %+v", note, want.note)
	}
	return bytesDiffer(got, want.bytes)
}

// stored is a tile or a region.
type stored interface {
	Bytes() []byte
	FirstUnwritten(off, n int) int
}

func bytesDiffer(got stored, want []cell) error {
	for i, v := range got.Bytes() {
		if c := (cell{v, got.FirstUnwritten(i, 1) < 0, want[i].readOnly}); c != want[i] {
			return fmt.Errorf("byte %d is %+v, want %+v", i, c, want[i])
		}
	}
	return nil
}

func (a *accumulator) equals(m machine.Matrix) bool {
	return a.as == m.Type && a.rows == m.Rows && a.cols == m.Cols && slices.Equal(a.values, m.Values)
}

// witness is an observer that holds each event to the model's.
type witness struct {
	machine.EventFunc
	want    []event
	earlier int // the events of the blocks before the running one
	last    *machine.Run
}

func (w *witness) Begin(r *machine.Run) error {
	w.earlier, w.last = w.count(), r
	return nil
}

func (w *witness) count() int {
	if w.last == nil {
		return 0
	}
	return w.earlier + int(w.last.Steps())
}

func (w *witness) Instruction(r *machine.Run, ev *machine.Event) error {
	if ev.Whole {
		return nil
	}
	if ev.Whole {
		return nil
	}
	n := w.earlier + int(ev.Step)
	if n >= len(w.want) {
		return mismatch{fmt.Errorf("line %d ran after the model's last instruction", ev.Instruction.Line)}
	}
	if err := eventDiffers(r, ev, &w.want[n]); err != nil {
		return mismatch{fmt.Errorf("line %d, %s, in group %d under p=%#x: %w", ev.Instruction.Line, ev.Instruction.Text, ev.Group, ev.P, err)}
	}
	return nil
}

// mismatch is the error with which a witness ends a run.
type mismatch struct{ error }

func eventDiffers(r *machine.Run, got *machine.Event, want *event) error {
	sameTouch := func(t machine.Touch, a access) bool {
		return a == access{t.Lane, place{t.Space == memory.TileSpace, t.Address}, t.Size}
	}
	switch {
	case got.Instruction != want.in || got.Group != want.group || got.P != want.p || got.PerLane != want.masked:
		return fmt.Errorf("want line %d in group %d under p=%#x, per lane: %t", want.in.Line, want.group, want.p, want.masked)
	case !slices.Equal(got.Values, want.values):
		return fmt.Errorf("values\n%x, want\n%x", got.Values, want.values)
	case !slices.EqualFunc(got.Reads, want.reads, sameTouch):
		return fmt.Errorf("reads\n%x, want\n%v", got.Reads, want.reads)
	case !slices.EqualFunc(got.Writes, want.writes, sameTouch):
		return fmt.Errorf("writes\n%x, want\n%v", got.Writes, want.writes)
	case want.in.Op.Class == isa.Stop || want.in.Op.Class == isa.SystemCall:
		return nil
	}
	if cstate := must(r.Current().SSR(isa.CSTATE)); cstate != want.cstate {
		return fmt.Errorf("cstate is %#x, want %#x", cstate, want.cstate)
	}
	return nil
}
