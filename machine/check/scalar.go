package check

import (
	"example.com/lxsh/machine/fault"
	"example.com/lxsh/machine/internal/legal"
	"example.com/lxsh/machine/isa"
)

// scalarResult is what a scalar block has decided about the program's flow.
type scalarResult struct {
	condition, target number
	// links holds the addresses that setret wrote.
	links []uint64
	// ends says that the block exits, or always raises, so that nothing follows it.
	ends bool
}

// runScalar runs a scalar block. It has no branches inside, and so one path.
func (c *programChecker) runScalar(v *visit) successors {
	e := newEvaluator(setting{sig: legal.Signature{Kind: v.Kind}})
	for r, n := range v.state.ggprs {
		e.ggprs[r] = e.valueOf(n)
	}
	var group groupState
	var result scalarResult
	for i := 0; i < len(v.Body.Instructions) && !result.ends; i++ {
		in := &v.Body.Instructions[i]
		x := c.stepScalar(v, &e, &group, in, &result)
		if x != nil && v.report {
			c.found.add(newFinding(x, instructionPlace(in)))
		}
	}
	if result.ends {
		return successors{exits: true}
	}
	for r := 1; r < isa.GGPRCount; r++ {
		v.state.ggprs[r] = e.ggprs[r].number()
	}
	after := c.scalarSuccessors(v, &result)
	for _, addr := range result.links {
		after.returns = append(after.returns, c.goOnAt(c.program.HeaderAt(addr)).next...)
	}
	return after
}

// stepScalar runs one instruction of a scalar block, and returns its exception.
func (c *programChecker) stepScalar(v *visit, e *evaluator, group *groupState, in *isa.Instruction, result *scalarResult) *fault.Exception {
	illegal := e.sig.Instruction(in)
	x := group.check(in, illegal)
	written := e.unknown()
	if illegal == nil {
		written = e.result(group, in, written)
	}
	switch class := in.Op.Class; {
	case class == isa.Undecodable:
		result.ends = true
	case illegal != nil:
	case class == isa.SetCondition:
		result.condition = written.number()
	case class == isa.SetTarget:
		result.target = e.read(group, in.Src[0]).number()
	case class == isa.SystemCall || class == isa.Breakpoint:
		return systemCall(v, e, in, result)
	case in.Op.Operation == "setret":
		result.links = append(result.links, in.LabelAddr)
	}
	group.consume(in)
	e.write(group, in, written)
	if in.Dest.File == isa.Global {
		e.ggprs[in.Dest.Index] = written
	}
	return x
}

// systemCall runs acrc or ebreak. A C library is full of calls that a program
// never makes, and an ebreak is how an assertion fails. So one that raises is a
// finding only where every run comes to it.
func systemCall(v *visit, e *evaluator, in *isa.Instruction, result *scalarResult) *fault.Exception {
	call := e.ggprs[isa.X1].number()
	if !call.known {
		call = knownNumber(legal.CallWrite)
	}
	x := legal.SystemCall(in, call.n)
	result.ends = x != nil || call.n == legal.CallExit || call.n == legal.CallExitGroup
	e.ggprs[isa.A0] = e.unknown()
	if !v.certain {
		return nil
	}
	return x
}

func (c *programChecker) scalarSuccessors(v *visit, result *scalarResult) successors {
	switch {
	case v.Flow.Indirect():
		return c.branchTo(v, result.target)
	case v.Flow == isa.Fall, v.Flow == isa.Cond && result.condition == knownNumber(0):
		return c.goOnAt(v.index + 1)
	case v.Flow == isa.Cond && !result.condition.known:
		return successors{next: append(c.goOnAt(v.index+1).next, c.undecidedBranch(v).next...), undecided: true}
	case v.Target == isa.NoHeader:
		return c.branchTo(v, knownNumber(v.TargetAddr))
	}
	return c.goOnAt(v.Target)
}

// undecidedBranch returns where a COND block goes if data makes it branch.
func (c *programChecker) undecidedBranch(v *visit) successors {
	if v.Target == isa.NoHeader && v.report {
		f := newFinding(c.badTarget(v.TargetAddr), headerPlace(v.Header))
		f.Conditional = true
		f.remark("if the branch is taken")
		c.found.add(f)
	}
	return c.goOnAt(v.Target)
}
