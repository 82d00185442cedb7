// Package cover finds what a suite of blocks reached: which kinds of block,
// mnemonics, operand types and exception rules, and which lines of its kernels.
//
// A [Profile] gathers that from any number of machines at once, each through
// observers of its own. A line is known by its text and its [Origin], so a
// kernel that many tests assemble afresh is counted once. An instruction that
// raises counts as reached. Observers read the machine's counters when a block
// ends, so blocks run on all their threads and at nearly full speed.
package cover

import (
	"cmp"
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
	kinds map[isa.BlockKind]bool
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
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.lines == nil {
		p.lines, p.ops, p.kinds = map[lineKey]*lineState{}, map[*isa.Op]bool{}, map[isa.BlockKind]bool{}
	}
	return &observer{kinds: map[isa.BlockKind]bool{}, profile: p, origin: origin}
}

// line finds or adds the state of an instruction's or a header's line, unless
// the line is left out.
func (p *Profile) line(key lineKey, text string, origin Origin) *lineState {
	if origin == (Origin{}) {
		return nil
	}
	line := Line{File: origin.File, Line: origin.Line, AsmLine: key.line, Text: text}
	if origin.Verbatim {
		key.origin, line.AsmLine = origin, 0
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	state := cmp.Or(p.lines[key], &lineState{Line: line})
	// The first place by name is kept, not the first to run, so that threads change nothing.
	if compareLines(line, state.Line) < 0 {
		state.Line = line
	}
	p.lines[key] = state
	return state
}
