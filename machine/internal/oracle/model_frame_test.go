package oracle

import (
	"example.com/lxsh/machine/fault"
	"example.com/lxsh/machine/isa"
)

const (
	stackPointer  isa.GGPR = 1
	firstArgument isa.GGPR = 2
	returnAddress isa.GGPR = 10
	callNumber    isa.GGPR = 21
)

// savedRegisters lists the GGPRs of a frame block.
func savedRegisters(f isa.Frame) []isa.GGPR {
	list := []isa.GGPR{f.First}
	for r := f.First; r != f.Last; {
		r++
		if r == isa.GGPRCount {
			r = firstArgument
		}
		list = append(list, r)
	}
	return list
}

// frame runs FENTRY, FEXIT, FRET.RA or FRET.STK.
func (b *block) frame(v *verdict) {
	list, size := savedRegisters(b.Frame), uint64(b.Frame.Size)
	v.when(size < uint64(8*len(list)), fault.FrameSize)
	top := b.ggprs[stackPointer] + size
	b.newGGPRs[stackPointer] = top
	if b.Kind == isa.FENTRY {
		top = b.ggprs[stackPointer]
		b.newGGPRs[stackPointer] = top - size
	}
	var t transfer
	registers := newTile(8 * len(list))
	for k, r := range list {
		registers.setElement(8*k, 8, b.ggprs[r])
		inFrame := b.globalCells(top-uint64(8*(k+1)), 8)
		if b.Kind == isa.FENTRY {
			t.add(registers.cells(8*k, 8), inFrame)
		} else {
			t.add(inFrame, registers.cells(8*k, 8))
		}
	}
	t.run(v)
	for k, r := range list {
		b.newGGPRs[r] = registers.element(8*k, 8, v)
	}
	b.target = b.ggprs[returnAddress]
	if b.Kind == isa.FRETSTK {
		b.target = b.newGGPRs[list[0]]
	}
}

// copyOrFill runs MCOPY or MSET.
func (b *block) copyOrFill(v *verdict) {
	to, from, count := b.ggprs[b.Args[0]], b.ggprs[b.Args[1]], b.ggprs[b.Args[2]]
	v.when(count > 65535, fault.CopyLength)
	v.when(b.Kind == isa.MCOPY && (to-from < count || from-to < count), fault.CopyOverlap)
	if v.rule != 0 {
		return
	}
	t := transfer{from: b.globalCells(from, int(count)), to: b.globalCells(to, int(count))}
	if b.Kind == isa.MSET {
		for n := range t.from {
			t.from[n] = &cell{value: byte(from), written: true}
		}
	}
	t.run(v)
}
