package vector

import (
	"slices"
	"strings"

	"example.com/lxsh/internal/lanemask"
	"example.com/lxsh/machine/fault"
	"example.com/lxsh/machine/internal/simd"
	"example.com/lxsh/machine/isa"
)

// probe is a decoded [isa.Probe], which a built kernel's k.print or k.require
// hangs on the next instruction. Probes cost no step and change no register.
type probe struct {
	*isa.Probe
	condition source
	// values has a source for each of the probe's items.
	values []source
}

func (c *Code) decodeProbes(s *step) {
	for i := range s.in.Probes {
		p := probe{Probe: &s.in.Probes[i], condition: constant(1)}
		if p.Condition.File != isa.NoFile {
			p.condition = c.decodeOperand(p.Condition, s.in.Line)
		}
		for _, item := range p.Items {
			p.values = append(p.values, c.decodeOperand(item.Value, s.in.Line))
		}
		s.probes = append(s.probes, p)
		c.prints = c.prints || p.Kind == isa.PrintProbe
	}
	if s.probes != nil {
		s.fast, s.fastAfterProbes = decline, s.fast
	}
}

// runProbes runs a step's probes in order, up to a requirement that fails.
func (e *Engine) runProbes(s *step) *fault.Exception {
	printing := e.block.Print != nil && e.steps > e.printedThrough
	e.printedThrough = max(e.printedThrough, e.steps)
	for i := range s.probes {
		p := &s.probes[i]
		if p.Kind == isa.PrintProbe && !printing {
			continue
		}
		if x := e.runProbe(p); x != nil {
			x.Script = p.Script
			return x
		}
	}
	return nil
}

func (e *Engine) runProbe(p *probe) *fault.Exception {
	// The builder sees to this, but a debugger can jump past the pushes.
	if e.neverPushed(p.condition) || slices.ContainsFunc(p.values, e.neverPushed) {
		return fault.New(fault.RegisterEmpty, "a print or a requirement reads a register that nothing has pushed")
	}
	holds := e.nonZeroLanes(&p.condition)
	chosen, failed := e.P()&holds, e.P()&^holds
	switch {
	case p.Kind == isa.PrintProbe && chosen != 0:
		e.block.Print(e.id, p.Probe, e.probeText(p, chosen))
	case p.Kind == isa.RequireProbe && failed != 0:
		lane := lowestLane(failed)
		return fault.New(fault.AssertionFailed, "%s", e.probeText(p, 1<<lane)).InLane(lane)
	}
	return nil
}

func (g *Group) neverPushed(o source) bool {
	return o.perLane && o.queue != counterQueue && g.pushes[o.queue] < uint64(o.depth)
}

// nonZeroLanes returns the lanes in which a source is not 0.
func (e *Engine) nonZeroLanes(o *source) uint64 {
	size := int(o.size)
	return simd.Compare(simd.NotEqual, e.packed(o, size, 0), e.broadcast(0, size, 1), size)
}

// probeText puts a probe's items into words, for the lanes of mask. A value is
// shown once if those lanes agree, and otherwise as a list.
func (e *Engine) probeText(p *probe, mask uint64) string {
	words := make([]string, len(p.Items))
	for i, item := range p.Items {
		if item.Value.File == isa.NoFile {
			words[i] = item.Text
			continue
		}
		var texts []string
		for lane := range lanemask.Lanes(mask) {
			texts = append(texts, item.Value.Type.Element().Text(e.value(&p.values[i], lane)))
		}
		words[i] = texts[0]
		if slices.ContainsFunc(texts, func(text string) bool { return text != texts[0] }) {
			words[i] = "[" + strings.Join(texts, ", ") + "]"
		}
	}
	return strings.Join(words, " ")
}
