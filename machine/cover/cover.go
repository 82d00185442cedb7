// Package cover finds what a suite of blocks reached: which mnemonics, operand
// types and exception rules, and which lines of its kernels.
//
// A [Profile] gathers that from any number of machines at once, each through
// observers of its own. A line is known by its text and its [Origin], so a
// kernel that many tests assemble afresh is counted once. An instruction that
// raises counts as reached.
package cover

import (
	"cmp"
	"errors"
	"slices"
	"sync"
	"unique"

	"example.com/lxsh/machine"
	"example.com/lxsh/machine/fault"
	"example.com/lxsh/machine/isa"
)

// Origin says where a line of assembly comes from.
type Origin struct {
	File string
	Line int
	// Verbatim says that the line stands there as it is. If not, that is only
	// where it was made or used.
	Verbatim bool
}

// reach says how far an instruction was exercised.
type reach uint8

const (
	never reach = iota
	idle        // it ran, but only with no lane active
	ran
)

// Profile is what has been reached so far. The zero Profile is ready, and any
// goroutine may use it.
type Profile struct {
	mu    sync.Mutex
	ops   map[*isa.Op]bool
	types isa.TypeSet
	rules fault.Set
	lines map[lineKey]*lineState
}

// lineKey names an instruction in any program assembled from one text. It has
// an origin only if that is verbatim: one text used in two places is one kernel.
type lineKey struct {
	source unique.Handle[string]
	line   int
	addr   uint64
	origin Origin
}

type lineState struct {
	Line
	reach reach
}

// Observer returns an observer for the machines of one goroutine. Origin is
// given the number of a line of assembly, and leaves that line out by returning
// the zero Origin. If it is nil, lines stand in the programs' own files.
func (p *Profile) Observer(origin func(line int) Origin) machine.Observer {
	return &observer{profile: p, origin: origin}
}

// maxKnown bounds what an observer holds on to in a sweep over generated kernels.
const maxKnown = 1 << 14

// observer takes the profile's lock only when it has something new to say.
type observer struct {
	profile *Profile
	origin  func(line int) Origin
	known   map[*isa.Instruction]knownLine
}

type knownLine struct {
	state *lineState // nil if the line is left out
	told  reach
}

func (*observer) Begin(*machine.Run) error { return nil }

// Rewind does nothing: what was reached once stays reached.
func (*observer) Rewind(*machine.Run) error { return nil }

func (o *observer) Instruction(r *machine.Run, ev *machine.Event) error {
	if !r.Block().Kind.HasBody() {
		return nil
	}
	in, how := ev.Instruction, ran
	if masked := ev.PerLane && in.Op.Class != isa.Move && in.Op.Class != isa.MaskSelect; masked && ev.P == 0 {
		how = idle
	}
	o.reached(r, in, how)
	return nil
}

func (o *observer) End(r *machine.Run) error {
	x, faulted := errors.AsType[*machine.Exception](r.Err())
	if !faulted {
		if body := r.Block().Entry.Body; body != nil { // it may have had no groups
			o.reached(r, &body.Instructions[0], never)
		}
		return nil
	}
	if x.State != nil {
		o.reached(r, x.State.Next(), ran)
	}
	o.profile.mu.Lock()
	defer o.profile.mu.Unlock()
	o.profile.rules = o.profile.rules.With(x.Rule)
	return nil
}

func (o *observer) reached(r *machine.Run, in *isa.Instruction, how reach) {
	line, ok := o.known[in]
	if !ok {
		o.learn(r.Block().Entry.Body)
		line = o.known[in]
	}
	if in.Implied || line.told >= how {
		return
	}
	o.known[in] = knownLine{line.state, how}
	p := o.profile
	p.mu.Lock()
	defer p.mu.Unlock()
	p.ops[in.Op] = true
	for _, source := range in.Src {
		p.types |= 1 << source.Type
	}
	if line.state != nil {
		line.state.reach = max(line.state.reach, how)
	}
}

// learn adds to the profile the lines of a body's whole program.
func (o *observer) learn(body *isa.Body) {
	if o.known == nil || len(o.known) > maxKnown {
		o.known = map[*isa.Instruction]knownLine{}
	}
	program := body.Program
	bodies := slices.Clone(program.Bodies)
	for _, h := range program.Headers {
		if h.Kind == isa.STD {
			bodies = append(bodies, h.Body)
		}
	}
	source := unique.Make(program.Source)
	for _, b := range bodies {
		for i := range b.Instructions {
			in := &b.Instructions[i]
			origin := Origin{program.Name, in.Line, true}
			if o.origin != nil {
				origin = o.origin(in.Line)
			}
			o.known[in] = knownLine{state: o.profile.line(source, in, origin)}
		}
	}
}

// line finds or adds the state of an instruction's line, unless it is left out.
func (p *Profile) line(source unique.Handle[string], in *isa.Instruction, origin Origin) *lineState {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.lines == nil {
		p.lines, p.ops = map[lineKey]*lineState{}, map[*isa.Op]bool{}
	}
	if in.Implied || origin == (Origin{}) {
		return nil
	}
	key := lineKey{source: source, line: in.Line, addr: in.Addr}
	line := Line{File: origin.File, Line: origin.Line, AsmLine: in.Line, Text: in.Text}
	if origin.Verbatim {
		key.origin, line.AsmLine = origin, 0
	}
	state := cmp.Or(p.lines[key], &lineState{Line: line})
	// The first place by name, not the first to run, so that threads change nothing.
	if compareLines(line, state.Line) < 0 {
		state.Line = line
	}
	p.lines[key] = state
	return state
}
