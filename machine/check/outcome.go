package check

import (
	"slices"
	"strings"

	"example.com/lxsh/machine/fault"
)

// decision is a conditional branch on a path, and leads back to those before it.
type decision struct {
	pc     int
	taken  bool
	before *decision
}

// A message names at most maxNamedDecisions branches, chosen among the last
// maxSearchedDecisions of a path, so that a finding costs the same however long
// the body is.
const (
	maxNamedDecisions    = 3
	maxSearchedDecisions = 128
)

// outcome is one thing that an instruction does on some path.
type outcome struct {
	// Exception is nil if the instruction raises nothing.
	*fault.Exception

	// path is the first path with this outcome, and certain says that every group takes it.
	path    *decision
	certain bool
	// rough says that only the rough walk found the outcome.
	rough bool
	// needsLane says that the fault needs an active lane, and there may be none.
	needsLane bool
	// someLanes says that only some lanes or groups have the faulty address.
	someLanes bool
}

func (o *outcome) rule() fault.Rule {
	if o.Exception == nil {
		return 0
	}
	return o.Rule
}

// record keeps an outcome, unless the instruction has had one with its rule.
func (w *walker) record(pc int, s *groupState, o outcome) {
	p := &w.points[pc]
	for i := range p.outcomes {
		if earlier := &p.outcomes[i]; earlier.rule() == o.rule() {
			earlier.someLanes = earlier.someLanes || o.someLanes
			earlier.needsLane = earlier.needsLane || o.needsLane && !earlier.certain
			return
		}
	}
	o.path, o.certain, o.rough = s.path, s.certain, w.rough
	p.outcomes = append(p.outcomes, o)
}

// findings makes a finding of each outcome that raises, once the walk has ended.
func (w *walker) findings() (found []Finding) {
	var unavoidable []bool
	for pc := range w.code {
		outcomes := w.points[pc].outcomes
		for i, o := range outcomes {
			if o.Exception == nil {
				continue
			}
			if unavoidable == nil {
				unavoidable = w.unavoidable()
			}
			onlyOutcome := len(outcomes) == 1
			sure := o.certain || onlyOutcome && unavoidable[pc]
			// A branch that guards an access is there to keep an index or a group
			// within the tile, so it is trusted to, unless every address is wrong.
			if outOfRange(o.Rule) && !sure && (!onlyOutcome || o.someLanes) {
				continue
			}
			f := newFinding(o.Exception, instructionPlace(&w.code[pc]))
			f.Conditional = !sure || o.needsLane
			if !sure {
				other := outcomes[(i+1)%len(outcomes)]
				w.explain(&f, &o, decisionsThatMatter(o.path, other.path, unavoidable))
			}
			if o.needsLane {
				f.remark("if any lane is active")
			}
			found = append(found, f)
		}
	}
	return found
}

// decisionsThatMatter returns the branches that set a path apart from another
// to the same instruction, the last first. If there are none, it returns the
// path's last ones, back to a branch that every path comes to.
func decisionsThatMatter(path, other *decision, unavoidable []bool) []decision {
	if differing := path.without(other); len(differing) > 0 {
		return differing
	}
	last := path.without(nil)
	if i := slices.IndexFunc(last, func(d decision) bool { return unavoidable[d.pc] }); i >= 0 {
		return last[:i+1]
	}
	return last
}

// explain adds to a finding the branches that lead to its outcome.
func (w *walker) explain(f *Finding, o *outcome, decisions []decision) {
	var ways []string
	var places []any
	for _, d := range slices.Backward(decisions) {
		way := "the branch on %v is not taken"
		if d.taken {
			way = "the branch on %v is taken"
		}
		ways, places = append(ways, way), append(places, instructionPlace(&w.code[d.pc]))
	}
	format := "only on some paths"
	if ways != nil {
		format += ", as when " + strings.Join(ways, " and ")
	}
	if o.rough {
		format += "; the body has too many paths to tell whether its conditions rule that out"
	}
	f.remark(format, places...)
}

// without lists the different decisions of a path that another lacks, the last first.
func (d *decision) without(other *decision) (list []decision) {
	if d == other {
		return nil
	}
	seen := map[decision]bool{}
	for n := 0; other != nil && n < maxSearchedDecisions; other, n = other.before, n+1 {
		seen[decision{pc: other.pc, taken: other.taken}] = true
	}
	for n := 0; d != nil && n < maxSearchedDecisions && len(list) < maxNamedDecisions; d, n = d.before, n+1 {
		if key := (decision{pc: d.pc, taken: d.taken}); !seen[key] {
			seen[key], list = true, append(list, key)
		}
	}
	return list
}
