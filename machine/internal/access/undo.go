package access

import (
	"bytes"
	"slices"

	"example.com/lxsh/internal/storage"
	"example.com/lxsh/internal/tilespace"
)

// A block is taken back by running it again, from its start or from a
// checkpoint. Its outputs can simply be emptied or copied, but global memory
// may be huge, so a page of it is saved only when it is about to change.
//
// A region's area has one layer of saved pages for the start of the block and
// one for each checkpoint, oldest first. A layer holds each page that has
// changed since its moment, as the page was then. So a page that is in one
// layer is in all older ones too.

// keptCheckpoints is how many checkpoints a View keeps. With two, a short step
// back from just after the newer one still has the older to start from.
const keptCheckpoints = 2

// savedPage is one page of a region, with its part of the bitmap of written bytes.
type savedPage struct {
	data    [pageSize]byte
	written [linesPerPage]uint64
}

// blankPage stands for every saved page that held only zeros and had no byte
// marked as written, as in a new region. Nothing changes it.
var blankPage savedPage

// Save keeps the present contents of n bytes of a region, which the host is
// about to change, if the block can be run again.
func (v *View) Save(r *storage.Region, off, n int) {
	a := v.areaOf(r)
	if !v.Pausable && !v.Races {
		return
	}
	for page := off &^ (pageSize - 1); page < off+n; page += pageSize {
		v.savePage(a, page)
	}
}

// savesForStores reports whether a store of the block's own may have to save
// its page. A replay up to a race makes every store again, so it needs the old
// bytes only if the block has read some of them.
func (v *View) savesForStores(a *area) bool {
	return v.Pausable || a.shadows[Read].used || a.shadows[Atomic].used
}

// saveForStore saves the page that holds off, if a replay would need it.
func (v *View) saveForStore(a *area, off int) {
	if v.Pausable || a.shadows[Read].hasPage(off) || a.shadows[Atomic].hasPage(off) {
		v.savePage(a, off)
	}
}

// savePage puts the page that holds off into each layer that lacks it.
func (v *View) savePage(a *area, off int) {
	var page *savedPage
	for layer := len(v.checkpoints); layer >= 0 && a.saved[layer].get(off) == nil; layer-- {
		if page == nil {
			page = a.copyPage(off &^ (pageSize - 1))
		}
		a.saved[layer].put(off, page)
	}
}

func (a *area) copyPage(off int) *savedPage {
	data := a.data[off:min(off+pageSize, len(a.data))]
	if a.written == nil && bytes.Equal(data, blankPage.data[:len(data)]) {
		return &blankPage
	}
	page := new(savedPage)
	copy(page.data[:], data)
	if a.written != nil {
		copy(page.written[:], a.written[off/lineSize:])
	}
	return page
}

// restoreLayer puts back the pages of a layer, and drops the newer layers.
func (a *area) restoreLayer(layer int) {
	for off, page := range a.saved[layer].all {
		copy(a.data[off:], page.data[:])
		if a.written != nil {
			copy(a.written[off/lineSize:], page.written[:])
		}
		a.region.NoteChange()
	}
	clear(a.saved[layer+1:])
}

// Rewind puts global memory and the outputs back as they were when the block
// started, as far as a replay can tell. The block must be Pausable or able to race.
func (v *View) Rewind() {
	for _, a := range v.regions {
		a.restoreLayer(0)
		a.records = records{}
		if v.Pausable {
			a.region.RestoreVersion(a.startVersion) // Every changed page was saved.
		}
	}
	for slot := tilespace.FirstOutput; slot < tilespace.Slots; slot++ {
		if t := v.slots[slot].tile; t != nil {
			t.Reset()
		}
	}
	v.checkpoints = nil
	v.forgetAccesses()
}

// checkpoint is all of a View at one moment, but for the bytes of global memory.
type checkpoint struct {
	clock      clock
	stackInUse bool
	records    map[*area]records
	outputs    [tilespace.Slots]*storage.Tile
}

// Checkpoint notes the present state of a Pausable block, for [View.Restore].
// It drops the oldest checkpoint if there are too many, and returns how many
// there are now and about how many bytes it copied.
func (v *View) Checkpoint() (count, size int) {
	if len(v.checkpoints) == keptCheckpoints {
		v.checkpoints = slices.Delete(v.checkpoints, 0, 1)
		for _, a := range v.regions {
			copy(a.saved[1:], a.saved[2:])
			a.saved[keptCheckpoints] = nil
		}
	}
	c := checkpoint{clock: v.clock, stackInUse: v.stackInUse, records: map[*area]records{}}
	keep := func(a *area) {
		clone, copied := a.records.clone()
		c.records[a] = clone
		size += copied
	}
	for _, a := range v.regions {
		keep(a)
	}
	for slot := tilespace.FirstOutput; slot < tilespace.Slots; slot++ {
		if a := &v.slots[slot]; a.tile != nil {
			keep(a)
			c.outputs[slot] = a.tile.Clone()
			size += len(a.data)
		}
	}
	v.checkpoints = append(v.checkpoints, c)
	return len(v.checkpoints), size
}

// Restore goes back to checkpoint i, counted from the oldest that is kept, and
// drops the newer ones.
func (v *View) Restore(i int) {
	c := &v.checkpoints[i]
	restoreRecords := func(a *area) {
		kept := c.records[a] // An area that is newer than the checkpoint has none.
		a.records, _ = kept.clone()
	}
	for _, a := range v.regions {
		a.restoreLayer(1 + i)
		restoreRecords(a)
	}
	for slot, t := range &c.outputs {
		if t != nil {
			a := &v.slots[slot]
			a.tile.Reset()
			copy(a.data, t.Data())
			copy(a.written, t.Written())
			restoreRecords(a)
		}
	}
	v.clock, v.stackInUse = c.clock, c.stackInUse
	v.checkpoints = v.checkpoints[:i+1]
}

// clone returns records that go their own way, and about how many bytes that took.
func (r *records) clone() (c records, size int) {
	c = records{coarse: r.coarse, stored: r.stored.clone(), loaded: r.loaded.clone()}
	for kind := range kindCount {
		var copied int
		c.shadows[kind], copied = r.shadows[kind].clone()
		size += copied
	}
	return c, size
}
