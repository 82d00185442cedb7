package objects

import (
	"fmt"

	"go.starlark.net/starlark"

	"example.com/lxsh/internal/plural"
	"example.com/lxsh/machine/fault"
	"example.com/lxsh/machine/isa"
	"example.com/lxsh/machine/trace"
	"example.com/lxsh/machine/why"
	"example.com/lxsh/starlib/internal/arrays"
	"example.com/lxsh/starlib/internal/bind"
)

func whyMember() bind.Member[Run] {
	return bind.Member[Run]{Call: Run.why, Doc: bind.Doc{
		Name: "why", Params: "(array, index)",
		Text: "Returns the steps that an element of an output tile or a region was computed from, newest first. They print as a tree, which marks where a NaN or an infinity starts. " +
			"Given a register of the current group and a lane, as in `why(\"vt#1.fs\", 5)`, it explains that instead.\n\n" +
			"It needs no trace: the first question runs the block again, and later ones only a group. " +
			"If global memory that the block read has changed since, it needs `trace=[group]`, and says which group.",
		Example: `r = m.vpar("""
    v.lw   [ta, lc0<<2], ->vt.w
    v.fmul vt#1.reuse.fs, vt#1.fs, ->vt.w
    v.sw   vt#1.fs, [to, lc0<<2]
""", lb=100, inputs=[arange(100, f32)], outputs=[f32[100]])
assert.eq([(s.line, s.lane, s.value) for s in r.why(r.out, 70)], [(4, 6, 4900), (3, 6, 4900), (2, 6, 70)])`,
	}}
}

func (r Run) why(c *bind.Call) (starlark.Value, error) {
	var subject starlark.Value
	var index starlark.Value
	if err := c.Unpack("array", &subject, "index", &index); err != nil {
		return nil, err
	}
	var answer *why.Answer
	err := r.drive(c, func() (err error) {
		answer, err = r.ask(c, subject, index)
		return err
	})
	if err != nil {
		return nil, err
	}
	return newSequence(whySteps{r.launch, answer}, answer.Len()), nil
}

func (r Run) ask(c *bind.Call, subject, index starlark.Value) (*why.Answer, error) {
	var record *trace.Record
	if r.recorder != nil {
		record = r.recorder.Of(r.core())
	}
	if name, ok := subject.(starlark.String); ok {
		lane, err := starlark.AsInt32(index)
		if err != nil {
			return nil, fmt.Errorf("the lane: %w", err)
		}
		return why.Register(c.Context(), r.core(), string(name), lane, record)
	}
	array, ok := arrays.From(subject)
	if !ok {
		return nil, fmt.Errorf(`got %s, want an output tile, a region, or a register such as "vt#1.fs"`, subject.Type())
	}
	span, err := elementSpan(array, index)
	if err != nil {
		return nil, err
	}
	return why.Element(c.Context(), r.core(), why.Question{Element: span, Type: array.DType().Element(), Trace: record})
}

var whyDoc = bind.Doc{
	Name: "why",
	Text: "The steps that a value was computed from, newest first, to index, slice and loop over. It is empty if the block did not write the value.\n\n" +
		"It prints as a tree that shows each instruction once, so loops and lanes are folded. A slice prints its steps one to a line.",
}

// whySteps is the collection of an answer's steps.
type whySteps struct {
	launch *launch
	answer *why.Answer
}

func (whySteps) className() string            { return whyDoc.Name }
func (ws whySteps) item(i int) starlark.Value { return whyStep{whySteps: ws, number: i} }

func (ws whySteps) describe(s sequence) string {
	if s.n == ws.answer.Len() && s.step == 1 {
		return ws.answer.Tree(ws.label)
	}
	const mostShown = 100
	text := plural.Count(s.n, "step")
	for i := range min(s.n, mostShown) {
		text += "\n" + ws.item(s.id(i)).String()
	}
	if s.n > mostShown {
		text += "\n..."
	}
	return text
}

// label names an instruction's place in the tree. Where a script has put the
// assembly together, all its lines have one label, so the line is added.
func (ws whySteps) label(place fault.Place) string {
	source := ws.launch.source
	if place.Script.Line != 0 || source.Verbatim(place.Line) || source.Program != nil && source.Program.Compiled {
		return source.Label(place.Line)
	}
	return fmt.Sprintf("line %d", place.Line)
}

// whyStep is one step of an answer.
type whyStep struct {
	bind.Object
	whySteps
	number int
}

func (whyStep) Type() string                               { return whyStepClass.Name }
func (s whyStep) Attr(name string) (starlark.Value, error) { return whyStepClass.Attr(s, name) }
func (whyStep) AttrNames() []string                        { return whyStepClass.AttrNames() }
func (s whyStep) core() why.Step                           { return s.answer.Step(s.number) }

var whyStepClass = bind.Class[whyStep]{
	Doc: bind.Doc{Name: "step", Text: "One execution of an instruction in one lane, as `why` returns it."},
	Members: []bind.Member[whyStep]{
		field("value", "The number that it wrote to its register or stored, in the type that it is used as; a tuple for a packed type. None for data that passed through no register and is no longer known.", whyStep.value),
		sourceField("the instruction", func(s whyStep) string { return s.launch.source.Label(s.core().Instruction.Line) }),
		field("line", "The line, from 1 in the assembly text.", func(s whyStep) starlark.Value { return lineOrNone(s.core().Instruction.Line) }),
		field("instruction", "The instruction, as written.", func(s whyStep) starlark.Value { return str(s.core().Instruction.Text) }),
		field("group", "The id of the group.", func(s whyStep) starlark.Value { return integer(s.answer.Group()) }),
		field("lane", "The lane; None for a scalar instruction or a reduction.", func(s whyStep) starlark.Value { return indexOrNone(s.core().Lane) }),
		field("round", "Which of the group's executions of this instruction it was, from 1.", func(s whyStep) starlark.Value { return integer(s.core().Round) }),
		field("masked", "Whether the lane was off, which is why its value is 0.", func(s whyStep) starlark.Value { return starlark.Bool(s.core().Masked) }),
		field("address", "The address that it loaded or stored, or None.", func(s whyStep) starlark.Value {
			access := s.core().Access
			return optional(unsigned(access.Address), access.Size > 0)
		}),
		field("element", "The same as an element, such as `\"ta[17]\"`, or None.", func(s whyStep) starlark.Value {
			if access := s.core().Access; access.Size > 0 {
				return str(s.answer.Name(access))
			}
			return starlark.None
		}),
		{Call: whyStep.inputs, Doc: bind.Doc{Name: "inputs", Params: "()", Text: "Returns the steps that it was computed from directly."}},
	},
}

func (s whyStep) value() starlark.Value {
	step := s.core()
	if !step.HasValue {
		return starlark.None
	}
	t := step.Type
	parts := make(starlark.Tuple, t.Count)
	for i := range parts {
		bits := step.Value >> (i * t.Bits) & (1<<t.Bits - 1)
		switch {
		case t.Format != nil:
			parts[i] = starlark.Float(t.Format.Float64(bits))
		case t.Signed:
			parts[i] = starlark.MakeInt64(int64(isa.SignExtend(bits, t.Bits)))
		default:
			parts[i] = unsigned(bits)
		}
	}
	if t.Count == 1 {
		return parts[0]
	}
	return parts
}

func (s whyStep) inputs(c *bind.Call) (starlark.Value, error) {
	return bind.FrozenList(s.answer.Inputs(s.number), s.item), c.Unpack()
}

func (s whyStep) String() string {
	step := s.core()
	text := fmt.Sprintf("<%s: %s", s.label(fault.Place{Line: step.Instruction.Line, Script: step.Instruction.Script}), s.answer.Equation(s.number))
	if step.Lane != fault.None {
		text += fmt.Sprintf(", lane %d", step.Lane)
	}
	return text + ">"
}
