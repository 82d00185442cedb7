package report

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"example.com/lxsh/internal/tilespace"
	"example.com/lxsh/machine"
	"example.com/lxsh/machine/fault"
	"example.com/lxsh/machine/isa"
	"example.com/lxsh/machine/memory"
)

// blockView is what the page says of every block that it lists.
type blockView struct {
	Number int    `json:"number"`
	Kind   string `json:"kind"`
	Status string `json:"status"`
	Where  string `json:"where"`
	// Header is the header as written, and Facts the values that it had.
	Header string   `json:"header,omitempty"`
	Facts  []string `json:"facts,omitempty"`
	Groups int      `json:"groups"`
	Steps  uint64   `json:"steps"`

	Inputs  []tileView `json:"inputs,omitempty"`
	Outputs []tileView `json:"outputs,omitempty"`

	Fault *faultView `json:"fault,omitempty"`
	// Aborted is why the block was, if that is known.
	Aborted string `json:"aborted,omitempty"`

	// Detail is the blob of a [detailView], or 0 if the page has none.
	Detail blobID `json:"detail"`
}

// tileView is a tile, or ACC, that goes into or comes out of a block.
type tileView struct {
	Name string `json:"name"`
	Size string `json:"size,omitempty"`
	// From is the number of the block that made an input, if the page knows it.
	From *int `json:"from,omitempty"`
}

const accName = "ACC"

func summarize(s Subject, number int) *blockView {
	r, b := s.Run, s.Run.Block()
	v := &blockView{
		Number: number, Kind: b.Kind.String(), Status: r.Status().String(), Where: s.where(firstLine(b)),
		Facts: headerFacts(r), Groups: r.Groups(), Steps: r.Steps(), Fault: viewFault(s, exceptionOf(r)),
	}
	if b.Header != nil {
		v.Header = b.Header.Text
	}
	if r.Status() == machine.Aborted && r.Err() != nil {
		v.Aborted = r.Err().Error()
	}
	for i, t := range r.Inputs() {
		v.Inputs = append(v.Inputs, tileView{Name: tileName(r, i), Size: isa.SizeText(int64(t.Size()))})
	}
	for _, t := range r.Outputs() {
		v.Outputs = append(v.Outputs, tileView{Name: tileName(r, outputSlot(r, t)), Size: isa.SizeText(int64(t.Size()))})
	}
	if b.Kind.Reaches(isa.ReadsACC) {
		v.Inputs = append(v.Inputs, tileView{Name: accName})
	}
	if b.Kind.Reaches(isa.FillsACC) {
		v.Outputs = append(v.Outputs, tileView{Name: accName})
	}
	return v
}

// firstLine returns the line at which a block starts, or 0 if it has no assembly.
func firstLine(b *machine.Block) int {
	switch {
	case b.Header != nil:
		return b.Header.Line
	case b.Entry.Body != nil:
		return b.Entry.Body.Instructions[b.Entry.Start].Line
	}
	return 0
}

func outputSlot(r *machine.Run, t *memory.Tile) int {
	_, base, _ := r.Locate(machine.Span{Tile: t})
	slot, _, _ := tilespace.Locate(base)
	return slot
}

// tileName returns the name by which a body reaches a slot. A block without a
// body has no such names, so its tiles are numbered.
func tileName(r *machine.Run, slot int) string {
	switch {
	case r.Kind().HasBody():
		return tilespace.SlotName(slot, r.Binding().Stack)
	case slot < tilespace.FirstOutput:
		return fmt.Sprintf("input %d", slot+1)
	}
	return fmt.Sprintf("output %d", slot-tilespace.FirstOutput+1)
}

func headerFacts(r *machine.Run) (facts []string) {
	b := r.Block()
	if !slices.Equal(b.Bounds, []int64{1, 1, 1}) || b.Kind.Family() == isa.VectorFamily {
		facts = append(facts, fmt.Sprintf("lb = (%d, %d, %d)", b.Bounds[0], b.Bounds[1], b.Bounds[2]))
	}
	if b.DR {
		facts = append(facts, "DR")
	}
	if b.VS8 {
		facts = append(facts, "VS8")
	}
	for i, arg := range b.Args {
		name := fmt.Sprintf("ri%d", i)
		if !b.Kind.HasBody() && arg.Reg != 0 {
			name = arg.Reg.String()
		}
		facts = append(facts, fmt.Sprintf("%s = %#x", name, arg.Value))
	}
	if r.Current() != nil || r.Status() == machine.Committed {
		for i, v := range r.Results() {
			facts = append(facts, fmt.Sprintf("ro%d = %#x", i, v))
		}
	}
	return facts
}

// faultView is an exception, and the one or two accesses that it names.
type faultView struct {
	Kind    string      `json:"kind"`
	Rule    string      `json:"rule"`
	Message string      `json:"message"`
	Hint    string      `json:"hint,omitempty"`
	Parties []partyView `json:"parties"`
	Calls   []string    `json:"calls,omitempty"`
}

// partyView is the site that raised an exception, or the other side of a race.
type partyView struct {
	Group    int    `json:"group"`
	Lane     int    `json:"lane"`
	Counters string `json:"counters,omitempty"`
	Line     int    `json:"line"`
	Where    string `json:"where"`
	Text     string `json:"text"`
}

// exceptionOf returns the exception that has ended a block, or nil.
func exceptionOf(r *machine.Run) *machine.Exception {
	x, _ := errors.AsType[*machine.Exception](r.Err())
	if r.Status() != machine.Faulted {
		return nil
	}
	return x
}

// maxCalls is how many of a call stack's innermost calls are shown.
const maxCalls = 16

func viewFault(s Subject, raised *machine.Exception) *faultView {
	if raised == nil {
		return nil
	}
	x := raised.Locate(nil, s.Hints.Name)
	party := func(site fault.Site) partyView {
		where := cmp.Or(site.Script.String(), s.where(site.Line))
		return partyView{Group: site.Group, Lane: site.Lane, Line: site.Line, Where: where, Text: site.Instruction}
	}
	v := &faultView{Kind: string(x.Kind()), Rule: x.Rule.String(), Message: x.Message, Hint: x.Hint, Parties: []partyView{party(x.Site)}}
	if x.Lane != fault.None {
		v.Parties[0].Counters = fmt.Sprintf("lc0=%d lc1=%d lc2=%d", x.LC[0], x.LC[1], x.LC[2])
	}
	if x.Other != nil {
		v.Parties = append(v.Parties, party(*x.Other))
	}
	for _, call := range x.Calls[:min(len(x.Calls), maxCalls)] {
		v.Calls = append(v.Calls, s.where(call.Line))
	}
	if len(x.Calls) > maxCalls {
		v.Calls = append(v.Calls, counted(len(x.Calls)-maxCalls, "more call"))
	}
	return v
}

// faultAddress returns the data address that an exception names, if it names one.
func faultAddress(r *machine.Run) (space memory.Space, addr uint64, ok bool) {
	x := exceptionOf(r)
	switch {
	case x == nil || !x.HasAddress:
		return 0, 0, false
	case x.State == nil:
		return memory.GlobalSpace, x.Address, true
	}
	regs, _ := x.State.Registers() // An exception's group keeps them.
	switch in := x.State.Next(); {
	case x.Rule == fault.BridgeSourceChanged:
		for _, e := range regs.Bridge() {
			if e.Index == regs.Slot(in.Src[0].Reg).Handle.Index {
				return e.Src.Space, x.Address, true
			}
		}
	case in.Op.Addressing == isa.NoAddress:
		return 0, 0, false
	case in.Local:
		return memory.TileSpace, x.Address, true
	}
	return memory.GlobalSpace, x.Address, true
}
