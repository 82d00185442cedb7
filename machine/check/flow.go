package check

import (
	"container/heap"

	"example.com/lxsh/machine/fault"
	"example.com/lxsh/machine/isa"
)

// The limits of the exact phase: how often it runs one header, and how many
// blocks it runs in all, beside two for each header of the program.
const (
	maxExactVisits = 64
	maxExactBlocks = 50_000
)

// programChecker follows a program from header to header. The package's
// comment describes its two phases.
type programChecker struct {
	program *isa.Program
	ignore  fault.Set
	tiles   blankTiles

	// exactVisits counts how often the exact phase has run each header, and
	// exactBlocks is their sum.
	exactVisits []int
	exactBlocks int
	// before holds what is known on every path by which the second phase has
	// reached each header, or nil. pending holds the headers that have not run
	// since that changed.
	before  []*machineState
	pending headerQueue
	// jumpsAnywhere says that some block goes on at an address that data decides.
	jumpsAnywhere bool

	// found holds the findings of headers and scalar blocks.
	found findingList
	bodyResults
}

func newProgramChecker(p *isa.Program, ignore fault.Set) *programChecker {
	n := len(p.Headers)
	return &programChecker{
		program: p, ignore: ignore, tiles: newBlankTiles(),
		exactVisits: make([]int, n), before: make([]*machineState, n), pending: headerQueue{queued: make([]bool, n)},
		bodyResults: newBodyResults(p),
	}
}

// visit is one run of one header.
type visit struct {
	*isa.Header
	index int
	// state is the state before the block, which running it turns into the state after.
	state *machineState
	// report asks for the block's findings. Without it, only the state matters.
	report bool
	// certain says that every run from the program's entry comes here.
	certain bool
	// frames holds the open stack frames. Only the exact phase knows them.
	frames *[]savedFrame
}

// successors says where a program can go on after a block.
type successors struct {
	// next holds indices of headers. The end of the text is left out.
	next []int
	// undecided says that data chooses between several ways, the end among them.
	undecided bool
	// returns holds the headers whose addresses the block wrote with setret.
	returns []int
	exits   bool
}

// followAll checks every block that a run or a call can reach.
func (c *programChecker) followAll() {
	headers := c.program.Headers
	if len(headers) == 0 {
		return
	}
	c.follow(c.entry(), true)
	reached := func(i int) bool { return c.exactVisits[i] > 0 || c.before[i] != nil }
	for i, h := range headers {
		if !reached(i) && (i == 0 || startsFunction(h)) {
			c.follow(i, false)
		}
	}
	// A table of jumps lies in data, so its targets are labels that nothing else leads to.
	for i, h := range headers {
		if c.jumpsAnywhere && !reached(i) && len(h.Labels) > 0 {
			c.follow(i, false)
		}
	}
	for i, state := range c.before {
		if state != nil {
			c.run(&visit{Header: headers[i], index: i, state: state, report: true})
		}
	}
}

// entry returns the header at which the program starts when it is run whole.
func (c *programChecker) entry() int {
	p := c.program
	addr, known := p.Start, p.HasStart
	for _, name := range []string{"_start", "main"} {
		if !known {
			addr, known = p.AddressOf(name)
		}
	}
	if i := p.HeaderAt(addr); known && i != isa.NoHeader && i < len(p.Headers) {
		return i
	}
	return 0
}

func startsFunction(h *isa.Header) bool {
	for _, name := range h.Labels {
		if !(isa.Symbol{Name: name}).Local() {
			return true
		}
	}
	return false
}

// follow goes through both phases from one header, at which nothing is known.
func (c *programChecker) follow(first int, isEntry bool) {
	state := unknownState()
	var frames []savedFrame
	// returns holds where the calls that are still open go on, the innermost last.
	var returns []int

	after := successors{next: []int{first}}
	for len(after.next) == 1 && !after.undecided && c.mayRunExactly(after.next[0]) {
		i := after.next[0]
		if n := len(returns); n > 0 && returns[n-1] == i {
			returns = returns[:n-1]
		}
		c.exactVisits[i]++
		c.exactBlocks++
		after = c.run(&visit{Header: c.program.Headers[i], index: i, state: state, report: true, certain: isEntry, frames: &frames})
		returns = append(returns, after.returns...)
	}
	if !after.exits {
		c.reach(after.next, state)
		c.reach(returns, unknownState())
		c.settle()
	}
}

func (c *programChecker) mayRunExactly(i int) bool {
	return c.exactVisits[i] < maxExactVisits && c.exactBlocks < maxExactBlocks+2*len(c.program.Headers)
}

// settle runs the pending headers until no state before a header changes.
func (c *programChecker) settle() {
	for c.pending.Len() > 0 {
		i := heap.Pop(&c.pending).(int)
		state := *c.before[i]
		after := c.run(&visit{Header: c.program.Headers[i], index: i, state: &state})
		c.reach(after.next, &state)
		if after.returns != nil {
			c.reach(after.returns, unknownState())
		}
	}
}

// reach notes that a path comes to each of some headers in a state.
func (c *programChecker) reach(headers []int, state *machineState) {
	for _, i := range headers {
		changed := true
		if c.before[i] == nil {
			first := *state
			c.before[i] = &first
		} else {
			changed = c.before[i].join(state)
		}
		if changed && !c.pending.queued[i] {
			heap.Push(&c.pending, i)
		}
	}
}

// headerQueue is a heap of headers that gives out the earliest first. The paths
// that part at a branch have then all arrived when the header where they meet runs.
type headerQueue struct {
	indices []int
	queued  []bool
}

func (q *headerQueue) Len() int           { return len(q.indices) }
func (q *headerQueue) Less(i, j int) bool { return q.indices[i] < q.indices[j] }
func (q *headerQueue) Swap(i, j int)      { q.indices[i], q.indices[j] = q.indices[j], q.indices[i] }

func (q *headerQueue) Push(index any) {
	q.indices = append(q.indices, index.(int))
	q.queued[index.(int)] = true
}

func (q *headerQueue) Pop() any {
	last := len(q.indices) - 1
	index := q.indices[last]
	q.indices, q.queued[index] = q.indices[:last], false
	return index
}
