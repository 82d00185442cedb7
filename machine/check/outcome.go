package check

import (
	"fmt"
	"slices"
	"strings"

	"example.com/lxsh/machine/fault"
)

// turn is a conditional branch on a path, and leads back to those before it.
type turn struct {
	pc     int
	taken  bool
	before *turn
}

// A message names at most maxTurns branches, of the last maxTrail on a path.
const (
	maxTurns = 3
	maxTrail = 4096
)

// outcome is one thing that an instruction does on some path.
type outcome struct {
	*fault.Exception // nil if it raises nothing

	trail     *turn // of the first such path
	certain   bool  // every group comes that way
	rough     bool  // only the rough walk found it
	masked    bool  // it needs an active lane, and there may be none
	someLanes bool  // only some lanes or groups have the faulty address
}

func (o *outcome) rule() fault.Rule {
	if o.Exception == nil {
		return 0
	}
	return o.Rule
}

// note records an outcome, unless the instruction has had one with its rule.
func (w *walker) note(pc int, s *state, o outcome) {
	p := &w.points[pc]
	for i := range p.outcomes {
		if earlier := &p.outcomes[i]; earlier.rule() == o.rule() {
			earlier.someLanes = earlier.someLanes || o.someLanes
			earlier.masked = earlier.masked || o.masked && !earlier.certain
			return
		}
	}
	o.trail, o.certain, o.rough = s.trail, s.certain, w.rough
	p.outcomes = append(p.outcomes, o)
}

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
			always := len(outcomes) == 1
			sure := o.certain || always && unavoidable[pc]
			// It is a branch's job to keep an index or a group within a tile.
			if outOfRange(o.Rule) && !sure && (!always || o.someLanes) {
				continue
			}
			f := Finding{Line: w.code[pc].Line, Rule: o.Rule, Message: o.Message, Conditional: !sure || o.masked}
			if !sure {
				f.remark("%s", w.explain(&o, outcomes[(i+1)%len(outcomes)].trail, unavoidable))
			}
			if o.masked {
				f.remark("if any lane is active")
			}
			found = append(found, f)
		}
	}
	return found
}

// explain says which branches lead to an outcome: those that set its path
// apart from another to the same instruction, or else the last ones.
func (w *walker) explain(o *outcome, other *turn, unavoidable []bool) string {
	turns := o.trail.without(other)
	if len(turns) == 0 {
		turns = o.trail.without(nil)
		if i := slices.IndexFunc(turns, func(t turn) bool { return unavoidable[t.pc] }); i >= 0 {
			turns = turns[:i+1]
		}
	}
	var ways []string
	for _, t := range slices.Backward(turns[:min(len(turns), maxTurns)]) {
		way := "is not taken"
		if t.taken {
			way = "is taken"
		}
		ways = append(ways, fmt.Sprintf("the branch on line %d %s", w.code[t.pc].Line, way))
	}
	text := "only on some paths"
	if ways != nil {
		text += ", as when " + strings.Join(ways, " and ")
	}
	if o.rough {
		text += "; the body has too many paths to tell whether its conditions rule that out"
	}
	return text
}

// without lists the different turns of a path that other lacks, the last first.
func (t *turn) without(other *turn) (turns []turn) {
	seen := map[turn]bool{}
	for n := 0; other != nil && n < maxTrail; other, n = other.before, n+1 {
		seen[turn{pc: other.pc, taken: other.taken}] = true
	}
	for n := 0; t != nil && n < maxTrail && len(turns) < maxTurns; t, n = t.before, n+1 {
		if key := (turn{pc: t.pc, taken: t.taken}); !seen[key] {
			seen[key], turns = true, append(turns, key)
		}
	}
	return turns
}
