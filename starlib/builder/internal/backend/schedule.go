package backend

import (
	"cmp"
	"slices"

	"example.com/lxsh/machine/isa"
)

// schedule moves computations down to just before their first use, wherever that
// leaves no more values waiting in the queues. So it matters little whether a
// kernel first loads everything and then computes, or takes one value at a time.
//
// Effects keep their order. Nothing passes a region, a probe or a change of the
// mask, and a load does not pass a store that may reach it.
func schedule(r *Region) {
	body := make([]*Inst, 0, len(r.Body))
	start := 0
	for i, in := range r.Body {
		if in.Inner != nil || in.Probe != nil || in.Mask != KeepsMask {
			body = append(body, scheduleStretch(r.Body[start:i+1])...)
			start = i + 1
		}
	}
	r.Body = append(body, scheduleStretch(r.Body[start:])...)
}

// scheduler orders one stretch of code, which runs under one mask.
type scheduler struct {
	order []*Inst
	// waiting holds the instructions that have been put off.
	waiting map[*Inst]delay
	// loads lists those of them that read each memory.
	loads map[isa.Reg][]*Inst
}

// delay describes an instruction that has been put off, together with those of
// its operands that wait for it.
type delay struct {
	// size is the number of instructions.
	size int
	// held is the number of values that stay in the queues only for their sake.
	held int
}

func scheduleStretch(stretch []*Inst) []*Inst {
	lastReader := map[*Inst]*Inst{}
	for _, in := range stretch {
		for _, o := range in.operands() {
			lastReader[o.Inst] = in
		}
	}
	s := scheduler{waiting: map[*Inst]delay{}, loads: map[isa.Reg][]*Inst{}}
	for _, in := range stretch {
		d := s.delayOf(in, lastReader)
		// Putting it off frees one place, so it may hold at most one.
		if !in.Effect && lastReader[in] != nil && d.held <= 1 {
			s.putOff(in, d)
		} else {
			s.issue(in)
		}
	}
	return s.order
}

func (s *scheduler) delayOf(in *Inst, lastReader map[*Inst]*Inst) delay {
	total := delay{size: 1}
	for i, o := range in.Args {
		repeated := slices.ContainsFunc(in.Args[:i], func(other Operand) bool { return other.Inst == o.Inst })
		if o.Inst == nil || repeated {
			continue
		}
		if d, waits := s.waiting[o.Inst]; waits {
			total.size = min(total.size+d.size, maxDelaySize)
			total.held += d.held
		} else if o.Inst.Region == in.Region && lastReader[o.Inst] == in {
			total.held++
		}
	}
	return total
}

// maxDelaySize keeps a size from overflowing where operands are shared.
const maxDelaySize = 1 << 20

func (s *scheduler) putOff(in *Inst, d delay) {
	s.waiting[in] = d
	if in.Access != nil {
		s.loads[in.Access.Memory] = append(s.loads[in.Access.Memory], in)
	}
}

// issue adds an instruction to the order, after all that it waits for. The
// longest computation goes first, so that no result waits while it runs.
func (s *scheduler) issue(in *Inst) {
	delete(s.waiting, in)
	var needed []*Inst
	for _, o := range in.operands() {
		needed = append(needed, o.Inst)
	}
	slices.SortStableFunc(needed, func(a, b *Inst) int { return cmp.Compare(s.waiting[b].size, s.waiting[a].size) })
	if in.Access != nil && in.Access.Writes {
		needed = append(needed, s.loads[in.Access.Memory]...)
		delete(s.loads, in.Access.Memory)
	}
	for _, v := range needed {
		if _, waits := s.waiting[v]; waits {
			s.issue(v)
		}
	}
	s.order = append(s.order, in)
}
