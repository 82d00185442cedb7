package machine

import (
	"errors"
	"fmt"
	"slices"

	"example.com/lxsh/machine/internal/legal"
	"example.com/lxsh/machine/isa"
	"example.com/lxsh/machine/memory"
)

// Block is a header given as values, and the body that it runs.
type Block struct {
	Kind isa.BlockKind
	// Entry is where a kind with a body enters it: see [isa.Program.Entry].
	Entry isa.Entry
	// Bounds holds LB0 to LB2. Those left out are 1, but a tile move's LB2 is its LB0.
	Bounds  []int64
	DR, VS8 bool

	// Inputs become ta to th, and Outputs to to to3.
	Inputs  []Input
	Outputs []Output
	// Args become ri0 onward, and Results ro0 onward. In a block without a body,
	// each argument has the meaning that [isa.Header] gives.
	Args    []Binding
	Results []Binding

	// Data belongs to a tile move or a matrix block.
	Data isa.DataAttributes
	// AccSize is the size in bytes of a multiply's ACC. 0 means the largest.
	AccSize int64
	// Frame belongs to a kind that opens or closes a stack frame.
	Frame isa.Frame

	// Observers are told of this block, after the machine's own.
	Observers []Observer
	// Header is the program's header that the block was read from, in what
	// [Run.Block] returns. Running a Block does not look at it.
	Header *isa.Header
	// Tag is free for the host's own note.
	Tag any
}

// Input is an input tile: the one that Ref names, else Tile, else Data.
type Input struct {
	// Ref names a tile in a queue. The commit releases it, unless it says Reuse.
	Ref isa.TileRef
	// Tile is never released. It is copied if it is in none of the machine's queues.
	Tile *memory.Tile
	// Data is copied into a tile for this block only. See [memory.BytesOf].
	Data []byte
}

// Output asks for a new tile, or with [isa.QueueS] for a stack.
type Output struct {
	Queue isa.TileQueue
	// Bytes is how many are wanted. The tile is the smallest that holds them,
	// and a store beyond them raises. If Exact, it is the tile's size.
	Bytes int64
	Exact bool
	// Tag becomes the Tag of the tile.
	Tag any
}

func (o Output) size() int64 {
	if o.Exact || o.Bytes < 0 {
		return o.Bytes
	}
	return memory.TileSizeFor(o.Bytes)
}

// Binding fills one ri or ro register. With Reg zero it is a plain Value,
// which only an argument may be. Else it is that GGPR; if Set, the block sees
// Value there, and the GGPR takes it if the block commits.
type Binding struct {
	Reg   isa.GGPR
	Value uint64
	Set   bool
}

// MaxStackBytes is the most that the stacks of all a block's groups may hold together.
const MaxStackBytes = legal.MaxStackBytes

// Groups returns how many groups the block has, if its bounds are in range.
func (b *Block) Groups() int64 {
	h := legal.Header{Bounds: b.allBounds(), DR: b.DR}
	return h.Groups()
}

// allBounds returns the three bounds, with the defaults filled in.
func (b *Block) allBounds() [3]int64 {
	bounds := [3]int64{1, 1, 1}
	given := copy(bounds[:], b.Bounds)
	if given < len(bounds) && b.Kind.Info().Pitched {
		bounds[2] = bounds[0]
	}
	return bounds
}

// validate finds what no header could express. What a header can express and
// the rules forbid is left for the block to raise.
func (b *Block) validate() error {
	switch {
	case executorMakers[b.Kind.Family()] == nil:
		return errors.New("unknown kind of block")
	case len(b.Bounds) > 3:
		return fmt.Errorf("a block has at most 3 loop bounds, not %d", len(b.Bounds))
	case b.Kind.HasBody() && !b.Entry.IsValid():
		return errors.New("the block has no body")
	case !b.Kind.HasBody() && b.Entry.Body != nil:
		return fmt.Errorf("%s takes no body", b.Kind)
	case b.Kind.HasFrame() && !validFrame(b.Frame):
		return fmt.Errorf("a frame lists GGPRs from a0 to x3, and its size is a multiple of 8 up to %d", isa.MaxFrameSize)
	case b.Kind.Family() == isa.ScalarFamily && b.allBounds() != [3]int64{1, 1, 1}:
		return errors.New("a scalar block has no loop bounds")
	}
	return errors.Join(b.validateCounts(), b.validateOperands(), validateObservers(b.Observers))
}

func validFrame(f isa.Frame) bool {
	listable := func(r isa.GGPR) bool { return r >= isa.A0 && r < isa.GGPRCount }
	return listable(f.First) && listable(f.Last) && f.Size >= 0 && f.Size <= isa.MaxFrameSize && f.Size%8 == 0
}

// validateCounts holds the block's lists to its kind's row. A list that may be
// long is left to the rules that limit it.
func (b *Block) validateCounts() error {
	row := b.Kind.Info()
	if row.Family == isa.VectorFamily {
		return nil
	}
	for _, list := range [...]struct {
		what    string
		have    int
		allowed isa.Count
	}{
		{"input tiles", len(b.Inputs), row.Inputs}, {"output tiles", len(b.Outputs), row.Outputs},
		{"arguments", len(b.Args), row.Args}, {"results", len(b.Results), row.Results},
	} {
		if list.have < list.allowed.Min || list.have > list.allowed.Max && list.allowed.Max < isa.MaxInputTiles {
			return fmt.Errorf("%s takes from %d to %d %s, not %d", b.Kind, list.allowed.Min, list.allowed.Max, list.what, list.have)
		}
	}
	return nil
}

func (b *Block) validateOperands() error {
	if slices.ContainsFunc(b.Inputs, func(in Input) bool { return in.Tile != nil && in.Tile.Size() == 0 }) {
		return errNoTile
	}
	for _, in := range b.Inputs {
		if in.Ref.Queue >= isa.QueueS {
			return errors.New("an input comes from T, U, M or N")
		}
	}
	for _, o := range b.Outputs {
		if o.Queue > isa.QueueS {
			return errors.New("an output goes to T, U, M, N or S")
		}
	}
	for _, r := range b.Results {
		if r.Reg == 0 || r.Reg >= isa.GGPRCount {
			return fmt.Errorf("%s cannot hold a result", r.Reg)
		}
	}
	for _, r := range b.Args {
		if r.Reg >= isa.GGPRCount {
			return fmt.Errorf("there is no GGPR %s", r.Reg)
		}
	}
	return nil
}
