package vector

import (
	"math/bits"
	"slices"

	"example.com/lxsh/internal/lanemask"
	"example.com/lxsh/machine/event"
	"example.com/lxsh/machine/isa"
	"example.com/lxsh/machine/memory"
)

// extentOf returns how many different bytes an access touches, and in how many
// 64-byte lines they lie.
func extentOf(a *memory.Access) (bytes, lines uint64) {
	if a.Mask == 0 {
		return 0, 0
	}
	if a.Listed {
		return extentOfLanes(a)
	}
	count, size := uint64(bits.OnesCount64(a.Mask)), uint64(a.Size)
	skipped, n, sideBySide := contiguousRange(a, a.Mask)
	switch {
	case sideBySide:
		return uint64(n), event.LinesIn(a.Base+uint64(skipped), n)
	case a.Stride == 0:
		return size, event.LinesIn(a.Base, a.Size)
	case a.Stride >= event.LineSize && a.Stride <= memory.MaxRegionSize && (a.Base|a.Stride)&(size-1) == 0:
		return count * size, count // Each lane has a line to itself.
	}
	return extentOfLanes(a)
}

// extentOfLanes is extentOf for any lanes: it goes through them by address.
func extentOfLanes(a *memory.Access) (bytes, lines uint64) {
	var buffer [isa.Lanes]uint64
	addresses := buffer[:0]
	for lane := range lanemask.Lanes(a.Mask) {
		addresses = append(addresses, a.Address(lane))
	}
	slices.Sort(addresses)
	var nextByte, nextLine uint64 // All below these are counted.
	for _, addr := range addresses {
		end := addr + uint64(a.Size)
		endLine := (end-1)/event.LineSize + 1
		bytes += end - max(addr, nextByte)
		lines += endLine - max(addr/event.LineSize, nextLine)
		nextByte, nextLine = end, endLine
	}
	return bytes, lines
}
