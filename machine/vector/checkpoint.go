package vector

import "math"

// checkpoints let a paused block go back without starting afresh. Each is a
// copy of the engine's progress, and the view of memory keeps a twin of it.
//
// A checkpoint is taken when the engine arrives at a step, so it never holds
// what the host changes while the block is paused there.
type checkpoints struct {
	// kept has the oldest first.
	kept []*progress
	// nextCheckpoint is the step at which to take one.
	nextCheckpoint uint64
}

// checkpointInterval is the fewest instructions between two checkpoints. A
// step back replays at most twice as many, which takes some hundredths of a
// second. Tests make it small.
var checkpointInterval uint64 = 1 << 20

// bytesPerStep spaces out large checkpoints: copying so many bytes takes a
// small part of the time of one instruction. Tests make it large.
var bytesPerStep = 8

func (e *Engine) resetCheckpoints() {
	e.checkpoints = checkpoints{nextCheckpoint: math.MaxUint64}
	if e.block.Pausable {
		e.nextCheckpoint = checkpointInterval
	}
}

func (e *Engine) takeCheckpoint() {
	count, size := e.mem.Checkpoint()
	kept := new(progress)
	kept.copyFrom(&e.progress)
	e.kept = append(e.kept[len(e.kept)+1-count:], kept)
	e.nextCheckpoint = e.steps + max(checkpointInterval, uint64(size/bytesPerStep))
}

// copyFrom makes p a copy of from. The registers of both point into the
// engine's own registerBytes, so only the engine's progress can be run.
func (p *progress) copyFrom(from *progress) {
	*p = *from
	p.bridge, p.counts = from.bridge.Clone(), from.counts.Clone()
}

// Rewind takes a Pausable block back to its latest checkpoint at or before a
// step, or else to its start. The caller then advances, and makes again the
// host's changes from [Engine.Steps] on.
func (e *Engine) Rewind(step uint64) {
	for i := len(e.kept) - 1; i >= 0; i-- {
		if e.kept[i].steps > step {
			continue
		}
		e.mem.Restore(i)
		e.copyFrom(e.kept[i])
		e.kept, e.nextCheckpoint = e.kept[:i+1], e.steps+checkpointInterval
		return
	}
	e.Restart()
}
