// Package storage holds the bytes of a machine: regions of global memory,
// FIFOs, tiles and the tile queues.
//
// It trusts its callers. Its methods hand out live bytes, write tiles and pass
// over the host, which is why it is internal. Package memory declares the same
// types again with only the methods that are safe for anyone, so a pointer
// converts either way at no cost: (*storage.Tile)(t) and (*memory.Tile)(t).
//
// Whether an access is allowed is not decided here, but in package access.
package storage
