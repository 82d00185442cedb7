package cover

import (
	"cmp"
	"errors"
	"slices"
	"unique"

	"example.com/lxsh/machine"
	"example.com/lxsh/machine/event"
	"example.com/lxsh/machine/isa"
)

// maxKnown bounds what an observer holds on to in a sweep over generated kernels.
const maxKnown = 1 << 14

// observer takes the profile's lock only when it has something new to say.
type observer struct {
	profile *Profile
	origin  func(line int) Origin

	kinds map[isa.BlockKind]bool
	// bodies and headers hold the lines of the programs that have been met. A
	// header is there only if its block has no body, whose lines would stand for it.
	bodies  map[*isa.Body][]knownLine
	headers map[*isa.Header]*knownLine
	known   int
}

type knownLine struct {
	// state is nil if the line is left out.
	state *lineState
	// told is how far the profile knows the line to have been reached.
	told reach
}

// Wants asks for counters. A block that can be paused may be stepped back, or
// never end, so its events are taken instead.
func (*observer) Wants(r *machine.Run) machine.Interest {
	if r.Pausable() {
		return machine.Interest{Events: true}
	}
	return machine.Interest{Count: event.CountInstructions, Transient: true}
}

func (o *observer) Begin(r *machine.Run) error {
	if kind := r.Kind(); !o.kinds[kind] {
		o.kinds[kind] = true
		o.profile.mu.Lock()
		defer o.profile.mu.Unlock()
		o.profile.kinds[kind] = true
	}
	return nil
}

// Rewind does nothing: what was reached once stays reached.
func (*observer) Rewind(*machine.Run) error { return nil }

func (o *observer) Instruction(r *machine.Run, ev *machine.Event) error {
	if !ev.Whole {
		body := r.Entry().Body
		o.reached(body, indexIn(body, ev.Instruction), ev.PerLane && ev.P == 0)
	}
	return nil
}

func indexIn(body *isa.Body, in *isa.Instruction) int {
	i, _ := slices.BinarySearchFunc(body.Instructions, in.Addr, func(other isa.Instruction, addr uint64) int { return cmp.Compare(other.Addr, addr) })
	return i
}

func (o *observer) End(r *machine.Run) error {
	body, header := r.Entry().Body, r.Header()
	if body != nil {
		o.linesOf(body) // The lines count even if the block has no groups.
		for i, c := range r.Counts().Instructions {
			if c.Runs > 0 {
				o.reached(body, i, c.IdleRuns == c.Runs)
			}
		}
	} else if header != nil && r.Status() != machine.Aborted {
		if o.headers[header] == nil {
			o.learn(r.Program().Program())
		}
		o.tell(o.headers[header], ran, nil)
	}

	x, faulted := errors.AsType[*machine.Exception](r.Err())
	if !faulted {
		return nil
	}
	if x.State != nil {
		o.reached(body, indexIn(body, x.State.Next()), false)
	}
	o.profile.mu.Lock()
	defer o.profile.mu.Unlock()
	o.profile.rules = o.profile.rules.With(x.Rule)
	return nil
}

// reached notes that an instruction has run, perhaps only with no lane active.
func (o *observer) reached(body *isa.Body, index int, noLaneActive bool) {
	in, how := &body.Instructions[index], ran
	if noLaneActive && !in.Op.Has(isa.IgnoresMask) {
		how = idle
	}
	if !in.Implied {
		o.tell(&o.linesOf(body)[index], how, in)
	}
}

// tell passes on how far a line was reached. The instruction is nil for a header.
func (o *observer) tell(line *knownLine, how reach, in *isa.Instruction) {
	if line.told >= how {
		return
	}
	line.told = how
	p := o.profile
	p.mu.Lock()
	defer p.mu.Unlock()
	if line.state != nil {
		line.state.reach = max(line.state.reach, how)
	}
	if in == nil {
		return
	}
	// A packed instruction has a row of its own, but not a mnemonic.
	p.ops[isa.Lookup(in.Op.Name)] = true
	for _, source := range in.Src {
		p.types |= 1 << source.Type
	}
}

func (o *observer) linesOf(body *isa.Body) []knownLine {
	if o.bodies[body] == nil {
		o.learn(body.Program)
	}
	return o.bodies[body]
}

// learn adds all the lines of a program to the profile, as never reached.
func (o *observer) learn(program *isa.Program) {
	if o.bodies == nil || o.known > maxKnown {
		o.bodies, o.headers, o.known = map[*isa.Body][]knownLine{}, map[*isa.Header]*knownLine{}, 0
	}
	source := unique.Make(program.Source)
	learnLine := func(line int, addr uint64, text string) knownLine {
		o.known++
		origin := Origin{program.Name, line, true}
		if o.origin != nil {
			origin = o.origin(line)
		}
		return knownLine{state: o.profile.line(lineKey{source: source, line: line, addr: addr}, text, origin)}
	}

	bodies := slices.Clone(program.Bodies)
	for _, h := range program.Headers {
		if h.Kind.Family() == isa.ScalarFamily {
			bodies = append(bodies, h.Body)
		} else if !h.Kind.HasBody() {
			o.headers[h] = new(learnLine(h.Line, h.Addr, h.Text))
		}
	}
	for _, body := range bodies {
		lines := make([]knownLine, len(body.Instructions))
		for i := range lines {
			if in := &body.Instructions[i]; !in.Implied {
				lines[i] = learnLine(in.Line, in.Addr, in.Text)
			}
		}
		o.bodies[body] = lines
	}
}
