package scalar

import (
	"fmt"

	"example.com/lxsh/internal/storage"
	"example.com/lxsh/machine/event"
	"example.com/lxsh/machine/fault"
	"example.com/lxsh/machine/internal/access"
	"example.com/lxsh/machine/internal/legal"
	"example.com/lxsh/machine/isa"
	"example.com/lxsh/machine/memory"
)

// execute runs one instruction, or returns its exception having changed nothing.
func (e *Executor) execute(s *step) *fault.Exception {
	if s.illegal || s.depthT > e.heldT || s.depthU > e.heldU || e.steps >= e.block.State.MaxSteps {
		return e.refuse(s)
	}
	switch s.class {
	case isa.Compute, isa.Compare:
		if s.float {
			return e.computeFloat(s)
		}
		e.env.In, e.env.Sat = s.in, false
		result := e.element(s)
		if s.links {
			e.link = result
		}
		e.write(s, result)
	case isa.SetCondition:
		e.env.In = s.in
		e.condition = e.element(s) != 0
	case isa.SetTarget:
		e.target = e.value(&s.src[0])
	case isa.Load:
		return e.load(s)
	case isa.Store:
		return e.store(s)
	case isa.SystemGet:
		e.write(s, e.SSR(isa.SSR(s.in.Imm[0])))
	case isa.SystemSet:
		id := isa.SSR(s.in.Imm[0])
		old := e.SSR(id)
		e.SetSSR(id, e.value(&s.src[0]))
		e.write(s, old)
	case isa.BlockState:
		e.write(s, e.blockState(s.in.Imm[0]))
	case isa.SystemCall, isa.Breakpoint:
		return e.systemCall(s)
	case isa.Stop:
		return e.end()
	default:
		panic(fmt.Sprintf("the rules allow %s in a scalar block, which cannot run its class", s.in.Op.Name))
	}
	return nil
}

// refuse returns the exception of an instruction that is illegal, reads an
// empty place or passes the step limit.
func (e *Executor) refuse(s *step) *fault.Exception {
	signature := legal.Signature{Kind: e.block.Kind}
	x := fault.First(signature.Instruction(s.in), legal.Registers(s.in, &e.Registers))
	if x == nil && s.class == isa.Load {
		x = e.checkAccess(e.address(s), s.in.Op.Size, access.Read)
	}
	if x == nil && s.class == isa.Store {
		x = e.checkAccess(e.address(s), s.in.Op.Size, access.Write)
	}
	if x == nil {
		x = fault.New(fault.StepLimit, "the block has run %d instructions without ending", e.steps).
			WithHint("raise the machine's max_steps")
	}
	return e.at(s, x)
}

// at places an exception at an instruction.
func (e *Executor) at(s *step, x *fault.Exception) *fault.Exception {
	x.Place, x.Instruction = fault.Place{Line: s.in.Line, PC: s.in.Addr}, s.in.Text
	return x
}

func (e *Executor) element(s *step) uint64 {
	return s.fn(&e.env, e.value(&s.src[0]), e.value(&s.src[1]), e.value(&s.src[2]))
}

func (e *Executor) computeFloat(s *step) *fault.Exception {
	e.env = s.in.Env(e.ssrs[cstateIndex])
	result := e.element(s)
	flags := e.env.Flags
	if trapped := flags & e.block.State.Traps; trapped != 0 {
		operands := [...]uint64{e.value(&s.src[0]), e.value(&s.src[1]), e.value(&s.src[2])}
		return e.at(s, legal.FloatTrap(s.in, trapped, operands))
	}
	e.raised |= flags
	e.ssrs[cstateIndex] |= uint64(flags) << isa.FlagsShift
	e.write(s, result)
	return nil
}

// write gives an instruction's result to its destination, if it has one.
func (e *Executor) write(s *step, result uint64) {
	result &= s.keep
	switch s.dest {
	case slotDiscard:
	case slotT:
		e.push(slotT, result)
		e.heldT = min(e.heldT+1, isa.QueueDepth)
	case slotU:
		e.push(slotU, result)
		e.heldU = min(e.heldU+1, isa.QueueDepth)
	default:
		e.setGGPR(isa.GGPR(s.dest), result)
	}
	if e.event != nil && s.in.Dest.File != isa.NoFile {
		e.event.Values = append(e.event.Values, result)
	}
}

func (e *Executor) setGGPR(r isa.GGPR, v uint64) {
	e.slots[r] = v
	e.writtenGGPRs |= 1 << r
}

// blockState returns what lsrget reads.
func (e *Executor) blockState(n int64) uint64 {
	h := e.block.Source
	if h == nil {
		return 0
	}
	return [...]uint64{h.Addr, h.Next, 0}[n]
}

func (e *Executor) address(s *step) uint64 {
	return e.value(&s.base) + e.value(&s.offset)<<s.offsetShift
}

func (e *Executor) checkAccess(addr uint64, size int, kind access.Kind) *fault.Exception {
	state := e.block.State
	return access.CheckRange(state.Global, addr, size, kind, state.Ignore)
}

func (e *Executor) load(s *step) *fault.Exception {
	global, addr, size := e.block.State.Global, e.address(s), s.in.Op.Size
	var result uint64
	if bytes := global.Readable(addr, size); bytes != nil {
		result = storage.Get(bytes, size)
	} else {
		if x := e.checkAccess(addr, size, access.Read); x != nil {
			return e.at(s, x)
		}
		var word [8]byte
		global.Load(addr, word[:size])
		result = storage.Get(word[:], size)
	}
	if s.in.Op.Signed {
		result = isa.SignExtend(result, 8*size)
	}
	e.write(s, result)
	if e.event != nil {
		e.event.Reads = append(e.event.Reads, touch(addr, size))
	}
	return nil
}

func (e *Executor) store(s *step) *fault.Exception {
	global, addr, size := e.block.State.Global, e.address(s), s.in.Op.Size
	if e.block.Pausable {
		e.saveBytes(addr, size)
	}
	if bytes := global.Writable(addr, size); bytes != nil {
		storage.Put(bytes, size, e.value(&s.src[0]))
	} else {
		if x := e.checkAccess(addr, size, access.Write); x != nil {
			return e.at(s, x)
		}
		var word [8]byte
		storage.Put(word[:], size, e.value(&s.src[0]))
		global.Store(addr, word[:size])
	}
	if e.event != nil {
		e.event.Writes = append(e.event.Writes, touch(addr, size))
	}
	return nil
}

// saveBytes saves what a store is about to overwrite, in whichever regions it lies.
func (e *Executor) saveBytes(addr uint64, size int) {
	for size > 0 {
		region := e.block.State.Global.At(addr)
		if region == nil {
			return
		}
		n := int(min(uint64(size), region.End()-addr))
		e.Save(region, int(addr-region.Addr()), n)
		addr, size = addr+uint64(n), size-n
	}
}

func touch(addr uint64, size int) event.Touch {
	return event.Touch{Lane: fault.None, Space: memory.GlobalSpace, Address: addr, Size: size}
}

// end takes the block's branch. The branch is the header's, so its exception
// is left for the machine to place there.
func (e *Executor) end() *fault.Exception {
	control, h := &e.block.Control, e.block.Source
	var x *fault.Exception
	switch {
	case h == nil || h.Flow == isa.Fall || h.Flow == isa.Cond && !e.condition:
	case h.Flow.Indirect():
		x = control.Branch(e.target)
	case h.Target == isa.NoHeader:
		x = control.Branch(h.TargetAddr)
	default:
		control.Next = h.Target
	}
	if x == nil {
		control.Link, e.done = e.link, true
	}
	return x
}
