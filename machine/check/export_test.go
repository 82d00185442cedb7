package check

import (
	"example.com/lxsh/machine/internal/legal"
	"example.com/lxsh/machine/isa"
)

// Block checks a body under a header that raises nothing, given the sizes of
// its input tiles. It is for blocks that a host ran, which are in no program.
func Block(e isa.Entry, h *legal.Header, inputs []int64) []Finding {
	s := setting{sig: h.Signature()}
	copy(s.sizes[:], inputs)
	for i, o := range h.Outputs {
		s.sizes[h.OutputSlot(i)] = o.Size
	}
	for i, b := range h.Bounds {
		s.bounds[i] = knownNumber(uint64(b))
	}
	if !s.hasGroups() {
		return nil
	}
	return finish(e.Body.Program, walkBody(e, s, newBlankTiles()))
}
