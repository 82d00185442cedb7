package display

import (
	"fmt"
	"slices"
	"strings"

	"example.com/lxsh/internal/plural"
	"example.com/lxsh/internal/wrap"
	"example.com/lxsh/machine"
	"example.com/lxsh/machine/floats"
	"example.com/lxsh/machine/isa"
	"example.com/lxsh/starlib/internal/positions"
)

// GroupState returns the listing, mask, queues and open bridge entries of a
// group whose registers are kept.
func GroupState(source *positions.Source, g *machine.Group) string {
	regs, _ := g.Registers()
	rows := [][]string{{"p", Mask(regs.P(), g.Lanes())}}
	for _, reg := range isa.Regs() {
		if reg.File.Queue() && regs.Slot(reg).Written {
			rows = append(rows, queueRow(g, regs, reg))
		}
	}
	rows = append(rows, ggprRows(g)...)
	// Almost any float code is inexact, so that flag alone is not worth a row.
	if flags, err := g.Flags(); err == nil && flags&^floats.Inexact != 0 {
		rows = append(rows, []string{"flags", strings.Join(FlagNames(flags), ", ")})
	}
	for _, e := range regs.Bridge() {
		if !e.Done {
			opened := fmt.Sprintf("open since line %d, %s a lane, from\n", e.LoadLine, plural.Count(e.Src.Size, "byte"))
			rows = append(rows, []string{fmt.Sprintf("bridge %d", e.Index), opened + Addresses(g, &e.Src)})
		}
	}
	if g.State() == machine.GroupDone {
		return wrap.Table(rows)
	}
	return place(source, g.Run().Entry().Body, regs.Next()) + "\n" + wrap.Table(rows)
}

// ggprRows returns the GGPRs that the block writes, which the machine's own do
// not show until it commits.
func ggprRows(g *machine.Group) (rows [][]string) {
	r := g.Run()
	for i, v := range r.Results() {
		rows = append(rows, []string{fmt.Sprintf("ro%d", i), fmt.Sprintf("%s, for %s", Word(v), r.Block().Results[i].Reg)})
	}
	for _, in := range r.Entry().Body.Instructions {
		name := in.Dest.Reg.String()
		if in.Dest.File != isa.Global || slices.ContainsFunc(rows, func(row []string) bool { return row[0] == name }) {
			continue
		}
		if values, err := g.Read(name); err == nil && r.Kind().Family() == isa.ScalarFamily {
			rows = append(rows, []string{name, ggprText(values[0], in.ResultType())})
		}
	}
	return rows
}

func queueRow(g *machine.Group, regs *machine.Registers, reg isa.Reg) []string {
	switch slot := regs.Slot(reg); {
	case slot.Released:
		return []string{reg.String(), fmt.Sprintf("released on line %d", slot.ReleasedOn)}
	case slot.IsHandle:
		return []string{reg.String(), fmt.Sprintf("handle of bridge %d (%s)", slot.Handle.Index, EntryState(!slot.Handle.Open))}
	}
	r := displayed(g, regs, reg)
	if r.PerLane {
		return []string{r.Operand.String(), r.fold()}
	}
	if r.Operand.Type == isa.UD {
		return []string{reg.String(), r.Text(r.Values[0])}
	}
	return []string{r.Operand.String(), r.Text(r.Values[0])}
}

// LiveVectors returns the vector registers that can still be read, if the
// group's registers are kept.
func LiveVectors(g *machine.Group) (live []Register) {
	regs, err := g.Registers()
	if err != nil {
		return nil
	}
	for _, reg := range isa.Regs() {
		if slot := regs.Slot(reg); reg.File.Vector() && slot.Written && !slot.Released {
			live = append(live, displayed(g, regs, reg))
		}
	}
	return live
}

// Standing says in a few words where a block stands.
func Standing(r *machine.Run) string {
	kind, g := r.Kind(), r.Current()
	switch {
	case r.Status() == machine.Committed && !kind.HasBody():
		return fmt.Sprintf("%s committed", kind)
	case r.Status() == machine.Committed:
		return fmt.Sprintf("%s committed: %s, %s", kind, plural.Count(r.Groups(), "group"), plural.Count(int(r.Steps()), "instruction"))
	case g == nil:
		return fmt.Sprintf("%s %s at its header", kind, r.Status())
	}
	return fmt.Sprintf("%s %s in group %d of %d, after %s", kind, r.Status(), g.ID(), r.Groups(), plural.Count(int(r.Steps()), "instruction"))
}

// EntryState names the state of a bridge entry.
func EntryState(done bool) string {
	if done {
		return "done"
	}
	return "open"
}

// ggprText spells a GGPR, with its value as a float if it is written as one.
func ggprText(bits uint64, written isa.Type) string {
	if written.Format() == nil {
		return Word(bits)
	}
	return fmt.Sprintf("%s (%s as %s)", Word(bits), Register{Elem: elementType(written)}.Text(bits), written)
}

// FlagNames returns the names of float flags, as a machine's traps have them.
func FlagNames(flags floats.Flags) []string {
	var names []string
	for _, flag := range []struct {
		bit  floats.Flags
		name string
	}{
		{floats.Invalid, "invalid"}, {floats.DivideByZero, "divide_by_zero"},
		{floats.Overflow, "overflow"}, {floats.Underflow, "underflow"}, {floats.Inexact, "inexact"},
	} {
		if flags&flag.bit != 0 {
			names = append(names, flag.name)
		}
	}
	return names
}
