package vector

import (
	"slices"

	"example.com/lxsh/machine/internal/simd"
	"example.com/lxsh/machine/isa"
)

// Snapshot is a copy of a group that later instructions and blocks leave alone.
// Every block takes one and few are looked at, so it holds only the vector
// registers that are in use.
type Snapshot struct {
	control control
	// vectors has the registers in the order in which inUse visits them.
	vectors []vectorRegister
	// group is made when it is first asked for.
	group *Group
}

// Snapshot returns a copy of the group as it stands.
func (g *Group) Snapshot() *Snapshot {
	s := &Snapshot{control: g.control, vectors: make([]vectorRegister, 0, isa.QueueDepth)}
	s.control.bridge = g.bridge.Clone()
	g.inUse(func(in *vectorRegister) {
		r := *in
		r.lanes = nil
		if !r.affine {
			r.lanes = simd.Ptr(&slices.Clone(in.bytes())[0])
		}
		s.vectors = append(s.vectors, r)
	})
	return s
}

// Group returns the copy, to look at.
func (s *Snapshot) Group() *Group {
	if s.group == nil {
		s.group = &Group{control: s.control}
		s.group.inUse(func(r *vectorRegister) { *r, s.vectors = s.vectors[0], s.vectors[1:] })
	}
	return s.group
}

// inUse visits the vector registers and counters that a name can reach.
func (g *Group) inUse(visit func(*vectorRegister)) {
	for q := range uint8(counterQueue) {
		for depth := range min(g.pushes[q], isa.QueueDepth) {
			visit(g.register(&source{queue: q, depth: uint8(depth + 1)}))
		}
	}
	for i := range uint8(3) {
		if g.PerLane(isa.Reg{File: isa.LC, Index: i}) {
			visit(g.counter(int(i)))
		}
	}
}
