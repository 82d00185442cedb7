// Package check finds the faults of a program that show without data.
//
// It walks each body as the engine would, but down both sides of every branch
// that it cannot decide, and asks packages legal and memory at each
// instruction: it has no rule and no wording of its own. Along a path it knows
// what the register queues hold, which scalars are constant or equal, and what
// the branches so far imply. Unlike the engine it goes on after a fault.
//
// The work is bounded by forgetting, never by leaving a path out. Paths that
// meet are merged, loops are unrolled only so far, and a body that still has
// too many states is walked again with no regard to its conditions.
package check

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"example.com/lxsh/machine/fault"
	"example.com/lxsh/machine/internal/legal"
	"example.com/lxsh/machine/isa"
)

// Finding is an exception that a program raises, or may.
type Finding struct {
	File    string // the program's name, if it has one
	Line    int
	Rule    fault.Rule
	Message string

	// Conditional is set if data decides whether the fault is reached. The
	// message then says how.
	Conditional bool
}

// String returns "file:line: kind [rule]: message".
func (f Finding) String() string {
	x := fault.Exception{Rule: f.Rule, Message: f.Message}
	return fmt.Sprintf("%s:%d: %s", cmp.Or(f.File, "<asm>"), f.Line, x.Summary())
}

// AnyBlock is the kind of block that allows a body the most.
const AnyBlock = isa.MPAR

// ParseBlock finds a kind of block that runs a body by its name, in any case.
func ParseBlock(name string) (isa.BlockKind, error) {
	for kind := isa.VPAR; kind <= isa.MSEQ; kind++ {
		if strings.EqualFold(name, kind.String()) {
			return kind, nil
		}
	}
	return 0, fmt.Errorf("the block must be vpar, vseq, mpar or mseq, not %q", name)
}

// Program returns the findings of every header that can be reached, and of its
// body under it, in order of lines. A body that no header names is checked as
// if under any header that suits it.
func Program(p *isa.Program) []Finding { return ProgramAs(p, AnyBlock) }

// ProgramAs is [Program] with the kind of block for bodies that no header names.
func ProgramAs(p *isa.Program, kind isa.BlockKind) []Finding {
	users := map[*isa.Body]int{}
	for _, h := range p.Headers {
		users[h.Body]++
	}
	found := checkHeaders(p, users)
	for _, b := range p.Bodies {
		if users[b] == 0 {
			found = append(found, Headless(isa.Entry{Body: b}, kind)...)
		}
	}
	return sorted(p, found)
}

// Headless checks a body as if under any header of a kind that suits it.
func Headless(e isa.Entry, kind isa.BlockKind) []Finding {
	return Body(e, headless(e.Body, kind))
}

// Body checks a body under a signature, whatever the bounds and tile sizes.
func Body(e isa.Entry, sig legal.Signature) []Finding {
	return sorted(e.Body.Program, newWalker(e, setting{sig: sig}, newTiles()).findings())
}

// Block checks a body under a header that raises nothing, given the sizes of
// its input tiles.
func Block(e isa.Entry, h *legal.Header, inputs []int64) []Finding {
	s := settingOf(h, inputs)
	for i, b := range h.Bounds {
		s.bounds[i] = number{uint64(b), true}
	}
	return sorted(e.Body.Program, newWalker(e, s, newTiles()).findings())
}

// headless returns the signature that suits a body best: the GGPRs that it
// reduces into can only be outputs.
func headless(b *isa.Body, kind isa.BlockKind) legal.Signature {
	sig := legal.Signature{Kind: kind, Headless: true}
	for i := range b.Instructions {
		in := &b.Instructions[i]
		if in.Op.Class == isa.Reduce && sig.Resolve(in.Dest.Reg).File == isa.Global && sig.ResultCount < isa.MaxOutputGGPRs {
			sig.Results[sig.ResultCount] = isa.GGPR(in.Dest.Index)
			sig.ResultCount++
		}
	}
	return sig
}

func sorted(p *isa.Program, found []Finding) []Finding {
	for i := range found {
		found[i].File = p.Name
	}
	slices.SortFunc(found, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(a.Line, b.Line), cmp.Compare(a.Rule, b.Rule), cmp.Compare(a.Message, b.Message))
	})
	return slices.Compact(found)
}

// remark adds a remark in brackets to the message.
func (f *Finding) remark(format string, args ...any) {
	f.Message += " (" + fmt.Sprintf(format, args...) + ")"
}
