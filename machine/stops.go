package machine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"example.com/lxsh/internal/storage"
	"example.com/lxsh/machine/isa"
	"example.com/lxsh/machine/memory"
	"example.com/lxsh/machine/vector"
)

// AnyGroup is the Group of a breakpoint that stops in every group.
const AnyGroup = -1

// Breakpoint stops a run before an instruction that passes all its filters.
type Breakpoint struct {
	Line  int // of an instruction, or in a program of a header; 0 for any
	Group int // or AnyGroup
	When  func(*Group) (bool, error)
}

// Span is bytes of a region or of an output tile.
type Span struct {
	Region       *memory.Region
	Tile         *memory.Tile
	Offset, Size int
}

// Watch stops a run after a store to any of its bytes.
type Watch struct{ Spans []Span }

// Stop says why a run stopped: at a Breakpoint, or for a Watch.
type Stop struct {
	Breakpoint *Breakpoint
	Watch      *Watch
	Group      int // the store's group, and its line and bytes
	Line       int
	Store      Touch
}

// stops is the breakpoints and watches of a block, or of all a program's blocks.
type stops struct {
	breakpoints []*Breakpoint
	watches     []*Watch
}

func (s *stops) none() bool { return len(s.breakpoints)+len(s.watches) == 0 }

func (r *Run) stops() *stops {
	if r.program != nil {
		return &r.program.stops
	}
	return &r.own
}

// BreakAt adds a breakpoint. In a program it holds for later blocks too.
func (r *Run) BreakAt(b *Breakpoint) error {
	switch {
	case b.Line != 0 && !r.hasLine(b.Line):
		return fmt.Errorf("line %d holds no instruction that this run can reach", b.Line)
	case b.Group < AnyGroup || r.program == nil && b.Group >= r.grid.Groups:
		return fmt.Errorf("there is no group %d: the block has %d", b.Group, r.grid.Groups)
	}
	s := r.stops()
	s.breakpoints = append(s.breakpoints, b)
	return nil
}

func (r *Run) hasLine(line int) bool {
	in := func(b *isa.Body) bool {
		return b != nil && slices.ContainsFunc(b.Instructions, func(in isa.Instruction) bool { return in.Line == line })
	}
	if r.program == nil {
		return in(r.block.Entry.Body)
	}
	return slices.ContainsFunc(r.program.program.Headers, func(h *isa.Header) bool { return h.Line == line || in(h.Body) })
}

// Watch adds a watch. In a program it holds for later blocks too.
func (r *Run) Watch(w *Watch) error {
	for _, span := range w.Spans {
		if _, _, ok := r.Locate(span); !ok || span.Tile != nil && !slices.Contains(r.outputs, span.Tile) {
			return errors.New("only this machine's memory and this block's output tiles can be watched: no store reaches anything else")
		}
	}
	s := r.stops()
	s.watches = append(s.watches, w)
	return nil
}

// Locate returns the address at which the block sees a span's first byte.
func (r *Run) Locate(s Span) (space memory.Space, addr uint64, ok bool) {
	if s.Region != nil {
		existed := !r.Done() || (*storage.Region)(s.Region).Serial() < r.regions
		return memory.GlobalSpace, s.Region.Addr() + uint64(s.Offset), s.Region.Memory() == r.m.Memory() && existed
	}
	slot := slices.Index(r.slots[:], s.Tile)
	return memory.TileSpace, memory.SlotBase(slot) + uint64(s.Offset), s.Tile != nil && slot >= 0
}

// Breakpoints lists the breakpoints.
func (r *Run) Breakpoints() []*Breakpoint { return slices.Clone(r.stops().breakpoints) }

// Watches lists the watches.
func (r *Run) Watches() []*Watch { return slices.Clone(r.stops().watches) }

// ClearBreakpoint removes a breakpoint.
func (r *Run) ClearBreakpoint(b *Breakpoint) {
	r.stops().breakpoints = slices.DeleteFunc(r.Breakpoints(), func(other *Breakpoint) bool { return other == b })
}

// ClearWatch removes a watch.
func (r *Run) ClearWatch(w *Watch) {
	r.stops().watches = slices.DeleteFunc(r.Watches(), func(other *Watch) bool { return other == w })
}

// walk runs an instruction at a time, for observers, breakpoints and watches.
func (r *Run) walk(ctx context.Context) (*Stop, error) {
	for n := 0; !r.Done(); n++ {
		if n%vector.Slice == 0 {
			if err := r.poll(ctx); err != nil {
				return nil, err
			}
		}
		if !r.seen {
			r.seen = true
			if stop, err := r.atBreakpoint(); stop != nil || err != nil {
				return stop, err
			}
		}
		stop, err := r.stepWatched()
		if r.seen = false; stop != nil || err != nil {
			return stop, err
		}
	}
	return nil, nil
}

func (r *Run) stepWatched() (*Stop, error) {
	watches := r.stops().watches
	if r.inEngine && len(r.observers)+len(watches) == 0 {
		return nil, r.advance(1)
	}
	ev, err := r.step()
	if err != nil {
		return nil, err
	}
	if ev == nil {
		return r.watchedMove(), nil
	}
	for _, store := range ev.Writes {
		if w := r.watching(store); w != nil {
			return &Stop{Watch: w, Group: ev.Group, Line: ev.Instruction.Line, Store: store}, nil
		}
	}
	return nil, nil
}

// watching returns a watch on any byte of a store, or nil.
func (r *Run) watching(store Touch) *Watch {
	for _, w := range r.stops().watches {
		for _, span := range w.Spans {
			space, addr, ok := r.Locate(span)
			if ok && space == store.Space && store.Address < addr+uint64(span.Size) && addr < store.Address+uint64(store.Size) {
				return w
			}
		}
	}
	return nil
}

func (r *Run) atBreakpoint() (*Stop, error) {
	id, line, headerLine := 0, 0, 0
	if h := r.block.Header; h != nil && r.Steps() == 0 {
		headerLine = h.Line
	}
	if regs := r.registers(); regs != nil {
		id = regs.ID()
		// An implied bstop borrows its line from an instruction that has had its stop.
		if next := regs.Next(); !next.Implied {
			line = next.Line
		}
	}
	for _, b := range r.stops().breakpoints {
		if b.Line != 0 && b.Line != line && b.Line != headerLine || b.Group != AnyGroup && b.Group != id {
			continue
		}
		hit, err := true, error(nil)
		if b.When != nil {
			if hit = r.inEngine; hit {
				hit, err = b.When(r.Current())
			}
		}
		if err != nil {
			return nil, err
		}
		if hit {
			return &Stop{Breakpoint: b, Group: id, Line: cmp.Or(b.Line, line, headerLine)}, nil
		}
	}
	return nil, nil
}
