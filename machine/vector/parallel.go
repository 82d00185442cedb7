package vector

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"example.com/lxsh/internal/storage"
	"example.com/lxsh/internal/tilespace"
	"example.com/lxsh/machine/event"
	"example.com/lxsh/machine/fault"
	"example.com/lxsh/machine/internal/access"
	"example.com/lxsh/machine/isa"
	"example.com/lxsh/machine/memory"
)

// Slice is how many instructions run between looks at a context or the clock.
const Slice = 2048

const (
	// A block is spread over threads once it has run for probeTime and
	// promises to take worthSpreading in all. Starting again costs the probe.
	probeTime      = 200 * time.Microsecond
	worthSpreading = 4 * time.Millisecond

	chunksPerThread = 32
	maxChunkGroups  = 4096
	// maxDeferred bounds the parts of one chunk. Past it the block stays serial.
	maxDeferred = 1 << 20
)

// Spreadable reports whether the block's groups can run on several threads.
func (e *Engine) Spreadable() bool {
	b, code := &e.block, e.code
	toldInOrder := b.WatchAccess != nil || b.Print != nil && code.prints
	// A group that reads its flags would see those of folding a float into a
	// GGPR, which depend on all earlier groups.
	seesEarlierGroups := code.usesSSRs && code.accumulatesFloats
	return b.Kind.Parallel() && b.Grid.Groups > 1 && !code.reachesGlobal && !toldInOrder && !seesEarlierGroups
}

// WorthSpreading reports whether the block, having run for so long, would
// finish sooner if it started again on several threads.
func (e *Engine) WorthSpreading(elapsed time.Duration) bool {
	groups := e.block.Grid.Groups
	return elapsed >= probeTime && e.position <= groups/4 &&
		elapsed.Seconds()*float64(groups)/float64(e.position+1) >= worthSpreading.Seconds()
}

// deferredPart is one group's part of a reduction, waiting for its turn.
type deferredPart struct {
	step *step
	part uint64
}

func (e *Engine) deferPart(s *step, part uint64) {
	list := &e.totals.deferred[s.result]
	// Integer reductions are associative, so a run of one can be folded early.
	if n := len(*list); n > 0 && (*list)[n-1].step == s && !s.in.Op.Float() {
		(*list)[n-1].part = s.in.Op.Fn(&s.env, (*list)[n-1].part, part, 0)
		return
	}
	*list = append(*list, deferredPart{s, part})
}

// spread is one attempt to run a block on several threads. Each worker has
// private outputs and takes chunks of consecutive groups.
type spread struct {
	ctx         context.Context
	chunkSize   int
	chunksTaken atomic.Int64
	failed      atomic.Bool
	progress    *atomic.Int64

	// mu guards the rest.
	mu sync.Mutex
	// sum runs nothing. It folds in the chunks' totals in order: nextChunk is the
	// one whose turn it is, and finished holds later ones that wait.
	sum       *Engine
	nextChunk int
	finished  map[int]totals
	// last is the worker that ran the last group.
	last *Engine
}

// Spread runs the whole block afresh on several threads, counting finished
// groups in progress. If a group raises, two workers overlap or ctx ends, it
// changes nothing and the caller goes on serially, so results and exceptions
// never depend on threads.
func (e *Engine) Spread(ctx context.Context, threads int, progress *atomic.Int64) {
	groups := e.block.Grid.Groups
	threads = min(threads, groups)
	sp := &spread{ctx: ctx, progress: progress, sum: e.worker(), finished: map[int]totals{}}
	sp.chunkSize = min(max(groups/(threads*chunksPerThread), 1), maxChunkGroups)
	progress.Store(0)

	workers, views := make([]*Engine, threads), make([]*access.View, threads)
	for i := range workers {
		workers[i] = e.worker()
		workers[i].startWithOwnOutputs()
		views[i] = &workers[i].mem
	}
	var wg sync.WaitGroup
	for _, w := range workers {
		wg.Go(func() { sp.work(w) })
	}
	wg.Wait()
	if sp.failed.Load() {
		return
	}
	merged := e.mem.Merge(views)
	if !merged {
		return
	}
	e.Group, e.totals, e.steps = *sp.last.Snapshot().Group(), sp.sum.totals, 0
	e.counts = event.Counts{Instructions: make([]event.Counter, len(e.counts.Instructions))}
	for _, w := range workers {
		e.steps += w.steps
		e.counts.Add(w.counts)
	}
	e.position, e.done = groups-1, true
}

// worker returns an engine for the same block. It finds every race, as an
// ignored one still needs the serial order.
func (e *Engine) worker() *Engine {
	w := &Engine{block: e.block}
	w.totals.results = e.block.Results
	w.block.Ignore = w.block.Ignore.Without(fault.SetOf(fault.WriteWriteRace, fault.ReadWriteRace))
	w.system.reset(e.block.SSRs)
	return w
}

func (e *Engine) startWithOwnOutputs() {
	b := e.block
	for slot := tilespace.FirstOutput; slot < tilespace.Slots; slot++ {
		if t := b.Tiles[slot]; t != nil {
			b.Tiles[slot] = (*memory.Tile)(storage.NewTile(t.Size(), t.Length()))
		}
	}
	e.Start(&b)
}

func (sp *spread) work(w *Engine) {
	groups := w.block.Grid.Groups
	for {
		chunk := int(sp.chunksTaken.Add(1)) - 1
		from := chunk * sp.chunkSize
		if from >= groups {
			return
		}
		w.totals = totals{deferred: new([isa.MaxOutputGGPRs][]deferredPart)}
		w.Seek(from, min(from+sp.chunkSize, groups))
		for !w.done {
			x := w.Advance(Slice)
			if x != nil || sp.failed.Load() || sp.ctx.Err() != nil || w.totals.overfull() {
				sp.failed.Store(true)
				return
			}
		}
		sp.progress.Add(int64(w.endPosition - from))
		sp.finish(chunk, w)
	}
}

func (t *totals) overfull() bool {
	n := 0
	for _, list := range t.deferred {
		n += len(list)
	}
	return n > maxDeferred
}

// finish folds in every chunk whose turn has come.
func (sp *spread) finish(chunk int, w *Engine) {
	sp.mu.Lock()
	defer sp.mu.Unlock()
	if w.endPosition == w.block.Grid.Groups {
		sp.last = w
	}
	sp.finished[chunk] = w.totals
	for t, ok := sp.finished[sp.nextChunk]; ok; t, ok = sp.finished[sp.nextChunk] {
		delete(sp.finished, sp.nextChunk)
		sp.nextChunk++
		for _, list := range t.deferred {
			sp.accumulate(list)
		}
		sp.sum.totals.takeSSRs(&t.ssrs, t.written)
		sp.sum.totals.flags |= t.flags
	}
}

// accumulate folds parts into the sum. If one traps, the attempt fails, and
// the serial run finds the group.
func (sp *spread) accumulate(parts []deferredPart) {
	for _, p := range parts {
		if sp.sum.block.Traps != 0 && sp.sum.checkAccumulate(p.step, p.part) != nil {
			sp.failed.Store(true)
			return
		}
		sp.sum.accumulate(p.step, p.part)
	}
}
