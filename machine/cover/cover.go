// Package cover finds what a suite of blocks reached: which mnemonics, operand
// types and exception rules, and which lines of its kernels.
//
// A [Profile] gathers that from any number of machines at once, each through
// an observer of its own. A kernel is known by its text and its [Origin], so
// one that many tests assemble afresh is counted once. An instruction that
// raises counts as reached.
package cover

import (
	"cmp"
	"errors"
	"sync"

	"example.com/lxsh/machine"
	"example.com/lxsh/machine/fault"
	"example.com/lxsh/machine/isa"
)

// Origin says where a kernel's text was written.
type Origin struct {
	File string
	Line int
	// Exact says that the text stands in the file from Line on. If not, Line
	// is only where it was used.
	Exact bool
}

// Reach says how far an instruction was exercised.
type Reach uint8

// The degrees of reach.
const (
	Never Reach = iota
	Idle        // it ran, but only with no lane active
	Ran
)

// Profile is what has been reached so far. The zero Profile is ready, and any
// goroutine may use it.
type Profile struct {
	mu      sync.Mutex
	ops     map[*isa.Op]bool
	types   isa.TypeSet
	rules   fault.Set
	kernels map[kernelKey]*kernel
}

// kernelKey has an origin only if that is exact: the same text used in two
// places is one kernel.
type kernelKey struct {
	source string
	origin Origin
}

type kernel struct {
	origin Origin
	lines  map[site]Reach
}

// site names an instruction in any program assembled from one text.
type site struct {
	line int
	addr uint64
	text string
}

func siteOf(in *isa.Instruction) site { return site{in.Line, in.Addr, in.Text} }

// Observer returns an observer for the machines of one goroutine. Origin says
// where a block's kernel was written; with the zero Origin its lines are left
// out. If origin is nil, that is the program's own file.
func (p *Profile) Observer(origin func(*machine.Run) Origin) machine.Observer {
	if origin == nil {
		origin = func(r *machine.Run) Origin { return Origin{r.Block().Entry.Body.Program.Name, 1, true} }
	}
	return &observer{profile: p, origin: origin}
}

// maxRemembered bounds what an observer holds on to in a sweep over generated kernels.
const maxRemembered = 1 << 14

// observer takes the profile's lock only when it has something new to say.
type observer struct {
	profile *Profile
	origin  func(*machine.Run) Origin
	told    map[*isa.Instruction]Reach
}

func (o *observer) Begin(*machine.Run) error {
	if o.told == nil || len(o.told) > maxRemembered {
		o.told = map[*isa.Instruction]Reach{}
	}
	return nil
}

func (o *observer) Instruction(r *machine.Run, ev *machine.Event) error {
	in, reach := ev.Instruction, Ran
	if masked := ev.PerLane && in.Op.Class != isa.Move && in.Op.Class != isa.MaskSelect; masked && ev.P == 0 {
		reach = Idle
	}
	o.reached(r, in, reach)
	return nil
}

// Rewind does nothing: what was reached once stays reached.
func (*observer) Rewind(*machine.Run) error { return nil }

func (o *observer) End(r *machine.Run) error {
	x, faulted := errors.AsType[*machine.Exception](r.Err())
	if faulted && x.State != nil {
		o.reached(r, x.State.Next(), Ran)
	}
	if body := r.Block().Entry.Body; faulted || body != nil && r.Steps() == 0 {
		p := o.profile
		p.mu.Lock()
		defer p.mu.Unlock()
		if faulted {
			p.rules |= fault.SetOf(x.Rule)
		} else {
			p.kernel(body.Program, o.origin(r)) // none of it ran
		}
	}
	return nil
}

func (o *observer) reached(r *machine.Run, in *isa.Instruction, reach Reach) {
	if in.Implied || o.told[in] >= reach {
		return
	}
	o.told[in] = reach
	p, origin := o.profile, o.origin(r)
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.ops == nil {
		p.ops = map[*isa.Op]bool{}
	}
	if in.Op.Class != isa.Excluded {
		p.ops[in.Op] = true
	}
	for _, source := range in.Src {
		p.types |= 1 << source.Type
	}
	if k := p.kernel(r.Block().Entry.Body.Program, origin); k != nil {
		k.lines[siteOf(in)] = max(k.lines[siteOf(in)], reach)
	}
}

// kernel finds or adds a program's kernel. It returns nil for the zero Origin.
func (p *Profile) kernel(program *isa.Program, origin Origin) *kernel {
	if origin == (Origin{}) {
		return nil
	}
	key := kernelKey{source: program.Source}
	if origin.Exact {
		key.origin = origin
	}
	k := p.kernels[key]
	if k == nil {
		if p.kernels == nil {
			p.kernels = map[kernelKey]*kernel{}
		}
		k = newKernel(program, origin)
		p.kernels[key] = k
	}
	// The first place by name, not the first to run, so that threads change nothing.
	if cmp.Or(cmp.Compare(origin.File, k.origin.File), origin.Line-k.origin.Line) < 0 {
		k.origin = origin
	}
	return k
}

func newKernel(program *isa.Program, origin Origin) *kernel {
	k := &kernel{origin: origin, lines: map[site]Reach{}}
	add := func(body *isa.Body) {
		for i := range body.Instructions {
			if in := &body.Instructions[i]; !in.Implied {
				k.lines[siteOf(in)] = Never
			}
		}
	}
	for _, body := range program.Bodies {
		add(body)
	}
	for _, h := range program.Headers {
		if h.Kind == isa.STD {
			add(h.Body)
		}
	}
	return k
}
