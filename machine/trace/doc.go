// Package trace keeps, counts, writes and compares what blocks did.
//
// A [Recorder] is an observer that keeps each block's events in memory, packed,
// as a [Record]. It may keep those of a few groups only, and then costs only
// what those groups do.
//
// A [Meter] adds up [Stats] over any number of blocks. It reads the machine's
// counters and needs no events, so it costs little time and no memory.
//
// A [Writer] is an observer that streams events as JSON Lines, and [Diff] names
// the first place where two such streams part. The format is described in
// docs/tracing.md. Users store traces, so every version of it stays readable.
package trace
