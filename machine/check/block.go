package check

import (
	"example.com/lxsh/internal/tilelayout"
	"example.com/lxsh/machine/fault"
	"example.com/lxsh/machine/internal/exec"
	"example.com/lxsh/machine/internal/legal"
	"example.com/lxsh/machine/isa"
)

// run applies a block to the visit's state, and says where the program goes on.
func (c *programChecker) run(v *visit) successors {
	var notes []*tilelayout.Note
	switch v.Kind.Family() {
	case isa.ScalarFamily:
		return c.runScalar(v)
	case isa.FrameFamily:
		return c.runFrame(v)
	case isa.EmptyFamily:
		if v.Kind == isa.BadBlock {
			c.report(v, legal.BadHeader())
			return successors{}
		}
	case isa.VectorFamily:
		if v.report {
			c.checkVector(v)
		}
	case isa.MoveFamily, isa.MatrixFamily:
		notes = c.runData(v)
	default:
		panic("check: nothing handles a " + v.Kind.String() + " block")
	}
	v.state.commit(v.Header, notes)
	return c.goOnAt(v.index + 1)
}

// goOnAt returns the successors of a block that has only one.
func (c *programChecker) goOnAt(i int) successors {
	if i == isa.NoHeader || i == len(c.program.Headers) {
		return successors{}
	}
	return successors{next: []int{i}}
}

// branchTo returns the successors of a block that branches to an address, and
// reports the branch if no header is there.
func (c *programChecker) branchTo(v *visit, addr number) successors {
	if !addr.known {
		c.jumpsAnywhere = c.jumpsAnywhere || v.Flow != isa.Ret
		return successors{}
	}
	c.report(v, c.badTarget(addr.n))
	return c.goOnAt(c.program.HeaderAt(addr.n))
}

// badTarget returns the exception of a branch to an address, or nil.
func (c *programChecker) badTarget(addr uint64) *fault.Exception {
	control := exec.Control{Program: c.program, InCall: true}
	return control.Branch(addr)
}

// report records an exception of the visit's header, if there is one.
func (c *programChecker) report(v *visit, x *fault.Exception) {
	if x != nil && v.report {
		c.found.add(newFinding(x, headerPlace(v.Header)))
	}
}

// checkHeader reports the header rules that a block breaks. It returns the
// header with its values, and whether the block could run at all. If a rule is
// one that a machine can ignore, the header goes on as it would there.
func (c *programChecker) checkHeader(v *visit) (h legal.Header, runs bool) {
	h = v.state.evaluate(v.Header)
	h.Ignore = c.ignore
	for x := h.Check(); x != nil; x = h.Check() {
		c.report(v, x)
		if !x.Rule.Ignorable() || h.Ignore.Has(x.Rule) {
			return h, false
		}
		h.Ignore = h.Ignore.With(x.Rule)
	}
	if v.report {
		c.checkReleased(v)
	}
	return h, true
}

func (c *programChecker) checkReleased(v *visit) {
	for _, ref := range v.Inputs {
		tile := v.state.tile(ref)
		if !tile.released {
			continue
		}
		ref.Reuse = false
		f := newFinding(legal.Released(ref.String()), headerPlace(v.Header))
		if tile.kept {
			f.Conditional = true
			f.remark("only on some paths through the program's COND blocks")
		}
		c.found.add(f)
	}
}

// checkVector checks the header of a vector or memory block, and its body under it.
func (c *programChecker) checkVector(v *visit) {
	h, runs := c.checkHeader(v)
	if !runs {
		sig := suitableSignature(v.Body, v.Kind, c.ignore)
		sig.DR, sig.VS8 = v.DR, v.VS8
		c.checkBody(v.Header, setting{sig: sig}, c.tiles)
		return
	}
	s := setting{sig: h.Signature()}
	for i, b := range v.Bounds {
		s.bounds[i] = v.state.read(b)
	}
	for i, ref := range v.Inputs {
		s.sizes[i] = v.state.tile(ref).size
	}
	for i, o := range v.Outputs {
		s.sizes[h.OutputSlot(i)] = v.state.size(o.Size)
	}
	for i, r := range v.Args {
		s.args[i] = v.state.ggprs[r]
	}
	c.checkBody(v.Header, s, c.tiles)
}

// savedFrame is what an FENTRY has put on the stack. The program is trusted to
// leave it alone.
type savedFrame struct {
	isa.Frame
	ggprs [isa.GGPRCount]number
}

// runFrame runs a block that opens or closes a frame, or copies or fills memory.
func (c *programChecker) runFrame(v *visit) successors {
	ggprs := &v.state.ggprs
	h, _ := c.checkHeader(v)
	if !v.Kind.HasFrame() {
		c.checkCopy(v)
		return c.goOnAt(v.index + 1)
	}
	c.report(v, h.CheckFrame())
	if v.Kind == isa.FENTRY {
		if v.frames != nil {
			*v.frames = append(*v.frames, savedFrame{v.Frame, *ggprs})
		}
		ggprs[isa.SP] = ggprs[isa.SP].plus(-v.Frame.Size)
		return c.goOnAt(v.index + 1)
	}

	ra, saved := ggprs[isa.RA], v.closeFrame()
	for k := range v.Frame.Len() {
		r := v.Frame.Register(k)
		ggprs[r] = saved.ggprs[r]
	}
	ggprs[isa.SP] = ggprs[isa.SP].plus(v.Frame.Size)
	switch v.Kind {
	case isa.FRETRA:
		return c.branchTo(v, ra)
	case isa.FRETSTK:
		return c.branchTo(v, ggprs[v.Frame.First])
	}
	return c.goOnAt(v.index + 1)
}

// closeFrame returns the frame that the block closes. Its GGPRs are known only
// if it is the innermost open one.
func (v *visit) closeFrame() savedFrame {
	if v.frames == nil || len(*v.frames) == 0 {
		return savedFrame{}
	}
	last := len(*v.frames) - 1
	innermost := (*v.frames)[last]
	if innermost.Frame != v.Frame {
		*v.frames = nil
		return savedFrame{}
	}
	*v.frames = (*v.frames)[:last]
	return innermost
}

func (c *programChecker) checkCopy(v *visit) {
	ggprs := &v.state.ggprs
	to, from, count := ggprs[v.Args[0]], ggprs[v.Args[1]], ggprs[v.Args[2]]
	ignore := c.ignore
	if !to.known || !from.known {
		ignore = ignore.With(fault.CopyOverlap)
	}
	if count.known {
		c.report(v, legal.CheckCopy(v.Kind, to.n, from.n, count.n, ignore))
	}
}
