package machine

import (
	"cmp"

	"example.com/lxsh/machine/fault"
	"example.com/lxsh/machine/internal/exec"
	"example.com/lxsh/machine/isa"
)

// attach gives the block to an executor.
func (r *Run) attach(executor exec.Executor) {
	r.executor = executor
	r.body, _ = executor.(bodyExecutor)
}

// commitIfDone makes the effects of a block that has run to its end the machine's.
func (r *Run) commitIfDone() error {
	if !r.executor.Done() {
		return nil
	}
	h, state := &r.header, &r.m.state
	for i, in := range r.inputs {
		if in.Ref.Depth != 0 && !in.Ref.Reuse {
			state.Tiles.Release(h.InputTiles[i])
		}
	}
	for i, o := range h.Outputs {
		if r.unseen {
			r.program.tiles.beforePush(&state.Tiles, o.Queue, h.OutputTiles[i])
		}
		if o.Queue != isa.QueueS {
			state.Tiles.Push(o.Queue, h.OutputTiles[i])
		}
	}
	for _, arg := range r.presets {
		state.GGPRs[arg.Reg] = arg.Value
	}
	r.executor.Commit()
	return r.end(Committed, nil)
}

// endWithException ends the block with an exception. One that has no place yet is the header's.
func (r *Run) endWithException(x *fault.Exception) error {
	r.shown()
	x.Block = r.header.Kind.String()
	if source := r.header.Source; x.Instruction == "" && source != nil {
		x.Place, x.Instruction = r.header.Place(), source.Text
	}
	if e, ok := r.executor.(*vectorExecutor); ok && x.Kind() == fault.Race {
		x.Other = e.FindRacingAccess(x, r.replayAll)
	}
	raised := &Exception{Exception: r.locate(x), Run: r}
	if r.body != nil {
		raised.State = &Group{run: r, id: r.body.live().ID(), frozen: &Registers{r.body.snapshot()()}}
	}
	return r.end(Faulted, raised)
}

// end records the block's outcome, frees the machine and tells the observers.
// It returns err, or else the first error of theirs.
func (r *Run) end(status Status, err error) error {
	m := r.m
	r.record.status, r.record.err, r.record.regionCount = status, err, m.state.Global.Made()
	m.active = nil
	if r.executor != nil {
		r.detach()
	}
	return cmp.Or(err, r.notify(Observer.End))
}

// detach takes from the executor what can still be looked at, and lets it go.
func (r *Run) detach() {
	record := &r.record
	kept := !r.unseen || record.status != Committed || r.program.atEnd(&r.header.Control)
	record.steps = r.executor.Steps()
	if e, ok := r.executor.(*vectorExecutor); ok {
		record.results = e.Results()
		if kept {
			record.regionsUsed = e.Memory().RegionsUsed()
		}
	}
	if r.body != nil {
		record.position, record.counts = r.body.position(), r.body.Counts()
		if r.grid.Groups > 0 && kept {
			record.registers = r.body.snapshot()
		}
	}
	if record.status == Faulted && r.header.Pausable {
		r.m.revivable = r
	} else {
		r.debugger.edits = nil
		r.executor.Close()
	}
	r.executor, r.body = nil, nil
}
