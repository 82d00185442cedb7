package report

import (
	"fmt"
	"hash/maphash"
	"html/template"
	"image"
	"image/color"
	"math/bits"
	"slices"
	"strings"

	"example.com/lxsh/machine"
	"example.com/lxsh/machine/isa"
	"example.com/lxsh/machine/memory"
	"example.com/lxsh/machine/trace"
)

const (
	maxBins      = 960 // across the chart
	maxHistories = 8   // and the last group's, if the block did not commit
	maxPhases    = 12  // at the start of a history, and as many at its end
	maxRanges    = 6   // of group ids, named for one history
)

// masks is the lanes over time: for the whole block, and for each group.
type masks struct {
	Chart       template.URL
	Steps, Bins int
	Histories   []*history
	OtherGroups int
}

// history is the masks of the groups that ran the same lines under the same ones.
type history struct {
	Groups, Lanes, Steps int
	Phases               []phase
	Note                 string

	ranges [][2]int
	more   bool
}

// phase is a run of instructions under one mask.
type phase struct {
	P                   uint64
	Skipped             int // the phases before it that are not shown
	first, last         int // steps in the group
	firstLine, lastLine int // the lowest and the highest
}

func (p phase) Steps() string { return span(p.first, p.last) }
func (p phase) Lines() string { return span(p.firstLine, p.lastLine) }
func (p phase) Active() int   { return bits.OnesCount64(p.P) }

// Path draws the active lanes in a box of 64 by 1.
func (p phase) Path() string {
	var b strings.Builder
	for m := p.P; m != 0; {
		lane := bits.TrailingZeros64(m)
		n := bits.TrailingZeros64(^(m >> lane))
		fmt.Fprintf(&b, "M%d 0h%dv1h-%dz", lane, n, n)
		m &^= (1<<n - 1) << lane
	}
	return b.String()
}

func (h *history) add(e *trace.Event) {
	step, line := h.Steps, e.Instruction.Line
	h.Steps++
	if n := len(h.Phases); n > 0 && h.Phases[n-1].P == e.P {
		p := &h.Phases[n-1]
		p.last, p.firstLine, p.lastLine = step, min(p.firstLine, line), max(p.lastLine, line)
		return
	}
	if len(h.Phases) == 2*maxPhases {
		h.Phases[maxPhases+1].Skipped = h.Phases[maxPhases].Skipped + 1
		h.Phases = slices.Delete(h.Phases, maxPhases, maxPhases+1)
	}
	h.Phases = append(h.Phases, phase{P: e.P, first: step, last: step, firstLine: line, lastLine: line})
}

func (h *history) addGroup(id int) {
	h.Groups++
	for i := range h.ranges {
		if r := &h.ranges[i]; id == r[1]+1 || id == r[0]-1 {
			r[0], r[1] = min(r[0], id), max(r[1], id)
			return
		}
	}
	if len(h.ranges) == maxRanges {
		h.more = true
		return
	}
	h.ranges = append(h.ranges, [2]int{id, id})
}

// Title names the groups.
func (h *history) Title() string {
	slices.SortFunc(h.ranges, func(a, b [2]int) int { return a[0] - b[0] })
	var names []string
	for _, r := range h.ranges {
		names = append(names, span(r[0], r[1]))
	}
	if h.more {
		names = append(names, "…")
	}
	if h.Groups == 1 {
		return "Group " + names[0]
	}
	return fmt.Sprintf("%s: %s", counted(h.Groups, "group"), strings.Join(names, ", "))
}

func viewMasks(s Subject) *masks {
	if s.Record.Len() == 0 {
		return nil
	}
	v := &masks{Steps: s.Record.Len(), Bins: min(s.Record.Len(), maxBins)}
	v.Chart = chart(s.Record, v.Bins)

	known := map[uint64]*history{}
	seed, hash := maphash.MakeSeed(), uint64(0)
	current, id := &history{}, 0
	for e := range s.Record.All() {
		current.Lanes, id = e.Lanes, e.Group
		current.add(e)
		hash = maphash.Comparable(seed, [...]uint64{hash, e.P, e.Instruction.Addr, uint64(e.Lanes)})
		if e.Instruction.Op.Class != isa.Stop {
			continue
		}
		if known[hash] == nil && len(known) < maxHistories {
			known[hash], v.Histories = current, append(v.Histories, current)
		}
		if h := known[hash]; h != nil {
			h.addGroup(id)
		} else {
			v.OtherGroups++
		}
		current, hash = &history{}, 0
	}
	if current.Steps > 0 {
		current.addGroup(id)
		if current.Note = "so far"; s.Run.Status() == machine.Faulted {
			current.Note = "up to the fault"
		}
		v.Histories = slices.Insert(v.Histories, 0, current)
	}
	return v
}

// chart draws time across and lanes down, each cell as dark as the share of its
// instructions that had the lane on.
func chart(record *trace.Record, bins int) template.URL {
	const shades = 16
	on, total := make([][isa.Lanes]int, bins), make([]int, bins)
	step := 0
	for e := range record.All() {
		bin := step * bins / record.Len()
		for lane := range memory.Lanes(e.P) {
			on[bin][lane]++
		}
		total[bin]++
		step++
	}
	palette := make(color.Palette, shades+1)
	for i := range palette {
		palette[i] = color.NRGBA{0x3b, 0x7d, 0xd8, uint8(i * 255 / shades)}
	}
	picture := image.NewPaletted(image.Rect(0, 0, bins, isa.Lanes), palette)
	for bin := range on {
		for lane, n := range on[bin] {
			shade := n * shades / total[bin]
			picture.SetColorIndex(bin, lane, uint8(max(shade, min(n, 1))))
		}
	}
	return dataURL(picture)
}
