// Package access judges every access that a running block makes to memory.
//
// A [View] is the memory as one block sees it. Each tile and region that the
// block touches has an area, which holds its bytes and the records below. All
// records are made on first touch, so they grow with the bytes touched and not
// with the memory mapped.
//
//   - Shadows say which bytes earlier groups loaded, stored or changed
//     atomically. They find races (race.go, shadow.go). An output that is only
//     ever written once needs none (coarse.go).
//   - A load log says which bytes the running group has loaded. It finds the
//     lanes of a store that lose each other's updates (overlap.go).
//   - Saved pages hold what global memory had before the block changed it, so
//     that the block can be run again (undo.go).
//
// There are two ways through. The general way is [View.Check] and
// [View.CheckOverlap], followed by [View.Load] or [View.Store] for each lane.
// It alone decides on exceptions. The methods whose names begin with Try, in
// the fast*.go files, serve a whole access at once if it lies in one area and
// breaks no rule. Otherwise they decline, having moved no data, and the caller
// takes the general way. A Try that declines may already have recorded the
// access, which is harmless because the general way records the same bytes.
package access
