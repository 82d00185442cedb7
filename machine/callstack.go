package machine

import (
	"slices"

	"example.com/lxsh/machine/fault"
	"example.com/lxsh/machine/isa"
)

// A stack deeper than maxCalls loses calls from its middle. The outermost
// keptOutermost stay, and so does the inner half.
const (
	maxCalls      = 2048
	keptOutermost = 64
)

// callStack lists the calls that have not returned, the outermost first.
//
// The machine has no such thing, and a block's branch type does not tell:
// listings print calls as DIRECT. So a call is a branch from a block that ran a
// setret, and it has returned once a branch reaches the address that the setret
// gave, with sp no lower than it was.
type callStack []pendingCall

type pendingCall struct {
	from       *isa.Header
	returnAddr uint64
	sp         uint64
}

// follow notes that a block with a branch goes on at an address. Link is what
// its setret wrote, or 0.
func (s *callStack) follow(from *isa.Header, link, to, sp uint64) {
	calls := *s
	// The frames that sp has risen above are gone, as after a longjmp.
	for len(calls) > 0 && calls[len(calls)-1].sp < sp {
		calls = calls[:len(calls)-1]
	}
	if link != 0 && link != to {
		if len(calls) == maxCalls {
			calls = slices.Delete(calls, keptOutermost, maxCalls/2)
		}
		calls = append(calls, pendingCall{from, link, sp})
	} else if n := len(calls) - 1; n >= 0 && calls[n].returnAddr == to && calls[n].sp == sp {
		calls = calls[:n]
	}
	*s = calls
}

// Calls returns the call stack: the place of each call that has not returned,
// the innermost first. Of thousands, some in the middle are left out.
func (p *ProgramRun) Calls() []fault.Place {
	var places []fault.Place
	for _, call := range slices.Backward(p.calls) {
		places = append(places, withFunction(p.program, fault.Place{Line: call.from.Line, PC: call.from.Addr}))
	}
	return places
}
