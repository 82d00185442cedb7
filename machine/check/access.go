package check

import (
	"cmp"
	"strings"

	"example.com/lxsh/internal/storage"
	"example.com/lxsh/internal/tilespace"
	"example.com/lxsh/machine/fault"
	"example.com/lxsh/machine/internal/access"
	"example.com/lxsh/machine/isa"
	"example.com/lxsh/machine/memory"
)

// blankTiles stands in for the tiles of the blocks that are checked. Whether an
// address is legal depends only on their sizes, so it has one tile of each size,
// and one view of such tiles for each set of sizes that a header has had.
type blankTiles struct {
	blanks map[int64]*memory.Tile
	views  map[viewKey]*access.View
}

type viewKey struct {
	sizes [tilespace.Slots]int64
	stack bool
}

func newBlankTiles() blankTiles {
	return blankTiles{map[int64]*memory.Tile{}, map[viewKey]*access.View{}}
}

// view takes a tile of unknown size to be as large as any can be.
func (t blankTiles) view(s *setting) *access.View {
	key := viewKey{stack: s.sig.Stack}
	for slot, size := range s.sizes {
		if s.sig.Tiles[slot] || s.sig.Headless {
			key.sizes[slot] = cmp.Or(size, memory.MaxTileSize)
		}
	}
	if t.views[key] == nil {
		b := access.Block{Binding: memory.Binding{Stack: key.stack}, Ignore: fault.SetOf(fault.UninitializedRead)}
		for slot, size := range key.sizes {
			if size > 0 && t.blanks[size] == nil {
				t.blanks[size] = (*memory.Tile)(storage.NewTile(int(size), int(size)))
			}
			b.Tiles[slot] = t.blanks[size]
		}
		t.views[key] = new(access.View)
		t.views[key].Open(new(storage.Global), &b)
	}
	return t.views[key]
}

// access judges a load or store in tile space, as far as its address is known.
func (w *walker) access(s *groupState, in *isa.Instruction) (o outcome) {
	once, mask := w.sig.Once(in), s.maskOrderings()
	if !once && mask == equal {
		return o // No lane is active.
	}
	o.needsLane = !once && mask&equal != 0

	base, offset, lane := w.read(s, in.Base), constant(uint64(in.Imm[0])), constant(0)
	if in.Offset.File != isa.NoFile {
		offset = w.read(s, in.Offset)
	}
	if in.Contiguous {
		lane = w.laneTerm(base)
	}
	// ends holds the address in the block's first iteration and in its last.
	var ends [2]uint64
	for i := range ends {
		ends[i] = base.ends[i] + offset.ends[i]<<in.Offset.Shift + lane.ends[i]*uint64(in.Op.Size)
	}
	// If the first address is wrong, so are all, provided that only the lane term
	// differs. It leads upward, so it could mend only an address below the tile.
	_, firstOffset, _ := tilespace.Locate(ends[0])
	firstDecides := base.isConstant() && offset.isConstant() && (lane.isConstant() || firstOffset >= 0)
	bothEndsRun := s.values[maskIndex] == w.existing
	if once {
		bothEndsRun = !w.sig.HasPerLaneSource(in)
	}
	switch {
	case bothEndsRun && base.hasEnds && offset.hasEnds:
		o.Exception = w.judge(in, ends[:]...)
		o.someLanes = !firstDecides || w.judge(in, ends[0]) == nil
	case firstDecides:
		o.Exception = w.judge(in, ends[0])
	}
	if o.Exception == nil && offset.pointsInto() == 0 {
		o.Exception = w.judgeInput(in, base)
	}
	return o
}

// laneTerm returns the value of a bare lc0 term. On the stack that is the
// lane's index in its group, and not the loop counter.
func (w *walker) laneTerm(base value) value {
	lane := w.lc[0]
	if w.sig.Stack && int(base.pointsInto())-1 == tilespace.StackSlot {
		lane.ends[1] = min(lane.ends[1], isa.Lanes-1)
	}
	return lane
}

// judgeInput returns the exception of an access somewhere in the tile that base
// points into, if that is an input: wherever it is, it can be no store.
func (w *walker) judgeInput(in *isa.Instruction, base value) *fault.Exception {
	slot := int(base.pointsInto()) - 1
	if slot < 0 || slot >= tilespace.FirstOutput {
		return nil
	}
	x := w.judge(in, tilespace.SlotBase(slot))
	if x == nil {
		return nil
	}
	return fault.New(x.Rule, "%s", strings.Replace(x.Message, "+0x0", "+?", 1))
}

// judge returns the exception of an access at the given addresses, or nil.
func (w *walker) judge(in *isa.Instruction, addresses ...uint64) *fault.Exception {
	a := memory.Access{Space: memory.TileSpace, Size: in.Op.Size, Mask: 1<<len(addresses) - 1, Listed: true}
	copy(a.List[:], addresses)
	kind := access.Read
	if in.Op.Has(isa.Stores) {
		kind = access.Write
	}
	x := w.tiles.view(&w.setting).Check(&a, kind)
	if x != nil && outOfRange(x.Rule) {
		if slot, _, ok := tilespace.Locate(x.Address); ok && w.sizes[slot] == 0 && (w.sig.Tiles[slot] || w.sig.Headless) {
			x.Add(", if it is as large as a tile can be")
		}
	}
	return x
}

func outOfRange(r fault.Rule) bool {
	return r == fault.LocalLoadOutOfRange || r == fault.LocalStoreOutOfRange
}
