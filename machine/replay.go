package machine

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"example.com/lxsh/internal/lanemask"
	"example.com/lxsh/internal/storage"
	"example.com/lxsh/internal/tilespace"
	"example.com/lxsh/machine/fault"
	"example.com/lxsh/machine/internal/access"
	"example.com/lxsh/machine/isa"
	"example.com/lxsh/machine/memory"
	"example.com/lxsh/machine/vector"
)

// A vector or memory block can be run again after it has ended, on the side, to
// answer questions that nobody asked beforehand. Its input tiles never change,
// and the run keeps its header. Global memory is not kept, so a block that read
// some can be run again only while that is as it was.

// StaleError says that a block cannot be run again, because what it read is gone.
type StaleError struct {
	// What names the region or FIFO.
	What string
	// Group is the one to trace for an answer, or fault.None. Unless the question
	// named it, it is a guess, from running the block on memory as it is now.
	Group int
}

func (e *StaleError) Error() string {
	text := fmt.Sprintf("the block read %s, which has changed since, so it cannot be run again", e.What)
	if e.Group == fault.None {
		return text + "; trace=[group] would keep what is needed"
	}
	return fmt.Sprintf("%s; trace=[%d] would keep what is needed", text, e.Group)
}

// Replayable says why [Run.Replay] and [Run.LastWriter] cannot answer, if they cannot.
func (r *Run) Replayable() error {
	switch {
	case r.header.Kind.Family() != isa.VectorFamily:
		return fmt.Errorf("only vector and memory blocks can be run again, and this is a %s block", r.header.Kind)
	case r.debugger.registersEdited:
		return errors.New("a register was changed while the block was paused, so its instructions no longer explain its results")
	case r.bodyHas(usesFIFO):
		return &StaleError{"a FIFO", fault.None}
	}
	for _, use := range r.regionsUsed() {
		if use.Stale() {
			return &StaleError{use.Region.String(), fault.None}
		}
	}
	return nil
}

func (r *Run) bodyHas(test func(isa.Instruction) bool) bool {
	return slices.ContainsFunc(r.header.Entry.Body.Instructions, test)
}

func usesFIFO(in isa.Instruction) bool {
	return in.Op.Class == isa.QueuePush || in.Op.Class == isa.QueuePop
}

func (r *Run) regionsUsed() []access.RegionUse {
	if e, ok := r.executor.(*vectorExecutor); ok {
		return e.Memory().RegionsUsed()
	}
	return r.record.regionsUsed
}

// groupsStandAlone reports whether each group of a replayable block did all its
// work, and would do the same without the groups before it.
func (r *Run) groupsStandAlone() bool {
	h := &r.header
	if r.Status() != Committed {
		return false
	}
	if h.Kind.Parallel() && !h.Ignore.Has(fault.ReadWriteRace) && !h.Ignore.Has(fault.WriteWriteRace) {
		return true
	}
	return !r.bodyHas(func(in isa.Instruction) bool {
		private := in.Base.File == isa.InputTile || in.Base.File == isa.Stack
		mayLoadOutput := in.Op.Has(isa.Loads) && in.Local && !private && len(r.Outputs()) > 0
		return mayLoadOutput || in.Op.Has(isa.ReadsSSR)
	})
}

// replica is an engine that runs a block again, with outputs of its own. Of
// global memory it shares the regions that the block read, and has blank ones
// for those that it only wrote.
type replica struct {
	vector.Engine
	global *storage.Global
	// stepLimit is how many instructions the block itself has run.
	stepLimit uint64
}

// storeWatcher is told of each store of a replica, with its group's position.
type storeWatcher func(position int, a *memory.Access)

// newReplica returns a replica that stands before the block's first group.
func (r *Run) newReplica(watch storeWatcher) (*replica, error) {
	p := &replica{global: storage.NewGlobal(nil), stepLimit: r.Steps()}
	for _, use := range r.regionsUsed() {
		if err := p.standIn(use); err != nil {
			p.close()
			return nil, err
		}
	}

	block := r.m.executorOf(isa.VectorFamily).(*vectorExecutor).engineBlock(&r.header)
	block.SSRs, block.Global = r.startSSRs, p.global
	for slot := tilespace.FirstOutput; slot < tilespace.Slots; slot++ {
		if t := block.Tiles[slot]; t != nil {
			block.Tiles[slot] = (*memory.Tile)(storage.NewTile(t.Size(), t.Length()))
		}
	}
	// The block has passed these checks once, and they would only cost time.
	block.Ignore = block.Ignore.Union(fault.SetOf(fault.WriteWriteRace, fault.ReadWriteRace, fault.LaneOverlap))
	if watch != nil {
		block.WatchAccess = func(_ int, _ *isa.Instruction, a *memory.Access, kind access.Kind) {
			if kind != access.Read {
				watch(p.Position(), a)
			}
		}
	}
	p.Start(&block)
	return p, nil
}

// standIn maps what takes the place of a region that the block used.
func (p *replica) standIn(use access.RegionUse) error {
	if use.Loaded && !use.Stale() {
		p.global.Share(use.Region)
		return nil
	}
	mapping := storage.Mapping{Size: use.Size, Fixed: true, Addr: use.Region.Addr(), Sparse: true}
	if use.Loaded {
		mapping.Data = use.Region.Data()
	}
	_, err := p.global.Alloc(mapping)
	return err
}

func (p *replica) close() {
	p.Close()
	p.global.Clear()
}

// finished reports whether the replica has come as far as the block did.
func (p *replica) finished() bool { return p.Done() || p.Steps() >= p.stepLimit }

// runTo runs until the group at a position starts, or with noPosition to the end.
func (p *replica) runTo(ctx context.Context, position int) error {
	for !p.finished() && p.Position() != position {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if x := p.AdvanceUntil(min(vector.Slice, p.stepLimit-p.Steps()), position, nil); x != nil {
			return fmt.Errorf("the block raises when it is run again: %s", x.Error())
		}
	}
	return nil
}

// Replay runs one group of a vector or memory block again, as far as the block
// has come, and gives visit its events. Their Step counts from the group's first
// instruction. It changes nothing in the machine.
//
// That takes as long as the group did, unless the groups can depend on each
// other or the block has not committed: then the groups before it run too.
func (r *Run) Replay(ctx context.Context, group int, visit func(*Event) error) error {
	if visit == nil {
		return errNilFunction
	}
	if r.Group(group) == nil {
		return fmt.Errorf("there is no group %d: the block has %d", group, r.Groups())
	}
	if err := r.Replayable(); err != nil {
		if stale, ok := errors.AsType[*StaleError](err); ok {
			stale.Group = group
		}
		return err
	}
	p, err := r.newReplica(nil)
	if err != nil {
		return err
	}
	defer p.close()
	position := r.order.Position(group, r.Groups())
	if r.groupsStandAlone() {
		p.Seek(position, position+1)
	}
	if err := p.runTo(ctx, position); err != nil {
		return err
	}

	var ev Event
	for step := uint64(0); !p.finished() && p.Position() == position; step++ {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if x := p.Step(&ev); x != nil {
			return fmt.Errorf("the block raises when it is run again: %s", x.Error())
		}
		ev.Step = step
		if err := visit(&ev); err != nil {
			return err
		}
	}
	return nil
}

// LastWriter returns the group of a vector or memory block that last stored to
// any byte of a span, if one did. It needs no trace, and changes nothing in the
// machine.
//
// The first question runs the block again and notes which groups store where, so
// that later ones run only those. If the groups can depend on each other, or the
// block has not committed, each question runs it all.
func (r *Run) LastWriter(ctx context.Context, s Span) (group int, found bool, err error) {
	space, addr, ok := r.Locate(s)
	if !ok || s.Size < 1 {
		return 0, false, errors.New("the span is empty, or is none of the block's tiles and regions")
	}
	err = r.Replayable()
	if stale, ok := errors.AsType[*StaleError](err); ok && !r.bodyHas(usesFIFO) {
		// Addresses seldom depend on the data that has changed. If they do, or
		// the block now raises, the guess is wrong or missing and does no harm.
		if guess, found, _ := r.searchWriter(ctx, space, addr, s.Size, 0, r.Groups()); found {
			stale.Group = guess
		}
	}
	if err != nil || r.Groups() == 0 {
		return 0, false, err
	}
	if !s.fits() {
		return 0, false, errors.New("the span reaches outside its region or tile")
	}

	from, to := 0, r.Groups()
	if r.groupsStandAlone() {
		if r.record.stores == nil {
			r.record.stores, err = r.indexStores(ctx)
			if err != nil {
				return 0, false, err
			}
		}
		from, to = r.record.stores.positions(space, addr, s.Size)
	}
	return r.searchWriter(ctx, space, addr, s.Size, from, to)
}

// searchWriter runs the groups from one position up to another, and returns the
// last that stored to any of some bytes.
func (r *Run) searchWriter(ctx context.Context, space memory.Space, addr uint64, size, from, to int) (group int, found bool, err error) {
	if from >= to {
		return 0, false, nil
	}
	p, err := r.newReplica(func(position int, a *memory.Access) {
		for lane := range lanemask.Lanes(a.Mask) {
			if at := a.Address(lane); a.Space == space && (at-addr < uint64(size) || addr-at < uint64(a.Size)) {
				group, found = r.order.Group(position, r.Groups()), true
			}
		}
	})
	if err != nil {
		return 0, false, err
	}
	defer p.close()
	p.Seek(from, to)
	err = p.runTo(ctx, noPosition)
	return group, found && err == nil, err
}
