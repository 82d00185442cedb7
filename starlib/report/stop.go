package report

import (
	"example.com/lxsh/internal/tilespace"
	"example.com/lxsh/machine"
	"example.com/lxsh/machine/isa"
)

// stopView is a group as it stands before the instruction at which its block
// faulted, was aborted or is paused. That instruction has made no event, so this
// comes from the registers themselves, and needs no trace.
type stopView struct {
	Group int `json:"group"`
	// Step is how many steps the group has taken, if that is known.
	Step        *int `json:"step,omitempty"`
	Instruction int  `json:"instruction"`
	Mask        word `json:"mask"`
	// Counters holds lc0, lc1 and lc2 for each lane.
	Counters [3][]uint64 `json:"counters"`
	// Registers holds those in the queues, and the others that the instruction reads.
	Registers []registerView `json:"registers"`
	// Bridges holds the entries that are open.
	Bridges []bridgeView `json:"bridges"`
}

type registerView struct {
	operandView
	Values   []word `json:"values"`
	Released bool   `json:"released,omitempty"`
	Handle   bool   `json:"handle,omitempty"`
}

type bridgeView struct {
	Entry     int    `json:"entry"`
	Line      int    `json:"line"`
	Mask      word   `json:"mask"`
	Addresses []word `json:"addresses"`
}

func viewStop(c *capture) *stopView {
	r := c.Run
	g := r.Current()
	if x := exceptionOf(r); x != nil {
		g = x.State
	}
	if g == nil || r.Status() == machine.Committed {
		return nil
	}
	regs, _ := g.Registers() // The current group has some.
	next := regs.Next()
	v := &stopView{
		Group: g.ID(), Counters: countersOf(g), Instruction: r.Entry().Body.At(next.Addr), Mask: word(regs.P()),
		Registers: []registerView{}, Bridges: []bridgeView{},
	}
	if c.isIn(g.ID()) {
		v.Step = &c.groups[len(c.groups)-1].steps
	} else if c.isComplete() || c.replayed {
		v.Step = new(0)
	}
	for _, reg := range isa.Regs() {
		if slot := regs.Slot(reg); slot.Written {
			values, _ := regs.Read(isa.Operand{Reg: reg, Type: isa.Unsigned(slot.Size)}) // The page shows none as unknown.
			v.Registers = append(v.Registers, registerView{viewRegister(reg, slot.Size), words(values), slot.Released, slot.IsHandle})
		}
	}
	for _, o := range next.AppendSources(nil) {
		if o.File == isa.Global || o.File == isa.RO {
			values, _ := regs.Read(isa.Operand{Reg: o.Reg})
			v.Registers = append(v.Registers, registerView{operandView: viewRegister(o.Reg, isa.UD.Size()), Values: words(values)})
		}
	}
	for _, e := range regs.Bridge() {
		if !e.Done {
			v.Bridges = append(v.Bridges, bridgeView{e.Index, e.LoadLine, word(e.Src.Mask), words(addressesOf(&e.Src, nil))})
		}
	}
	return v
}

func countersOf(g *machine.Group) (counters [3][]uint64) {
	for lane := range g.Lanes() {
		for dimension, value := range g.LC(lane) {
			counters[dimension] = append(counters[dimension], uint64(value))
		}
	}
	return counters
}

func words(values []uint64) []word {
	list := make([]word, len(values))
	for i, v := range values {
		list[i] = word(v)
	}
	return list
}

// viewConstants returns the registers whose values the block starts with.
func viewConstants(c *capture) map[string]word {
	b := c.Run.Block()
	constants := map[string]word{}
	for number, value := range c.ggprs {
		constants[isa.GGPR(number).String()] = word(value)
	}
	for i, arg := range b.Args {
		constants[isa.Reg{File: isa.RI, Index: uint8(i)}.String()] = word(arg.Value)
		if arg.Reg != 0 {
			constants[arg.Reg.String()] = word(arg.Value)
		}
	}
	for i, bound := range b.Bounds {
		constants[isa.Reg{File: isa.LB, Index: uint8(i)}.String()] = word(bound)
	}
	return constants
}

// slotNames returns the names of the slots in tile space, by their numbers.
func slotNames(r *machine.Run) []string {
	names := make([]string, tilespace.Slots)
	for slot := range names {
		names[slot] = tileName(r, slot)
	}
	return names
}
