// Package memory is what a host sees of a machine's storage: the regions of
// [Global] memory, [FIFO] queues and [Tile] registers, and the addresses by
// which blocks reach them.
//
// Nothing here can put a machine into a state that its blocks could not have
// reached. A tile cannot be written, a region cannot be freed under a paused
// block, and a write during a pause is made known to the machine, so that the
// block can still be replayed.
//
// [BytesOf] and [Elements] carry typed data in and out, so a host need not pack
// bytes itself.
package memory
