package objects

import (
	"fmt"
	"slices"
	"strings"

	"example.com/lxsh/internal/plural"
	"example.com/lxsh/machine"
	"example.com/lxsh/machine/isa"
	"example.com/lxsh/machine/vector"
)

// How many lines a listing shows on each side of the current one.
const (
	nearby    = 5
	wholeBody = 1 << 30
)

// listing returns the lines of a body as written, numbered, with one marked.
func listing(b *isa.Body, current, reach int) string {
	first, last := b.Instructions[0].Line, b.Instructions[len(b.Instructions)-1].Line
	from := max(first, min(current-reach, last-2*reach))
	to := min(last, from+2*reach)
	source := strings.SplitN(b.Program.Source, "\n", to+1)
	if from < 1 || to > len(source) {
		return fmt.Sprintf("=> %2d", current)
	}
	lines, margin := source[from-1:to], wholeBody
	for i, line := range lines {
		lines[i] = strings.TrimRight(strings.ReplaceAll(line, "\t", "    "), " ")
		if text := strings.TrimLeft(lines[i], " "); text != "" {
			margin = min(margin, len(lines[i])-len(text))
		}
	}
	for i, line := range lines {
		mark := "  "
		if from+i == current {
			mark = "=>"
		}
		lines[i] = strings.TrimRight(fmt.Sprintf("%s %*d  %s", mark, max(len(fmt.Sprint(to)), 2), from+i, line[min(margin, len(line)):]), " ")
	}
	return strings.Join(lines, "\n")
}

// groupState returns the listing, mask, queues and open bridge entries of a
// group whose registers are kept.
func (l *launch) groupState(g *machine.Group) string {
	regs, _ := g.Registers()
	rows := [][]string{{"p", maskText(regs.P(), g.Lanes())}}
	for _, reg := range isa.Regs() {
		if reg.File.Queue() && regs.Slot(reg).Written {
			rows = append(rows, queueRow(g, regs, reg))
		}
	}
	rows = append(rows, ggprRows(g)...)
	for _, e := range regs.Bridge() {
		if !e.Done {
			opened := fmt.Sprintf("open since line %d, %s a lane, from\n", e.LoadLine, plural.Count(e.Src.Size, "byte"))
			rows = append(rows, []string{fmt.Sprintf("bridge %d", e.Index), opened + foldAddresses(g, &e.Src)})
		}
	}
	if g.State() == machine.GroupDone {
		return table(rows)
	}
	return l.place(g.Run().Block().Entry.Body, regs.Next()) + "\n" + table(rows)
}

// ggprRows returns the GGPRs that the block writes, which the machine's own do
// not show until it commits.
func ggprRows(g *machine.Group) (rows [][]string) {
	r := g.Run()
	for i, v := range r.Results() {
		rows = append(rows, []string{fmt.Sprintf("ro%d", i), fmt.Sprintf("%s, for %s", wordText(v), r.Block().Results[i].Reg)})
	}
	for _, in := range r.Block().Entry.Body.Instructions {
		name := in.Dest.Reg.String()
		if in.Dest.File != isa.Global || slices.ContainsFunc(rows, func(row []string) bool { return row[0] == name }) {
			continue
		}
		if values, err := g.Read(name); err == nil && r.Block().Kind == isa.STD {
			rows = append(rows, []string{name, wordText(values[0])})
		}
	}
	return rows
}

// place returns the listing around an instruction, and says where the script has it.
func (l *launch) place(b *isa.Body, next *isa.Instruction) string {
	text := listing(b, next.Line, nearby)
	if next.Implied {
		return strings.Replace(text, "=>", "  ", 1) + "\n=>     (the end of the body)"
	}
	if at := l.source.Position(next.Line, 0); at.IsValid() && int(at.Line) != next.Line {
		text += fmt.Sprintf("\n       (line %d of the assembly is at %s)", next.Line, at)
	}
	return text
}

func queueRow(g *machine.Group, regs *vector.Group, reg isa.Reg) []string {
	switch slot := regs.Slot(reg); {
	case slot.Released:
		return []string{reg.String(), fmt.Sprintf("released on line %d", slot.ReleasedOn)}
	case slot.IsHandle:
		return []string{reg.String(), fmt.Sprintf("handle of bridge %d (%s)", slot.Handle.Index, entryState(!slot.Handle.Open))}
	}
	r := displayed(g, regs, reg)
	if r.perLane {
		return []string{r.operand.String(), r.fold()}
	}
	if r.operand.Type == isa.UD {
		return []string{reg.String(), r.text(r.values[0])}
	}
	return []string{r.operand.String(), r.text(r.values[0])}
}

// liveVectors returns the vector registers that can still be read, if the
// group's registers are kept.
func liveVectors(g *machine.Group) (live []register) {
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

// displayed reads a register that has been written, as the type that the code
// around it suggests. Registers have none of their own, so the type is printed too.
func displayed(g *machine.Group, regs *vector.Group, reg isa.Reg) register {
	code := g.Run().Block().Entry.Body.Instructions
	pc := slices.IndexFunc(code, func(in isa.Instruction) bool { return in.Addr == regs.Next().Addr })
	size := regs.Slot(reg).Size
	t := isa.Unsigned(size)
	for _, hint := range slices.Concat(writtenAs(code[:pc], reg), readAs(code[pc:], reg)) {
		if fits := hint.Size() == size || reg.File.Scalar() && hint.Format() != nil; fits && t.Format() == nil {
			t = hint
		}
	}
	r, _ := readRegister(g, isa.Operand{Reg: reg, Type: t}.String())
	return r
}

// writtenAs returns the type of the sources of the instruction that pushed a
// register, if the code ran straight on and that instruction keeps its type.
func writtenAs(before []isa.Instruction, reg isa.Reg) []isa.Type {
	for _, in := range slices.Backward(before) {
		if in.Dest.File != reg.File {
			continue
		}
		if reg.Index--; reg.Index > 0 {
			continue
		}
		if in.Op.Class == isa.Compute && in.Op.Conversion == nil && len(in.Src) > 0 {
			return []isa.Type{in.Src[0].Type}
		}
		break
	}
	return nil
}

// readAs returns the type as which a register is next read, if the code runs straight on.
func readAs(after []isa.Instruction, reg isa.Reg) []isa.Type {
	for _, in := range after {
		for _, o := range in.AppendSources(nil) {
			if o.Reg == reg {
				return []isa.Type{o.Type}
			}
		}
		if in.Dest.File == reg.File {
			if reg.Index++; reg.Index > isa.QueueDepth {
				break
			}
		}
	}
	return nil
}
