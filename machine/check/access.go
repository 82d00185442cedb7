package check

import (
	"cmp"
	"strings"

	"example.com/lxsh/internal/storage"
	"example.com/lxsh/machine/fault"
	"example.com/lxsh/machine/internal/access"
	"example.com/lxsh/machine/isa"
	"example.com/lxsh/machine/memory"
)

// tiles holds a blank tile of each size that has been needed, and under the
// sizes of a header's tiles a view of such tiles, which judges addresses.
type tiles struct {
	blanks map[int64]*memory.Tile
	views  map[viewKey]*access.View
}

type viewKey struct {
	sizes [memory.Slots]int64
	stack bool
}

func newTiles() tiles { return tiles{map[int64]*memory.Tile{}, map[viewKey]*access.View{}} }

// view takes a tile of unknown size to be as large as any can be.
func (t tiles) view(s *setting) *access.View {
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
func (w *walker) access(s *state, in *isa.Instruction) (o outcome) {
	once, active := w.sig.Once(in), s.active()
	if !once && active == equal {
		return o
	}
	o.masked = !once && active&equal != 0
	base, offset, lane := w.read(s, in.Base), constant(uint64(in.Imm[0])), constant(0)
	if in.Offset.File != isa.NoFile {
		offset = w.read(s, in.Offset)
	}
	if in.Contiguous {
		lane = w.lc[0]
	}
	var ends [2]uint64
	for i := range ends {
		ends[i] = base.ends[i] + offset.ends[i]<<in.Offset.Shift + lane.ends[i]*uint64(in.Op.Size)
	}
	_, start, _ := memory.Locate(ends[0])
	// Lanes after the first lie further up, so they cannot come back from past the end.
	uniform := base.constant() && offset.constant() && (lane.constant() || start >= 0)
	// Whether the block's first and last iteration both make the access.
	atEnds := s.values[maskValue] == w.exists
	if once {
		atEnds = !w.sig.HasPerLaneSource(in)
	}
	switch {
	case atEnds && base.placed && offset.placed:
		o.Exception = w.judge(in, ends[:]...)
		o.someLanes = !uniform || w.judge(in, ends[0]) == nil
	case uniform:
		o.Exception = w.judge(in, ends[0])
	}
	if slot := int(base.pointsInto()) - 1; o.Exception == nil && slot >= 0 && slot < memory.FirstOutput && offset.pointsInto() == 0 {
		// Wherever in an input it points, it can be no store.
		if o.Exception = w.judge(in, memory.SlotBase(slot)); o.Exception != nil {
			o.Message = strings.Replace(o.Message, "+0x0", "+?", 1)
		}
	}
	return o
}

// judge returns the exception of an access at the given addresses, or nil.
func (w *walker) judge(in *isa.Instruction, addresses ...uint64) *fault.Exception {
	a := memory.Access{Space: memory.TileSpace, Size: in.Op.Size, Mask: 1<<len(addresses) - 1, Listed: true}
	copy(a.List[:], addresses)
	kind := access.Read
	if in.Op.Class == isa.Store || in.Op.Class == isa.StoreBridge {
		kind = access.Write
	}
	x := w.tiles.view(&w.setting).Check(&a, kind)
	if x != nil && outOfRange(x.Rule) {
		if slot, _, ok := memory.Locate(x.Address); ok && w.sizes[slot] == 0 && (w.sig.Tiles[slot] || w.sig.Headless) {
			x.Message += ", if it is as large as a tile can be"
		}
	}
	return x
}

func outOfRange(r fault.Rule) bool {
	return r == fault.LocalLoadOutOfRange || r == fault.LocalStoreOutOfRange
}
