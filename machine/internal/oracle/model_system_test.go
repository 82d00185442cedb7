package oracle

import "example.com/lxsh/machine/fault"

// buffer is some bytes of global memory.
type buffer struct{ addr, size uint64 }

// readBuffer returns a buffer's bytes, and adds the faults of reading them.
func (g *group) readBuffer(b buffer) *tile {
	t := new(tile)
	for n := range b.size {
		c := g.globalByte(b.addr + n)
		g.when(c == nil, fault.UnmappedLoad)
		if c == nil {
			break
		}
		g.when(!c.written, fault.UninitializedRead)
		t.bytes = append(t.bytes, *c)
	}
	return t
}

// systemCall works out what acrc does, and changes nothing but the verdict.
func (g *group) systemCall() (result int64, output []byte, exits bool) {
	const badDescriptor, noTerminal = -9, -25
	number, args := g.newGGPRs[callNumber], g.newGGPRs[firstArgument:]
	buffers := []buffer{{args[1], args[2]}}
	switch {
	case g.in.Imm[0] != 1:
		g.when(true, fault.SystemCall)
		return 0, nil, false
	case number == 93 || number == 94:
		return int64(args[0]), nil, true
	case number == 29:
		return noTerminal, nil, false
	case number != 64 && number != 66:
		g.when(true, fault.SystemCall)
		return 0, nil, false
	case args[0] != 1 && args[0] != 2:
		return badDescriptor, nil, false
	case number == 66:
		list := g.readBuffer(buffer{args[1], 16 * args[2]})
		buffers = nil
		for at := 0; at+16 <= len(list.bytes); at += 16 {
			buffers = append(buffers, buffer{list.element(at, 8, &g.verdict), list.element(at+8, 8, &g.verdict)})
		}
	}
	for _, b := range buffers {
		for _, c := range g.readBuffer(b).bytes {
			output = append(output, c.value)
		}
	}
	return int64(len(output)), output, false
}

func (g *group) makeSystemCall() {
	result, output, exits := g.systemCall()
	if len(output) > 0 {
		stream := &g.output[g.newGGPRs[firstArgument]-1]
		*stream = append(*stream, output...)
	}
	g.newGGPRs[firstArgument], g.exited = uint64(result), exits
}
