// Package fastpath holds the switch with which tests turn every fast path off.
//
// A fast path does exactly what the plain executor would, or declines, so the
// switch changes nothing but speed. Running the same tests both ways holds
// both halves of the engine to the model.
package fastpath

import "sync/atomic"

// Off makes every instruction take the plain executor. It is read when a body
// is decoded, which is when a machine first runs that body under a header of
// some shape. Only tests set it.
var Off atomic.Bool
