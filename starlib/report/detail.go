package report

import (
	"errors"
	"fmt"
	"slices"

	"example.com/lxsh/machine"
	"example.com/lxsh/machine/isa"
	"example.com/lxsh/machine/trace"
)

const (
	// blockAllowance is the deflated bytes that the page of one block may have.
	// Base64 adds a third, and a whole run adds its list of blocks, which leaves the
	// file under 5 MB.
	blockAllowance = 2816 << 10
	// maxListedGroups is the most groups that a block can have and still get a
	// bar for each, and the most whose steps are kept.
	maxListedGroups = 1 << 14
)

// detailView is all that can be explored in a block.
type detailView struct {
	// Listing is the blob of the body's instructions, and Counts has for each its
	// runs, how many of those were per lane, and the lanes that were on in them.
	Listing blobID      `json:"listing"`
	Counts  [][3]uint64 `json:"counts"`
	// CountsComplete and Complete say that the counts, and the maps' accesses,
	// are those of all groups.
	CountsComplete bool `json:"countsComplete"`
	Complete       bool `json:"complete"`

	// Scalar says that the body runs on one lane, and writes GGPRs.
	Scalar    bool            `json:"scalar"`
	Constants map[string]word `json:"constants"`
	Slots     []string        `json:"slots"`
	Stats     []string        `json:"stats,omitempty"`

	// Overview is the blob of two series over all groups: their steps, which are 0
	// if they were not followed, and their share of active lanes in thousandths.
	Overview blobID `json:"overview"`
	// Kept lists the groups whose Steps are in that blob, one after another.
	Kept  []keptGroup `json:"kept"`
	Steps blobID      `json:"steps"`
	// Asked is a kept group that the host asked for, which is shown first.
	Asked *int      `json:"asked,omitempty"`
	Stop  *stopView `json:"stop,omitempty"`

	Maps []*mapView `json:"maps"`
	// LateMemory says that the regions' values were read some time after the block.
	LateMemory bool `json:"lateMemory"`
	// LeftOut says in sentences what the page lacks, and Traceable that asking
	// for a group would bring some of it.
	LeftOut   []string `json:"leftOut"`
	Traceable bool     `json:"traceable"`
}

// keptGroup places a group in the blob of steps. Its loop counters come first,
// as three lists.
type keptGroup struct {
	ID    int `json:"id"`
	Start int `json:"start"`
	Steps int `json:"steps"`
	// Gap is the first step that is left out and the first after those, if any is.
	Gap []int `json:"gap,omitempty"`
	// Event is the place of the group's first step in the block's trace, if it has one.
	Event *uint64 `json:"event,omitempty"`
}

// addDetail packs a capture into about so many bytes of the page.
func (p *page) addDetail(c *capture, allowance int) blobID {
	sizeBefore := p.size
	d := &detailView{
		Complete: c.isComplete(), LateMemory: !c.justEnded && len(c.spaces.regions) > 0,
		Scalar:    c.Run.Kind().Family() == isa.ScalarFamily,
		Constants: viewConstants(c), Slots: slotNames(c.Run), Kept: []keptGroup{}, LeftOut: []string{},
	}
	if c.Record != nil {
		d.Stats = viewStats(c.Run, c.Record.Stats(nil))
	}
	if c.body != nil {
		d.Listing = p.addJSON(p.viewListing(c.Subject, c.body))
		d.addCounts(c)
		d.Overview = p.add(p.deflate(packOverview(c)))
		d.Stop = viewStop(c)
	}
	// The steps get what the maps leave, and a third at least.
	d.Maps = p.addMaps(c, allowance*2/3)
	p.addSteps(d, c, max(allowance-(p.size-sizeBefore), allowance/3))
	d.explainGroups(c)
	d.explainMemory(c)
	return p.addJSON(d)
}

func (d *detailView) addCounts(c *capture) {
	counters := c.Run.Counts().Instructions
	d.CountsComplete = len(counters) > 0 || c.isComplete()
	if len(counters) == 0 {
		counters = c.counters
	}
	for _, n := range counters {
		d.Counts = append(d.Counts, [3]uint64{n.Runs, n.PerLaneRuns, n.ActiveLanes})
	}
}

// viewStats returns nothing unless the whole block was counted.
func viewStats(r *machine.Run, s trace.Stats) (rows []string) {
	if uint64(s.Instructions) != r.Steps() {
		return nil
	}
	for _, row := range []struct {
		n          int
		noun, rest string
	}{
		{s.LaneOps, "lane operation", ""}, {s.MultiplyAdds, "multiply-add", ""},
		{s.Global.Read, "byte", " read from memory"}, {s.Global.Written, "byte", " written to memory"},
		{s.Tile.Read, "byte", " read from tiles"}, {s.Tile.Written, "byte", " written to tiles"},
		{s.Bridged, "byte", " bridged"}, {s.VectorBytesWritten, "byte", " written to registers"},
		{s.VectorRegsPeak, "vector register", " at the peak"}, {s.BridgesPeak, "open bridge", " at the peak"},
	} {
		if row.n > 0 {
			rows = append(rows, counted(row.n, row.noun)+row.rest)
		}
	}
	return rows
}

func packOverview(c *capture) []byte {
	if c.Run.Groups() > maxListedGroups {
		return nil
	}
	byID := make([]followedGroup, c.Run.Groups())
	for _, g := range c.groups {
		byID[g.id] = g
	}
	fields := make([]series, 2)
	for _, g := range byID {
		fields[0].add(int64(g.steps))
		fields[1].add(int64(1000 * g.activeLanes / max(isa.Lanes*g.perLane, 1)))
	}
	return joinSeries(fields)
}

// addSteps packs the steps of as many groups as the allowance has room for. The
// first group and the important ones always stay, but may lose their middles.
// The groups that the host asked for stay as they are, beside the allowance.
func (p *page) addSteps(d *detailView, c *capture, allowance int) {
	logs := slices.DeleteFunc(slices.Clone(c.logs.list), func(log *stepLog) bool { return log.spare && !c.important[log.group] })
	var asked, others []*stepLog
	for _, log := range logs {
		if slices.Contains(c.Hints.Groups, log.group) {
			asked = append(asked, log)
		} else {
			others = append(others, log)
		}
	}
	for {
		data, _ := packLogs(c, others)
		if len(data) <= allowance || p.deflate(data).cost() <= allowance {
			break
		}
		shrank := shrink(&others, c.important)
		if !shrank {
			break
		}
	}
	for _, log := range slices.Backward(asked) {
		d.Asked = &log.group
		log.thin(max(maxAskedBytes/len(asked), 2*chunkBytes))
	}
	data, kept := packLogs(c, append(asked, others...))
	slices.SortFunc(kept, func(a, b keptGroup) int { return a.ID - b.ID })
	d.Steps, d.Kept = p.add(p.deflate(data)), kept
}

// maxAskedBytes bounds the steps of all the groups that the host asked for.
const maxAskedBytes = 2 * maxLogBytes

// shrink drops the later half of the ordinary groups or, once those are gone, half
// of the longest group. It reports whether there was anything to drop.
func shrink(logs *[]*stepLog, important map[int]bool) bool {
	ordinary := slices.DeleteFunc(slices.Clone((*logs)[1:]), func(log *stepLog) bool { return important[log.group] })
	if len(ordinary) > 0 {
		cut := ordinary[len(ordinary)/2].firstEvent
		*logs = slices.DeleteFunc(*logs, func(log *stepLog) bool { return log.firstEvent >= cut && !important[log.group] })
		return true
	}
	longest := slices.MaxFunc(*logs, func(a, b *stepLog) int { return a.size - b.size })
	before := longest.size
	longest.thin(before / 2)
	return longest.size < before
}

func packLogs(c *capture, logs []*stepLog) (data []byte, kept []keptGroup) {
	kept = []keptGroup{}
	for _, log := range logs {
		g := keptGroup{ID: log.group, Start: len(data), Steps: log.steps}
		if c.fromRecord {
			g.Event = &log.firstEvent
		}
		for _, counters := range countersOf(c.Run.Group(log.group)) {
			data = appendList(data, counters)
		}
		next := 0
		for _, chunk := range log.chunks {
			if chunk.first != next {
				g.Gap = []int{next, chunk.first}
			}
			data, next = append(data, chunk.data...), chunk.first+chunk.count
		}
		kept = append(kept, g)
	}
	return data, kept
}

func (d *detailView) leaveOut(format string, args ...any) {
	d.LeftOut = append(d.LeftOut, fmt.Sprintf(format, args...))
}

// explainGroups says which groups and steps the page lacks.
func (d *detailView) explainGroups(c *capture) {
	var kept, followed []int
	for _, g := range d.Kept {
		kept = append(kept, g.ID)
	}
	switch {
	case c.isComplete():
	case c.body == nil:
		d.leaveOut("The block was not traced, so the maps do not show what it read and wrote.")
	case len(c.groups) == 0:
		d.leaveOut("The block was not traced, so the page has none of its steps, and the maps do not show what it read and wrote.")
	default:
		for _, g := range c.groups {
			followed = append(followed, g.id)
		}
		d.leaveOut("The maps show the reads and writes of %s of %s (%s), which ran %s of the block's %s. Another group may have come later to any element.",
			grouped(len(followed)), counted(c.Run.Groups(), "group"), idRanges(followed), grouped(int(c.steps)), counted(int(c.Run.Steps()), "instruction"))
	}
	if stale, ok := errors.AsType[*machine.StaleError](c.notReplayed); ok {
		d.leaveOut("The block could not be run again for the rest: it read %s, which has changed since.", stale.What)
	}
	d.Traceable = !c.isComplete() || len(kept) < len(c.groups)
	if len(kept) > 0 && d.Traceable {
		d.leaveOut("Steps, masks and values are kept for %s of %s: %s.", grouped(len(kept)), counted(c.Run.Groups(), "group"), idRanges(kept))
	}
	for _, g := range d.Kept {
		if g.Gap != nil {
			d.leaveOut("Group %d lacks steps %s to %s of its %s. A trace file, from lxsh run -trace, has them all.", g.ID, grouped(g.Gap[0]), grouped(g.Gap[1]-1), grouped(g.Steps))
		}
	}
	if c.lacksValues {
		d.Traceable = true
		d.leaveOut("The trace had no room for the values of its later steps, which show as ?.")
	}
	if c.Run.RegistersEdited() {
		d.leaveOut("A register was changed while the block was paused. The steps show what instructions wrote, and not that change.")
	}
}

// explainMemory says which memory the maps lack. Each map says itself what part
// of its region it shows.
func (d *detailView) explainMemory(c *capture) {
	if all := &c.spaces; all.gone {
		d.leaveOut("The block's accesses from %#x to %#x have no map, because that memory has been freed since. Write the page before freeing it.", all.goneLow, all.goneHigh)
	}
	if n := len(c.spaces.undrawn); n > 0 {
		d.leaveOut("Only the first %d regions that the block touched have maps, which leaves out %s. The script's writer and why answer for any region.", maxRegions, counted(n, "region"))
	}
}
