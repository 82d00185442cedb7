package backend

import (
	"math"
	"slices"
)

// pressure counts live values, or says how many there may be.
type pressure struct{ perLane, total int }

func (p pressure) plus(v *Inst) pressure {
	if v.Class == PerLane {
		p.perLane++
	}
	p.total++
	return p
}

func (p pressure) less(perLane, total int) pressure {
	return pressure{p.perLane - perLane, p.total - total}
}

// relievePressure evicts values until all that are live at any one place fit the
// queues. A stack limits a block's groups and outputs, so it is the last resort.
func relievePressure(root *Region, options Options) {
	vectorCells := options.VectorQueues * depth
	// The search needs one free cell, to bring an operand to a scalar queue.
	capacity := pressure{perLane: vectorCells, total: vectorCells + len(scalarQueues)*depth - 1}

	if root.hasLoop() {
		chooseVictims(root, capacity.less(min(options.Slack, depth), options.Slack), optional).rewrite(root)
	}

	limit := capacity
	for {
		victims := chooseVictims(root, limit, required)
		if victims.needStack && limit == capacity && options.VectorQueues > 2 {
			// Full queues cost up to three moves a push. Once there is a stack, it
			// is cheaper to use more of it.
			limit = capacity.less(depth-1, options.Slack)
			continue
		}
		if victims.empty() {
			return
		}
		victims.rewrite(root)
	}
}

// urgency says whether a limit must be met at any cost.
type urgency bool

const (
	optional urgency = false
	required urgency = true
)

// victims are the values that give up their places in the queues.
type victims struct {
	// recomputed has the number of instructions that make each such value again.
	recomputed map[*Inst]int
	// spilled values go to the stack, and so do demoted carries.
	spilled   map[*Inst]bool
	demoted   map[*Carry]bool
	needStack bool
}

func (v *victims) empty() bool { return !v.needStack && len(v.recomputed) == 0 }

func (v *victims) has(value *Inst) bool {
	return v.recomputed[value] > 0 || v.spilled[value] || v.demoted[value.Carry]
}

// chooser walks the code in order, with the list of live values, and picks a
// victim wherever there are too many.
type chooser struct {
	*victims
	limit   pressure
	urgency urgency
	live    []*Inst
	// relied holds the values from which a victim is computed again. Recomputing
	// them too could make a chain of any length.
	relied map[*Inst]bool
	// stored holds the values that only go to the slot of a demoted carry.
	stored map[*Inst]bool
}

func chooseVictims(root *Region, limit pressure, u urgency) *victims {
	analyze(root)
	c := &chooser{
		victims: &victims{recomputed: map[*Inst]int{}, spilled: map[*Inst]bool{}, demoted: map[*Carry]bool{}},
		limit:   limit, urgency: u, relied: map[*Inst]bool{}, stored: map[*Inst]bool{},
	}
	c.region(root)
	return c.victims
}

func (c *chooser) retire(at int) {
	c.live = slices.DeleteFunc(c.live, func(v *Inst) bool { return v.end <= at || c.stored[v] })
}

func (c *chooser) region(r *Region) {
	// The moves between two layouts need a free vector cell, and a store of a
	// result may need another cell.
	atEnds := c.limit.less(1, 1)
	c.live = slices.DeleteFunc(c.live, func(v *Inst) bool {
		return v.end == r.start && (r.Test == nil || !r.Test.reads(v))
	})
	for _, carry := range r.Carries {
		c.live = append(c.live, carry.Param)
		c.relieve(r, &Inst{facts: facts{at: r.start}}, atEnds)
	}
	c.relieve(r, &Inst{Args: r.testOperands(), facts: facts{at: r.start}}, atEnds)
	c.retire(r.start)

	for _, in := range r.Body {
		if in.Inner != nil {
			c.region(in.Inner)
			continue
		}
		c.relieve(r, in, c.limit)
		c.retire(in.at)
		if in.Class != NoValue {
			c.live = append(c.live, in)
			c.relieve(r, &Inst{Args: []Operand{in.Bits()}, facts: in.facts}, c.limit)
			c.retire(in.at)
		}
	}

	c.retire(r.end)
	for _, carry := range r.Carries {
		if !c.demoted[carry] {
			c.live = append(c.live, carry.Result)
		}
	}
	c.retire(r.end)
}

// relieve evicts values until those that are live at an instruction meet a limit,
// or none is worth evicting.
func (c *chooser) relieve(r *Region, in *Inst, limit pressure) {
	// An optional pass can fall far behind its limit. It then forgets the oldest
	// values, which the next pass must evict anyway, so that its time stays linear.
	const mostFollowed = 64
	if excess := len(c.live) - mostFollowed; excess > 0 && c.urgency == optional {
		c.live = c.live[excess:]
	}
	for {
		var now pressure
		for _, v := range c.live {
			now = now.plus(v)
		}
		for _, o := range in.operands() {
			if o.Inst != nil && c.has(o.Inst) {
				now = now.plus(o.Inst)
			}
		}
		if now.perLane <= limit.perLane && now.total <= limit.total {
			return
		}
		victim := c.best(r, in, now.total <= limit.total)
		if victim == nil {
			return
		}
		c.evict(victim)
	}
}

// best returns the value whose eviction costs least for the time that it frees a
// place. One that can be computed again beats any that needs the stack.
func (c *chooser) best(r *Region, in *Inst, perLaneOnly bool) *Inst {
	var best *Inst
	bestScore, bestRecomputed := math.Inf(1), false
	for _, v := range c.live {
		if v.resident || in.reads(v) || perLaneOnly && v.Class != PerLane {
			continue
		}
		cost := v.readWeight + v.Region.weight
		length := c.recomputeLength(v)
		recomputed := length > 0
		if recomputed {
			cost = v.readWeight*float64(length) - v.Region.weight
		}
		// A free place saves about a move in each round of a loop.
		worthwhile := recomputed && r.weight > v.Region.weight && cost <= r.weight
		if c.urgency == optional && !worthwhile {
			continue
		}
		score := (cost + 1) / float64(max(v.end-in.at, 1))
		if recomputed && !bestRecomputed || recomputed == bestRecomputed && score < bestScore {
			best, bestScore, bestRecomputed = v, score, recomputed
		}
	}
	return best
}

// maxRecompute is the most instructions that may make an evicted value again.
const maxRecompute = 5

// recomputeLength returns the number of instructions that make v again at any of
// its uses, or 0 if it must go to the stack.
func (c *chooser) recomputeLength(v *Inst) int {
	if c.relied[v] {
		return 0
	}
	var room [maxRecompute]*Inst
	return len(c.recipe(v, v.end, room[:0]))
}

// recipe appends to list the instructions that make v from fixed registers and
// from values that stay in the queues until a place. It returns nil if there is
// no short way.
func (c *chooser) recipe(v *Inst, until int, list []*Inst) []*Inst {
	if !v.Pure || v.clone || v.Guarded || v.Whole && v.Class == PerLane || c.spilled[v] || len(list) == maxRecompute {
		return nil
	}
	list = append(list, v)
	for _, o := range v.Args {
		if o.Inst == nil || c.stays(o.Inst, until) {
			continue
		}
		list = c.recipe(o.Inst, until, list)
		if list == nil {
			return nil
		}
	}
	return list
}

func (c *chooser) stays(v *Inst, until int) bool { return v.end >= until && !c.has(v) && !c.stored[v] }

func (c *chooser) evict(v *Inst) {
	c.live = slices.DeleteFunc(c.live, func(other *Inst) bool { return other == v })
	switch length := c.recomputeLength(v); {
	case length > 0:
		for _, part := range c.recipe(v, v.end, nil) {
			for _, o := range part.Args {
				c.relied[o.Inst] = true
			}
		}
		c.recomputed[v] = length
	case v.isParam():
		c.demote(v.Carry)
	default:
		c.spilled[v], c.needStack = true, true
	}
}

func (c *chooser) demote(carry *Carry) {
	c.demoted[carry], c.needStack = true, true
	for _, v := range []*Inst{carry.Init, carry.Next} {
		if v.readers == 1 && !c.relied[v] {
			c.stored[v] = true
			delete(c.spilled, v)
		}
	}
}
