package objects

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.starlark.net/starlark"

	"example.com/lxsh/internal/wrap"
	"example.com/lxsh/machine"
	"example.com/lxsh/machine/fault"
	"example.com/lxsh/starlib/internal/bind"
	"example.com/lxsh/starlib/internal/display"
)

// Run is one block's run or, if it follows a program, that of whichever block
// the program has come to.
type Run struct {
	bind.Object
	*launch
	// Exactly one of these is set.
	single  *machine.Run
	program *machine.ProgramRun
}

func (l *launch) run(block *machine.Run) Run { return Run{launch: l, single: block} }

// follow returns the run that stands for a block's whole program, if it has one.
func (l *launch) follow(block *machine.Run) Run {
	if p := block.Program(); p != nil {
		return Run{launch: l, program: p}
	}
	return l.run(block)
}

func (l *launch) runList(blocks []*machine.Run) *starlark.List {
	return bind.FrozenList(blocks, func(block *machine.Run) starlark.Value { return l.run(block) })
}

// core returns the block that r shows now.
func (r Run) core() *machine.Run {
	if r.program != nil {
		return r.program.Current()
	}
	return r.single
}

// value returns r as scripts get it.
func (r Run) value() starlark.Value {
	switch {
	case r.program == nil:
		return r
	case r.isCall:
		return functionCall{r}
	}
	return programRun{r}
}

// programRun is also the sequence that m.run returns without a pause.
type programRun struct{ Run }

func (p programRun) Len() int                   { return len(p.program.Runs()) }
func (p programRun) Index(i int) starlark.Value { return p.run(p.program.Runs()[i]) }
func (p programRun) Iterate() starlark.Iterator { return p.runList(p.program.Runs()).Iterate() }

func (Run) Type() string                               { return runClass.Name }
func (r Run) Attr(name string) (starlark.Value, error) { return runClass.Attr(r, name) }
func (Run) AttrNames() []string                        { return runClass.AttrNames() }

var runClass = bind.Class[Run]{
	Doc: bind.Doc{
		Name: "run",
		Text: "One execution of a block: live while it is paused, and its record afterwards. A paused run prints its listing, mask, queues and open bridge entries.\n\n" +
			"The run of a paused program shows the block that the program has come to, and is a sequence of the runs of its blocks so far.",
	},
	Members: append([]bind.Member[Run]{
		field("out", "The first output tile, or None.", Run.out),
		field("outputs", "The output tiles, without a stack. While the run is paused they show what has been written so far.", func(r Run) starlark.Value { return r.m.tileList(r.core().Outputs()) }),
		field("results", "The values of the output GGPRs, in order: unsigned, or plain numbers where a kernel gave `k.result` a type.", Run.results),
		field("header", "The block's kind, bounds and bindings.", func(r Run) starlark.Value { return header{launch: r.launch, block: r.core()} }),
		field("groups", "All its groups, by id.", func(r Run) starlark.Value { return r.groups(r.core()) }),
		field("group", "The group that is running, or was the last to run; None if there are none.", func(r Run) starlark.Value { return r.group(r.core().Current()) }),
		sourceField("its next instruction, or else its header,", Run.label),
		field("done", "Whether it has ended, in any way.", func(r Run) starlark.Value { return starlark.Bool(r.core().Done()) }),
		field("state", "`\"paused\"`, `\"committed\"`, `\"faulted\"` or `\"aborted\"`.", func(r Run) starlark.Value { return str(r.core().Status().String()) }),
		field("steps", "The number of instructions that the block has run, in all its groups.", func(r Run) starlark.Value { return unsigned(r.core().Steps()) }),
		field("exception", "The exception that ended it, or None.", func(r Run) starlark.Value {
			x, ok := errors.AsType[*machine.Exception](r.core().Err())
			return optional(exception{launch: r.launch, core: x}, ok)
		}),
	}, slices.Concat(debuggerMembers(), []bind.Member[Run]{whyMember()}, traceMembers())...),
}

func (r Run) label() string {
	block := r.core()
	if g := block.Current(); g != nil && g.Next() != nil {
		return r.source.Label(g.Next().Line)
	}
	if h := block.Header(); h != nil {
		return r.source.Label(h.Line)
	}
	return r.source.Label(0)
}

func (r Run) out() starlark.Value {
	if outputs := r.core().Outputs(); len(outputs) > 0 {
		return r.m.tile(outputs[0])
	}
	return starlark.None
}

func (r Run) String() string {
	block := r.core()
	lines := []string{display.Standing(block)}
	if r.program != nil {
		lines[0] = fmt.Sprintf("block %d of the program: %s", r.program.Blocks()-1, lines[0])
	}
	if s, ok := r.lastStop().(stop); ok {
		lines = append(lines, s.String())
	}
	if x, ok := errors.AsType[*fault.Exception](block.Err()); ok {
		lines = append(lines, wrap.Fill("", x.Locate(nil, r.source.Name).Summary(), 80))
	}
	switch g, h := block.Current(), block.Header(); {
	case block.Status() == machine.Committed:
		lines = append(lines, r.outcome(block)...)
	case g != nil:
		lines = append(lines, display.GroupState(r.source, g))
	case h != nil:
		lines = append(lines, display.Header(r.source, h))
	}
	if r.program != nil && block.Status() != machine.Committed {
		lines = append(lines, display.Calls(r.source, r.callers(block, r.program.Calls()))...)
	}
	return strings.Join(lines, "\n")
}

// outcome lists what a block has left.
func (r Run) outcome(block *machine.Run) []string {
	var rows [][]string
	for _, o := range (header{launch: r.launch, block: block}).outputs() {
		rows = append(rows, []string{"  " + o.slot, strings.TrimSpace(o.name() + " " + o.Spec().String() + " " + display.Preview(o.Array))})
	}
	for i, bits := range block.Results() {
		text := display.Word(bits)
		if typeAt(r.kernel.ResultTypes, i) != 0 {
			text = r.result(i, bits).String()
		}
		rows = append(rows, []string{"  " + block.Block().Results[i].Reg.String(), text})
	}
	if rows == nil {
		return nil
	}
	return []string{wrap.Table(rows)}
}
