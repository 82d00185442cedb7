package report

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"weak"

	"example.com/lxsh/machine"
	"example.com/lxsh/machine/isa"
	"example.com/lxsh/machine/memory"
	"example.com/lxsh/machine/trace"
)

// A program may run millions of blocks. These bound the list of them.
const (
	// The list has the first blocks, the last, and those around the Focus.
	firstBlocks = 400
	lastBlocks  = 100
	nearFocus   = 100
	// It also has the first runs of each block that is not scalar, up to maxListed.
	runsOfEach = 2
	maxListed  = 1200
)

// These bound the detail of the listed blocks. Half of each is saved for blocks
// that the page has not shown yet. The block that failed and the one in focus may
// also use the rest of a blockAllowance.
const (
	sharedAllowance = 1792 << 10
	sharedSteps     = 4 * maxFollowedSteps
	// minAllowance is the least with which a block's detail is worth having.
	minAllowance = 64 << 10
	// stepsForDetail is about how many steps take as long as packing a block does.
	stepsForDetail = 2000
)

// Collector watches the blocks of a whole script or program, on any number of
// machines, for one page. Its memory and the page are bounded however many blocks
// run. The zero Collector is ready. It is for one goroutine at a time.
type Collector struct {
	// Focus, if set, names the part of a long run that the page should show.
	Focus *Focus

	page  *page
	kinds map[isa.BlockKind]int
	count int

	// listed holds the blocks that are sure to be listed, and open those of them
	// that have not ended. The latest of the others are in recent.
	listed []*entry
	open   map[*machine.Run]*entry
	recent [lastBlocks]entry
	// unlisted counts the blocks that have been put into recent.
	unlisted int
	// latest is the block that started last.
	latest *entry

	runs map[blockPlace]int
	// makers holds the listed block that made each tile, and acc the block that
	// last filled an accumulator.
	makers map[weak.Pointer[memory.Tile]]int
	acc    accMaker

	// cramped is the capture of the latest block that faulted and had little room.
	// If that proves to be what ends the run, it is packed again with more.
	cramped *capture
	// ended says that the page is being written, so that no block has just ended.
	ended bool

	spentBytes, spentSteps int
	scratch                trace.Event
}

// Focus is a block, counted from 0 in the order in which blocks start, and any of
// its groups.
type Focus struct {
	Block  int
	Groups []int
}

// blockPlace is equal for the runs of one header, or of one body that a host ran.
type blockPlace struct {
	header *isa.Header
	body   *isa.Body
	kind   isa.BlockKind
}

type accMaker struct {
	machine *machine.Machine
	block   int
}

// entry is a block that is listed, or may yet be.
type entry struct {
	number int
	// run is nil once the block is in the page, unless it may be needed again.
	run      *machine.Run
	observer *observer
	// header and steps are all that stays of a committed block whose run the
	// machine may use again.
	header *isa.Header
	steps  uint64
	// accFrom is the block that filled ACC before this one, or -1.
	accFrom int

	// detailed says that the block is to have detail. Its capture is nil once that
	// is packed, or if stepping back has made it void.
	detailed bool
	capture  *capture
	counter  *trace.Recorder
	view     *blockView
}

func (e *entry) subject() Subject {
	s := Subject{Run: e.run, Where: e.observer.where, Hints: e.observer.hints}
	if f := e.observer.Focus; f != nil && f.Block == e.number {
		s.Hints.Groups = slices.Concat(s.Hints.Groups, f.Groups)
	}
	if e.counter != nil {
		s.Record = e.counter.Of(e.run)
	}
	return s
}

// Observer returns an observer for blocks that have where and hints in common.
// Those mean what they do in a [Subject], and may be zero.
func (c *Collector) Observer(where func(line int) string, hints Hints) machine.Observer {
	c.prepare()
	return &observer{c, where, hints}
}

func (c *Collector) prepare() {
	if c.page == nil {
		c.page, c.kinds, c.open = newPage(), map[isa.BlockKind]int{}, map[*machine.Run]*entry{}
		c.runs, c.makers = map[blockPlace]int{}, map[weak.Pointer[memory.Tile]]int{}
	}
}

// Blocks returns how many blocks have started.
func (c *Collector) Blocks() int { return c.count }

func (c *Collector) isFocus(number int) bool { return c.Focus != nil && c.Focus.Block == number }

// choose decides whether the block that starts now is listed, and has detail.
func (c *Collector) choose(r *machine.Run) (listed, detailed bool) {
	isNew := false
	if !isPlain(r.Kind()) && len(c.listed) < maxListed {
		place := blockPlace{r.Header(), r.Entry().Body, r.Kind()}
		c.runs[place]++
		isNew = c.runs[place] <= runsOfEach
	}
	listed = isNew || c.count < firstBlocks
	if c.Focus == nil {
		return listed, listed && c.canAfford(isNew)
	}
	near := max(c.count-c.Focus.Block, c.Focus.Block-c.count) <= nearFocus
	return listed || near, c.isFocus(c.count) || near && c.canAfford(c.count > c.Focus.Block)
}

// isPlain reports whether a block is of the kinds that have no tiles and make up
// most of a compiled program.
func isPlain(kind isa.BlockKind) bool {
	return kind.Family() == isa.ScalarFamily || kind.Family() == isa.FrameFamily
}

// canAfford reports whether another block may have detail. Only one that is
// preferred may use what is saved.
func (c *Collector) canAfford(preferred bool) bool {
	if preferred {
		return c.allowance() >= minAllowance && c.spentSteps < sharedSteps
	}
	return c.spentBytes < sharedAllowance/2 && c.spentSteps < sharedSteps/2
}

func (c *Collector) allowance() int { return (sharedAllowance - c.spentBytes) * 2 / 3 }

// entryOf returns the entry of a block, or nil if it has been forgotten.
func (c *Collector) entryOf(r *machine.Run) *entry {
	if c.latest != nil && c.latest.run == r {
		return c.latest
	}
	if e := c.open[r]; e != nil {
		return e
	}
	for _, e := range c.entries() {
		if e.run == r {
			return e
		}
	}
	return nil
}

// entries returns the blocks that are listed or recent, in order.
func (c *Collector) entries() []*entry {
	all := slices.Clone(c.listed)
	for i := range min(c.unlisted, lastBlocks) {
		all = append(all, &c.recent[i])
	}
	slices.SortFunc(all, func(a, b *entry) int { return a.number - b.number })
	return all
}

// seal puts a block into the page.
func (c *Collector) seal(ctx context.Context, e *entry) error {
	e.view = summarize(e.subject(), e.number)
	c.connect(e)
	var err error
	if e.detailed {
		err = c.addDetail(ctx, e, c.isFocus(e.number))
	}
	// The run of a fault stays. It may be stepped back, it may prove to be what
	// ends the script, and the host may yet reword its exception.
	if e.run.Status() != machine.Faulted {
		e.run, e.observer, e.counter = nil, nil, nil
	}
	return err
}

// connect notes where a block's inputs came from, and that its outputs come from it.
func (c *Collector) connect(e *entry) {
	for i, t := range e.run.Inputs() {
		// A tile that has left the queues reaches the block as a copy.
		if given := e.run.Block().Inputs[i].Tile; given != nil {
			t = given
		}
		if maker, known := c.makerOf(t); known {
			e.view.Inputs[i].From = &maker
		}
	}
	if e.run.Kind().Reaches(isa.ReadsACC) && e.accFrom >= 0 {
		e.view.Inputs[len(e.view.Inputs)-1].From = new(e.accFrom)
	}
	for _, t := range e.run.Outputs() {
		c.makers[weak.Make(t)] = e.number
	}
}

// makerOf returns the number of the block that made a tile, if that block is
// listed or recent.
func (c *Collector) makerOf(t *memory.Tile) (number int, known bool) {
	for i := range c.recent {
		if e := &c.recent[i]; e.run != nil && slices.Contains(e.run.Outputs(), t) {
			return e.number, true
		}
	}
	number, known = c.makers[weak.Make(t)]
	return number, known
}

// ownAllowance is that of the block in focus, and of the one that failed.
func (c *Collector) ownAllowance() int { return max(blockAllowance-c.spentBytes, 4*minAllowance) }

// addDetail packs a block's capture. If that lacks the groups that matter most,
// the block is run again for a better one, where it can be.
func (c *Collector) addDetail(ctx context.Context, e *entry, hasOwnAllowance bool) (err error) {
	captured := e.capture
	e.capture = nil
	if captured != nil {
		captured.noteOutcome()
		captured.spaces.findFault()
	}
	if captured == nil || captured.lacksImportant() && e.run.Replayable() == nil {
		captured, err = captureOf(ctx, e.subject())
		if err != nil {
			return err
		}
	}
	captured.justEnded = !c.ended
	allowance, before := max(c.allowance(), minAllowance), c.page.size
	if hasOwnAllowance {
		allowance = c.ownAllowance()
	} else if e.run.Status() == machine.Faulted && 2*allowance < c.ownAllowance() {
		c.cramped = captured
	}
	e.view.Detail = c.page.addDetail(captured, allowance)
	c.spentBytes += c.page.size - before
	c.spentSteps += int(captured.steps) + stepsForDetail
	return nil
}

// Write writes the page, once the blocks have run. The failure, which may be nil,
// is what ended the script or program. If it holds an exception, the page opens
// at the block that raised that.
func (c *Collector) Write(ctx context.Context, w io.Writer, title string, failure error) error {
	c.prepare()
	c.ended = true
	p := c.page
	p.Title, p.Whole, p.BlockCount, p.Blocks, p.Kinds = title, true, c.count, p.Blocks[:0], map[string]int{}
	for kind, n := range c.kinds {
		p.Kinds[kind.String()] = n
	}
	if failure != nil {
		p.Failure = failure.Error()
	}

	first := c.firstToShow(failure)
	for _, e := range c.entries() {
		if err := c.finish(ctx, e, e == first); err != nil {
			return err
		}
		p.Blocks = append(p.Blocks, e.view)
	}
	if first != nil {
		p.Open = first.number
	} else if len(p.Blocks) > 0 {
		p.Open = slices.MaxFunc(p.Blocks, func(a, b *blockView) int { return cmp.Compare(vectorSteps(a), vectorSteps(b)) }).Number
	}
	return p.write(w)
}

// vectorSteps returns how much a block did in lanes, of what the page can show.
// A run that went well opens where that is most.
func vectorSteps(b *blockView) uint64 {
	if kind, _ := isa.ParseBlockKind(b.Kind); b.Detail == 0 || kind.Family() != isa.VectorFamily {
		return 0
	}
	return b.Steps
}

// firstToShow returns the block in focus, or else the one that failed, or nil.
func (c *Collector) firstToShow(failure error) *entry {
	for _, e := range c.listed {
		if c.isFocus(e.number) {
			return e
		}
	}
	if x, raised := errors.AsType[*machine.Exception](failure); raised {
		return c.entryOf(x.Run)
	}
	if failure != nil {
		return c.latest
	}
	return nil
}

// finish makes a block ready for the page. The last blocks had no capture, so the
// one that is shown first and those that have tiles get what can still be found out.
func (c *Collector) finish(ctx context.Context, e *entry, isFirst bool) error {
	if e.view == nil && e.run == nil {
		e.view = &blockView{
			Number: e.number, Kind: e.header.Kind.String(), Status: machine.Committed.String(),
			Where: e.subject().where(e.header.Line), Header: e.header.Text, Steps: e.steps,
		}
	}
	if e.view == nil {
		hasTiles := len(e.run.Inputs())+len(e.run.Outputs()) > 0
		e.detailed = e.detailed || hasTiles && c.Focus == nil && !isFirst && c.canAfford(true)
		run, observer := e.run, e.observer
		if err := c.seal(ctx, e); err != nil {
			return err
		}
		e.run, e.observer = run, observer
	}
	if e.run == nil {
		return nil
	}
	e.view.Fault = viewFault(e.subject(), exceptionOf(e.run))
	switch {
	case !isFirst && (e != c.latest || e.view.Fault == nil):
		return nil
	case c.cramped != nil && c.cramped.Run == e.run:
		e.capture = c.cramped
	case e.view.Detail != 0:
		return nil
	}
	return c.addDetail(ctx, e, true)
}
