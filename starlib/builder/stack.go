package builder

import (
	"cmp"
	"fmt"
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"example.com/lxsh/machine/isa"
)

// slot is a value's home on the stack, between two places in the code. A value
// is stored once, where it is made, so every path and every lane finds it there.
type slot struct {
	class    class
	size     int
	from, to int
	offset   int
}

func (a *allocator) spilling(c class) bool { return a.laneBase || a.stack && c == scalar }

func (a *allocator) needsLaneBase() bool {
	for _, s := range a.slots {
		if s.class == vector {
			return true
		}
	}
	return false
}

// laneBaseQueue holds each lane's address in the stack. A bare lc0 term would
// not do: lc0 is not the number of the lane.
func (a *allocator) laneBaseQueue() isa.File { return slices.Max(a.target.vectorQueues()) }

func (a *allocator) slotAddress(c class) string {
	if c == scalar {
		return "[ts, " + slotMark + "]"
	}
	return fmt.Sprintf("[%s.reuse.ud, %s]", isa.Reg{File: a.laneBaseQueue(), Index: 1}, slotMark)
}

// maskSlot keeps the mask while every lane is on. Its offset replaces the mark.
const (
	maskMark = "$"
	maskSlot = "[ts, " + maskMark + "]"
)

// reach writes an access to the slot of v, with every lane on if asked.
func (a *allocator) reach(v *inst, allLanes bool, access, operands string) {
	op := "l." + access + "di"
	if v.class == vector {
		op = "v." + access + isa.WidthName(v.size) + "i.local"
	}
	if allLanes {
		a.write("l.sdi", "p.ud, "+maskSlot).slotOf = v
		a.write("l.subi", "zero.ud, 1, ->p").slotOf = v
	}
	a.write(op, operands).slotOf = v
	if allLanes {
		a.write("l.ldi", maskSlot+", ->p").slotOf = v
	}
}

// spill stores v in the slot of a value, which may be v.
func (a *allocator) spill(v, slotOf *inst, allLanes bool) {
	a.reach(slotOf, allLanes, "s", a.source(v.bits(), true)+", "+a.slotAddress(v.class))
}

// offerSpill stores a value that has just been made, should it get a slot.
func (a *allocator) offerSpill(v *inst, masked bool) {
	if !v.recomputable() {
		a.spill(v, v, v.whole && masked)
	}
}

// reload pushes an evicted value on q.
func (a *allocator) reload(v *inst, q isa.File) {
	if v.recomputable() {
		a.emit(v, q, nil)
		return
	}
	size := v.size
	if v.class == scalar {
		size = 8
	}
	a.reach(v, v.whole && a.masked, "l", a.slotAddress(v.class)+", "+destination(q, size))
	a.regs.push(q, v)
}

// placeSlots gives the slots of a class their offsets from base, reusing those
// that are free, and returns the offset that follows them.
func placeSlots(slots []*slot, c class, base, stride int) int {
	var busyUntil []int
	for _, s := range slots {
		if s.class != c {
			continue
		}
		row := slices.IndexFunc(busyUntil, func(to int) bool { return to < s.from })
		if row < 0 {
			row, busyUntil = len(busyUntil), append(busyUntil, 0)
		}
		s.offset, busyUntil[row] = base+row*stride, s.to
	}
	return base + len(busyUntil)*stride
}

// finish lays out the stack, and returns the lines that count and the bytes
// that they use of it.
func (a *allocator) finish() (lines []line, used int) {
	var slots []*slot
	seen, cell := map[*slot]bool{nil: true}, 1
	for _, l := range a.lines {
		if s := a.slots[l.slotOf]; !seen[s] {
			seen[s], slots = true, append(slots, s)
			if s.class == vector {
				cell = max(cell, s.size)
			}
		}
	}
	slices.SortStableFunc(slots, func(s, t *slot) int { return cmp.Compare(s.from, t.from) })
	mask := placeSlots(slots, scalar, placeSlots(slots, vector, 0, isa.Lanes*cell), 8)
	used = mask
	if a.laneBase {
		lines = a.prologue(cell)
	}
	for _, l := range a.lines {
		if l.slotOf != nil {
			s := a.slots[l.slotOf]
			if s == nil {
				continue
			}
			if strings.Contains(l.operands, maskMark) {
				used = mask + 8
			}
			l.operands = strings.NewReplacer(slotMark, strconv.Itoa(s.offset), maskMark, strconv.Itoa(mask)).Replace(l.operands)
		}
		lines = append(lines, l)
	}
	return lines, used
}

// prologue gives each lane the address of its cell in the stack's first row.
func (a *allocator) prologue(cell int) (lines []line) {
	q := a.laneBaseQueue()
	last, iteration := isa.Reg{File: q, Index: 1}.String()+".uw", "lc0.uw"
	add := func(op, operands string, size int) {
		lines = append(lines, line{op: op, operands: operands + ", " + destination(q, size)})
	}
	if a.target.DR {
		add("v.madd", "lc2.uw, lb1.uw, lc1.uw", 4)
		add("v.madd", last+", lb0.uw, lc0.uw", 4)
		iteration = last
	}
	add("v.andi", iteration+", 63", 4)
	add("v.add", "ts, "+last+shiftText(bits.TrailingZeros(uint(cell))), 8)
	lines[len(lines)-1].comment = "this lane's place in the stack"
	return lines
}
