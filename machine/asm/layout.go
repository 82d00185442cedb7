package asm

import (
	"fmt"
	"slices"

	"example.com/lxsh/machine/fault"
	"example.com/lxsh/machine/isa"
)

// layout walks the statements, giving each its address and its body.
type layout struct {
	*assembler
	pc      uint64
	top     uint64   // the highest address that the code reaches
	waiting []*label // branch targets that go with the next header

	body   *isa.Body  // the one that is open
	scalar *draft     // its header, if it is a scalar block's
	count  int        // its instructions so far
	last   *statement // the latest of them, or the scalar block's header
}

func (a *assembler) layOut() {
	l := layout{assembler: a}
	if !slices.ContainsFunc(a.statements, func(st statement) bool { return st.role == opener }) {
		l.openBody("")
	}
	var opening *statement
	for i := range a.statements {
		st := &a.statements[i]
		first := slices.IndexFunc(st.labels, func(label *label) bool { return label.startsBody })
		switch {
		case st.role == opener:
			l.closeBody(st)
			opening = st
			l.placeOpener(st)
		case st.role == descriptor:
			l.placeDescriptor(st, opening)
		case st.role == endOfText:
			l.closeBody(st)
			l.placeEnd(st)
		case first >= 0:
			name := st.labels[first]
			l.closeBody(st)
			l.postpone(st, slices.Index(st.labels, name))
			l.openBody(name.name)
			l.placeInstruction(st)
		case l.body == nil && st.mnemonic == unknownWord:
			st.role, st.draft = opener, a.newBadBlock(st)
			l.placeOpener(st)
		case l.body == nil && st.placed && !st.isStop():
			// The linker keeps bodies that no header names.
			l.openBody("")
			l.placeInstruction(st)
		default:
			l.placeInstruction(st)
		}
	}
	a.layOutData(max(l.top, a.program.End))
	a.laidOut = true
	for _, label := range a.named {
		a.program.Symbols = append(a.program.Symbols, isa.Symbol{Name: label.symbol, Addr: label.addr})
	}
	headerAt := make(map[uint64]int, len(a.drafts)+1)
	headerAt[a.program.End] = len(a.drafts)
	for i, d := range slices.Backward(a.drafts) {
		headerAt[d.Addr] = i
	}
	for _, d := range a.drafts {
		a.link(d, headerAt)
	}
}

// place gives a statement and its labels their address.
func (l *layout) place(st *statement, size uint64) {
	if !st.placed {
		st.addr = l.pc
	}
	if !st.sized {
		st.size = size
	}
	l.pc = st.addr + st.size
	l.top = max(l.top, l.pc)
	for _, label := range st.labels {
		label.addr = st.addr
	}
}

func encodedSize(mnemonic string) uint64 { return uint64(isa.FormOf(mnemonic).Bytes()) }

// headerSize returns the bytes that a header takes when it is printed: a
// one-line header is as long as the split one that it stands for.
func headerSize(h *isa.Header) (size uint64) {
	for _, line := range h.Split() {
		size += encodedSize(line)
	}
	return size
}

func (l *layout) placeOpener(st *statement) {
	d := st.draft
	st.labels, l.waiting = append(l.waiting, st.labels...), nil
	if d.split || d.faulty {
		l.place(st, encodedSize(st.mnemonic))
	} else {
		l.place(st, headerSize(d.Header))
	}
	d.Addr, d.Next = st.addr, l.pc
	if d.split {
		d.Parts[0].Addr = st.addr
	}
	for _, label := range st.labels {
		label.onHeader, label.index = true, len(l.drafts)
		d.Labels = append(d.Labels, label.name)
	}
	l.drafts = append(l.drafts, d)
	l.program.Headers = append(l.program.Headers, d.Header)
	if d.Kind.Family() == isa.ScalarFamily {
		d.Body = &isa.Body{Program: l.program, Labels: map[string]int{}}
		l.body, l.scalar, l.count, l.last = d.Body, d, 0, st
	}
}

func (l *layout) placeDescriptor(st, opening *statement) {
	l.place(st, encodedSize(st.mnemonic))
	if st.draft == nil {
		return
	}
	if st.index > 0 {
		st.draft.Parts[st.index].Addr = st.addr
	}
	if opening.wholeHeader {
		l.pc = st.draft.Next
	}
	st.draft.Next = l.pc
}

func (l *layout) placeEnd(st *statement) {
	l.program.End = l.pc
	if st.placed {
		l.program.End = st.addr
	}
	for _, label := range append(l.waiting, st.labels...) {
		label.onHeader, label.index = true, len(l.drafts)
		if !label.placed {
			label.addr = l.pc
		}
	}
}

func (l *layout) placeInstruction(st *statement) {
	endsBlock := (l.body == nil || l.scalar != nil) && st.isStop()
	if endsBlock {
		l.postpone(st, len(st.labels))
	}
	l.place(st, encodedSize(st.mnemonic))
	if l.body == nil {
		return
	}
	st.body, st.index, st.draft = l.body, l.count, l.scalar
	for _, label := range st.labels {
		label.enter(l.body, l.count)
	}
	l.count, l.last = l.count+1, st
	if endsBlock {
		l.finishBody(false)
	}
}

// postpone sets aside those of a statement's first n labels at which a scalar
// block goes on. No block lies between them and the next header.
func (l *layout) postpone(st *statement, n int) {
	var kept []*label
	for i, label := range st.labels {
		if i < n && label.continues {
			l.waiting = append(l.waiting, label)
		} else {
			kept = append(kept, label)
		}
	}
	st.labels = kept
}

func (l *label) enter(body *isa.Body, index int) {
	l.body, l.index = body, index
	body.Labels[l.name] = index
}

func (l *layout) openBody(name string) {
	l.body, l.count, l.last = &isa.Body{Program: l.program, Name: name, Labels: map[string]int{}}, 0, nil
	l.program.Bodies = append(l.program.Bodies, l.body)
}

// closeBody ends the open body, if there is one, before the statement next.
// Labels between the two mark the body's end, unless something ties them to
// what follows.
func (l *layout) closeBody(next *statement) {
	if l.body == nil {
		return
	}
	stops := l.count > 0 && l.last.isStop()
	for l.scalar == nil && len(next.labels) > 0 && (!stops || next.role != opener) {
		label := next.labels[0]
		if label.startsBody || label.continues || label.placed || label.line == next.line {
			break
		}
		label.enter(l.body, l.count)
		label.addr, next.labels, stops = l.pc, next.labels[1:], false
	}
	l.finishBody(!stops)
}

func (l *layout) finishBody(implyStop bool) {
	l.body.Instructions = make([]isa.Instruction, l.count, l.count+1)
	if implyStop {
		stop := isa.Instruction{Op: isa.Lookup("bstop"), Addr: l.pc, Line: 1, Text: "bstop", Implied: true}
		if l.last != nil {
			stop.Line = l.last.line
		}
		l.body.Instructions = append(l.body.Instructions, stop)
		l.pc += impliedSize(l.scalar != nil)
	}
	l.body, l.scalar = nil, nil
}

// impliedSize returns the room that an implied bstop takes. A body's has an
// address of its own, so that a jr to whatever follows leaves the body.
func impliedSize(inScalarBlock bool) uint64 {
	if inScalarBlock {
		return 0
	}
	return encodedSize("bstop")
}

// statementLabel returns a label for a statement that is named by its address.
func (a *assembler) statementLabel(i int) *label {
	st := &a.statements[i]
	if n := len(st.labels); n > 0 && st.labels[n-1].placed {
		return st.labels[n-1]
	}
	l := &label{position: st.position, addr: st.addr, placed: true}
	a.invent(l, fmt.Sprintf(".L%x", st.addr))
	st.labels = append(st.labels, l)
	if st.body != nil {
		l.enter(st.body, st.index)
	}
	return l
}

// link joins a header to its body, or a scalar block to its target.
func (a *assembler) link(d *draft, headerAt map[uint64]int) {
	switch l := d.target; {
	case l == nil:
		if i, ok := headerAt[d.TargetAddr]; ok && d.byAddress {
			d.Target = i
		}
	case d.Flow.HasTarget() && l.onHeader:
		d.Target, d.TargetAddr, d.TargetLabel = l.index, l.addr, l.name
	case d.byAddress:
		// The address is in the text, but no header is there, so the branch raises.
	case d.Flow.HasTarget():
		a.errorAt(d.targetAt, "a block can go on only at a header, and there is none at %s on %v", clip(l.name), fault.Place{Line: l.line})
	case l.body == nil:
		a.errorAt(d.targetAt, "this header has no body: no instruction follows %s on %v", clip(l.name), fault.Place{Line: l.line})
	default:
		d.Body = l.body
	}
}

// checkBlocks finds the faults in how instructions are grouped. After other
// errors these would only be echoes.
func (a *assembler) checkBlocks() {
	if len(a.errors) > 0 {
		return
	}
	stray := false
	for i := range a.statements {
		st := &a.statements[i]
		outside := st.role == instruction && st.body == nil
		if outside && !stray && !st.isStop() {
			a.errorAt(st.position, "no block runs this instruction: a body starts at a label that a header names, and a scalar block at BSTART.STD")
			stray = true
		}
		stray = stray && outside
	}
	for _, d := range a.drafts {
		switch {
		case d.Flow == isa.Cond:
			a.checkHoldsOne(d, isa.SetCondition, "setc to decide its branch")
		case d.Flow.Indirect() && d.Kind.HasBody():
			a.checkHoldsOne(d, isa.SetTarget, "setc.tgt to give its target")
		}
	}
}

// checkHoldsOne refuses a scalar block that lacks what its branch type needs.
func (a *assembler) checkHoldsOne(d *draft, class isa.Class, what string) {
	n := 0
	for i := range d.Body.Instructions {
		switch d.Body.Instructions[i].Op.Class {
		case class:
			n++
		case isa.Undecodable:
			return // The block raises before it can branch.
		}
	}
	if n != 1 {
		a.errorAt(d.at, "a block of type %v needs exactly one %s, and this one has %d", d.Flow, what, n)
	}
}
