package check

import (
	"cmp"
	"slices"

	"example.com/lxsh/machine/isa"
)

// placeSet has a bit for each place in the queues.
type placeSet uint32

func (s placeSet) has(place int) bool { return s>>place&1 != 0 }

// graph is a body's control flow. Its nodes are the instructions, then one
// that stands for the target of a jr that depends on data, then the exit.
type graph struct {
	code  []isa.Instruction
	entry int
	// live holds, before each instruction, the places that may yet be read.
	live []placeSet
	// next holds, for each node, the edges that a walk has taken from it.
	next [][]int
}

func newGraph(e isa.Entry) graph {
	g := graph{code: e.Body.Instructions, entry: e.Start}
	g.next = make([][]int, g.exit()+1)
	g.next[g.anywhere()] = g.jumpTargets()
	g.findLive()
	return g
}

func (g *graph) anywhere() int { return len(g.code) }
func (g *graph) exit() int     { return len(g.code) + 1 }

func (g *graph) addEdge(from, to int) {
	if !slices.Contains(g.next[from], to) {
		g.next[from] = append(g.next[from], to)
	}
}

// instructionAt is [isa.Body.At], but quick where addresses rise, as they do outside listings.
func (g *graph) instructionAt(addr uint64) int {
	if pc, ok := slices.BinarySearchFunc(g.code, addr, func(in isa.Instruction, addr uint64) int { return cmp.Compare(in.Addr, addr) }); ok {
		return pc
	}
	return (&isa.Body{Instructions: g.code}).At(addr)
}

func fallsThrough(in *isa.Instruction) bool {
	return in.Op.Class != isa.Stop && in.Op.Class != isa.JumpRegister && (in.Op.Class != isa.Branch || takenOn(in) != anyOrdering)
}

// jumpTargets lists where a jr may go: the labels whose address the body takes,
// and the instructions that nothing else leads to, as in a table of jumps.
func (g *graph) jumpTargets() (list []int) {
	// taken holds the addresses that the body computes, and named the targets of its branches.
	taken, named := map[uint64]bool{}, map[int]bool{g.entry: true}
	for pc := range g.code {
		if in := &g.code[pc]; in.Op.Class == isa.Branch {
			named[in.Target] = true
		} else if in.Label != "" {
			taken[in.LabelAddr] = true
		}
	}
	for pc := range g.code {
		in := &g.code[pc]
		unreached := pc > 0 && !fallsThrough(&g.code[pc-1]) && !named[pc] && !in.Implied
		if taken[in.Addr] || unreached {
			list = append(list, pc)
		}
	}
	return list
}

// findLive works backward from every instruction, until no set grows.
func (g *graph) findLive() {
	g.live = make([]placeSet, len(g.code))
	from, pending := make([][]int, len(g.code)), make([]int, len(g.code))
	for pc := range g.code {
		if in := &g.code[pc]; in.Op.Class == isa.Branch && in.Target != isa.OutOfBody {
			from[in.Target] = append(from[in.Target], pc)
		}
		pending[pc] = pc
	}
	for len(pending) > 0 {
		pc := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		if live := g.liveBefore(pc); live != g.live[pc] {
			g.live[pc] = live
			pending = append(append(pending, from[pc]...), max(pc-1, 0))
		}
	}
}

func (g *graph) liveBefore(pc int) (live placeSet) {
	in := &g.code[pc]
	if in.Op.Class == isa.JumpRegister {
		return 1<<placeCount - 1
	}
	if fallsThrough(in) {
		live = g.live[pc+1]
	}
	if in.Op.Class == isa.Branch && in.Target != isa.OutOfBody {
		live |= g.live[in.Target]
	}
	if in.Dest.File.Queue() {
		// What is #2 after the push was #1 before it, and so on.
		queue := placeSet(1<<isa.QueueDepth-1) << placeOf(in.Dest.Reg)
		live = live&^queue | ((live&queue)>>1)&queue
	}
	var buffer [5]isa.Operand
	for _, o := range in.AppendSources(buffer[:0]) {
		if o.File.Queue() {
			live |= 1 << placeOf(o.Reg)
		}
	}
	return live
}

// unavoidable marks the nodes that lie on every way from the entry to the exit.
// They are those of one way that no detour from an earlier node passes by.
func (g *graph) unavoidable() []bool {
	way, marks := g.wayOut(), make([]bool, len(g.next))
	position, seen := make([]int, len(g.next)), make([]bool, len(g.next))
	for i, node := range way {
		position[node], seen[node] = i, true
	}
	// furthest is the latest position on the way that a detour so far leads to.
	furthest := 0
	for i, node := range way {
		marks[node] = furthest <= i
		for pending := []int{node}; len(pending) > 0; pending = pending[1:] {
			for _, to := range g.next[pending[0]] {
				furthest = max(furthest, position[to])
				if !seen[to] {
					seen[to], pending = true, append(pending, to)
				}
			}
		}
	}
	return marks
}

// wayOut returns the nodes of a shortest way from the entry to the exit, if
// there is one.
func (g *graph) wayOut() (way []int) {
	before := slices.Repeat([]int{-1}, len(g.next))
	before[g.entry] = g.entry
	for pending := []int{g.entry}; len(pending) > 0; pending = pending[1:] {
		for _, to := range g.next[pending[0]] {
			if before[to] < 0 {
				before[to], pending = pending[0], append(pending, to)
			}
		}
	}
	if before[g.exit()] < 0 {
		return nil
	}
	for node := g.exit(); node != g.entry; node = before[node] {
		way = append(way, node)
	}
	way = append(way, g.entry)
	slices.Reverse(way)
	return way
}
