package machine

import (
	"errors"
	"fmt"

	"example.com/lxsh/machine/internal/legal"
	"example.com/lxsh/machine/isa"
	"example.com/lxsh/machine/memory"
)

// Block is a header given as values, and the body that it runs.
type Block struct {
	Kind    isa.BlockKind
	Entry   isa.Entry // see [isa.Program.Entry]; a tile move has none
	Bounds  []int64   // LB0..LB2; those left out are 1, but a tile move's LB2 is its LB0
	DR, VS8 bool

	Inputs  []Input   // ta..th
	Outputs []Output  // to..to3
	Args    []Binding // ri0..; for a tile move the base and perhaps the stride
	Results []Binding // ro0..
	Data    isa.DataAttributes

	Observers []Observer  // told of this block, after the machine's own
	Header    *isa.Header // the header that it was read from, if any
	Tag       any         // the host's own note
}

// Input is an input tile: the one that Ref names, else Tile, else Data.
type Input struct {
	Ref  isa.TileRef  // released on commit, unless Reuse
	Tile *memory.Tile // kept; copied if it is in none of the machine's queues
	Data []byte       // copied into a tile for this block only
}

// Output asks for a new tile, or with [isa.QueueS] for a stack.
type Output struct {
	Queue isa.TileQueue
	// Bytes is how many are wanted. The tile is the smallest that holds them,
	// and a store beyond them raises. If Exact, it is the tile's size.
	Bytes int64
	Exact bool
	Tag   any // becomes the tile's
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

// Groups returns the number of groups that the block's bounds give, if they are in range.
func (b *Block) Groups() int64 {
	h := b.header()
	return h.Groups()
}

// validate finds what no header could express.
func (b *Block) validate() error {
	switch {
	case b.Kind > isa.TMOV:
		return errors.New("unknown kind of block")
	case len(b.Bounds) > 3:
		return fmt.Errorf("a block has at most 3 loop bounds, not %d", len(b.Bounds))
	case b.Kind.MovesTiles():
		if err := b.validateMove(); err != nil {
			return err
		}
	case b.Entry.Body == nil || b.Entry.Start < 0 || b.Entry.Start >= len(b.Entry.Body.Instructions):
		return errors.New("the block has no body")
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

// header returns the block as the rules see it.
func (b *Block) header() legal.Header {
	h := legal.Header{Kind: b.Kind, Bounds: [3]int64{1, 1, 1}, DR: b.DR, VS8: b.VS8, Inputs: len(b.Inputs)}
	if copy(h.Bounds[:], b.Bounds) < 3 && b.Kind.MovesTiles() {
		h.Bounds[2] = h.Bounds[0]
	}
	h.BadLast = b.Header != nil && b.Header.BadLast
	h.Outputs = make([]legal.Output, len(b.Outputs))
	for i, o := range b.Outputs {
		h.Outputs[i] = legal.Output{Queue: o.Queue, Size: o.size()}
	}
	h.Args, h.Results = registersOf(b.Args), registersOf(b.Results)
	return h
}

func registersOf(list []Binding) []isa.GGPR {
	regs := make([]isa.GGPR, len(list))
	for i, b := range list {
		regs[i] = b.Reg
	}
	return regs
}

// blockOf reads a program's header against the GGPRs as they stand.
func (m *Machine) blockOf(h *isa.Header) Block {
	value := func(v isa.Value) int64 { return int64(m.ggprs[v.Reg]) + v.Imm }
	b := Block{Kind: h.Kind, Entry: isa.Entry{Body: h.Body}, DR: h.DR, VS8: h.VS8, Data: h.Data, Header: h}
	for _, v := range h.Bounds {
		b.Bounds = append(b.Bounds, value(v))
	}
	for _, ref := range h.Inputs {
		b.Inputs = append(b.Inputs, Input{Ref: ref})
	}
	for _, o := range h.Outputs {
		b.Outputs = append(b.Outputs, Output{Queue: o.Queue, Bytes: value(o.Size), Exact: true})
	}
	for _, r := range h.Args {
		b.Args = append(b.Args, Binding{Reg: r})
	}
	for _, r := range h.Results {
		b.Results = append(b.Results, Binding{Reg: r})
	}
	return b
}
