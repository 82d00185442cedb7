package check

import (
	"fmt"

	"example.com/lxsh/machine/fault"
	"example.com/lxsh/machine/internal/legal"
	"example.com/lxsh/machine/isa"
)

// AnyBlock is the kind of block that allows a body the most.
const AnyBlock = isa.MPAR

// ParseBlock finds a kind of block that runs a body by its name, in any case.
func ParseBlock(name string) (isa.BlockKind, error) {
	kind, known := isa.ParseBlockKind(name)
	if !known || kind.Family() != isa.VectorFamily {
		return 0, fmt.Errorf("the block must be vpar, vseq, mpar or mseq, not %q", name)
	}
	return kind, nil
}

// Program returns the findings of every header that can be reached, and of its
// body under it, in order of lines. Each function counts as reached, since a
// host may call it. A body that no header names is checked as if under any
// header that suits it.
func Program(p *isa.Program) []Finding { return ProgramAs(p, AnyBlock, fault.Set{}) }

// ProgramAs is [Program] for a machine that ignores some rules, and with the
// kind of block for bodies that no header names.
func ProgramAs(p *isa.Program, kind isa.BlockKind, ignore fault.Set) []Finding {
	if p == nil {
		return nil
	}
	c := newProgramChecker(p, ignore)
	c.followAll()
	found := c.findings()
	for _, b := range p.Bodies {
		if c.headerCount[b] == 0 {
			s := setting{sig: suitableSignature(b, kind, ignore)}
			found = append(found, walkBody(isa.Entry{Body: b}, s, c.tiles)...)
		}
	}
	return finish(p, found)
}

// Headless checks a body as if under any header of a kind that suits it, on a
// machine that ignores some rules.
func Headless(e isa.Entry, kind isa.BlockKind, ignore fault.Set) []Finding {
	if !e.IsValid() {
		return nil
	}
	s := setting{sig: suitableSignature(e.Body, kind, ignore)}
	return finish(e.Body.Program, walkBody(e, s, newBlankTiles()))
}

// Instruction returns the exception that an instruction of a body raises under
// every header, whatever the queues hold, or nil.
func Instruction(in *isa.Instruction) *fault.Exception {
	if in == nil {
		return nil
	}
	anyHeader := legal.Signature{Kind: AnyBlock, Headless: true}
	return anyHeader.Instruction(in)
}

// suitableSignature returns the signature that suits a body best. It binds all
// that the body names, and the GGPRs that the body reduces into are its outputs.
func suitableSignature(b *isa.Body, kind isa.BlockKind, ignore fault.Set) legal.Signature {
	sig := (&legal.Header{Kind: kind, Ignore: ignore}).Signature()
	sig.Headless = true
	for i := range b.Instructions {
		in := &b.Instructions[i]
		isNewOutput := in.Op.Class == isa.Reduce && sig.Resolve(in.Dest.Reg).File == isa.Global
		if isNewOutput && sig.ResultCount < isa.MaxOutputGGPRs {
			sig.Results[sig.ResultCount] = isa.GGPR(in.Dest.Index)
			sig.ResultCount++
		}
	}
	return sig
}
