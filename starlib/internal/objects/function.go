package objects

import (
	"fmt"
	"slices"

	"go.starlark.net/starlark"

	"example.com/lxsh/internal/plural"
	"example.com/lxsh/machine"
	"example.com/lxsh/machine/fault"
	"example.com/lxsh/machine/isa"
	"example.com/lxsh/starlib/internal/bind"
	"example.com/lxsh/starlib/internal/display"
)

const callParams = "(program, function=None, args=[], stack=None, pause=False, trace=False, stats=False)"

func callMember() bind.Member[*Machine] {
	return bind.Member[*Machine]{Call: (*Machine).callFunction, Doc: bind.Doc{
		Name: "call", Params: callParams,
		Text: "Calls a function of a program by the calling convention, runs until it returns or exits, and returns the call. " +
			"It keeps no run of a block that has ended, so millions of blocks take no more memory than one.\n\n" +
			"`function` is a symbol, or a C++ name without its parameters. Without one, the program starts at its entry, `_start`, `main` or its first header. " +
			"`args` are integers and regions; the first eight go in `a0` to `a7`, and the rest on the stack. Give a `uint32_t` as `i32.from_bits(n)`, since compiled code expects its sign extended. " +
			"`stack` is a region, or a number of bytes to map for the time of the call: 128 MB of zeros by default.\n\n" +
			"`pause`, `trace` and `stats` are as for `vpar`, and hold for every block. What the program writes to its standard output is printed.",
		Example: `p = asm("""
inc: BSTART.STD RET
     addi     a0, 1, ->a0
     setc.tgt ra
""")
assert.eq(m.call(p, "inc", args=[41]).results[0], 42)`,
	}}
}

func (m *Machine) callFunction(c *bind.Call) (starlark.Value, error) {
	var text, stack starlark.Value
	var args list
	var options machine.CallOptions
	var look lookOptions
	if err := c.Unpack(look.after("program", &text, "function??", &options.Entry, "args?", &args, "stack??", &stack)...); err != nil {
		return nil, err
	}
	source, err := toSource(c, text, &m.assembled)
	if err != nil {
		return nil, err
	}
	for i, arg := range args {
		word, err := m.word(arg)
		if err != nil {
			return nil, c.Errorf("args[%d]: %w", i, err)
		}
		options.Args = append(options.Args, word)
	}
	if err := readStack(stack, &options); err != nil {
		return nil, c.Errorf("stack: %w", err)
	}

	l := m.newLaunch(source)
	l.isCall = true
	options.Observers = l.looking(look).audience(c)
	var started *machine.ProgramRun
	if err := l.drive(c, func() (err error) {
		if look.pause {
			started, err = m.core.StartCall(source.Program, options)
		} else {
			started, err = m.core.Call(c.Context(), source.Program, options)
		}
		return err
	}); err != nil {
		return nil, err
	}
	r := l.follow(started.Current())
	if look.pause {
		m.paused = r
	}
	return r.value(), nil
}

func readStack(v starlark.Value, options *machine.CallOptions) error {
	switch v := v.(type) {
	case nil:
		return nil
	case starlark.Int:
		return (*positive)(&options.StackSize).Unpack(v)
	case region:
		if !v.core.Freed() && v.Spec().Size() != v.core.Size() {
			return fmt.Errorf("this is only a part of %s, and a stack is a whole region", v.core)
		}
		options.Stack = v.core
		return nil
	}
	return fmt.Errorf("got %s, want a region from m.mem.alloc or a number of bytes", v.Type())
}

// functionCall is what m.call returns. Its Run follows the program.
type functionCall struct{ Run }

func (functionCall) Type() string                               { return callClass.Name }
func (f functionCall) Attr(name string) (starlark.Value, error) { return callClass.Attr(f, name) }
func (functionCall) AttrNames() []string                        { return callClass.AttrNames() }

var callClass = bind.Class[functionCall]{
	Doc: bind.Doc{
		Name: "call",
		Text: "One call of a function: live while it is paused, and its outcome afterwards. " +
			"It steps and stops as a run does, and `group`, `groups`, `header`, `out`, `outputs` and `why` are those of the block that it has come to.",
	},
	Members: slices.Concat([]bind.Member[functionCall]{
		field("results", "`a0` and `a1`, unsigned, where a function leaves its results.", func(f functionCall) starlark.Value {
			results := f.program.Results()
			return bind.FrozenList(results[:], unsigned)
		}),
		field("status", "The status that the program gave to the system call `exit`, or None if it has made none.", func(f functionCall) starlark.Value {
			status, exited := f.program.ExitStatus()
			return optional(integer(status), exited)
		}),
		field("blocks", "How many blocks have started.", func(f functionCall) starlark.Value { return integer(f.program.Blocks()) }),
		field("block", "The run of the block that is paused, or was the last to run.", func(f functionCall) starlark.Value { return f.run(f.core()) }),
		field("calls", callsText, func(f functionCall) starlark.Value { return f.callStack(f.core(), f.program.Calls()) }),
		fallible("stats", "The statistics of all its blocks so far. They need `stats=True` or `trace=True`.", functionCall.stats),
		fallible("trace", "The events of all its blocks so far. It needs `trace`, which does keep every block's run, up to the limit of a trace.", functionCall.events),
		{Call: functionCall.writer, Doc: bind.Doc{
			Name: "writer", Params: "(array, index)",
			Text: "Returns the site that last wrote any byte of an element of a region, in whichever block, or None. It needs `trace=True`.",
		}},
	}, membersOfRun("source", "group", "groups", "header", "out", "outputs", "done", "state", "exception",
		"step", "cont", "back", "abort", "break_at", "watch", "breakpoints", "watches", "clear", "stop", "why", "report")),
}

const callsText = "The call stack: the `source` of each call that has not returned, the innermost first."

// membersOfRun returns those members of a run that a call has too.
func membersOfRun(names ...string) []bind.Member[functionCall] {
	var members []bind.Member[functionCall]
	for _, own := range runClass.Members {
		if !slices.Contains(names, own.Name) {
			continue
		}
		member := bind.Member[functionCall]{Doc: bind.Doc{Name: own.Name, Params: own.Params, Text: own.Text}}
		if own.Call != nil {
			member.Call = func(f functionCall, c *bind.Call) (starlark.Value, error) { return own.Call(f.Run, c) }
		} else {
			member.Get = func(f functionCall) (starlark.Value, error) { return own.Get(f.Run) }
		}
		members = append(members, member)
	}
	return members
}

// callers returns the call stack of a block, given that of its program. A compiler
// makes a function of a vector block's body, so there the header is its caller.
func (l *launch) callers(block *machine.Run, calls []fault.Place) []fault.Place {
	h := block.Header()
	if h == nil || !l.source.Program.Compiled || h.Kind.Family() != isa.VectorFamily || block.Current() == nil {
		return calls
	}
	return slices.Concat([]fault.Place{{Line: h.Line, PC: h.Addr}}, calls)
}

func (l *launch) callStack(block *machine.Run, calls []fault.Place) starlark.Value {
	return bind.FrozenList(l.callers(block, calls), func(call fault.Place) starlark.Value { return textOrNone(l.source.LabelOf(call)) })
}

func (f functionCall) String() string {
	blocks := plural.Count(f.program.Blocks(), "block")
	if status, exited := f.program.ExitStatus(); exited {
		return fmt.Sprintf("<call that exited with status %d after %s>", status, blocks)
	}
	if f.core().Status() == machine.Committed {
		results := f.program.Results()
		return fmt.Sprintf("<call that returned a0=%s, a1=%s after %s>", display.Word(results[0]), display.Word(results[1]), blocks)
	}
	return f.Run.String()
}
