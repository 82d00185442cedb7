package vector

import (
	"math"
	"testing"

	"example.com/lxsh/internal/storage"
	"example.com/lxsh/internal/tilespace"
	"example.com/lxsh/machine/asm"
	"example.com/lxsh/machine/internal/legal"
	"example.com/lxsh/machine/isa"
	"example.com/lxsh/machine/memory"
)

// rig describes a block for a test. Its body sees an input ta of 64 KB whose
// word i holds i, an output to of 64 KB, a stack ts, in ri0 the address of a
// region of 64 KB, and an output GGPR ro0.
type rig struct {
	text   string
	kind   isa.BlockKind
	groups int
	// unwritten makes the region start unwritten, but for its first 256 bytes.
	unwritten bool
}

const rigBytes = 64 << 10

func (r rig) block(t *testing.T) *Block {
	t.Helper()
	entry, err := asm.Body(r.text)
	if err != nil {
		t.Fatal(err)
	}
	words := make([]uint32, rigBytes/4)
	for i := range words {
		words[i] = uint32(i)
	}
	global := new(storage.Global)
	region, err := global.Alloc(storage.Mapping{Size: rigBytes, Data: memory.BytesOf(words[:64]), Unwritten: r.unwritten})
	if err != nil {
		t.Fatal(err)
	}
	sig := legal.Signature{Kind: r.kind, Stack: true, ArgCount: 1, ResultCount: 1}
	sig.Results[0] = isa.A0
	b := &Block{Kind: r.kind, Global: global, MaxSteps: math.MaxUint64, Grid: Grid{Bounds: [3]int{isa.Lanes, r.groups, 1}, Groups: r.groups}}
	b.Args[0] = region.Addr()
	b.Tiles[0], _ = memory.TileOf(memory.BytesOf(words), nil)
	b.Tiles[tilespace.FirstOutput] = (*memory.Tile)(storage.NewTile(rigBytes, rigBytes))
	b.Tiles[tilespace.StackSlot] = (*memory.Tile)(storage.NewTile(512, 512))
	for slot, tile := range b.Tiles {
		sig.Tiles[slot] = tile != nil
	}
	b.Code = Decode(entry.Body, sig)
	return b
}

func start(b *Block) *Engine {
	e := new(Engine)
	e.Start(b)
	return e
}

func advance(t *testing.T, e *Engine, n uint64) {
	t.Helper()
	if x := e.Advance(n); x != nil {
		t.Fatal(x)
	}
}

const toTheEnd = math.MaxUint64
