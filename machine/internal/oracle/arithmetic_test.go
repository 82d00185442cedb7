package oracle

import (
	"fmt"
	"testing"

	"example.com/lxsh/machine/isa"
)

// arithmeticBlock writes a block of nothing but arithmetic on fresh data. The
// fast paths have thousands of cases by type, mode and width, which the other
// random programs would meet too seldom.
func (g *generator) arithmeticBlock() string {
	g.begin()
	g.slipRate, g.racy, g.sloppy = 0, false, false
	h := &isa.Header{Kind: isa.VPAR, Body: &isa.Body{Name: g.newLabel()}, Args: []isa.GGPR{firstValue, firstValue + 1, firstValue + 2, firstValue + 3}}
	b := &body{generator: g, header: h, bounds: [3]int{oneOf(g.dice, 64, 64, 1+g.IntN(64)), 1, 1}}
	g.shape(h, b.bounds[0])
	h.Inputs = g.inputs(isa.MaxInputTiles, func(t *knownTile) bool { return t.solid >= 8*isa.Lanes })
	for i, r := range h.Inputs {
		h.Inputs[i].Reuse = true
		b.areas = append(b.areas, &area{base: reg(isa.InputTile, i, isa.UD), size: g.known(r).size, solid: g.known(r).solid, as: g.known(r).as})
	}
	b.line("%s:", h.Body.Name)
	for range 20 {
		b.feed()
		b.choose(choice{6, func() {}}, choice{1, b.setMask}, choice{4, b.restoreMask}, choice{6, b.clearFlags})
		for range 4 {
			b.choose(choice{3, b.anyArithmetic}, choice{3, b.floatArithmetic}, choice{2, b.packedArithmetic}, choice{1, b.reduction}, choice{3, func() {
				b.conversion(b.draw(func(op *isa.Op) bool { return op.Form == isa.Vector && op.Conversion != nil }))
			}})
		}
	}
	g.bodies.WriteString(b.text.String())
	g.writeHeader(h)
	return g.end()
}

func TestArithmeticAgrees(t *testing.T) {
	count := *seeds / 3
	if testing.Short() {
		count /= 10
	}
	instructions := 0
	for seed := *firstSeed; seed < *firstSeed+count; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			d := newDice(seed)
			c := d.config()
			c.MaxSteps = 3000
			w := newWorld(t, d, c, c, c, c)
			for range 4 {
				w.stir()
			}
			w.agree(job{Program: w.assemble(w.arithmeticBlock())})
			instructions += len(w.model.events)
		})
	}
	t.Logf("%d instructions", instructions)
}
