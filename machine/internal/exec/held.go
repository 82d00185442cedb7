package exec

import "example.com/lxsh/machine/isa"

// maxHeldText is how much assembly, in bytes, the programs of one cache may have
// together. A program takes about twenty times its text.
const maxHeldText = 1 << 20

// HeldPrograms bounds what a cache of decoded bodies keeps alive. A body points
// to its whole program, so a count of bodies alone would let a script that reads
// one file after another hold hundreds of them. The zero HeldPrograms is ready.
type HeldPrograms struct {
	programs  map[*isa.Program]bool
	textBytes int
}

// Fits reports whether the cache may take a body without being emptied first.
func (h *HeldPrograms) Fits(body *isa.Body) bool {
	p := body.Program
	return p == nil || h.programs[p] || h.textBytes+len(p.Source) <= maxHeldText
}

// Add notes that the cache has taken a body.
func (h *HeldPrograms) Add(body *isa.Body) {
	p := body.Program
	if p == nil || h.programs[p] {
		return
	}
	if h.programs == nil {
		h.programs = map[*isa.Program]bool{}
	}
	h.programs[p] = true
	h.textBytes += len(p.Source)
}
