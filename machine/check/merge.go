package check

import (
	"math/bits"
	"slices"
)

// The limits that keep a walk short.
const (
	// Where paths meet, more than maxStates states are merged until each has an
	// occupancy of its own. If more than maxOccupancies remain, the walk starts
	// again, roughly.
	maxStates      = 16
	maxOccupancies = 256

	// A loop that counts is unrolled with exact values minPasses times. It goes on
	// up to maxPasses while the walk has done less than unrollWork and the path has
	// fewer than unrollFacts facts. A loop whose bound is data gains a fact with
	// each pass, so the last of these limits ends it early.
	minPasses   = 8
	maxPasses   = 4096
	unrollWork  = 50_000
	unrollFacts = 16

	// After maxWork steps, and workPerInstruction more for each instruction of
	// the body, the walk starts again, roughly.
	maxWork            = 500_000
	workPerInstruction = 4
)

// meet returns fewer states that stand for all that wait at the target of a branch.
func (w *walker) meet(pc int, states []*groupState) []*groupState {
	for _, s := range states {
		s.forgetDead(w.live[pc])
	}
	if w.rough {
		return slices.DeleteFunc(states, func(s *groupState) bool { return !w.admitRoughly(pc, s) })
	}
	// Merging states that agree on all registers loses only facts.
	type registers struct {
		occupancy
		values [maskIndex + 1]value
	}
	states = mergeBy(w, states, func(s *groupState) registers { return registers{s.occupancy, s.values} })
	if len(states) > maxStates {
		states = mergeBy(w, states, func(s *groupState) occupancy { return s.occupancy })
	}
	return states
}

// mergeBy merges each state into the first that has its key, and returns those.
func mergeBy[K comparable](w *walker, states []*groupState, key func(*groupState) K) []*groupState {
	if len(states) < 2 {
		return states
	}
	firstWith := make(map[K]*groupState, len(states))
	kept := states[:0]
	for _, s := range states {
		k := key(s)
		if first, found := firstWith[k]; found {
			w.join(&summary{groupState: first}, s)
		} else {
			firstWith[k] = s
			kept = append(kept, s)
		}
	}
	return kept
}

// factsWithRoom returns a state's facts, less one if the list is full. If it
// can, it drops one about a value that no register holds any more.
func (w *walker) factsWithRoom(s *groupState) facts {
	if len(s.facts) < maxFacts {
		return s.facts
	}
	gone := func(v value) bool { return v.name > w.lastHeaderName && !slices.Contains(s.values[:], v) }
	i := max(slices.IndexFunc(s.facts, func(f fact) bool { return gone(f.a) || gone(f.b) }), 0)
	return slices.Concat(s.facts[:i], s.facts[i+1:])
}

// summary is a state that stands for several.
type summary struct {
	*groupState
	// widened marks the values on which those states differ. Such a value stands
	// for any number that its flags allow.
	widened [maskIndex + 1]bool
}

// join makes a summary stand for the state s too, which has the same occupancy.
// It reports whether the summary had to become more general for that.
func (w *walker) join(into *summary, s *groupState) (grew bool) {
	old := into.values
	// Two registers that are equal in both states must stay equal, so each pair
	// of values is given one new name.
	joined := map[[2]value]value{}
	for i, a := range old {
		b := s.values[i]
		// A summary with one name in two registers claims that they are equal.
		firstHolder := slices.Index(old[:], a)
		if into.widened[i] && s.values[firstHolder] != b {
			grew = true
		}
		if a == b {
			continue
		}
		both := value{name: a.name, positive: a.isPositive() && b.isPositive(), isMask: a.isMask && b.isMask}
		if a.pointsInto() == b.pointsInto() {
			both.tile = a.pointsInto()
		}
		if !into.widened[i] || both != a {
			grew = true
		}
		pair := [2]value{a, b}
		if _, named := joined[pair]; !named {
			both.name = w.unknown().name
			joined[pair] = both
		}
		into.values[i], into.widened[i] = joined[pair], true
	}
	common, weaker := into.facts.join(s.facts)
	into.facts, into.certain = common, false
	return grew || weaker
}

// repeatLoop returns the state with which a path goes back to pc, or nil if one
// that stands for it has been there already.
func (w *walker) repeatLoop(pc int, s *groupState) *groupState {
	p := &w.points[pc]
	p.passes++
	s.forgetDead(w.live[pc])
	cheap := w.work < unrollWork && len(s.facts) < unrollFacts
	if p.passes <= minPasses || p.passes <= maxPasses && cheap {
		isNew := p.notePass(s)
		if isNew {
			return s
		}
	}

	if p.summaries == nil {
		p.summaries = map[occupancy]*summary{}
	}
	all := p.summaries[s.occupancy]
	if all == nil {
		all = &summary{groupState: s}
		p.summaries[s.occupancy] = all
	} else {
		grew := w.join(all, s)
		if !grew {
			return nil
		}
	}
	next := *all.groupState
	return &next
}

// passKey is what tells one pass of a loop from another.
type passKey struct {
	occupancy
	constants [maskIndex + 1]number
}

// notePass records a pass of a loop, and reports whether its occupancy or its
// constants are new. If not, there is nothing to gain from unrolling further.
func (p *point) notePass(s *groupState) (isNew bool) {
	key := passKey{occupancy: s.occupancy}
	for i, v := range s.values {
		key.constants[i] = v.number()
	}
	if p.seenPasses == nil {
		p.seenPasses = map[passKey]bool{}
	}
	isNew = !p.seenPasses[key]
	p.seenPasses[key] = true
	return isNew
}

// contentSets holds, for each place, a bit for each content that it has had.
// There are five kinds of content and five sizes, 0, 1, 2, 4 and 8.
type contentSets [placeCount]uint32

func (c content) bit() uint32 { return 1 << (5*int(c.kind) + bits.Len8(c.size)) }

// admitRoughly forgets a state's values, and reports whether it brings any
// place a content that is new at pc. A read is wrong for what one place holds,
// so the states that pass still show every fault, and they are few.
func (w *walker) admitRoughly(pc int, s *groupState) (isNew bool) {
	p := &w.points[pc]
	if p.seenContents == nil {
		p.seenContents = new(contentSets)
	}
	for at, c := range s.contents {
		isNew = isNew || p.seenContents[at]&c.bit() == 0
		p.seenContents[at] |= c.bit()
	}
	for i := range s.values {
		s.values[i] = w.unknown()
	}
	s.facts, s.certain = nil, false
	return isNew
}
