// Package trace keeps, writes and compares what blocks did.
//
// A [Recorder] is an observer that keeps each block's events in memory, packed,
// as a [Record]. Statistics and last writers are worked out from the events
// when asked for, so stepping back only has to drop some.
//
// A [Writer] is an observer that streams the same events as JSON Lines, and
// [Diff] names the first place where two such streams part. The format is
// described in docs/tracing.md. Users store traces, so every version of it
// stays readable.
package trace
