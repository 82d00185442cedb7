package builder

import "example.com/lxsh/machine/isa"

// varying says which nodes may differ between the lanes of a group.
//
// For an expression, lowering sees that from its operands. But it must choose
// the kind of a carry before it has lowered the body that gives the next value.
// So findVarying follows every dependence beforehand, from lc0 onward.
type varying struct {
	dr bool
	// dependents has, for each node that has been met, those that vary if it does.
	dependents map[*node][]*node
	met        map[*node]bool
	perLane    map[*node]bool
	// sources are the nodes that vary by their own nature.
	sources []*node
}

func findVarying(root *scope, target Target) *varying {
	v := &varying{dr: target.DR, dependents: map[*node][]*node{}, met: map[*node]bool{}, perLane: map[*node]bool{}}
	v.statements(root)
	work := v.sources
	for len(work) > 0 {
		n := work[len(work)-1]
		work = work[:len(work)-1]
		if !v.perLane[n] {
			v.perLane[n] = true
			work = append(work, v.dependents[n]...)
		}
	}
	v.dependents, v.met = nil, nil
	return v
}

// isPerLaneRegister reports whether a register outside the queues differs by lane.
func isPerLaneRegister(reg isa.Reg, dr bool) bool {
	return reg.File == isa.LC && (reg.Index == 0 || dr)
}

// depends records that n varies if any of the others does.
func (v *varying) depends(n *node, others ...*node) {
	for _, other := range others {
		v.dependents[other] = append(v.dependents[other], n)
		if v.met[other] {
			continue
		}
		v.met[other] = true
		if isPerLaneRegister(other.reg, v.dr) {
			v.sources = append(v.sources, other)
		}
		v.depends(other, other.args...)
	}
}

func (v *varying) statements(s *scope) {
	for _, st := range s.statements {
		switch a := st.action.(type) {
		case load:
			v.depends(a.result, a.index)
		case shuffle:
			v.sources = append(v.sources, a.result)
		case segmentedReduce:
			v.sources = append(v.sources, a.result)
		case atomic:
			v.sources = append(v.sources, a.result)
		case *loop:
			for i, param := range a.params {
				v.depends(param, a.limit, a.inits[i], a.body.yields[i])
				v.depends(a.results[i], param)
			}
			v.statements(a.body.scope)
		case *when:
			for _, arm := range a.arms {
				for i, result := range a.results {
					v.depends(result, a.cond, arm.yields[i])
				}
				v.statements(arm.scope)
			}
		}
	}
}
