package check

import (
	"math/bits"
	"slices"
)

// The limits that keep a walk short.
const (
	maxStates = 16  // at one junction, before those of one shape are merged
	maxShapes = 256 // at one junction, before the walk starts again, roughly

	// A loop that counts goes round with exact values minPasses times, and up to maxPasses
	// while the walk has done little and the path has few facts. A loop whose
	// bound is data gains a fact each time round.
	minPasses   = 8
	maxPasses   = 4096
	unrollWork  = 50_000
	unrollFacts = 16

	// Past this many steps the walk starts again, roughly.
	maxWork            = 500_000
	workPerInstruction = 4
)

// meet returns fewer states that stand for all that wait at a junction.
func (w *walker) meet(pc int, states []*state) []*state {
	for _, s := range states {
		s.tidy(w.live[pc])
	}
	if w.rough {
		return slices.DeleteFunc(states, func(s *state) bool { return !w.admitRoughly(pc, s) })
	}
	type alike struct {
		shape
		values [maskValue + 1]value
	}
	states = mergeBy(w, states, func(s *state) alike { return alike{s.shape, s.values} })
	if len(states) > maxStates {
		states = mergeBy(w, states, func(s *state) shape { return s.shape })
	}
	return states
}

func mergeBy[K comparable](w *walker, states []*state, key func(*state) K) []*state {
	if len(states) < 2 {
		return states
	}
	first := make(map[K]*state, len(states))
	return slices.DeleteFunc(states, func(s *state) bool {
		k := key(s)
		into, found := first[k]
		if found {
			w.join(&summary{state: into}, s)
		} else {
			first[k] = s
		}
		return found
	})
}

// makeRoom returns a state's facts, less one if the list is full: if it can,
// one about a value that no register holds any more.
func (w *walker) makeRoom(s *state) facts {
	if len(s.facts) < maxFacts {
		return s.facts
	}
	gone := func(v value) bool { return v.name > w.given && !slices.Contains(s.values[:], v) }
	i := max(slices.IndexFunc(s.facts, func(f fact) bool { return gone(f.a) || gone(f.b) }), 0)
	return slices.Concat(s.facts[:i], s.facts[i+1:])
}

// summary is a state that stands for several.
type summary struct {
	*state
	loose [maskValue + 1]bool // the values that stand for any, their flags aside
}

// join makes m stand for s too, which has the same shape, and reports whether
// it did not already.
func (w *walker) join(m *summary, s *state) (grew bool) {
	old, made := m.values, map[[2]value]value{}
	for i, a := range old {
		b := s.values[i]
		// Registers that were equal must stay so.
		grew = grew || m.loose[i] && s.values[slices.Index(old[:], a)] != b
		if a == b {
			continue
		}
		v := value{name: a.name, positive: a.isPositive() && b.isPositive(), mask: a.mask && b.mask}
		if a.pointsInto() == b.pointsInto() {
			v.tile = a.pointsInto()
		}
		grew = grew || !m.loose[i] || v != a
		if _, ok := made[[2]value{a, b}]; !ok {
			v.name = w.unknown().name
			made[[2]value{a, b}] = v
		}
		m.values[i], m.loose[i] = made[[2]value{a, b}], true
	}
	var weaker bool
	m.facts, weaker = m.facts.join(s.facts)
	m.certain = false
	return grew || weaker
}

// goRound returns the state with which a path goes back to pc, or nil if one
// that stands for it has been there.
func (w *walker) goRound(pc int, s *state) *state {
	p := &w.points[pc]
	p.passes++
	s.tidy(w.live[pc])
	if p.passes <= maxPasses && (p.passes <= minPasses || w.work < unrollWork && len(s.facts) < unrollFacts) && p.counts(s) {
		return s
	}
	m := p.summaries[s.shape]
	if m == nil {
		if p.summaries == nil {
			p.summaries = map[shape]*summary{}
		}
		m = &summary{state: s}
		p.summaries[s.shape] = m
	} else if !w.join(m, s) {
		return nil
	}
	next := *m.state
	return &next
}

// round is what tells one time round a loop from another.
type round struct {
	shape
	constants [maskValue + 1]number
}

// counts reports whether a state is new to a loop in its shape or its
// constants. If not, there is nothing to gain from unrolling.
func (p *point) counts(s *state) bool {
	r := round{shape: s.shape}
	for i, v := range s.values {
		r.constants[i] = v.number()
	}
	if p.rounds == nil {
		p.rounds = map[round]bool{}
	}
	seen := p.rounds[r]
	p.rounds[r] = true
	return !seen
}

// coverage holds, for each place, a bit for each content that it has had.
type coverage [places]uint32

// admitRoughly forgets a state's values, and reports whether it brings any
// place a content that is new at pc. A read is wrong for what one place holds,
// so the states that pass still show every fault, and they are few.
func (w *walker) admitRoughly(pc int, s *state) (isNew bool) {
	p := &w.points[pc]
	if p.covered == nil {
		p.covered = new(coverage)
	}
	for at, c := range s.contents {
		bit := uint32(1) << (5*int(c.holds) + bits.Len8(c.size))
		isNew = isNew || p.covered[at]&bit == 0
		p.covered[at] |= bit
	}
	for i := range s.values {
		s.values[i] = w.unknown()
	}
	s.facts, s.certain = nil, false
	return isNew
}
