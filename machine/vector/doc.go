// Package vector runs the groups of a block.
//
// A body is decoded once, into [Code], for each shape of header that runs it.
// An [Engine] then runs one group after another, one dispatch for all 64 lanes
// of an instruction, and allocates nothing as it goes. Stepping, running and
// replaying are the same loop.
//
// What an instruction means is in the execute*.go files: one plain executor
// for each class, a lane at a time, in 64 bits. Those alone raise exceptions.
// The fast*.go files hold every special case. A fast path either does exactly
// what the executor would, or declines having changed nothing, so the engine
// would give the same results without them.
package vector
