package vector

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"example.com/lxsh/internal/storage"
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
	maxDeferred     = 1 << 20 // parts in one chunk; past it the block stays serial
)

// Spreadable reports whether the block's groups can run on several threads.
func (e *Engine) Spreadable() bool {
	// A group that reads its flags would see those of folding a float into a
	// GGPR, which depend on all earlier groups.
	return e.block.Kind == isa.VPAR && e.block.Grid.Groups > 1 && !(e.code.usesSSRs && e.code.foldsFloats)
}

// WorthSpreading reports whether the block, having run for so long, would
// finish sooner if it started again on several threads.
func (e *Engine) WorthSpreading(elapsed time.Duration) bool {
	groups := e.block.Grid.Groups
	return elapsed >= probeTime && e.position <= groups/4 &&
		elapsed.Seconds()*float64(groups)/float64(e.position+1) >= worthSpreading.Seconds()
}

// fold is one reduction's part, waiting for its turn.
type fold struct {
	step *step
	part uint64
}

func (e *Engine) deferFold(s *step, part uint64) {
	list := &e.totals.deferred[s.result]
	// Integer reductions are associative, so a run of one can be folded early.
	if n := len(*list); n > 0 && (*list)[n-1].step == s && !s.in.Op.Float() {
		e.env = isa.Env{In: s.in}
		(*list)[n-1].part = s.in.Op.Fn(&e.env, (*list)[n-1].part, part, 0)
		return
	}
	*list = append(*list, fold{s, part})
}

// spread is one attempt to run a block on several threads. Each worker has
// private outputs and takes chunks of consecutive groups.
type spread struct {
	ctx       context.Context
	chunkSize int
	taken     atomic.Int64
	failed    atomic.Bool
	progress  *atomic.Int64

	mu       sync.Mutex
	sum      *Engine // runs nothing: it folds the chunks' totals, in order
	next     int
	finished map[int]totals
	last     *Engine // the worker that ran the last group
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
		workers[i].giveOutputs()
		views[i] = &workers[i].mem
	}
	var wg sync.WaitGroup
	for _, w := range workers {
		wg.Go(func() { sp.work(w) })
	}
	wg.Wait()
	if sp.failed.Load() || !e.mem.Merge(views) {
		return
	}
	e.Group, e.totals, e.steps = *sp.last.Snapshot().Group(), sp.sum.totals, 0
	for _, w := range workers {
		e.steps += w.steps
	}
	e.position, e.done = groups-1, true
}

// worker returns an engine for the same block. It finds every race, as an
// ignored one still needs the serial order.
func (e *Engine) worker() *Engine {
	w := &Engine{block: e.block, totals: totals{results: e.block.Results}}
	w.block.Ignore = w.block.Ignore.Without(fault.SetOf(fault.WriteWriteRace, fault.ReadWriteRace))
	w.system.reset(e.block.SSRs)
	return w
}

func (e *Engine) giveOutputs() {
	b := e.block
	for slot := memory.FirstOutput; slot < memory.Slots; slot++ {
		if t := b.Tiles[slot]; t != nil {
			b.Tiles[slot] = (*memory.Tile)(storage.NewTile(t.Size(), t.Length()))
		}
	}
	e.Start(&b)
}

func (sp *spread) work(w *Engine) {
	groups := w.block.Grid.Groups
	for {
		chunk := int(sp.taken.Add(1)) - 1
		from := chunk * sp.chunkSize
		if from >= groups {
			return
		}
		w.totals = totals{deferred: new([isa.MaxOutputGGPRs][]fold)}
		w.system.reset(w.block.SSRs)
		w.seek(from, min(from+sp.chunkSize, groups))
		for !w.done {
			if sp.failed.Load() || w.Advance(Slice) != nil || sp.ctx.Err() != nil || w.totals.overfull() {
				sp.failed.Store(true)
				return
			}
		}
		sp.progress.Add(int64(w.end - from))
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
	if w.end == w.block.Grid.Groups {
		sp.last = w
	}
	sp.finished[chunk] = w.totals
	for t, ok := sp.finished[sp.next]; ok; t, ok = sp.finished[sp.next] {
		delete(sp.finished, sp.next)
		sp.next++
		for _, list := range t.deferred {
			for _, f := range list {
				sp.sum.fold(f.step, f.part)
			}
		}
		sp.sum.totals.takeSSRs(&t.ssrs, t.written)
		sp.sum.totals.raised |= t.raised
	}
}
